"""The folds that every predictor is checked on."""

import numpy as np

from emotionspace.stats.arrays import Integers, Mask
from jobs.errors import Refusal

from .duplicates import folds
from .ratings import FEWEST

FOLDS = 5
ENOUGH = 1000  # held-out images, after which further folds would only take time


def held_out_folds(groups: Integers, seed: int) -> list[Mask]:
    """Each fold's test images. Near-duplicates, which share a number in `groups`, stay together."""
    if groups.max() + 1 < FEWEST // 2:
        raise Refusal("The rated images are near-duplicates of each other, too few to learn from.")
    fold_of = folds(groups, FOLDS, seed)
    return first_folds([fold_of == fold for fold in range(FOLDS)], ENOUGH)


def first_folds(tests: list[Mask], enough: int) -> list[Mask]:
    """As many as it takes to hold out `enough` images."""
    return tests[: np.searchsorted(np.cumsum(np.sum(tests, axis=1)), enough) + 1]
