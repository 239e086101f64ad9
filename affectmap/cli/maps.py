"""The command that writes a map."""

from pathlib import Path

import click

from jobs.errors import Refusal

from .console import progress_bar, say, with_django
from .files import new_file


@click.command("map")
@click.argument("study")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@with_django
def map_(study: str, file: Path, overwrite: bool) -> None:
    """Write the map of STUDY to FILE, as one HTML page that works offline and holds no participant's data."""
    from emotionspace.scene.offline import write_map
    from surveys.selectors.studies import get_study

    if file.suffix.lower() not in {".html", ".htm"}:
        raise Refusal(f"“{file.name}” must end in .html.")
    with new_file(file, overwrite) as output, progress_bar() as progress:
        say(*write_map(get_study(study), output, progress))


COMMANDS = [map_]
