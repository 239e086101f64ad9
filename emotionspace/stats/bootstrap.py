"""How sure a space is: its loadings, by resampling images, and its images' positions, by resampling raters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from jobs.progress import Progress, silent

from .answers import Answers
from .arrays import Floats
from .matching import congruence
from .norms import standardise
from .rater_noise import RaterNoise, without_noise
from .refitting import coordinates, refit
from .regions import moderated
from .solution import Solution

BATCH_VALUES = 1_000_000
# With fewer usable draws, not even one lies in each 2.5% tail.
FEWEST_DRAWS = 40


@dataclass(frozen=True)
class LoadingIntervals:
    """95% intervals. All the arrays are NaN if fewer than FEWEST_DRAWS resamples could be fitted."""

    low: Floats
    high: Floats
    phi_low: Floats
    phi_high: Floats
    stability: Floats  # each factor's mean congruence with the fit, after alignment
    draws: int  # how many were usable


def over_images(
    means: Floats, solution: Solution, *, draws: int = 1000, seed: int = 0, progress: Progress = silent
) -> LoadingIntervals:
    """Percentile intervals from refits to resampled rows of `means`, each aligned to the solution by Procrustes.

    The tails are Φ(−√(n/(n − 1)) t) and not 2.5% (Hesterberg's expansion), as few images make percentiles narrow.
    R: `psych::fa(means, factors, n.iter=draws)`, which always aligns obliquely and gives mean ± 1.96 SD.
    """
    rng, z = np.random.default_rng(seed), standardise(means[np.ix_(solution.rows, solution.columns)])
    n, p = z.shape
    patterns, phis = [], []
    for size in _batches(draws, max(n, p) * p, "Resampling the images", progress):
        refits = refit(z.take(rng.integers(n, size=(size, n)), axis=0), solution)
        patterns.append(refits.loadings)
        phis.append(refits.phi)
    loadings, phi = np.concatenate(patterns), np.concatenate(phis)
    usable = len(loadings)
    if usable < FEWEST_DRAWS:
        loadings, phi = np.full((1, *solution.loadings.shape), np.nan), np.full((1, *solution.phi.shape), np.nan)
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025))
    (low, high), (phi_low, phi_high) = (_interval(stack, tail) for stack in (loadings, phi))
    stability = np.diag(congruence(loadings, solution.loadings).mean(axis=0)).copy()
    return LoadingIntervals(low, high, phi_low, phi_high, stability, usable)


def over_raters(
    answers: Answers, solution: Solution, *, draws: int = 200, seed: int = 0, progress: Progress = silent
) -> Floats:
    """For each of `solution.rows`, the covariance C of its coordinates' error; NaN where that cannot be measured.

    The 95% region for the position that endless raters would give is dᵀC⁻¹d ≤ χ²(k). Each draw adds the raters'
    errors to a table freed of noise and refits the space. C is the draws' moderated covariance, plus the square of
    their bias: noise draws standardised positions toward the centre.
    """
    rng, noise = np.random.default_rng(seed), RaterNoise(answers, solution)
    values = max(noise.z.size, solution.correlations.size, noise.units)
    batches = _batches(draws, values, "Measuring the raters' noise", progress)
    between_scales = np.sum([noise.covariance(noise.draw(rng, size)) for size in batches], axis=0) / draws
    clean = without_noise(noise.z, solution.correlations, between_scales)
    truth = next(iter(coordinates(clean[None], solution)), solution.scores)

    total, squares = np.zeros_like(solution.scores), np.zeros((*solution.scores.shape, solution.factors))
    usable = 0
    for size in _batches(draws, values, "Resampling the raters", progress):
        drawn = coordinates(clean + noise.draw(rng, size), solution).transpose(1, 2, 0)
        total += drawn.sum(axis=2)
        squares += drawn @ drawn.mT
        usable += drawn.shape[2]
    if usable < FEWEST_DRAWS:
        return np.full_like(squares, np.nan)
    mean = total / usable
    covariance = (squares - usable * _outer(mean)) / (usable - 1)
    return moderated(covariance, noise.n, solution) + _outer(_bias(mean, truth))


def _bias(mean: Floats, truth: Floats) -> Floats:
    """The part of mean − truth that is linear in the position. The rest comes of a nearly singular table's weights."""
    placed = ~np.isnan(mean).any(axis=1)
    return mean - mean @ np.linalg.lstsq(mean[placed], truth[placed])[0]


def _outer(rows: Floats) -> Floats:
    return rows[:, :, None] * rows[:, None, :]


def _interval(stack: Floats, tail: float) -> Floats:
    # The i-th of B draws has i/(B + 1) of their distribution below it; NumPy's default would narrow the interval.
    return np.quantile(stack, [tail, 1 - tail], axis=0, method="weibull")


def _batches(draws: int, values_each: int, stage: str, progress: Progress) -> Iterator[int]:
    """The sizes of batches that fit in bounded memory."""
    size = max(1, BATCH_VALUES // values_each)
    for done in range(0, draws, size):
        progress(stage, done, draws)
        yield min(size, draws - done)
    progress(stage, draws, draws)
