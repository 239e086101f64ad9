"""Covariances from few raters, made fit to draw as 95% regions."""

import numpy as np
from scipy.special import chdtri, fdtri

from .arrays import Floats
from .scores import score_weights
from .solution import SCALES_AS_AXES, Solution

# The study's typical covariance counts for as much as this many of an image's own raters.
TYPICAL_WEIGHT = 20


def moderated(covariance: Floats, n: Floats, solution: Solution) -> Floats:
    """Blend each image's covariance with the typical one for its `n` ratings a scale, and widen it from χ² to F.

    Five raters cannot settle a covariance in several dimensions: alone, it is flat in some direction by chance.
    With ν = n − 1 and the weight ν₀, this is (νC + ν₀C₀) / (ν + ν₀) · k F(k, ν + ν₀) / χ²(k), at 95%.
    An image with a single rating on some scale, or without a position, gets NaN.
    """
    result, k = np.full_like(covariance, np.nan), solution.factors
    known = ~(n == 1).any(axis=1) & np.isfinite(covariance).all(axis=(1, 2))
    if not known.any():
        return result
    own, n = covariance[known], n[known]
    spread = _spread(n, solution)[:, :, None]
    size = spread * spread.mT
    typical = size * own.sum(axis=0) / np.maximum(size.sum(axis=0), np.finfo(float).tiny)
    df = 1 / np.mean(1 / np.maximum(n, 1), axis=1, where=n > 0)[:, None, None] - 1
    borrowed = np.minimum(TYPICAL_WEIGHT, df.sum() - df)
    widening = k * fdtri(k, df + borrowed, 0.95) / chdtri(k, 0.05)
    result[known] = widening * (df * own + borrowed * typical) / (df + borrowed)
    return result


def _spread(n: Floats, solution: Solution) -> Floats:
    """Each coordinate's standard error if all grades were equally noisy and independent: √Σ(weight² / n)."""
    if solution.method == SCALES_AS_AXES:
        return 1 / np.sqrt(n)
    spread = np.empty((len(n), solution.factors))
    for rows, has, weights in score_weights(n > 0, solution.correlations, solution.loadings @ solution.phi):
        spread[rows] = np.sqrt(1 / n[np.ix_(rows, has)] @ weights**2)
    return spread
