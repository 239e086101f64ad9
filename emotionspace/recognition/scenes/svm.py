"""A least-squares support vector machine, whose exact leave-one-out scores tune it and calibrate it."""

from collections.abc import Callable

import numpy as np

from emotionspace.recognition.kernels import Singles, chunks, sample
from emotionspace.stats.arrays import Floats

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


def squared_distances(a: Singles, b: Singles) -> Singles:
    return np.maximum(np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T, 0)


def gaussian(a: Singles, b: Singles) -> Singles:
    """exp(-|a - b|² / 2), for points of about unit length."""
    return np.exp(-squared_distances(a, b) / 2)
