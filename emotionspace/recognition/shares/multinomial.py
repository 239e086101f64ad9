"""Multinomial regression on a few features, for many independent problems at once."""

import warnings

import numpy as np
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning

from emotionspace.stats.arrays import Floats

STEPS, HALVINGS = 50, 30
TOLERANCE = 1e-3  # of the log-likelihood that one more step would gain


def fit_multinomial(features: Floats, counts: Floats, centre: Floats, precision: Floats) -> Floats:
    """The weights W that minimise  -Σ counts · log softmax(features W) + Σ precision · (W - centre)² / 2.

    By Newton's method. `features` is problems x images x k and `counts` is problems x images x labels; `centre` and
    the result are problems x k x labels, and `precision` has a number for each of the k features.
    """
    problems, k, labels = centre.shape
    totals = counts.sum(axis=2, keepdims=True)

    def loss_at(weights: Floats) -> tuple[Floats, Floats]:
        logs = log_softmax(features @ weights, axis=2)
        penalty = np.sum(precision[:, None] * (weights - centre) ** 2, axis=(1, 2)) / 2
        return penalty - np.sum(counts * logs, axis=(1, 2)), np.exp(logs)

    weights, (loss, shares) = centre, loss_at(centre)
    for _ in range(STEPS):
        gradient = features.mT @ (totals * shares - counts) + precision[:, None] * (weights - centre)
        curvature = _curvature(features, totals, shares) + np.diag(np.repeat(precision, labels))
        step = np.linalg.solve(curvature, gradient.reshape(problems, -1, 1)).reshape(problems, k, labels)
        if np.sum(step * gradient, axis=(1, 2)).max() / 2 < TOLERANCE:
            return weights
        for _ in range(HALVINGS):
            lower, shares = loss_at(weights - step)
            if not (rose := lower > loss + TOLERANCE).any():
                break
            step[rose] /= 2
        weights, loss = weights - step, lower
    warnings.warn("The multinomial regression did not converge.", ConvergenceWarning, stacklevel=2)
    return weights


def _curvature(features: Floats, totals: Floats, shares: Floats) -> Floats:
    """Σ_i n_i (x xᵀ) ⊗ (diag p - p pᵀ)."""
    (problems, images, k), labels = features.shape, shares.shape[2]
    products = (features[..., None] * shares[:, :, None]).reshape(problems, images, -1)
    weighted = (totals * products).mT
    curvature = -(weighted @ products).reshape(problems, k, labels, k, labels)
    np.einsum("pjlkl->pjlk", curvature)[...] += (weighted @ features).reshape(problems, k, labels, k)
    return curvature.reshape(problems, k * labels, -1)
