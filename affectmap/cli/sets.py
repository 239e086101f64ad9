"""The command that chooses matched sets."""

from pathlib import Path
from typing import Any

import click

from jobs.errors import Refusal

from .console import progress_bar, say, show_table, with_django
from .files import check_new_file, new_file


@click.command()
@click.argument("study")
@click.option("--differ", multiple=True, metavar="NAME", help="A scale or visual property; none for equivalent lists.")
@click.option("--match", multiple=True, metavar="NAME", help="A scale, a visual property or category. Repeat it.")
@click.option("--sets", type=int, default=2, show_default=True, metavar="K")
@click.option("--size", type=int, default=30, show_default=True, metavar="N", help="Images in each set.")
@click.option("--predicted", is_flag=True, help="Use unrated images too, by their predictions.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True, metavar="N")
@click.option("--balance", is_flag=True, help="Print the balance table instead of the images.")
@click.option(
    "--zip", "file", type=click.Path(dir_okay=False, path_type=Path), help="Also write the images and both tables."
)
@click.option("--overwrite", is_flag=True, help="Replace the zip if it exists.")
@with_django
def match(
    study: str, differ: tuple[str, ...], balance: bool, file: Path | None, overwrite: bool, **criteria: Any
) -> None:
    """Choose sets of STUDY's images that differ in one thing and match on others, and print them as CSV."""
    from emotionspace.extractors import classic
    from emotionspace.services.features import describe_images
    from retrieval.selectors.sets import matched_sets, needs_properties, plan_for
    from retrieval.set_archive import findings, write_sets
    from retrieval.sets.matched import Criteria
    from surveys.selectors.studies import get_study

    if len(differ) > 1:
        raise Refusal("The sets can differ in only one thing; give --differ once.")
    if file and file.suffix.lower() != ".zip":
        raise Refusal(f"“{file.name}” must end in .zip.")
    if file:
        check_new_file(file, overwrite)
    found = get_study(study)
    plan = plan_for(found, Criteria("".join(differ), **criteria))
    with progress_bar() as progress:
        problems = describe_images(found, [classic()], progress) if needs_properties(plan) else []
        matched = matched_sets(found, plan)
    if file:
        with new_file(file, overwrite) as output, progress_bar() as progress:
            write_sets(found, matched, output, progress)
    show_table(matched.balance if balance else matched.members, found)
    say(*findings(found, matched), *problems)


COMMANDS = [match]
