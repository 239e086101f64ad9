"""Making a backup, while the site goes on."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model
from django.utils import timezone

from jobs.errors import counted
from jobs.progress import Progress, silent

from . import engines, files, schema, values
from .archive import LEVEL, MANIFEST, TABLES, Manifest, Table

BATCH_BYTES, BATCH_ROWS = 4 * 2**20, 10_000


def save_backup(file: Path, progress: Progress = silent, *, with_files: bool = True) -> list[str]:
    """`file` appears only once it is whole and on the disk, and only its owner can read it."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=file.parent) as scratch:
        (whole := Path(scratch, "backup")).touch(mode=0o600)
        with whole.open("wb") as output:
            notes = write_backup(output, progress, with_files=with_files)
            output.flush()
            os.fsync(output.fileno())
        whole.replace(file)
    return notes


def write_backup(output: IO[bytes], progress: Progress = silent, *, with_files: bool = True) -> list[str]:
    """Returns sentences about it. Files come last, since each is stored before any row names it."""
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=LEVEL) as archive:
        with engines.snapshot() as database:
            created, applied = f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC", schema.applied_in(database)
            models, tables = schema.lasting_models_at(applied), {}
            for done, (name, model) in enumerate(models.items()):
                rows = 0
                for number, (count, batch) in enumerate(_batches(model, database)):
                    progress("Saving tables", done, len(models))
                    archive.writestr(f"{TABLES}{name}/{number}.json", batch)
                    rows += count
                columns = [str(field.column) for field in schema.stored_fields(model)]
                tables[name] = Table(columns, rows, engines.last_id(model, database))
            digests = image_digests(database) if with_files else []
        names = files.pack(archive, progress) if with_files else []
        manifest = Manifest(version("affectmap"), created, applied, tables, len(names))
        archive.writestr(MANIFEST, json.dumps(asdict(manifest)))
    notes = [f"The backup holds {summary(manifest)}."]
    if missing := files.lacking(digests, names):
        notes.append(f"It lacks the files of {counted(missing, 'image')}, which are lost or were just removed.")
    return notes


def summary(manifest: Manifest) -> str:
    def rows(table: str) -> int:
        return manifest.tables[table].rows if table in manifest.tables else 0

    studies = counted(rows("surveys_study"), "study").replace("studys", "studies")
    return f"{studies}, {counted(rows('surveys_response'), 'response')} and {counted(manifest.files, 'image file')}"


def image_digests(database: BaseDatabaseWrapper) -> list[str]:
    with database.cursor() as cursor:
        cursor.execute("SELECT DISTINCT digest FROM surveys_stimulus WHERE digest <> ''")
        return [digest for (digest,) in cursor.fetchall()]


def _batches(model: type[Model], database: BaseDatabaseWrapper) -> Iterator[tuple[int, str]]:
    """Each as its number of rows and their JSON. A row may be tiny or huge, so the last batch sizes the next."""
    fields, quote, wanted = schema.stored_fields(model), database.ops.quote_name, 1
    columns = ", ".join(quote(str(field.column)) for field in fields)
    with database.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {quote(model._meta.db_table)}")
        while rows := cursor.fetchmany(wanted):
            by_field = zip(fields, zip(*rows, strict=True), strict=True)
            batch = json.dumps([values.encode(*column, database) for column in by_field], separators=(",", ":"))
            yield len(rows), batch
            wanted = max(1, min(2 * wanted, BATCH_ROWS, wanted * BATCH_BYTES // len(batch)))
