"""Commands that bring data in and take it out."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from jobs.errors import Refusal

from .console import progress_bar, say, show_table, with_django
from .files import FILE, new_file

if TYPE_CHECKING:
    from surveys.models import Study
    from surveys.services.import_file import Options

NAMED_COLUMNS = ["image", "rater", "scale", "left", "right", "rating"]
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """What `import` and `mapping` can be told about a file."""
    options = [
        click.option("--images", type=FILE_OR_FOLDER, multiple=True, help="A folder or a zip."),
        *(click.option(f"--{role}-column", role, metavar="NAME", help=f"The {role} column.") for role in NAMED_COLUMNS),
        click.option("--grades", multiple=True, metavar="NAME", help="A column of ratings on one scale."),
        click.option("--attribute", multiple=True, metavar="NAME", help="A column about the participant."),
        click.option("--ignore", multiple=True, metavar="NAME", help="A column to leave out."),
        click.option("--sheet", default="", help="The sheet of a workbook."),
        click.option("--encoding", default="", help="The text encoding, if it is not UTF-8."),
        click.option("--mapping", type=FILE, help="Your answers to `affectmap mapping`."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _options(given: dict[str, Any], **more: Any) -> "Options":
    from surveys.reading.columns import Role
    from surveys.reading.tools.mapping import read_answers
    from surveys.services.import_file import Options

    roles = {given[role]: role for role in NAMED_COLUMNS if given[role]}
    for option, role in (("grades", Role.GRADES), ("attribute", Role.ATTRIBUTE), ("ignore", Role.IGNORED)):
        roles |= dict.fromkeys(given[option], role)
    mapping = read_answers(given["mapping"]) if given["mapping"] else {}
    return Options(roles, given["sheet"], given["encoding"], mapping=mapping, **more)


@click.command("import")
@click.argument("study")
@click.argument("file", type=FILE)
@click.option("--range", "ends", type=float, nargs=2, metavar="LOW HIGH", help="The ends of the rating scale.")
@click.option("--votes", is_flag=True, help="The columns are counts of votes for emotions.")
@click.option("--label", metavar="NAME", help="Set the images' categories from this column.")
@reading_options
@click.option("--raters", type=click.Choice(["new", "same"]), help="Who the ids are that the study already has.")
@click.option("--owner", metavar="USERNAME", help="Who owns a new study; by default, the site's owner.")
@with_django
def import_(study: str, file: Path, images: tuple[Path, ...], owner: str | None, **given: Any) -> None:
    """Import ratings from FILE, creating STUDY if it is new.

    FILE is CSV, TSV or xlsx, or a zip from `affectmap export`.
    """
    from affectmap.accounts.services import account
    from surveys.selectors.studies import find_study
    from surveys.services.importing import NewStudy, import_ratings
    from surveys.services.labels import import_labels

    options = _options(given, range=given["ends"] or (), raters=given["raters"] or "", votes=given["votes"])
    target = find_study(study) or NewStudy(study, account(owner))
    with progress_bar() as progress:
        if given["label"]:
            notes = [import_labels(target, file, given["label"], options, images, progress)]
        else:
            _, notes = import_ratings(target, file, images, options, progress)
    say(*notes)


@click.command()
@click.argument("study")
@click.argument("file", type=FILE)
@reading_options
@with_django
def mapping(study: str, file: Path, images: tuple[Path, ...], **given: Any) -> None:
    """Print, as CSV, how an export of Qualtrics, jsPsych, LimeSurvey or Google Forms would go into STUDY.

    Save it, fill in the blank answers (- leaves something out), and give it to `import --mapping`.
    """
    from surveys.reading.tools.mapping import as_table
    from surveys.selectors.studies import find_study
    from surveys.services.import_file import Reading

    reading = Reading(find_study(study), file, images, _options(given))
    try:
        reading.ratings()
    except Refusal:
        if not reading.mapping:
            raise
    if not reading.mapping:
        raise Refusal(f"“{file.name}” needs no mapping; import it as it is.")
    show_table(as_table(reading.mapping.questions))


@click.command()
@click.argument("study")
@click.argument("sources", metavar="FOLDER_OR_ZIP", nargs=-1, required=True, type=FILE_OR_FOLDER)
@with_django
def add(study: str, sources: tuple[Path, ...]) -> None:
    """Add images to STUDY. One that cannot be read is reported, and the rest go on."""
    from surveys.selectors.studies import get_study
    from surveys.services.stimuli import add_images

    with progress_bar() as progress:
        notes = add_images(get_study(study), sources, progress)
    say(*notes)


@click.command()
@click.argument("study")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--wide", is_flag=True, help="For CSV: a row per response, instead of a row per grade.")
@click.option("--recruiter-ids", is_flag=True, help="Include the recruiters' ids, which identify people.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@with_django
def export(study: str, file: Path, wide: bool, recruiter_ids: bool, overwrite: bool) -> None:
    """Write STUDY to FILE: a .zip, an .xlsx or a .csv.

    The zip is the download for a reviewer: Psych-DS data with the images, the methods, tables, figures and an R script.
    """
    from surveys import exporting
    from surveys.selectors.studies import get_study

    def write_zip(study: "Study", output: IO[bytes], recruiter_ids: bool) -> None:
        from emotionspace.bundle.archive import write_bundle

        with progress_bar() as progress:
            say(*write_bundle(study, output, recruiter_ids, progress))

    csv = exporting.write_wide if wide else exporting.write_long
    writers = {".zip": write_zip, ".xlsx": exporting.write_xlsx, ".csv": csv}
    if file.suffix.lower() not in writers:
        raise Refusal(f"“{file.name}” must end in .zip, .xlsx or .csv.")
    with new_file(file, overwrite) as output:
        writers[file.suffix.lower()](get_study(study), output, recruiter_ids)


COMMANDS = [import_, mapping, add, export]
