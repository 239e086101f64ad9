"""Stimuli's original files on their way into a zip."""

import re
import shutil
import time
import zipfile
from collections.abc import Iterable

from jobs.errors import Refusal
from jobs.progress import Progress, silent

from . import media
from .models import Stimulus
from .reading.folders import CLIPS, STILLS


def add_images(
    archive: zipfile.ZipFile, stimuli: Iterable[Stimulus], folder: str, progress: Progress = silent
) -> dict[Stimulus, str]:
    """Write the originals into one folder of the archive, and give each one's path. Any without a file is skipped."""
    with_files = [each for each in stimuli if each.digest]
    paths: dict[Stimulus, str] = {}
    taken: set[str] = set()
    for stimulus in with_files:
        progress("Packing the images", len(paths), len(with_files))
        try:
            name, original = _file_name(stimulus), media.opened("original", stimulus.digest)
        except OSError:
            raise Refusal(f"The stored file of “{stimulus.name}” is missing or damaged.") from None
        while name.casefold() in taken:
            name = f"_{name}"
        taken.add(name.casefold())
        paths[stimulus] = f"{folder}/{name}"
        with (
            original,
            archive.open(
                zipfile.ZipInfo(paths[stimulus], time.localtime()[:6]), "w", force_zip64=stimulus.is_clip
            ) as member,
        ):
            shutil.copyfileobj(original, member)
    return paths


def _file_name(stimulus: Stimulus) -> str:
    """A name that every file system takes, and that no unzipping can turn into a path."""
    name = re.sub(r"[^\w .()+-]|^\.", "_", stimulus.name)[-80:].lstrip(". ")
    has_suffix = "." + name.rpartition(".")[2].lower() in (CLIPS if stimulus.is_clip else STILLS)
    return name if has_suffix else name + media.original_suffix(stimulus)
