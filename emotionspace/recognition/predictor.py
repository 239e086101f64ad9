"""The product's predictor: a Gaussian process for each scale, on a learnt mixture of kernels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from emotionspace.stats.arrays import Floats, Integers, Mask
from emotionspace.stats.norms import standardise
from jobs.progress import Progress, silent

from .cascade import Cascade
from .evidence import weigh
from .kernels import Features, Kernels, Singles, chunks, sample
from .process import Process
from .ratings import Ratings
from .words import Words

LEVEL = 0.95
UNLIKE = 0.99  # the share of held-out rated images that count as familiar
# Errors grow faster with doubt than a Gaussian process expects: at 1, intervals are too narrow for new subjects.
STEEPNESS = 2
FAR_OUT = 1.5  # times the squared distance of the outermost rated image from their centre
NUMBERS_AT_ONCE = 45_000_000  # in the kernels of the scales that are built together, which trades memory for time
RANK, TUNING = 1500, 800


@dataclass(frozen=True)
class Prediction:
    """Images x scales, with a 95% interval for the mean that the study would observe; `unlike` is per image."""

    estimate: Floats
    low: Floats
    high: Floats
    unlike: Mask


class Predictor:
    """Exact up to `rank` rated images, and low-rank beyond. The kernels are weighed on at most `tuning` of them.

    Each scale has its own process for the estimate. One more, on the scales' mean kernel, says how far an image is
    from what was rated: that doubt shapes every interval, flags strangers and picks what to rate next.
    """

    def __init__(
        self,
        views: dict[str, slice],
        words: Words | None = None,
        *,
        rank: int = RANK,
        tuning: int = TUNING,
        seed: int = 0,
    ) -> None:
        self.views = views
        self.words = words
        self.rank = rank
        self.tuning = tuning
        self.seed = seed

    def fit(self, X: Features, ratings: Ratings, groups: Integers | None = None, progress: Progress = silent) -> Self:
        """Images with the same number in `groups` never vouch for each other when the intervals are sized."""
        groups = np.arange(len(X)) if groups is None else groups
        self._learnable = ratings.learnable
        self.mean_, self._sd, self.margin_ = _marginals(ratings)
        self.kernels_ = Kernels(self.views, self.words).fit(X)
        if not self._learnable.any():
            self.left_out_ = self.first_stage(X)
            return self

        points = self.kernels_.transform(X)
        z = standardise(ratings.mean[:, self._learnable])
        noise = ratings.sampling_variance()[:, self._learnable] / self._sd[self._learnable] ** 2
        self._sampling = np.nanmedian(np.where(np.isnan(z), np.nan, noise), axis=0)
        self._weigh(points, z, noise)
        landmarks = sample(len(X), self.rank, self.seed)
        self._landmarks = points[landmarks]
        left_out = self._fit_scales(points, landmarks, z, noise + self.nugget_, groups, progress)
        self._cascade = Cascade(seed=self.seed).fit(left_out, z)
        doubt = self._fit_doubt(points, landmarks, groups)
        self.left_out_ = self._in_units(left_out), doubt
        self._familiar = np.quantile(doubt, UNLIKE, method="higher")
        self._outermost = FAR_OUT * _remoteness(points).max()
        self._gain, self._reach = np.transpose(
            [
                _calibrate(residual, doubt**STEEPNESS, error)
                for residual, error in zip((z - left_out).T, noise.T, strict=True)
            ]
        )
        return self

    def predict(self, X: Features) -> Prediction:
        estimate, margin = np.tile(self.mean_, (len(X), 1)), np.tile(self.margin_, (len(X), 1))
        unlike, sd = np.zeros(len(X), bool), self._sd[self._learnable]
        if self._learnable.any() and len(X):
            parts = [self._posterior(self.kernels_.transform(X[rows])) for rows in chunks(len(X))]
            z, doubt, remoteness = (np.concatenate(part) for part in zip(*parts, strict=True))
            estimate[:, self._learnable] += sd * self._cascade.predict(z)
            margin[:, self._learnable] = (
                sd * self._reach * np.sqrt(np.outer(doubt**STEEPNESS, self._gain) + self._sampling)
            )
            # Doubt sees only the views that predict, and an image can be strange in the others.
            unlike = (doubt > self._familiar) | (remoteness > self._outermost)
        return Prediction(estimate, estimate - margin, estimate + margin, unlike)

    def first_stage(self, X: Features) -> tuple[Floats, Floats]:
        """The estimates before the scales correct each other, and the doubt about each image.

        `left_out_` holds the same for the rated images, each with its group left out.
        """
        z, doubt = np.zeros((len(X), self._learnable.sum())), np.ones(len(X))
        for rows in chunks(len(X) if self._learnable.any() else 0):
            z[rows], doubt[rows], _ = self._posterior(self.kernels_.transform(X[rows]))
        return self._in_units(z), doubt

    def covariance(self, X: Features) -> tuple[Floats, float]:
        """What is still unknown about these images on a typical scale, and the noise in rating one of them."""
        if not self._learnable.any():
            return np.zeros((len(X), len(X))), 1.0
        points = self.kernels_.transform(X)
        cross, prior = (1 + self.kernels_.mixed(self._typical[None], points, b)[0] for b in (self._landmarks, points))
        return self._doubt.covariance(cross, prior), float(np.mean(self.nugget_ + self._sampling))

    def _weigh(self, points: Singles, z: Floats, noise: Floats) -> None:
        rows = sample(len(points), self.tuning, self.seed)
        points = points[rows]
        self.weights_, self.hint_weights_, self.nugget_ = weigh(
            self.kernels_.between(points, points), self.kernels_.defaults(), self._hints(points), z[rows], noise[rows]
        )
        self._typical = self.weights_.mean(axis=0)

    def _fit_scales(
        self, points: Singles, landmarks: Integers, z: Floats, noise: Floats, groups: Integers, progress: Progress
    ) -> Floats:
        """Learn each scale's dual weights, and return its predictions with each group left out."""
        hints, scales = self._hints(points), np.arange(z.shape[1])
        priors = 1 + self.weights_ @ self.kernels_.diagonal(points) + (self.hint_weights_ * hints**2).T
        self._duals, left_out = np.empty((len(landmarks), len(scales))), np.empty_like(z)
        for batch in chunks(len(scales), max(1, NUMBERS_AT_ONCE // (len(points) * len(landmarks)))):
            crosses = self.kernels_.mixed(self.weights_[batch], points, self._landmarks)
            for index, s in enumerate(scales[batch]):
                progress("Fitting the scales", int(s), len(scales))
                crosses[index] += 1 + np.outer(np.float32(self.hint_weights_[s]) * hints[:, s], hints[landmarks, s])
                process = Process().fit(crosses[index], landmarks, priors[s], z[:, s], noise[:, s], groups)
                self._duals[:, s] = process.dual_
                fitted = crosses[index] @ process.dual_.astype(np.float32)
                left_out[:, s] = np.where(np.isnan(z[:, s]), fitted, z[:, s] - process.residual_)
            del crosses  # before the next batch is built
        return left_out

    def _fit_doubt(self, points: Singles, landmarks: Integers, groups: Integers) -> Floats:
        """Learn the shared process, and return each rated image's doubt with its group left out."""
        cross = 1 + self.kernels_.mixed(self._typical[None], points, self._landmarks)[0]
        prior = 1 + self._typical @ self.kernels_.diagonal(points)
        noise = np.full(len(points), np.mean(self.nugget_ + self._sampling))
        self._doubt = Process().fit(cross, landmarks, prior, np.zeros(len(points)), noise, groups)
        return self._doubt.variance_ - self._sampling.mean()

    def _posterior(self, points: Singles) -> tuple[Floats, Floats, Singles]:
        """The z-scores of new images, the doubt about each, and how far out each lies."""
        stack = self.kernels_.between(points, self._landmarks)
        z = np.einsum("kis,sk->is", stack @ self._duals.astype(np.float32), self.weights_) + self._duals.sum(axis=0)
        z += self._hints(points) * self.hint_weights_ * np.sum(self._hints(self._landmarks) * self._duals, axis=0)
        cross = 1 + np.tensordot(self._typical.astype(np.float32), stack, 1)
        doubt = self._doubt.variance(cross, 1 + self._typical @ self.kernels_.diagonal(points)) + self.nugget_.mean()
        return z, doubt, _remoteness(points)

    def _in_units(self, z: Floats) -> Floats:
        estimate = np.tile(self.mean_, (len(z), 1))
        estimate[:, self._learnable] += self._sd[self._learnable] * z
        return estimate

    def _hints(self, points: Singles) -> Singles:
        return self.kernels_.hints(points, len(self._learnable))[:, self._learnable]


def _remoteness(points: Singles) -> Singles:
    return np.einsum("ij,ij->i", points, points)


def _marginals(ratings: Ratings) -> tuple[Floats, Floats, Floats]:
    """Each scale's mean and SD, and the half-width t · s · √(1 + 1/n) of the interval that ignores the pixels."""
    mean, sd, margin = np.full((3, len(ratings.scales)), np.nan)
    for scale, known in enumerate(ratings.known.T):
        values = ratings.mean[known, scale]
        if len(values):
            mean[scale] = values.mean()
        if len(values) > 1:
            sd[scale] = values.std(ddof=1)
            margin[scale] = _student(len(values)) * sd[scale] * np.sqrt(1 + 1 / len(values))
    return mean, sd, margin


def _calibrate(residual: Floats, doubt: Floats, sampling: Floats) -> tuple[float, float]:
    """The gain and reach for which reach · √(gain · doubt + sampling) covers 95% of left-out residuals.

    The reach is the conformal quantile of the scaled residuals. A few images cannot place that, so it is averaged
    with Student's, which counts as 30 images.
    """
    known = ~np.isnan(residual)
    squares, doubt, sampling, n = residual[known] ** 2, doubt[known], sampling[known], int(known.sum())
    gain = max(squares.mean() - sampling.mean(), 0.1 * squares.mean(), 1e-12) / doubt.mean()
    conformal = np.quantile(np.sqrt(squares / (gain * doubt + sampling)), LEVEL, method="weibull")
    return gain, (n * conformal + 30 * _student(n)) / (n + 30)


def _student(n: int) -> float:
    return float(stats.t.ppf((1 + LEVEL) / 2, n - 1))
