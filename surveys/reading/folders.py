"""Finding the image files in folders and zips."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from jobs.errors import Refusal

from . import limits
from .text import tidy

STILLS = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif"}
CLIPS = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi"}
SUFFIXES = STILLS | CLIPS

BLOCK = 2**22


@dataclass(frozen=True)
class ImageFile:
    path: PurePosixPath  # within its folder or zip; only ever a label
    size: int
    open: Callable[[], IO[bytes]]
    is_clip: bool

    def blocks(self) -> Iterator[bytes]:
        try:
            with self.open() as file:
                while block := file.read(BLOCK):
                    yield block
        except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
            raise Refusal(f"“{self.path}” cannot be read ({error}).") from None


@contextmanager
def open_images(sources: Iterable[Path]) -> Iterator[list[ImageFile]]:
    """The images among these folders, zips and single files, without the clutter that systems add."""
    with ExitStack() as archives:
        files = []
        for source in sources:
            if source.is_dir():
                paths = (path for path in source.rglob("*") if path.is_file())
                files += [_on_disk(path, path.relative_to(source).as_posix()) for path in paths]
            elif source.suffix.lower() in SUFFIXES:
                files.append(_on_disk(source, source.name))
            else:
                files += _in_zip(source, archives)
        files = sorted((file for file in files if _is_image(file.path)), key=lambda file: file.path)
        if not files:
            raise Refusal(
                "No images were found; JPEG, PNG, WebP, GIF, BMP, TIFF, AVIF and HEIC are read, and MP4, WebM and MOV."
            )
        if len(files) > limits.IMAGE_FILES:
            raise Refusal(f"That is {len(files):,} images, and the limit is {limits.IMAGE_FILES:,} at a time.")
        yield files


def _is_image(path: PurePosixPath) -> bool:
    clutter = any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in path.parts)
    return path.suffix.lower() in SUFFIXES and not clutter


def _on_disk(path: Path, label: str) -> ImageFile:
    label = label.encode(errors="surrogateescape").decode(errors="replace")  # a server's locale may be ASCII
    return _file(label, path.stat().st_size, lambda: path.open("rb"))


def _file(label: str, size: int, opener: Callable[[], IO[bytes]]) -> ImageFile:
    path = PurePosixPath(tidy(label))
    return ImageFile(path, size, opener, path.suffix.lower() in CLIPS)


def _in_zip(source: Path, archives: ExitStack) -> list[ImageFile]:
    try:
        # macOS writes names in UTF-8 without saying so.
        archive = archives.enter_context(zipfile.ZipFile(source, metadata_encoding="utf-8"))
    except UnicodeDecodeError:
        raise Refusal(f"The names in “{source.name}” are not UTF-8; unzip it and use the folder.") from None
    except (zipfile.BadZipFile, NotImplementedError):
        raise Refusal(f"“{source.name}” is not a folder, an image or a readable zip.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    limits.check_expansion(source, members)
    if any(member.flag_bits & 1 for member in members):
        raise Refusal(f"“{source.name}” has a password; unzip it and use the folder.")
    return [_file(each.filename.replace("\\", "/"), each.file_size, partial(archive.open, each)) for each in members]
