"""Ordering a collection by a query's scores, and by the searcher's marks if there are any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask

from .arrays import Singles
from .collection import Collection
from .movement import movement
from .order import best
from .taste import Taste

# Among a million images, some poor match always suits a few marks by chance. So past the query's best `DEPTH`, an
# image loses `PULL` times the log of how many times deeper it lies, and the winners are nearly all in the `SHORTLIST`.
# Depth is by rank, because at the short end of a skewed scale a great many images score almost alike.
DEPTH, PULL, SHORTLIST = 1000, 0.75, 5000
LEADERS = 30, 500  # the least and most of the best images on which movement is measured; in between, a quarter
APART = 0.01  # between the marked images' scores and the rest


@dataclass(frozen=True)
class Ranking:
    """`rows` are best first. `moved` holds what the marks add to the query, as a weight on each scale's z-score."""

    rows: Integers
    scores: Singles
    moved: Floats


def rank(
    collection: Collection,
    scores: Singles,
    top: int,
    liked: Sequence[int] = (),
    disliked: Sequence[int] = (),
    allowed: Mask | None = None,
    asked: dict[int, float] | None = None,
    *,
    prune: bool = True,
) -> Ranking:
    """The `top` allowed images that have a score. Liked images come first, and disliked ones last.

    `scores` should have an SD of about 1, and `asked` holds the weights on scales that went into them. An image
    marked both ways counts as unmarked. Without `prune`, the marks re-score every image rather than a shortlist.
    """
    marked = np.array(sorted({*liked} ^ {*disliked}), np.intp)
    if not len(marked):
        rows = best(scores, top, allowed)
        return Ranking(rows, scores[rows], np.zeros(collection.z.shape[1]))

    approved = np.isin(marked, liked)
    taste = Taste(collection, scores, marked, approved, asked or {})
    candidates = best(scores, SHORTLIST + top + len(marked) if prune else len(scores), allowed)
    shown = ~np.isnan(scores[marked]) & (True if allowed is None else allowed[marked])
    rows = np.sort(np.append(candidates[~np.isin(candidates, marked)], marked[shown]))
    depths = np.searchsorted(-scores[candidates], -scores[rows])
    learnt = (taste.scores(rows) - PULL * np.log(np.maximum(depths / DEPTH, 1))).astype(np.float32)

    # The searcher has seen the marked images, so their word on those outranks any estimate.
    up, down = np.isin(rows, marked[approved]), np.isin(rows, marked[~approved])
    if not up.all():
        learnt[up] = np.maximum(learnt[up], learnt[~up].max() + APART)
    if not down.all():
        learnt[down] = np.minimum(learnt[down], learnt[~down].min() - APART)
    order = best(learnt, top)

    leaders = best(scores, int(np.clip(len(scores) // 4, *LEADERS)))
    moved = movement(collection.profiles[leaders], scores[leaders], taste.scores(leaders))
    return Ranking(rows[order], learnt[order], moved)
