"""Commands that analyse a study and print their findings."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from jobs.errors import Refusal

from .console import progress_bar, say, show, with_django

if TYPE_CHECKING:
    from surveys.models import Study


@click.command()
@click.argument("study")
@click.option("--factors", type=int, metavar="K", help="By default, parallel analysis chooses.")
@click.option("--method", type=click.Choice(["minres", "ml", "pca"], False), default="minres", show_default=True)
@click.option(
    "--rotation",
    type=click.Choice(["varimax", "promax", "oblimin", "none"], False),
    default="varimax",
    show_default=True,
)
@with_django
def analyse(study: str, factors: int | None, method: str, rotation: str) -> None:
    """Fit an emotion space to the means of STUDY, and print the findings."""
    from emotionspace.reports import factors as report
    from emotionspace.services import spaces
    from surveys.selectors.studies import get_study

    space = spaces.analyse(get_study(study), factors, method, rotation)
    _show_findings(space.study, report.headline(space.solution), *report.details(space))
    say(*space.solution.notes)


@click.command()
@click.argument("study")
@click.option("--features", type=click.Choice(["encoder", "classic"], False), default="encoder", show_default=True)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with the encoder's weights, which are otherwise downloaded once (1.5 GB).",
)
@with_django
def annotate(study: str, features: str, model: Path | None) -> None:
    """Learn from the ratings, votes and categories of STUDY, and predict its other images."""
    from emotionspace.reports import predictions, recognitions
    from emotionspace.reports.precision import saving
    from emotionspace.selectors.annotations import annotation_of
    from emotionspace.selectors.readings import readings_of
    from emotionspace.services import annotations
    from surveys.selectors.studies import get_study, poles_of

    found, findings = get_study(study), []
    with progress_bar() as progress:
        problems = annotations.annotate(found, features, model, progress)
    if annotation := annotation_of(found):
        findings += [predictions.headline(annotation), *predictions.details(annotation, poles_of(found))]
        findings += [saving(savings)] if (savings := getattr(annotation.content, "savings", None)) else []
    readings = readings_of(found)
    _show_findings(found, *findings, *(recognitions.finding(readings, question) for question in readings.answers))
    say(*problems)


@click.command("name")
@click.argument("study")
@click.argument("factor")
@click.argument("name")
@with_django
def name_factor(study: str, factor: str, name: str) -> None:
    """Give a FACTOR of STUDY, such as F1, a NAME that refits keep. An empty name takes it away."""
    from emotionspace.selectors.spaces import required_space
    from emotionspace.services.spaces import name_factors
    from surveys.selectors.studies import get_study

    name_factors(required_space(get_study(study)), {factor: name})


@click.command()
@click.argument("study")
@click.option(
    "--margin", type=click.FloatRange(1e-6, 1e9), help="Half of a 95% interval; by default, a tenth of the range."
)
@click.option(
    "--stop", type=click.Choice(["means", "estimates", "never"], False), help="Stop collecting when these reach it."
)
@with_django
def precision(study: str, margin: float | None, stop: str | None) -> None:
    """Print how reliable STUDY is, what pooling saves, and how many more raters it needs."""
    from emotionspace.reports import precision as report
    from emotionspace.selectors.precision import forecast, usual_margin
    from emotionspace.services.precision import current_precision, stop_at
    from surveys.selectors.studies import get_study

    if margin and math.isnan(margin):
        raise Refusal("The margin must be a number.")
    found = get_study(study)
    margin = margin or usual_margin(found)
    if stop:
        stop_at(found, None if stop == "never" else margin, pooled=stop == "estimates")
        say(
            "Collecting goes on to the target."
            if stop == "never"
            else f"Collecting stops when the {stop} reach ±{margin:g}."
        )
        return
    measured = current_precision(found)
    outlooks = [report.outlook(forecast(measured, margin, pooled)) for pooled in (False, True)]
    _show_findings(found, report.headline(measured), report.saving(measured.content.savings), *outlooks)


@click.command()
@click.argument("study")
@click.argument("attribute")
@click.argument("groups", nargs=-1, metavar="[FIRST SECOND]")
@with_django
def compare(study: str, attribute: str, groups: tuple[str, ...]) -> None:
    """Compare two groups of STUDY's participants by a background answer, such as gender.

    A group is an answer, several with commas, "<30", ">=30" or 18..29. By default they are the two commonest answers,
    or either side of the median. The tables differences, scale_differences and group_loadings hold the details.
    """
    from emotionspace.reports import groups as report
    from emotionspace.services import comparisons
    from surveys.selectors.studies import get_study

    if len(groups) not in {0, 2}:
        raise Refusal("Name two groups, or none.")
    first, second = groups or ("", "")
    with progress_bar() as progress:
        comparison = comparisons.compare(get_study(study), attribute, first, second, progress)
    _show_findings(comparison.study, report.headline(comparison), *report.details(comparison))


def _show_findings(study: "Study", *sentences: str) -> None:
    show(*["These ratings are simulated."] * study.simulated, *sentences)


COMMANDS = [analyse, annotate, name_factor, precision, compare]
