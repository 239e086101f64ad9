"""Searching a study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emotionspace.selectors.annotations import required_annotation
from emotionspace.selectors.placed import placed_stimuli
from jobs.errors import Refusal, listing
from surveys.models import Study
from surveys.reading.folders import NameIndex
from surveys.reading.pairs import Poles

from .query import Vocabulary
from .ranking import match, with_feedback

MOST_MARKS = 200


@dataclass(frozen=True)
class Results:
    hits: pd.DataFrame  # best first: the stimulus's fields, its `score`, and its `value` and `n` on `scale`
    scale: Poles  # the first that was asked for
    total: int
    unranked: int  # stimuli with no value on a scale that was asked for
    has_predictions: bool
    caveat: str


def search(
    study: Study, query: str, top: int, liked: Sequence[int] = (), disliked: Sequence[int] = (), unrated: bool = False
) -> Results:
    """Rank the rated and the predicted stimuli, or only the `unrated`. `liked` and `disliked` are stimulus ids.

    Scores are in the units of the first scale asked for: with one adjective and no feedback, a score is the
    stimulus's estimate, mirrored if the low end was asked for.
    """
    placed = placed_stimuli(study)
    if not placed.rated:
        raise Refusal(f"“{study.name}” has no ratings to search yet.")
    if unrated and not placed.predicted:
        required_annotation(study)
    if len(liked) + len(disliked) > MOST_MARKS:
        raise Refusal(f"At most {MOST_MARKS} images can be marked in one search.")
    scales = placed.norms.scales
    weights = Vocabulary(scales).parse(query)
    scores = match(placed.z, weights)
    if not np.isfinite(scores).any():
        raise Refusal(f"No image has been rated on {listing(scales[position].name for position in weights)}.")
    marks = (np.flatnonzero(placed.stimuli.id.isin(ids)).tolist() for ids in (liked, disliked))
    scores = with_feedback(scores, placed.z, *marks)

    start = placed.rated if unrated else 0
    total = int(np.isfinite(scores[start:]).sum())
    best = start + np.argsort(-scores[start:].round(12), kind="stable")[: min(top, total)]
    first, weight = next(iter(weights.items()))
    centre, sd = (each[first] for each in placed.centre_and_sd)
    if weight < 0:
        centre = (study.low or 0) + (study.high or 0) - centre
    n = np.pad(placed.norms.n[:, first], (0, placed.predicted))
    hits = placed.stimuli.iloc[best].assign(
        score=centre + sd * scores[best], value=placed.values[best, first], n=n[best]
    )
    doubtful = listing(scales[position].name for position in weights if not placed.predictable[position])
    caveat = f"Predictions on {doubtful} are no better than chance." if doubtful and placed.predicted else ""
    unranked = len(scores) - start - total + placed.unplaced
    return Results(hits, scales[first], total, unranked, bool(placed.predicted), caveat)


def stimulus_ids(study: Study, names: Sequence[str]) -> list[int]:
    """The ids of the stimuli that were imported under these names."""
    stimuli = placed_stimuli(study).stimuli
    found = NameIndex(stimuli.name).match(names) if names else {}
    if unknown := [name for name in names if name not in found]:
        raise Refusal(f"The study has no rated or predicted image named {listing(unknown)}.")
    return [int(stimuli.id[index]) for index in found.values()]


def as_table(results: Results) -> pd.DataFrame:
    hits = results.hits.reset_index(drop=True)
    return pd.DataFrame(
        {"rank": hits.index + 1, "image": hits.name, "score": hits.score.round(10), "rated": hits.rated}
    )
