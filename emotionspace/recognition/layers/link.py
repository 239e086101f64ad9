"""The linear step from the predicted scales of earlier layers to the scales of a later one."""

from typing import Self

import numpy as np

from emotionspace.stats.arrays import Floats, Integers

# Inputs keep the z-scores of people's ratings, so one that the pixels barely predict barely varies. Even the least
# penalty then keeps its weight small.
PENALTIES = 10 ** np.arange(0, 4.1, 0.5)


class Link:
    """A ridge regression for each scale, with the penalty that best predicts left-out groups of images."""

    def fit(self, inputs: Floats, z: Floats, groups: Integers) -> Self:
        """Learns `weights_` (inputs x scales), and `left_out_`: inputs · weights, with each group left out in turn.

        A gap in `z` is NaN. The constant is left to the model of the pixels that is added to this one.
        """
        self._inputs, self._z, self._penalties = inputs, z, np.ones(z.shape[1])
        optimism = np.zeros(z.shape)
        for scale, known in enumerate(~np.isnan(z.T)):
            if inputs.size and len(np.unique(groups[known])) > 1:
                x, y = inputs[known] - inputs[known].mean(axis=0), z[known, scale] - z[known, scale].mean()
                tried = [_residuals(x, y, groups[known], penalty) for penalty in PENALTIES]
                best = np.argmin([left_out @ left_out for _, left_out in tried])
                self._penalties[scale], optimism[known, scale] = PENALTIES[best], tried[best][1] - tried[best][0]
        self.weights_ = self.refitted(np.ones(len(z), np.intp))
        self.left_out_ = inputs @ self.weights_ - optimism
        return self

    def refitted(self, times: Integers) -> Floats:
        """The weights if each training image counted this many times."""
        weights = np.zeros((self._inputs.shape[1], self._z.shape[1]))
        for scale, y in enumerate(self._z.T):
            if (counts := times * ~np.isnan(y)).any() and weights.size:
                x = self._inputs - counts @ self._inputs / counts.sum()
                ridge = self._penalties[scale] * np.eye(len(weights))
                weights[:, scale] = np.linalg.solve((x.T * counts) @ x + ridge, x.T @ (counts * np.nan_to_num(y)))
        return weights


def _residuals(x: Floats, y: Floats, groups: Integers, penalty: float) -> tuple[Floats, Floats]:
    """The fit's residuals e, and (I - H_gg)⁻¹ e_g for each group g left out, with H the hat matrix of centred x."""
    solved = np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T).T
    residual = y - x @ (solved.T @ y)
    left_out = residual / (1 - 1 / len(y) - np.sum(x * solved, axis=1))
    for group in np.flatnonzero(np.bincount(groups) > 1):
        rows = groups == group
        left_out[rows] = np.linalg.solve(np.eye(rows.sum()) - 1 / len(y) - x[rows] @ solved[rows].T, residual[rows])
    return residual, left_out
