"""A classifier can be certain of an image that is of none of its categories. This finds the plainest such cases."""

import numpy as np

from emotionspace.recognition.kernels import Features, chunks
from emotionspace.stats.arrays import Integers, Mask

from .likeness import Likeness

FALSE_ALARMS = 0.02


class Strangers:
    """An image is one if it is further from every labelled image than nearly any of those is from the others."""

    def __init__(self, X: Features, views: dict[str, slice], groups: Integers, seed: int) -> None:
        self._likeness = Likeness(X, views, None, seed)
        self._points = self._likeness.kernels.transform(X)
        others = np.where(groups[:, None] == groups, -np.inf, self._likeness(self._points, self._points))
        self._least = np.quantile(others.max(axis=1), FALSE_ALARMS, method="lower")

    def among(self, X: Features) -> Mask:
        points = self._likeness.kernels.transform(X)
        nearest = [self._likeness(points[rows], self._points).max(axis=1) for rows in chunks(len(points))]
        return np.concatenate(nearest) < self._least
