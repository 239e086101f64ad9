"""Gaussian mixtures of weighted points, sized by BIC. scikit-learn's take no weights."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats

STARTS, TRIAL_STEPS, MOST_STEPS = 16, 15, 500
FINALISTS = 3
TOLERANCE = 1e-6  # in log likelihood for each point
PATIENCE = 2  # larger sizes that are tried after the best so far


@dataclass(frozen=True)
class Mixture:
    weights: Floats
    means: Floats
    covariances: Floats

    def log_joint(self, points: Floats) -> Floats:
        """log(weight · density), components × points. A gap is integrated out, and a point of only gaps gets NaN."""
        known = ~np.isnan(points)
        if known.all():
            return self._log_joint(points)
        result, is_whole = np.full((len(self.weights), len(points)), np.nan), known.all(axis=1)
        for has in [np.ones(points.shape[1], bool), *np.unique(known[~is_whole], axis=0)]:
            if has.any():
                rows = (known == has).all(axis=1)
                marginal = Mixture(self.weights, self.means[:, has], self.covariances[:, has][:, :, has])
                result[:, rows] = marginal._log_joint(points[rows][:, has])
        return result

    def posterior(self, points: Floats) -> tuple[Floats, Floats]:
        """Each component's probability at each point, and the mixture's log density there."""
        joint = self.log_joint(points)
        relative = np.exp(joint - (highest := joint.max(axis=0)))
        return relative / (total := relative.sum(axis=0)), highest + np.log(total)

    def peaks(self) -> int:
        """How many modes are reached by climbing from the means (Carreira-Perpiñán's fixed-point iteration)."""
        precisions, points = np.linalg.inv(self.covariances), self.means
        for _ in range(MOST_STEPS):
            pulls = np.einsum("kn,kij->nkij", self.posterior(points)[0], precisions)
            points = np.linalg.solve(pulls.sum(axis=1), (pulls @ self.means[:, :, None]).sum(axis=1))[:, :, 0]
        apart = points[:, None] - points
        is_same = np.einsum("abi,aij,abj->ab", apart, precisions, apart) < 0.1
        return int((~np.tril(is_same, -1).any(axis=1)).sum())

    def _log_joint(self, points: Floats) -> Floats:
        roots = np.linalg.cholesky(self.covariances)
        whitened = (each @ (points - mean).T for each, mean in zip(np.linalg.inv(roots), self.means, strict=True))
        squares = np.array([np.einsum("in,in->n", each, each) for each in whitened])
        heights = np.log(self.weights) - np.log(np.diagonal(roots, axis1=1, axis2=2) * np.sqrt(2 * np.pi)).sum(axis=1)
        return heights[:, None] - squares / 2


class Trial(NamedTuple):
    likelihood: float
    posterior: Floats
    mixture: Mixture


def effective_size(weights: Floats) -> float:
    """Kish's (Σw)² / Σw²: how many equally weighted points these are worth."""
    return float(weights.sum() ** 2 / np.sum(weights**2)) if weights.any() else 0.0


def fewest_points(axes: int) -> int:
    """For one component. A Gaussian on fewer can be flat by chance, and so look very likely."""
    return max(6, 2 * (axes + 1))


def best_mixture(points: Floats, weights: Floats, ridge: Floats, most: int, seed: int) -> tuple[Mixture, Floats]:
    """The mixture with the lowest BIC, and the lowest for each size from 1: NaN if it was not tried or had no fit.

    BIC = p log n − 2 Σ w log density, with the weights scaled to sum to their effective size n: a hundred votes for
    one image are still one place. The components have a full covariance each, or share one; `ridge` is added to its
    diagonal. R: `mclust::Mclust(points, modelNames=c("VVV", "EEE"))`, which gives BIC the other sign.
    """
    points, weights = points[weights > 0], weights[weights > 0]
    n, axes, rng = effective_size(weights), points.shape[1], np.random.default_rng(seed)
    weights, bics = weights * n / weights.sum(), np.full(most, np.nan)
    best = _maximise(points, weights[None], ridge, is_shared=False)
    for size in range(1, min(most, max(1, int(n / fewest_points(axes)))) + 1):
        if size > len(best.weights) + PATIENCE:
            break
        for is_shared in (False, True)[:size]:
            mixture = _fit(points, weights, ridge, size, is_shared, rng) if size > 1 else best
            if mixture:
                parameters = size * (axes + 1) - 1 + (1 if is_shared else size) * axes * (axes + 1) / 2
                bic = parameters * np.log(n) - 2 * weights @ mixture.posterior(points)[1]
                best = best if (bics <= bic).any() else mixture
                bics[size - 1] = np.fmin(bics[size - 1], bic)
    return best, bics


def _fit(
    points: Floats, weights: Floats, ridge: Floats, size: int, is_shared: bool, rng: np.random.Generator
) -> Mixture | None:
    """EM, briefly from several starts, then to the end from the best whose components all keep enough points."""

    def climb(posterior: Floats, steps: int) -> Trial:
        last = -np.inf
        for _ in range(steps):
            mixture = _maximise(points, posterior * weights, ridge, is_shared)
            posterior, density = mixture.posterior(points)
            gain, last = (likelihood := weights @ density / weights.sum()) - last, likelihood
            if abs(gain) < TOLERANCE:
                break
        return Trial(last, posterior, mixture)

    def best(trials: Iterable[Trial]) -> list[Trial]:
        fewest = fewest_points(points.shape[1]) - 0.5
        sound = [
            trial
            for trial in trials
            if all(min(held.sum(), effective_size(held)) >= fewest for held in trial.posterior * weights)
        ]
        return sorted(sound, key=lambda trial: -trial.likelihood)

    starts = (_start(points, weights, size, rng, moves=5 * (at % 2)) for at in range(STARTS))
    promising = best(climb(start, TRIAL_STEPS) for start in starts)[:FINALISTS]
    return next((trial.mixture for trial in best(climb(each.posterior, MOST_STEPS) for each in promising)), None)


def _start(points: Floats, weights: Floats, size: int, rng: np.random.Generator, moves: int) -> Floats:
    """Each point goes to the nearest of some seeds, which are chosen as k-means++ does and moved as k-means does."""
    squares, chances = [], weights
    for _ in range(size):
        squares.append(np.sum((points - points[rng.choice(len(points), p=chances / chances.sum())]) ** 2, axis=1))
        chances = weights * (np.min(squares, axis=0) + 1e-12)
    nearest = np.eye(size)[:, np.argmin(squares, axis=0)]
    for _ in range(moves):
        seeds = nearest * weights @ points / (nearest @ weights + 1e-12)[:, None]
        nearest = np.eye(size)[:, np.argmin(np.sum(seeds**2, axis=1) - 2 * points @ seeds.T, axis=1)]
    return nearest


def _maximise(points: Floats, held: Floats, ridge: Floats, is_shared: bool) -> Mixture:
    """The M step, from the weight that each component holds of each point."""
    totals = held.sum(axis=1) + 1e-12
    means, weights = held @ points / totals[:, None], totals / totals.sum()
    centred = points - means[:, None]
    covariances = (centred * held[:, :, None]).mT @ centred / totals[:, None, None]
    if is_shared:
        covariances[:] = np.tensordot(weights, covariances, 1)
    return Mixture(weights, means, covariances + np.diag(ridge))
