"""The plain answers that a cleverer method has to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import RidgeCV

from emotionspace.stats.arrays import Floats

from ..kernels import Features, Kernels
from .measures import observed

FLOOR = 0.1  # of a label's mean share
PENALTIES = np.geomspace(1e-2, 1e4, 19)


def mean_shares(Y: Floats) -> Floats:
    """The mean over images, with one imagined image of even shares so that no label gets zero."""
    shares = np.nan_to_num(observed(Y)).sum(axis=0) + 1 / Y.shape[-1]
    return shares / shares.sum(axis=-1, keepdims=True)


def departures(Y: Floats, mean: Floats) -> Floats:
    """The observed shares less the mean; zero where nobody voted."""
    return np.nan_to_num(observed(Y) - mean)


def floored(shares: Floats, mean: Floats) -> Floats:
    """A linear model's output as a distribution."""
    shares = np.maximum(shares, FLOOR * mean)
    return shares / shares.sum(axis=-1, keepdims=True)


class MeanShares(BaseEstimator):
    """The same shares for every image."""

    def fit(self, X: Features, Y: Floats) -> Self:
        self.mean_ = mean_shares(Y)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return np.repeat(self.mean_[None], len(X), axis=0)


class RidgeShares(BaseEstimator):
    """Ridge regression of the shares on the `views`, with the penalty that leave-one-out prefers."""

    def __init__(self, views: dict[str, slice]) -> None:
        self.views = views

    def fit(self, X: Features, Y: Floats) -> Self:
        self.mean_, self._scaler = mean_shares(Y), Kernels(self.views).fit(X)
        self._ridge = RidgeCV(PENALTIES).fit(self._scaler.transform(X).astype(float), departures(Y, self.mean_))
        return self

    def predict_proba(self, X: Features) -> Floats:
        return floored(self.mean_ + self._ridge.predict(self._scaler.transform(X)).reshape(len(X), -1), self.mean_)
