"""A study's wheel: of its emotions where the votes allow, and otherwise of its adjectives."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from emotionspace.models import Space
from emotionspace.stats import wheel
from emotionspace.stats.arrays import Floats, Mask
from emotionspace.stats.naming import adjective_at
from emotionspace.stats.norms import standardise
from jobs.errors import Refusal, listing
from surveys.models import Study

from .placed import placed_stimuli
from .readings import readings_of
from .regions import votes_by_row
from .spaces import coordinates

FEWEST_EMOTIONS = 3
LEAST_COMMUNALITY = 0.1


@dataclass(frozen=True)
class StudyWheel(wheel.Wheel):
    source: Literal["adjectives", "emotions", "votes"]  # the last has no space behind it
    words: list[str]
    is_low: list[bool]  # the low end of a scale
    images: list[int]  # behind each word, less its outliers
    outliers: list[int]
    notes: list[str]


def wheel_of(study: Study, space: Space | None) -> StudyWheel:
    if not space or space.solution.factors < 2:
        if study.emotions:
            return _of_votes(study)
        if space:
            raise Refusal("A wheel takes two dimensions, and this space has one.")
        raise Refusal(f"“{study.name}” has not been analysed yet; analyse it first.")
    placed = placed_stimuli(study)
    points = wheel.orthogonal(coordinates(space, placed)[: placed.rated], space.solution.phi)
    whole, notes = ~np.isnan(points).any(axis=1), []
    if whole.sum() < wheel.FEWEST_IMAGES:
        raise Refusal(f"A wheel takes at least {wheel.FEWEST_IMAGES} rated images with a value on every axis.")
    if study.emotions:
        try:
            return _of_emotions(study.emotions, points[whole], votes_by_row(study)[whole])
        except Refusal as refusal:
            notes = [f"{refusal} So this one shows the adjectives."]
    return _of_adjectives(space, points[whole], standardise(placed.norms.mean)[whole][:, space.solution.columns], notes)


def _of_adjectives(space: Space, points: Floats, z: Floats, notes: list[str]) -> StudyWheel:
    """An image counts towards one end of a scale by its z-score on that side. The high ends come first."""
    is_held, ends = space.solution.communalities >= LEAST_COMMUNALITY, []
    if weak := [scale for scale, held in zip(space.scales, is_held, strict=True) if not held]:
        notes = [*notes, f"Left out, with a communality under {LEAST_COMMUNALITY}: {listing(weak, 12)}."]
    for sign in (1, -1):
        ends += [(at, sign) for at in np.flatnonzero(is_held) if (sign * z[:, at] > 0).any()]
    plain = [adjective_at(space.scales[at], sign > 0) for at, sign in ends]
    words = [
        word if plain.count(word) == 1 else f"{word} ({space.scales[at].replace('|', '–')})"
        for word, (at, _) in zip(plain, ends, strict=True)
    ]
    weights = [np.fmax(sign * z[:, at], 0) for at, sign in ends]
    return _in_space("adjectives", words, [sign < 0 for _, sign in ends], points, weights, notes)


def _of_emotions(emotions: list[str], points: Floats, votes: Floats) -> StudyWheel:
    points, votes = points[votes.any(axis=1)], votes[votes.any(axis=1)]
    enough = wheel.has_enough(votes)
    leans = np.array([has and wheel.leans(points, each) for has, each in zip(enough, votes.T, strict=True)])
    words, notes = _usable(emotions, enough, leans, "lean to one side of the space")
    return _in_space("emotions", words, [False] * len(words), points, list(votes.T[leans]), notes)


def _of_votes(study: Study) -> StudyWheel:
    votes = readings_of(study).votes.to_numpy(float)
    if len(votes := votes[votes.sum(axis=1) >= 2]) < 2 * wheel.FEWEST_IMAGES:
        raise Refusal(
            f"A wheel from votes alone takes at least {2 * wheel.FEWEST_IMAGES} images with two votes or more, "
            f"to show which emotions go together, and this study has {len(votes)}."
        )
    enough, covariance = wheel.has_enough(votes), wheel.vote_covariance(votes)
    used = enough & wheel.differs(votes) & (np.diag(covariance) > wheel.FLAT)
    words, notes = _usable(study.emotions, enough, used, "differ between the images")
    laid, count = wheel.lay_out(wheel.vectors_of(covariance[np.ix_(used, used)])), len(words)
    facts = {"is_low": [False] * count, "images": [len(votes)] * count, "outliers": [0] * count}
    return StudyWheel(**vars(laid), source="votes", words=words, notes=notes, **facts)  # type: ignore[arg-type]


def _usable(emotions: list[str], enough: Mask, used: Mask, test: str) -> tuple[list[str], list[str]]:
    """The emotions that are used, and notes on the rest."""
    names, test = np.array(emotions, dtype=object), f"{test} by more than chance"
    if used.sum() < FEWEST_EMOTIONS:
        raise Refusal(
            f"A wheel of emotions takes {FEWEST_EMOTIONS} that each have {wheel.FEWEST_VOTES} votes on "
            f"{wheel.FEWEST_IMAGES} images and {test}, and this study has {used.sum() or 'none'}."
        )
    reasons = {"with too few votes": ~enough, f"since their votes do not {test}": enough & ~used}
    notes = [f"Left out, {reason}: {listing(names[which], 12)}." for reason, which in reasons.items() if which.any()]
    return names[used].tolist(), notes


def _in_space(
    source: Literal["adjectives", "emotions"],
    words: list[str],
    is_low: list[bool],
    points: Floats,
    weights: list[Floats],
    notes: list[str],
) -> StudyWheel:
    if not words:
        raise Refusal("The factors explain too little of any scale to give it a direction.")
    places, dropped = zip(*(wheel.mean_place(points, each) for each in weights), strict=True)
    outliers = [*map(len, dropped)]
    images = [int(np.count_nonzero(each)) - count for each, count in zip(weights, outliers, strict=True)]
    laid = vars(wheel.lay_out(np.array(places)))
    return StudyWheel(**laid, source=source, words=words, is_low=is_low, images=images, outliers=outliers, notes=notes)
