"""Commands that save the whole site to a file, and bring it back."""

from pathlib import Path

import click

from jobs.errors import Refusal

from .console import plain_failures, progress_bar, say, with_django
from .files import FILE, check_new_file


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@with_django
def backup(file: Path, overwrite: bool) -> None:
    """Save every account, study, answer, result and image to FILE. The server can go on running."""
    from django.conf import settings

    from affectmap.backup.writing import save_backup

    check_new_file(file, overwrite)
    place = file.resolve()
    if place.is_relative_to(settings.MEDIA_ROOT) or place.match("affectmap.sqlite3*"):
        raise Refusal(f"“{file}” is where AffectMap keeps its own data; choose another place.")
    with progress_bar() as progress:
        notes = save_backup(file, progress)
    say(f"Wrote {file}.", *notes)


@click.command()
@click.argument("file", type=FILE)
@click.option("--overwrite", is_flag=True, help="Replace the accounts and studies that are here, backing them up.")
def restore(file: Path, overwrite: bool) -> None:
    """Fill the data folder from the backup FILE, of this release or an earlier one. Stop the server first."""
    from django.conf import settings

    from affectmap.folder import setup_lock
    from affectmap.startup import load_django

    load_django()  # without migrating: the database may be lost, and is about to be replaced
    from affectmap.backup import restoring

    with plain_failures(), setup_lock(settings.DATA), progress_bar() as progress:
        notes = restoring.restore(file, progress, overwrite=overwrite)
    say(*notes)


COMMANDS = [backup, restore]
