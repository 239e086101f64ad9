"""Our model of the shares: Gaussian processes along the axes on which the votes differ between images."""

from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from emotionspace.stats.arrays import Floats

from ..duplicates import near_duplicates
from ..evidence import weigh
from ..kernels import Features, Kernels, Singles, chunks, sample
from ..process import Process
from ..words import Words
from .baselines import departures, mean_shares
from .multinomial import fit_multinomial

LEADING = 8  # axes that weigh the kernels for themselves; later ones take the mean of those weights
LEAST_SIGNAL = 0.1  # of an axis's variance, where sampling noise seems to explain all of it
LINK_SD = 0.15  # of the link's weights about the linear model's, in logits per SD of an axis's signal


class ProcessShares(BaseEstimator):
    """Correspondence analysis, a Gaussian process on each of its axes, and a softmax back to shares.

    With mean shares m, the residuals (p - m) / √m of an image with n votes have a sampling variance of about 1 / n in
    every direction. So their principal axes are nearly independent and have a known noise, and each gets its own
    mixture of the predictor's kernels, with the emotions' names as a hint. A multinomial regression on the
    leave-one-out predictions then turns the axes into shares, and corrects any over- or underconfidence.
    """

    def __init__(
        self, views: dict[str, slice], words: Words | None = None, *, rank: int = 1000, tuning: int = 400, seed: int = 0
    ) -> None:
        self.views = views
        self.words = words
        self.rank = rank
        self.tuning = tuning
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        voted = Y.sum(axis=1) > 0
        X, Y = X[voted], Y[voted]
        self.mean_ = mean_shares(Y)
        root, sampling = np.sqrt(self.mean_), 1 / Y.sum(axis=1)
        residuals = departures(Y, self.mean_) / root
        variances, axes = np.linalg.eigh(residuals.T @ residuals / len(Y))
        variances, axes = variances[:0:-1], axes[:, :0:-1]  # the least is along √m, where shares cannot move
        signal = np.maximum(variances - sampling.mean(), LEAST_SIGNAL * np.maximum(variances, sampling.mean()))
        # A small change h in the logits moves the residuals by √m (h - m · h).
        self._hint_axes = root[:, None] * axes / np.linalg.norm(root[:, None] * axes, axis=0)
        left_out = self._fit_axes(X, residuals @ axes / np.sqrt(signal), sampling[:, None] / signal)
        self._fit_link(left_out, Y, (np.sqrt(signal) * axes / root[:, None]).T)
        return self

    def predict_proba(self, X: Features) -> Floats:
        z = np.vstack([self._posterior(self.kernels_.transform(X[rows])) for rows in chunks(len(X))])
        shares = softmax(self._link[0] + z @ self._link[1:], axis=1) + 1e-6
        return shares / shares.sum(axis=1, keepdims=True)

    def _fit_axes(self, X: Features, z: Floats, noise: Floats) -> Floats:
        """Learn each axis's dual weights, and return its predictions with each image's near-duplicates left out."""
        self.kernels_ = Kernels(self.views, self.words).fit(X)
        points, groups = self.kernels_.transform(X), near_duplicates(X, self.views)
        hints, tuned = self._hints(points), np.s_[sample(len(X), self.tuning, self.seed), :LEADING]
        stack = self.kernels_.between(points[tuned[0]], points[tuned[0]])
        leading = weigh(stack, self.kernels_.defaults(), hints[tuned], z[tuned], noise[tuned])
        self.weights_, self.hint_weights_, nuggets = (_extended(each, z.shape[1]) for each in leading)

        landmarks = sample(len(X), self.rank, self.seed)
        self._landmarks = points[landmarks]
        crosses = self.kernels_.mixed(self.weights_[: LEADING + 1], points, self._landmarks)
        priors = self.weights_ @ self.kernels_.diagonal(points) + (self.hint_weights_ * hints**2).T
        self._duals, left_out = np.empty((len(landmarks), z.shape[1])), np.empty_like(z)
        for axis, hint in enumerate(hints.T):
            cross = 1 + crosses[min(axis, LEADING)] + np.outer(self.hint_weights_[axis] * hint, hint[landmarks])
            known = z[:, axis], noise[:, axis] + nuggets[axis]
            process = Process().fit(cross, landmarks, 1 + priors[axis], *known, groups)
            self._duals[:, axis], left_out[:, axis] = process.dual_, z[:, axis] - process.residual_
        return left_out

    def _fit_link(self, left_out: Floats, Y: Floats, slopes: Floats) -> None:
        """`slopes` is the softmax that agrees with the linear model near the mean. The leading axes' are refitted."""
        features = np.column_stack([np.ones(len(Y)), left_out])
        centre = np.vstack([np.log(self.mean_), slopes])
        precision = np.r_[1, np.full(len(slopes), LINK_SD**-2)]
        self._link = fit_multinomial(features[None], Y[None], centre[None], precision)[0]

    def _posterior(self, points: Singles) -> Floats:
        stack = self.kernels_.between(points, self._landmarks)
        z = np.einsum("kia,ak->ia", stack @ self._duals.astype(np.float32), self.weights_) + self._duals.sum(axis=0)
        return z + self._hints(points) * self.hint_weights_ * np.sum(self._hints(self._landmarks) * self._duals, axis=0)

    def _hints(self, points: Singles) -> Singles:
        return (self.kernels_.hints(points, len(self.mean_)) @ self._hint_axes).astype(np.float32)


def _extended(rows: Floats, count: int) -> Floats:
    return np.concatenate([rows, np.repeat(rows.mean(axis=0, keepdims=True), count - len(rows), axis=0)])
