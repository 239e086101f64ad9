"""A backup's layout, and checking one. It is a zip of:

- `backup.json`, the Manifest;
- `tables/TABLE/N.json`, a batch of rows as a list of columns;
- `files/NAME`, each stored file as it is.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs.errors import Refusal
from jobs.progress import Progress

from . import schema

FORMAT = 1
MANIFEST, TABLES, FILES = "backup.json", "tables/", "files/"
PART = r"[\w-]([\w .+-]*[\w-])?"  # of a path; it cannot be “..”, or name a drive
ENTRY = re.compile(rf"backup\.json|tables/\w+/\d+\.json|files(/{PART})+")
BLOCK = 2**20
LEVEL = 1  # at which deflate shrinks nothing more than about 230 times
MOST_SHRINKING = 300
MOST_BATCH_BYTES = 1500 * 2**20  # the largest value that either database holds, in base64


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: int
    last_id: int


@dataclass(frozen=True)
class Manifest:
    release: str
    created: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: int
    format: int = FORMAT


@dataclass(frozen=True)
class Backup:
    archive: zipfile.ZipFile
    manifest: Manifest

    def entries(self, folder: str) -> list[zipfile.ZipInfo]:
        return [entry for entry in self.archive.infolist() if entry.filename.startswith(folder)]


class Damaged(Refusal):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The backup is damaged ({' '.join(str(cause).split())}), so nothing was restored.")


@contextmanager
def checked(file: Path, progress: Progress) -> Iterator[Backup]:
    """The backup, once every byte of it has been read and found sound."""
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Refusal(f"“{file.name}” is not an AffectMap backup, or has been cut short.") from None
    with archive:
        if MANIFEST not in archive.namelist():
            raise Refusal(f"“{file.name}” is not an AffectMap backup; a study's export goes to `affectmap import`.")
        try:
            _check_sizes(archive, file.stat().st_size)
            backup = Backup(archive, _manifest(read_json(archive, archive.getinfo(MANIFEST))))
            _check_contents(backup)
            _read_through(archive, progress)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise Damaged(error) from None
        except (AttributeError, LookupError, TypeError):
            raise Damaged("its list of contents cannot be read") from None
        yield backup


def read_json(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Any:
    with archive.open(entry) as content:
        return json.loads(content.read(entry.file_size))  # without a size, one that lies is unpacked whole


def _check_sizes(archive: zipfile.ZipFile, size: int) -> None:
    """zipfile gives no more of an entry than it declares, so what is declared is what counts."""
    taken = 0
    for entry in archive.infolist():
        is_file = entry.filename.startswith(FILES)
        most = entry.compress_size if is_file else min(MOST_SHRINKING * entry.compress_size, MOST_BATCH_BYTES)
        taken += entry.compress_size
        if entry.file_size > most or taken > size:
            raise Damaged(f"“{entry.filename}” would unpack to far more than a backup's does")
        if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Damaged(f"“{entry.filename}” is not packed as a backup's is")


def _manifest(stored: dict) -> Manifest:
    # Whatever else a later format changes, it must keep `format` and `release`.
    if stored["format"] > FORMAT or schema.unknown(migrations := [(app, name) for app, name in stored["migrations"]]):
        raise Refusal(
            f"The backup is from a newer release (AffectMap {stored['release']}, or a newer library); "
            "upgrade this installation first."
        )
    tables = {name: Table(**table) for name, table in stored["tables"].items()}
    return Manifest(stored["release"], stored["created"], migrations, tables, stored["files"], stored["format"])


def _check_contents(backup: Backup) -> None:
    manifest, names = backup.manifest, backup.archive.namelist()
    for name in names:
        if not ENTRY.fullmatch(name):
            raise Damaged(f"“{name}” has no place in one")
    if len(set(names)) < len(names) or len(backup.entries(FILES)) != manifest.files:
        raise Damaged("it does not hold the files that it lists")
    models = schema.lasting_models_at(manifest.migrations)
    expected = {table: {field.column for field in schema.stored_fields(model)} for table, model in models.items()}
    held = {name: set(table.columns) for name, table in manifest.tables.items() if table.rows or name in models}
    if not held or held != expected:
        raise Damaged("its tables are not those of its migrations")


def _read_through(archive: zipfile.ZipFile, progress: Progress) -> None:
    """Which has zipfile compare each entry with its checksum."""
    entries = archive.infolist()
    for done, entry in enumerate(entries, 1):
        with archive.open(entry) as content:
            while content.read(BLOCK):
                pass
        progress("Checking the backup", done, len(entries))
