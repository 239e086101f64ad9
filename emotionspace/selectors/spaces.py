"""A study's latest space, and where it puts each stimulus."""

import pandas as pd

from emotionspace.models import Bootstrap, Space
from emotionspace.stats.arrays import Floats
from jobs.errors import Refusal
from surveys.models import Study

from .placed import Placed


def latest_space(study: Study) -> Space | None:
    return Space.objects.filter(study=study).order_by("pk").last()


def required_space(study: Study) -> Space:
    if space := latest_space(study):
        return space
    if not study.scales.exists():
        raise Refusal(f"“{study.name}” has no scales, so it has no space or map.")
    raise Refusal(f"“{study.name}” has not been analysed yet; analyse it first.")


def bootstrap_of(space: Space) -> Bootstrap | None:
    return getattr(space, "bootstrap", None)


def coordinates(space: Space, placed: Placed) -> Floats:
    """A row for each of `placed`: its score in the fit, or else what its norms or predictions give by those weights."""
    scores = space.solution.place(placed.values)
    scores[: placed.rated] = space.solution.place(placed.norms.mean)
    rows = pd.Index(placed.norms.stimuli.id).get_indexer(pd.Index(space.stimuli))
    scores[rows[rows >= 0]] = space.solution.scores[rows >= 0]
    return scores
