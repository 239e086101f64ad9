"""Checking and rendering new images and clips, before storage gets them."""

import hashlib
import os
import tempfile
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from jobs.errors import Refusal
from jobs.progress import Progress
from surveys.reading import limits
from surveys.reading.folders import ImageFile

from .storage import Form, location

FILE_FIELDS = ["digest", "media_type", "colour", "seconds"]  # of a stimulus, in the order of Staged


@dataclass(frozen=True)
class Staged:
    """An image that has been checked, or the problem with it."""

    digest: str = ""
    media_type: str = ""
    colour: str = ""
    seconds: float | None = None
    problem: str = ""


class Staging:
    """Holds new images aside, so that storage gets none of them if the work is refused or cancelled."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def check(self, files: Sequence[ImageFile], known: dict[str, Staged], progress: Progress) -> list[Staged]:
        """Read and render the files. Those that are `known` by their digest are only hashed."""
        pool, staged = ThreadPoolExecutor(min(4, os.cpu_count() or 1)), []
        try:
            for done, image in enumerate(pool.map(lambda file: self._check(file, known), files), 1):
                staged.append(image)
                progress("Checking images", done, len(files))
        finally:
            pool.shutdown(cancel_futures=True)
        return staged

    def keep(self, digests: Container[str]) -> None:
        def store(path: Path) -> None:
            name = location(path.name, path.parent.name)  # type: ignore[arg-type]
            if path.parent.name in digests and not default_storage.exists(name):
                with path.open("rb") as file:
                    default_storage.save(name, _Movable(file, str(path)))

        with ThreadPoolExecutor(8 if settings.BUCKET else 1) as pool:  # a bucket is mostly waited for
            list(pool.map(store, self.folder.glob("*/*")))

    def _check(self, file: ImageFile, known: dict[str, Staged]) -> Staged:
        try:
            return self._check_clip(file, known) if file.is_clip else self._check_still(file, known)
        except Refusal as refusal:
            return Staged(problem=str(refusal))

    def _check_still(self, file: ImageFile, known: dict[str, Staged]) -> Staged:
        from surveys.reading.renditions import render  # the web process has no other use for Pillow

        limits.check_size(str(file.path), file.size, limits.IMAGE_BYTES)
        data = b"".join(file.blocks())
        if (digest := hashlib.sha256(data).hexdigest()) in known:
            return known[digest]
        renditions = render(str(file.path), data)
        (folder := self.folder / digest).mkdir(exist_ok=True)
        for form, content in zip(get_args(Form), (data, renditions.display, renditions.thumbnail), strict=True):
            (folder / form).write_bytes(content)
        return Staged(digest, renditions.media_type, renditions.colour)

    def _check_clip(self, file: ImageFile, known: dict[str, Staged]) -> Staged:
        from surveys.reading.renditions import miniature

        limits.check_size(str(file.path), file.size, limits.CLIP_BYTES)
        require_video(f"“{file.path}” is a clip")
        from surveys.reading.clips import transcode

        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            original, display, thumbnail = (Path(scratch, form) for form in get_args(Form))
            hashed = hashlib.sha256()
            with original.open("wb") as copy:
                for block in file.blocks():
                    hashed.update(block)
                    copy.write(block)
            if (digest := hashed.hexdigest()) in known:
                return known[digest]
            seconds, middle = transcode(str(file.path), original, display)
            small, colour = miniature(middle)
            thumbnail.write_bytes(small)
            (self.folder / digest).mkdir(exist_ok=True)
            for path in (original, display, thumbnail):
                path.replace(self.folder / digest / path.name)
        return Staged(digest, "video/mp4", colour, seconds)


def require_video(cause: str) -> None:
    if not find_spec("av"):
        raise Refusal(f"{cause}, which needs AffectMap's video extra; add it with: pip install av")


class _Movable(File):
    """Django moves such a file into place instead of copying it, so a kill cannot leave half of one."""

    def temporary_file_path(self) -> str:
        return str(self.name)


@contextmanager
def staging() -> Iterator[Staging]:
    settings.UPLOADS.mkdir(mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.UPLOADS) as folder:
        yield Staging(Path(folder))
