"""Stored images and clips, into a backup and out of one. The storage may be a folder or S3."""

import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import get_args

from django.core.files import File
from django.core.files.storage import default_storage

from jobs.progress import Progress
from surveys import media

from .archive import BLOCK, FILES, Backup

PASSING_FOLDERS = {"downloads", "uploads"}


def stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(names) if not name.startswith("."))
    for name in sorted(folders):
        if folder + name not in PASSING_FOLDERS and not name.startswith("."):
            yield from stored_names(f"{folder}{name}/")


def lacking(digests: Iterable[str], names: Iterable[str]) -> int:
    """How many of the images have a form that is not among the names."""
    held = set(names)
    return sum(any(media.location(form, each) not in held for form in get_args(media.Form)) for each in digests)


def pack(archive: zipfile.ZipFile, progress: Progress) -> list[str]:
    """Returns the names. A file never changes, but it can be deleted meanwhile."""
    names, packed = list(stored_names()), []
    for done, name in enumerate(names, 1):
        with suppress(FileNotFoundError), default_storage.open(name) as source:
            entry = zipfile.ZipInfo(FILES + name)
            entry.file_size = source.size
            with archive.open(entry, "w") as copy:
                shutil.copyfileobj(source, copy, BLOCK)
            packed.append(name)
        progress("Saving images", done, len(names))
    return packed


@contextmanager
def unpacked(backup: Backup, progress: Progress) -> Iterator[None]:
    """Store the files, and take the new ones away again if anything fails."""
    entries, present, added = backup.entries(FILES), set(stored_names()), []
    try:
        for done, entry in enumerate(entries, 1):
            if (name := entry.filename.removeprefix(FILES)) not in present:
                added.append(name)
                _store(backup, entry, name)
            elif _checksum(name) != entry.CRC:  # a name stands for its content, so this one is damaged
                default_storage.delete(name)
                _store(backup, entry, name)
            progress("Restoring images", done, len(entries))
        yield
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _store(backup: Backup, entry: zipfile.ZipInfo, name: str) -> None:
    with backup.archive.open(entry) as content:
        file = File(content)
        file.size = entry.file_size
        default_storage.save(name, file)


def _checksum(name: str) -> int:
    checksum = 0
    with default_storage.open(name) as file:
        while block := file.read(BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
