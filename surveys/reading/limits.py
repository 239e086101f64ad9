"""The limits on input, all set above real use. docs/collecting.md states them."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from jobs.errors import Refusal

MB = 1_000_000

TABLE_BYTES = 1000 * MB
TABLE_COLUMNS = 16_384
TABLE_CELLS = 300_000_000
SCALES = 200
VOTES = 10_000_000
VOTES_PER_IMAGE = 100_000
NAME_LENGTH = 255
RATING_SIZE = 1e9
IMAGE_BYTES = 200 * MB
IMAGE_PIXELS = 120_000_000
CLIP_BYTES = 2000 * MB
CLIP_SECONDS = 15 * 60
CLIP_PIXELS = 8192 * 4320
IMAGE_FILES = 200_000
UPLOAD_BYTES = 4000 * MB

# A zip may unpack to this much, or to this many times its own size.
ZIP_BYTES = 500 * MB
ZIP_RATIO = 20


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(f"“{name}” is {size / MB:,.0f} MB, and the limit is {limit // MB:,} MB.")


def check_expansion(archive: Path, members: Iterable[zipfile.ZipInfo]) -> None:
    """Declared sizes are enough to judge by, since zipfile never reads past them."""
    size = sum(member.file_size for member in members)
    if size > max(ZIP_BYTES, ZIP_RATIO * archive.stat().st_size):
        raise Refusal(
            f"“{archive.name}” would unpack to {size / MB:,.0f} MB, and the limit is {ZIP_BYTES // MB} MB or "
            f"{ZIP_RATIO} times its own size."
        )
