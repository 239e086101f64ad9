"""Softmax regression on votes: the network's last layer, with a prior whose width is cross-validated."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from emotionspace.stats.arrays import Floats

SPREADS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)  # of the prior on each weight, for points about one from their centre
FOLDS = 4
BIAS_SPREAD, TRUST_SPREAD = 2.0, 0.5  # wide, but enough to keep an emotion that nobody chose finite


class Head(NamedTuple):
    """scores = points · V + trust · hints + c, where a hint says how well an emotion's own word fits the image."""

    V: np.ndarray
    trust: np.ndarray
    c: np.ndarray

    def scores(self, points: np.ndarray, hints: np.ndarray) -> np.ndarray:
        return points @ self.V + self.trust * hints + self.c

    def flat(self) -> Floats:
        return np.concatenate([part.ravel() for part in self], dtype=float)

    @classmethod
    def of(cls, flat: np.ndarray, emotions: int) -> "Head":
        V, trust, c = np.split(flat, [-emotions - 1, -emotions])
        return cls(V.reshape(-1, emotions), trust, c)


def head_loss(
    head: Head, points: np.ndarray, hints: np.ndarray, Y: Floats, spread: float
) -> tuple[float, Head, Floats]:
    """-sum(Y log p) plus Gaussian priors, with its gradients by the head and by the scores."""
    log_p = log_softmax(head.scores(points, hints), axis=1)
    by_scores = Y.sum(axis=1, keepdims=True) * np.exp(log_p) - Y
    pull = Head(head.V / spread**2, head.trust / TRUST_SPREAD**2, head.c / BIAS_SPREAD**2)
    gradient = Head(
        points.T @ by_scores + pull.V, np.sum(hints * by_scores) + pull.trust, by_scores.sum(axis=0) + pull.c
    )
    return float(head.flat() @ pull.flat() / 2 - np.sum(Y * log_p)), gradient, by_scores


def fit_head(points: Floats, hints: Floats, Y: Floats, spread: float) -> Head:
    emotions, scale = Y.shape[1], step_sizes(points, Y, spread)

    def objective(steps: Floats) -> tuple[float, Floats]:
        loss, gradient, _ = head_loss(Head.of(steps * scale, emotions), points, hints, Y, spread)
        return loss, gradient.flat() * scale

    found = minimize(objective, 0 * scale, jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-6})
    return Head.of(found.x * scale, emotions)


def step_sizes(points: Floats, Y: Floats, spread: float) -> Floats:
    """About one over the root of each weight's curvature. In these units the optimiser needs few steps."""
    votes, shares = Y.sum(axis=1), (Y.sum(axis=0) + 1) / (Y.sum() + Y.shape[1])
    curvature = Head(
        np.outer(votes @ points**2, shares) + spread**-2,
        np.array([Y.sum() + TRUST_SPREAD**-2]),
        Y.sum() * shares + BIAS_SPREAD**-2,
    )
    return curvature.flat() ** -0.5


def best_spread(points: Floats, hints: Floats, Y: Floats) -> float:
    """Loosen the prior for as long as held-out votes grow likelier."""
    tests = np.arange(len(Y)) % FOLDS == np.arange(FOLDS)[:, None]
    best, likeliest = SPREADS[0], -np.inf
    for spread in SPREADS:
        likelihood = 0.0
        for test in tests:
            head = fit_head(points[~test], hints[~test], Y[~test], spread)
            likelihood += np.sum(Y[test] * log_softmax(head.scores(points[test], hints[test]), axis=1))
        if likelihood <= likeliest:
            break
        best, likeliest = spread, likelihood
    return best
