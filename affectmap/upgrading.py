"""Migrating the database, without putting what it holds at risk."""

import sys
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from jobs.errors import Refusal
from jobs.outages import FULL, outage

from .backup import schema


def bring_up_to_date() -> None:
    # SQLite would set an empty file up on connecting, and discard the journal that lies beside it.
    is_blank = connection.vendor == "sqlite" and not _size(Path(connection.settings_dict["NAME"]))
    applied = [] if is_blank else schema.applied_in(connection)
    if not applied:
        _check_new()
    executor = MigrationExecutor(connection)
    schema.check_not_newer(applied, executor.loader)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if schema.is_occupied(connection):
            _back_up()
        call_command("migrate", verbosity=0, skip_checks=True)


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _check_new() -> None:
    from .backup.files import stored_names

    if next(stored_names("original/"), None):
        raise Refusal(
            f"The database of “{settings.DATA}” is missing or empty, though its images are there; put it back, "
            "restore a backup (affectmap restore FILE), or start afresh in another folder (AFFECTMAP_DATA)."
        )


def _back_up() -> None:
    from .backup import shelf

    try:
        file = shelf.save(shelf.BEFORE_UPGRADE)
    except (OSError, Error) as error:
        cause = "the disk is full" if outage(error) == FULL else " ".join(str(error).split())
        raise Refusal(
            f"The database could not be backed up to “{settings.BACKUPS}” ({cause}), so it has not been upgraded."
        ) from None
    print(f"Upgrading the database; as it was, it is backed up in {file}.", file=sys.stderr)
