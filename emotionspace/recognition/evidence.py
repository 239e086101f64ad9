"""Weighing kernels by the marginal likelihood of the training data."""

import numpy as np
from scipy.linalg import blas, cholesky, lapack
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from emotionspace.stats.arrays import Floats

from .kernels import Singles, chunks

SHARED_SD, OWN_SD = 1.5, 0.6  # of a log weight: the study's about the default, and a scale's about the study's
HINT, NUGGET = 0.1, 0.1  # default weights, as shares of a scale's variance
LEAST_NUGGET = 2e-3
STEPS = 20
AT_ONCE = 20  # scales


def weigh(
    kernels: Singles, defaults: Floats, hints: Singles, z: Floats, noise: Floats
) -> tuple[Floats, Floats, Floats]:
    """The most probable weights w (scales x kernels), h and nugget t (a number per scale) in

        z_s ~ N(0, 1 + Σ_k w_sk K_k + h_s hint_s hint_sᵀ + t_s I + diag(noise_s)).

    Each log weight is its default, plus a normal term that the scales share, plus one of the scale's own. So a small
    study stays near the defaults, and its scales learn from each other which features matter.
    """
    centre = np.log([*defaults, HINT, NUGGET])
    scales = z.shape[1]

    def weights_at(point: Floats) -> Floats:
        terms = point.reshape(scales + 1, -1)
        return np.exp(np.clip(centre + SHARED_SD * terms[0] / np.sqrt(scales) + OWN_SD * terms[1:], -20, 4))

    def loss(point: Floats) -> tuple[float, Floats]:
        weights, terms = weights_at(point), point.reshape(scales + 1, -1)
        parts = [_surprise(kernels, hints[:, s], weights[s], z[:, s], noise[:, s]) for s in chunks(scales, AT_ONCE)]
        slopes = weights * np.vstack([slope for _, slope in parts])
        # The shared terms are stretched by √scales, so that the loss curves alike in every direction.
        pull = np.vstack([terms[0] / scales, terms[1:]])
        gradient = np.vstack([SHARED_SD * slopes.sum(axis=0) / np.sqrt(scales), OWN_SD * slopes]) + pull
        return sum(value for value, _ in parts) + np.sum(pull * terms) / 2, gradient.ravel()

    start = np.zeros((scales + 1) * len(centre))
    with threadpool_limits(1):  # on matrices this small, BLAS's threads mostly wait for each other
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS, "ftol": 1e-4})
    weights = weights_at(best.x)
    return weights[:, :-2], weights[:, -2], weights[:, -1] + LEAST_NUGGET


def _surprise(kernels: Singles, hints: Singles, weights: Floats, z: Floats, noise: Floats) -> tuple[float, Floats]:
    """Σ -log p(z_s) = Σ (zᵀ C⁻¹ z + log|C|) / 2, and its slope in each weight, tr((C⁻¹ - a aᵀ) K) / 2 with a = C⁻¹ z.

    The kernels are large, so one pass mixes them for all these scales, and one more takes all the traces.
    """
    flat, n = kernels.reshape(len(kernels), -1), len(z)
    matrices, total, own = weights[:, :-2].astype(np.float32) @ flat, 0.0, []
    for matrix, (*_, h, t), hint, y, error in zip(matrices, weights, hints.T.astype(float), z.T, noise.T, strict=True):
        covariance, gaps = np.add(matrix, 1, dtype=float).reshape(n, n).T, np.isnan(y)
        covariance = blas.dsyr(h, hint, lower=True, a=covariance, overwrite_a=True)
        covariance[np.diag_indices(n)] += t + LEAST_NUGGET + error
        # A gap becomes an independent standard normal observed at zero, which adds nothing to the value.
        covariance[gaps], covariance[:, gaps], y = 0, 0, np.nan_to_num(y)
        covariance[gaps, gaps] = 1
        lower = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        a = lapack.dpotrs(lower, y, lower=True)[0]
        total += y @ a / 2 + np.log(lower.diagonal()).sum()
        # LAPACK fills one triangle. With half of the diagonal, that gives half the trace with any symmetric matrix.
        inverse = lapack.dpotri(lower, lower=True, overwrite_c=True)[0]
        excess = blas.dsyr(-1, a, lower=True, a=inverse, overwrite_a=True)
        excess[np.diag_indices(n)] *= np.where(gaps, 0, 0.5)
        matrix[:] = excess.T.ravel()
        own.append([hint @ excess @ hint, np.trace(excess)])
    return total, np.hstack([matrices @ flat.T, own])
