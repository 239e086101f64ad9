"""Commands that print tables."""

from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import click

from jobs.errors import Refusal, counted

from .console import progress_bar, say, show_table, with_django
from .files import new_file

STALE = dict.fromkeys(
    ["space", "bootstrap"],
    "The ratings have changed since this analysis; run `affectmap analyse` to bring it up to date.",
) | {
    "annotation": (
        "The ratings have changed since these predictions; run `affectmap annotate` to bring them up to date."
    ),
    "readings": "The answers have changed since these predictions; run `affectmap annotate` to bring them up to date.",
    "comparisons": "The ratings have changed since a comparison; run `affectmap compare` to bring it up to date.",
    "layers": "The ratings or images have changed since this model; run `affectmap layers` to bring it up to date.",
    "robustness": "The ratings or images have changed since this check; run `affectmap robustness` again.",
}


@click.command()
@with_django
def studies() -> None:
    """List the studies as CSV."""
    import pandas as pd

    from surveys.models import Study
    from surveys.selectors.studies import with_counts

    rows = with_counts(Study.objects.order_by("pk")).values_list(
        "pk", "name", "status", "images", "scale_count", "people", "simulated"
    )
    table = pd.DataFrame(rows, columns=["id", "name", "status", "images", "scales", "participants", "simulated"])
    show_table(table)


@click.command()
@click.argument("study")
@click.argument("query", default="")
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, metavar="N")
@click.option("--unrated", is_flag=True, help="Only unrated images, by their predictions.")
@click.option("--category", default="", metavar="NAME", help="Only images of this category.")
@click.option("--tag", default="", metavar="EMOTION", help="Only images that this emotion applies to.")
@click.option("--region", default="", metavar="NAME", help="Only images of this emotion region.")
@click.option("--more-like", multiple=True, metavar="IMAGE", help="An image that fits what you want.")
@click.option("--less-like", multiple=True, metavar="IMAGE", help="An image that does not.")
@click.option("--like", multiple=True, metavar="IMAGE", help="Search by one of the study's images.")
@click.option("--example", type=click.File("rb"), help="Search by an image file of your own.")
@click.option("--group", default="", metavar="QUESTION=ANSWER", help="Rank as these participants would.")
@click.option("--moments", is_flag=True, help="Clips by their best keyframe, with its time.")
@click.option("--cosine", is_flag=True, help="Rank by the cosine in the factor space.")
@with_django
def search(study: str, top: int, example: IO[bytes] | None, **given: Any) -> None:
    """Rank the images of STUDY by adjectives, such as "warm, not heavy", or by an example."""
    from emotionspace.services.results import Results
    from retrieval.selectors import search as selectors
    from retrieval.selectors.catalogue import catalogue_of
    from retrieval.services import read_example
    from surveys.selectors.studies import get_study

    catalogue = catalogue_of(found := get_study(study))
    if given["region"]:
        _ = Results(found).regions  # they are fitted on first use
    wish = selectors.wish_by_names(catalogue, **given)
    image = read_example(found, example.name, example) if example else None
    wish = replace(wish, example=str(image.pk) if image else "")
    results = selectors.search(found, catalogue, wish, top, example=image)
    show_table(results.table(), found)
    if results.unranked:
        say(f"Left out {counted(results.unranked, 'image')} with no rating or prediction on those scales.")
    say(*results.notes)


@click.command()
@click.argument("study")
@click.argument("name")
@with_django
def table(study: str, name: str) -> None:
    """Print a table of STUDY as CSV.

    NAME is norms, reliability, loadings, coordinates, predictions or another; an unknown one lists them all.
    """
    from emotionspace.extractors import classic
    from emotionspace.services.features import describe_images
    from emotionspace.services.results import Results
    from emotionspace.tables import OF_IMAGES, TABLES
    from emotionspace.tables.choosing import is_stale, left_out, table_name
    from surveys.selectors.studies import get_study

    name = table_name(name, found := get_study(study))
    with progress_bar() as progress:
        if name in OF_IMAGES:
            say(*describe_images(found, [classic()], progress))
        rows = TABLES[name].of(results := Results(found, progress))
    show_table(rows, found)
    if is_stale(name, results):
        say(STALE[TABLES[name].source])
    if unplaced := left_out(name, found):
        say(f"Left out {counted(unplaced, 'unrated image')} with no prediction; `affectmap annotate` makes them.")


@click.command()
@click.argument("study")
@click.argument("image")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@with_django
def attention(study: str, image: str, file: Path, overwrite: bool) -> None:
    """Write IMAGE of STUDY to FILE, a JPEG, lit where its feeling seems to come from."""
    from emotionspace.selectors.attention import attention_picture
    from emotionspace.selectors.readings import readings_of
    from retrieval.selectors.catalogue import catalogue_of
    from retrieval.selectors.search import stimulus_ids
    from surveys.selectors.studies import get_study

    found = get_study(study)
    if file.suffix.lower() not in {".jpg", ".jpeg"}:
        raise Refusal(f"“{file.name}” must end in .jpg.")
    stimulus = found.stimuli.get(pk=stimulus_ids(catalogue_of(found), [image])[0])
    with new_file(file, overwrite) as output:
        output.write(attention_picture(readings_of(found), stimulus))


COMMANDS = [studies, search, table, attention]
