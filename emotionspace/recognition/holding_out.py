"""The folds that every predictor is checked on, and resamples of their images."""

from collections.abc import Iterator

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.errors import Refusal

from .agreement import RESAMPLES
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


def resamples(groups: Integers, seed: int) -> Iterator[Integers]:
    """How many times each image is drawn, in each bootstrap resample of whole groups."""
    rng, (labels, group_of) = np.random.default_rng(seed), np.unique(groups, return_inverse=True)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(len(labels), size=len(labels)), minlength=len(labels))[group_of]


def with_interval(value: Floats, draws: list[Floats]) -> Floats:
    """The value and the ends of its 95% percentile interval, along a new last axis. An undefined draw counts as 0."""
    low, high = np.quantile(np.nan_to_num(draws), [0.025, 0.975], axis=0)
    return np.where(np.isnan(value)[..., None], np.nan, np.stack([value, low, high], axis=-1))
