"""From a classifier's scores to probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from emotionspace.stats.arrays import Floats, Mask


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
