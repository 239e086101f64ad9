"""Restoring: build the tables as they were, fill them, and migrate them to this release, in one transaction."""

from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from jobs.errors import Refusal, counted
from jobs.progress import Progress, silent

from . import engines, files, schema, shelf, values
from .archive import TABLES, Backup, Damaged, checked, read_json
from .writing import image_digests, summary


def restore(file: Path, progress: Progress = silent, *, overwrite: bool = False) -> list[str]:
    """Returns sentences about it. Stored files that the backup does not have are left alone."""
    if (is_occupied := schema.is_occupied(connection)) and not overwrite:
        raise Refusal(
            "This data folder already has accounts or studies; restore into a new one (AFFECTMAP_DATA), "
            "or add --overwrite to replace them."
        )
    schema.check_not_newer(schema.applied_in(connection))  # or it could not be backed up before it is replaced
    with checked(file, progress) as backup:
        notes = [f"Restored {summary(backup.manifest)}, as they were on {backup.manifest.created}."]
        engines.check_alone()
        if is_occupied:
            notes.append(f"The database that this replaced is backed up in {shelf.save(shelf.BEFORE_RESTORE)}.")
        with files.unpacked(backup, progress), engines.all_or_nothing():
            _rebuild(backup, progress)
    if missing := files.lacking(image_digests(connection), files.stored_names()):
        notes.append(f"The files of {counted(missing, 'image')} are neither in the backup nor here.")
    return notes


def _rebuild(backup: Backup, progress: Progress) -> None:
    then = backup.manifest.migrations
    engines.drop([*schema.models_at(schema.applied_in(connection)), "django_migrations"])
    MigrationExecutor(connection).migrate(None, [(step, False) for step in schema.steps_to(then)])
    models = schema.lasting_models_at(then)
    engines.settle()
    try:
        for done, (table, model) in enumerate(models.items()):
            progress("Restoring tables", done, len(models))
            _fill(table, model, backup)
        connection.check_constraints()
    except DataError as error:
        cause = " ".join(str(error).split())
        raise Refusal(f"This database cannot hold a value in the backup ({cause}), so nothing was restored.") from None
    except (IntegrityError, ProgrammingError, ValidationError, TypeError, ValueError) as error:
        raise Damaged(error) from None
    executor = MigrationExecutor(connection, progress_callback=lambda *step: engines.settle())
    executor.migrate(executor.loader.graph.leaf_nodes())
    emit_post_migrate_signal(0, False, connection.alias)


def _fill(table: str, model: type[Model], backup: Backup) -> None:
    listed, filled = backup.manifest.tables[table], 0
    fields = {field.column: field for field in schema.stored_fields(model)}
    with connection.cursor() as cursor:  # of whatever its migrations put there
        cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
    for entry in backup.entries(f"{TABLES}{table}/"):
        batch = zip(listed.columns, read_json(backup.archive, entry), strict=True)
        columns = [values.decode(fields[name], column, connection) for name, column in batch]
        engines.insert(table, listed.columns, zip(*columns, strict=True))
        filled += len(columns[0])
    if filled != listed.rows:
        raise Damaged(f"{table} has {filled:,} of its {counted(listed.rows, 'row')}")
    engines.set_last_id(model, listed.last_id)
