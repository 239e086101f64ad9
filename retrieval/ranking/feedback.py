"""Ordering images by their scores, and learning from feedback."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask

from .collection import Collection, Singles


@dataclass(frozen=True)
class Ranking:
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
) -> Ranking:
    moved = np.zeros(collection.z.shape[1])
    for rows, weight in ((liked, 0.5), (disliked, -0.25)):
        if len(rows):
            moved += weight * np.nan_to_num(collection.z[list(rows)]).mean(axis=0)
    scores = scores + (np.nan_to_num(collection.z) @ moved).astype(np.float32)
    kept = np.flatnonzero(~np.isnan(scores) & (True if allowed is None else allowed))
    best = kept[np.argsort(-scores[kept], kind="stable")[:top]]
    return Ranking(best, scores[best], moved)
