"""The shares of a scale's ordered grades, from the mean that the predictor expects.

X holds each scale's estimate and then the images' components; Y is images x scales x grades.
"""

from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from emotionspace.stats.arrays import Floats

from ..agreement import average
from ..kernels import CLIP
from .baselines import departures, mean_shares
from .multinomial import fit_multinomial

PENALTIES = np.geomspace(1e-3, 10, 9)  # per image, on components whose variances sum to one in each view
PRECISIONS = np.array([0.1, 1, 20, 4])  # of the weights on 1, the estimate, its square and the spread
MOST_VOTES = 10  # that an image counts for: more would not make up for the error in its estimate


class GivenMean(BaseEstimator):
    """A multinomial regression for each scale on the estimate z and on z².

    With `spread`, it has one more feature: a ridge regression's forecast, from the pixels and all the estimates, of
    how much more an image's ratings scatter about their expected mean than z alone would say.
    """

    def __init__(self, *, spread: bool = False) -> None:
        self.spread = spread

    def fit(self, X: Floats, Y: Floats) -> Self:
        mean, totals = mean_shares(Y), Y.sum(axis=2, keepdims=True)
        estimates = np.where(totals[..., 0] > 0, X[:, : len(mean)], np.nan)
        self._centre = average(estimates, 0)
        sd = np.sqrt(average((estimates - self._centre) ** 2, 0))
        self._sd = np.where(sd > 1e-9 * np.abs(self._centre), sd, np.inf)
        z = self._standardised(X)
        self._range = z.min(axis=0), z.max(axis=0)
        features = _powers(z)
        if self.spread:
            features = np.dstack([features, self._fit_spread(self._clues(X, z), features, Y).T])
        start = np.zeros((len(mean), features.shape[2], Y.shape[2]))
        start[:, 0] = np.log(mean)
        counts = Y * MOST_VOTES / (MOST_VOTES + np.maximum(totals - 1, 0))
        self.weights_ = fit_multinomial(features, counts.swapaxes(0, 1), start, PRECISIONS[: features.shape[2]])
        return self

    def predict_proba(self, X: Floats) -> Floats:
        z = np.clip(self._standardised(X), *self._range)  # a parabola is not to be trusted beyond its data
        features = _powers(z)
        if self.spread:
            features = np.dstack([features, np.clip(self._clues(X, z) @ self._ridge, -CLIP, CLIP).T])
        shares = softmax(features @ self.weights_, axis=2).swapaxes(0, 1) + 1e-6
        return shares / shares.sum(axis=2, keepdims=True)

    def _standardised(self, X: Floats) -> Floats:
        return np.nan_to_num((X[:, : len(self._sd)] - self._centre) / self._sd)

    def _clues(self, X: Floats, z: Floats) -> Floats:
        return np.hstack([z / np.sqrt(z.shape[1]), X[:, z.shape[1] :]])

    def _fit_spread(self, clues: Floats, powers: Floats, Y: Floats) -> Floats:
        """Learn the ridge weights, and return their leave-one-out forecasts, in SDs of the excess variance."""
        grades, mean, rated = np.arange(Y.shape[2]), mean_shares(Y), Y.sum(axis=2) > 0
        shares = mean + departures(Y, mean)
        expected = mean @ grades + _explained(powers, (shares - mean) @ grades, rated)
        variance = np.sum(shares * (grades - expected[..., None]) ** 2, axis=2)
        excess = rated * (variance - _explained(powers, variance, rated))
        excess /= np.sqrt(np.sum(excess**2, axis=0) / np.maximum(rated.sum(axis=0), 1)) + 1e-6

        left, values, right = np.linalg.svd(clues, full_matrices=False)
        projected, penalties = left.T @ excess, len(Y) * PENALTIES[:, None]
        kept = values**2 / (values**2 + penalties)
        leverage = (kept @ left.T**2)[..., None]
        forecasts = (left @ (kept[..., None] * projected) - leverage * excess) / (1 - leverage)
        best = np.sum(rated * (forecasts - excess) ** 2, axis=1).argmin(axis=0)
        self._ridge = right.T @ ((values / (values**2 + penalties[best])).T * projected)
        return np.take_along_axis(forecasts, best[None, None], axis=0)[0]


def _powers(z: Floats) -> Floats:
    """Scales x images x 3."""
    return z.T[..., None] ** np.arange(3)


def _explained(powers: Floats, values: Floats, rated: Floats) -> Floats:
    """The least-squares fit to each scale's rated `values`, as images x scales."""
    seen = powers * rated.T[..., None]
    return (powers @ np.linalg.solve(seen.mT @ seen + 1e-6 * np.eye(3), seen.mT @ values.T[..., None]))[..., 0].T
