"""A second stage, in which the scales correct each other."""

from typing import Self

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from emotionspace.stats.arrays import Floats

from .kernels import sample

FEWEST, MOST = 100, 3000  # rated images: fewer gain nothing from a second stage, and more add only time
SHARED_FROM = 1500  # from which trees are worth growing in two threads


class Cascade:
    """Stacking (Wolpert's): a forest for each scale reads the first stage's predictions of all the scales.

    It learns what a Gaussian process cannot: that a scale has a floor (most things do not sparkle at all), or bends
    with another (arousal rises at both ends of valence). A forest never extrapolates, so it gets only half the say.
    """

    def __init__(self, *, trees: int = 40, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def fit(self, first: Floats, z: Floats) -> Self:
        """Each row of `first` must have been predicted without that row of `z`, in which a gap is NaN."""
        self._forests = {}
        for scale, column in enumerate(z.T):
            rows = np.flatnonzero(~np.isnan(column))
            rows = rows[sample(len(rows), MOST, self.seed)]
            if len(rows) >= FEWEST:
                leaf, jobs = max(3, len(rows) // 200), 2 if len(rows) >= SHARED_FROM else 1
                forest = ExtraTreesRegressor(
                    self.trees, max_features=0.7, min_samples_leaf=leaf, random_state=self.seed, n_jobs=jobs
                )
                self._forests[scale] = forest.fit(first[rows], column[rows])
                forest.n_jobs = 1  # or its predictions would be summed in any order
        return self

    def predict(self, first: Floats) -> Floats:
        second = first.copy()
        for scale, forest in self._forests.items():
            second[:, scale] = (first[:, scale] + forest.predict(first)) / 2
        return second
