"""Files that a researcher has sent, kept where every process can reach them until a job has dealt with them."""

import secrets
import shutil
import tempfile
import time
import weakref
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from .reading.text import tidy

ABANDONED_SECONDS = 2 * 24 * 3600


class Upload:
    """One form's files. Images may arrive in several batches, each of which is kept as a zip.

    The paths that it gives may be of copies, which last as long as it does.
    """

    def __init__(self, user_id: int, key: UUID | str) -> None:
        self.key = str(UUID(str(key)))
        self._folder, self._is_local = f"{user_id}-{self.key}", "uploads" not in settings.STORAGES
        self._storage = FileSystemStorage(settings.UPLOADS) if self._is_local else storages["uploads"]

    @property
    def images(self) -> Sequence[Path]:
        return _Paths(self, _files(self._storage, self._folder, "images"))

    @property
    def table(self) -> Path | None:
        return next(map(self.on_disk, _files(self._storage, self._folder, "table")), None)

    def add_images(self, files: Sequence[UploadedFile], paths: Sequence[str] = ()) -> None:
        """`paths` say which folder each file came from, which a browser leaves out of the name."""
        loose = []
        for file, path in zip(files, paths if len(paths) == len(files) else [f.name or "" for f in files], strict=True):
            if path.lower().endswith(".zip"):
                self._keep(file, "images")
            else:
                loose.append((file, path))
        if loose:
            with TemporaryUploadedFile("images.zip", "application/zip", 0, None) as batch:
                with zipfile.ZipFile(batch, "w") as archive:
                    for file, path in loose:
                        with archive.open(tidy(path)[-1000:] or "unnamed", "w", force_zip64=True) as member:
                            shutil.copyfileobj(file, member)
                batch.flush()
                self._keep(batch, "images")

    def set_table(self, file: UploadedFile) -> Path:
        for name in _files(self._storage, self._folder, "table"):
            self._storage.delete(name)
        return self.on_disk(self._keep(file, "table"))

    def discard(self) -> None:
        for name in _files(self._storage, self._folder):
            self._storage.delete(name)
        shutil.rmtree(settings.UPLOADS / self._folder, ignore_errors=True)

    def on_disk(self, name: str) -> Path:
        if self._is_local:
            return Path(self._storage.path(name))
        if not (path := self._copies / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._storage.open(name) as file, path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
        return path

    @cached_property
    def _copies(self) -> Path:
        settings.UPLOADS.mkdir(mode=0o700, exist_ok=True)
        folder = tempfile.mkdtemp(dir=settings.UPLOADS)
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _keep(self, file: File, kind: str) -> str:
        if not _list(self._storage, self._folder)[0]:
            self._delete_abandoned()
        # Django has already reduced the name to a bare one; the cut keeps it within any file system's limit.
        return self._storage.save(
            f"{self._folder}/{kind}-{secrets.token_hex(8)}/{(file.name or 'unnamed')[-60:]}", file
        )

    def _delete_abandoned(self) -> None:
        long_ago = time.time() - ABANDONED_SECONDS
        for other in settings.UPLOADS.glob("*"):
            with suppress(FileNotFoundError):  # another process is done with it
                if other.stat().st_mtime < long_ago:
                    shutil.rmtree(other, ignore_errors=True)
        for folder in [] if self._is_local else _list(self._storage, "")[0]:
            with suppress(Exception):  # likewise, and nobody's upload should fail over it
                names = _files(self._storage, folder)
                if all(self._storage.get_modified_time(name).timestamp() < long_ago for name in names):
                    for name in names:
                        self._storage.delete(name)


class _Paths(Sequence[Path]):
    """Fetched only when they are read: a page mostly asks whether there are any."""

    def __init__(self, upload: Upload, names: list[str]) -> None:
        self._upload, self._names = upload, names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        return self._upload.on_disk(self._names[index])


def _files(storage: Storage, folder: str, kind: str = "") -> list[str]:
    parts = [f"{folder}/{part}" for part in _list(storage, folder)[0] if part.startswith(kind)]
    return sorted(f"{part}/{name}" for part in parts for name in _list(storage, part)[1])


def _list(storage: Storage, folder: str) -> tuple[list[str], list[str]]:
    try:
        return storage.listdir(folder)
    except FileNotFoundError:
        return [], []
