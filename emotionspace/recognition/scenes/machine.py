"""A least-squares support vector machine, whose exact leave-one-out scores tune it and calibrate it."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from emotionspace.recognition.kernels import Singles, chunks, sample
from emotionspace.stats.arrays import Floats, Mask

Kernel = Callable[[Singles, Singles], Singles]

LANDMARKS = 1500  # beyond this many images the kernel is Nyström's approximation, and time grows only linearly
RIDGES = np.geomspace(1e-3, 10, 13)  # for a kernel of about one on its diagonal


class Machine:
    """Kernel ridge regression on centred targets T: the scores are H T, with H = K (K + ridge I)⁻¹.

    Without image i its score would be T_i - (T - H T)_i / (1 - H_ii); the ridge with the least such error is used.
    """

    def __init__(self, kernel: Kernel, points: Singles, targets: Floats, seed: int) -> None:
        self.kernel, self.landmarks = kernel, points[sample(len(points), LANDMARKS, seed)]
        values, vectors = np.linalg.eigh(kernel(self.landmarks, self.landmarks).astype(float))
        kept = values > 1e-6 * values[-1]
        values, basis = values[kept], vectors[:, kept] / np.sqrt(values[kept])
        if len(points) > LANDMARKS:
            features = self._times(points, basis)
            values, turn = np.linalg.eigh(features.T @ features)
            features, basis = features @ turn, basis @ turn
        else:
            features = basis * values

        self.centre = targets.mean(axis=0)
        projected, squares = features.T @ (targets - self.centre), features**2

        def errors(ridge: float) -> Floats:
            shrink = 1 / (values + ridge)
            residuals = targets - self.centre - features @ (shrink[:, None] * projected)
            return residuals / (1 - squares @ shrink)[:, None]

        ridge = min(RIDGES, key=lambda ridge: np.sum(errors(ridge) ** 2))
        self.held_out = targets - errors(ridge)
        self.weights = basis @ (projected / (values + ridge)[:, None])

    def scores(self, points: Singles) -> Floats:
        return self.centre + self._times(points, self.weights)

    def _times(self, points: Singles, matrix: Floats) -> Floats:
        return np.vstack([self.kernel(points[rows], self.landmarks) @ matrix for rows in chunks(len(points))])


class Calibration:
    """p = softmax(sum_k a_k scores_k), with the a_k >= 0 that best predict one-hot Y from held-out scores.

    As in Platt's method the targets are softened, here by one image's worth, so that a few images that are all
    classed rightly do not give certainty. A class that was not `seen` in training has no probability.
    """

    def __init__(self, scores: list[Floats], Y: Floats, seen: Mask) -> None:
        self.seen = seen
        stack = np.stack(scores, axis=-1)[:, self.seen]
        targets = (len(Y) * Y[:, self.seen] + 1 / self.seen.sum()) / (len(Y) + 1)

        def loss(weights: Floats) -> tuple[float, Floats]:
            logs = log_softmax(stack @ weights, axis=1)
            return -np.sum(targets * logs), np.tensordot(np.exp(logs) - targets, stack, 2)

        # The first weight stays positive, or the classes would tie when the held-out scores happen to be useless.
        bounds = [(0.1, None)] + [(0.0, None)] * (len(scores) - 1)
        self.weights = minimize(loss, np.ones(len(scores)), jac=True, bounds=bounds).x

    def probabilities(self, scores: list[Floats]) -> Floats:
        return softmax(np.where(self.seen, np.stack(scores, axis=-1) @ self.weights, -np.inf), axis=1)


def squared_distances(a: Singles, b: Singles) -> Singles:
    return np.maximum(np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T, 0)


def gaussian(a: Singles, b: Singles) -> Singles:
    """exp(-|a - b|² / 2), for points of about unit length."""
    return np.exp(-squared_distances(a, b) / 2)
