"""What importing a file would add to a study, worked out without writing. The browser's preview shows it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from jobs.errors import Refusal, counted, listing
from surveys.models import Participant, Stimulus, Study
from surveys.reading.image_names import NameIndex
from surveys.reading.pairs import Poles, align
from surveys.reading.ranges import Range, settle_range
from surveys.reading.ratings import Ratings, Source
from surveys.reading.text import fold
from surveys.reading.turning import turn
from surveys.selectors.studies import poles_of, real_participants


@dataclass
class Plan:
    """`cells` and `responses` are what to add, in the form that Ratings describes.

    They index `participants`, `stimuli`, `scales` and `emotions`, of which some are yet to be saved.
    """

    ratings: Ratings
    digest: str
    stimuli: list[Stimulus]  # those that the file names, in its order
    other_stimuli: list[Stimulus]
    is_new: bool = True
    scales: list[Poles] = field(default_factory=list)
    turned: list[tuple[int, bool]] = field(default_factory=list)  # where each of the file's scales goes
    emotions: list[str] = field(default_factory=list)
    range: Range | None = None
    participants: list[Participant] = field(default_factory=list)
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    responses: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        cells, responses, source = self.cells, self.responses, self.ratings.source
        if not len(responses):
            return "no ratings"
        votes = int(responses.emotion.count()) if "emotion" in responses else 0
        ratings = counted(len(cells), "published mean" if source == Source.MEANS else "rating")
        what = " and ".join([ratings] * (len(cells) > 0 or not votes) + [counted(votes, "vote")] * (votes > 0))
        on = f" on {counted(cells.scale.nunique(), 'scale')}" if len(cells) else ""
        by = f" by {counted(responses.rater.nunique(), 'participant')}" if source == Source.RATERS else ""
        return f"{what} of {counted(responses.image[responses.image >= 0].nunique(), 'image')}{on}{by}"


def start_plan(study: Study | None, ratings: Ratings, given: Range | None) -> Plan:
    """Match the file's images, scales and emotions to the study's. `study` is None for one yet to be created."""
    plan = Plan(
        ratings, ratings.digest(), *match_stimuli(study, ratings.images, ratings.stimuli), notes=[*ratings.notes]
    )
    if study and study.imports.filter(digest=plan.digest).exists():
        plan.notes, plan.is_new = ["These ratings were imported before, so none are added."], False
        plan.range = settle_range(ratings.cells.iloc[:0], study.range if study else None, given, turning="")
        if plan.range != study.range if study else None:
            plan.notes.append(f"The study's range is now {plan.range}.")
        return plan
    if study:
        _check_compatible(study, plan)
    _align_scales(study, plan, given)
    _align_emotions(study, plan)
    return plan


def match_stimuli(
    study: Study | None, names: list[str], fields: dict[str, dict[str, Any]]
) -> tuple[list[Stimulus], list[Stimulus]]:
    """The stimulus of each name, unsaved and with its `fields` if it is new; and the study's others."""
    stored = list(study.stimuli.order_by("pk")) if study else []
    found = NameIndex(stimulus.name for stimulus in stored).match(names)
    named = [stored[found[name]] if name in found else Stimulus(name=name, **fields.get(name, {})) for name in names]
    return named, [stored[index] for index in sorted(set(range(len(stored))) - set(found.values()))]


def _check_compatible(study: Study, plan: Plan) -> None:
    ratings = plan.ratings
    is_settled = (study.scales.exists() and real_participants(study).exists()) or study.status != Study.Status.DRAFT
    if len(ratings.cells) and (ratings.source == Source.MEANS) != study.published_means and is_settled:
        raise Refusal(
            "A wide file with no participant column holds published means, and one study cannot mix those with "
            "individual ratings; import into a new study, or name the column (--rater-column)."
        )
    if ratings.simulated and not study.simulated and real_participants(study).exists():
        raise Refusal("These ratings are simulated, so they cannot join real ones; import them into a new study.")
    practice = (
        each.name
        for each, name in zip(plan.stimuli, ratings.images, strict=True)
        if each.practice != ratings.stimuli.get(name, {}).get("practice", False)
    )
    if names := listing(practice):
        raise Refusal(f"The study and the file disagree on whether {names} is for practice, which never counts.")


def _align_scales(study: Study | None, plan: Plan, given: Range | None) -> None:
    known = poles_of(study) if study else []
    plan.scales, places, turned = aligned = align(plan.ratings.scales, known)
    plan.turned = list(zip(places, turned, strict=True))
    _check_not_frozen(study, [poles.name for poles in plan.scales[len(known) :]])
    plan.cells, plan.range, notes = turn(plan.ratings, aligned, study.range if study else None, given)
    plan.notes += notes


def _align_emotions(study: Study | None, plan: Plan) -> None:
    known = list(study.emotions) if study else []
    new = [name for name in plan.ratings.emotions if fold(name) not in map(fold, known)]
    _check_not_frozen(study, new)
    plan.emotions = known + new
    if (responses := plan.ratings.responses) is not None:
        places = {at: list(map(fold, plan.emotions)).index(fold(name)) for at, name in enumerate(plan.ratings.emotions)}
        plan.responses = responses.assign(emotion=responses.emotion.map(places).astype(float))


def _check_not_frozen(study: Study | None, new: list[str]) -> None:
    if study and study.status != Study.Status.DRAFT and new:
        raise Refusal(f"Publishing froze what this study asks, and it has no {listing(new)}.")
