"""The attention network with a saliency regulariser, trained on a frozen encoder's regions."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator
from sklearn.utils.extmath import randomized_svd

from emotionspace.recognition.kernels import Features, Singles, chunks, sample
from emotionspace.stats.arrays import Floats
from emotionspace.vision.regions import split

from .forward import attend
from .head import best_spread, fit_head, step_sizes
from .objective import HIDDEN, Objective

MOST_IMAGES = 4000  # that it learns from, which bounds the memory and the time
MOST_SKETCHED, MOST_REGIONS = 500, 2000  # images and regions that give the principal axes
REGION_WEIGHT = 0.25
AXES = 96


class AttentionNetwork(BaseEstimator):
    """X holds the rows of `RegionEncoder`, and Y counts of votes. `attend` gives the model and `Objective` the loss.

    - `directions`: the emotions' names as the text tower reads them, emotions x channels. They hint at U.
    - `pull`: the weight of the saliency regulariser.
    - `guidance`: g. At one, the attention starts as the saliency and learns how to depart from it. At zero, as
      published, it often settles on plain backgrounds, where a transformer keeps its summary of the whole image.
    - `freedom`: the standard deviation of the prior on the attention's weights.
    - `steps`: of L-BFGS. With none, and no guidance, the network is mean pooling.
    """

    def __init__(
        self,
        directions: Singles | None = None,
        pull: float = 0.02,
        guidance: float = 1.0,
        freedom: float = 0.3,
        steps: int = 40,
        seed: int = 0,
    ) -> None:
        self.directions = directions
        self.pull = pull
        self.guidance = guidance
        self.freedom = freedom
        self.steps = steps
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        rows, emotions = sample(len(X), MOST_IMAGES, self.seed), Y.shape[1]
        Y = np.asarray(Y, float)[rows]
        centre, basis = self._basis(split(X[rows[sample(len(rows), MOST_SKETCHED, self.seed)]])[0], emotions)
        parts = [(vectors @ basis, salient) for vectors, salient in (split(X[rows[c]]) for c in chunks(len(rows)))]
        regions, saliency = map(np.concatenate, zip(*parts, strict=True))
        regions -= centre @ basis

        # Start from mean pooling, which is convex and quick, so that cross-validation can set the head's prior.
        points, hints = np.split(regions.mean(axis=1, dtype=float), [-emotions], axis=1)
        spread = best_spread(points, hints, Y)
        objective = Objective(regions, saliency, Y, spread, self.freedom, self.pull, self.guidance)
        W = np.random.default_rng(self.seed).normal(0, 0.1, HIDDEN * basis.shape[1])
        flat = np.concatenate([W, np.zeros(2 * HIDDEN), fit_head(points, hints, Y, spread).flat()])
        if self.steps:
            # As for the head, steps are about one over the root of the curvature, which grows with the votes.
            attention = np.full(len(W) + 2 * HIDDEN, min(self.freedom, 10 / np.sqrt(Y.sum() + 1)))
            flat = _descend(objective, flat, np.append(attention, step_sizes(points, Y, spread)), self.steps)

        # Fold the centre and the basis into the weights, which then apply to the region vectors as they are.
        W, b, w, head = objective.unpack(flat)
        W, U = basis @ W, basis @ np.vstack([head.V, head.trust * np.eye(emotions)])
        arrays = {"W": W, "b": b - centre @ W, "w": w, "g": np.array([self.guidance]), "U": U, "c": head.c - centre @ U}
        self.arrays_ = {name: array.astype(np.float32) for name, array in arrays.items()}
        return self

    def predict_proba(self, X: Features) -> Floats:
        return attend(self.arrays_, X)[0]

    def attention(self, X: Features) -> Floats:
        return attend(self.arrays_, X)[1]

    def arrays(self) -> dict[str, np.ndarray]:
        """All that `attend` needs."""
        return dict(self.arrays_)

    def _basis(self, vectors: Singles, emotions: int) -> tuple[Singles, Singles]:
        """The centre, and channels x (principal axes, then the emotions' directions).

        The axes are of whole images, which the head reads, and with less weight of regions, which the attention
        reads. Images lie at about one from the centre, and their hints are z-scores.
        """
        means = vectors.mean(axis=1)
        centre = means.mean(axis=0)
        regions = vectors.reshape(-1, len(centre))
        regions = regions[sample(len(regions), MOST_REGIONS, self.seed)]
        sketch = np.vstack([means - centre, REGION_WEIGHT * (regions - centre)])
        axes = randomized_svd(sketch, AXES, n_iter=2, random_state=self.seed)[2].T
        directions = np.zeros((len(centre), emotions)) if self.directions is None else self.directions.T
        size = np.sqrt(means.var(axis=0).sum()) + 1e-3
        return centre, np.hstack([axes / size, directions / ((means @ directions).std(axis=0) + 1e-3)], dtype="f4")


def _descend(objective: Objective, start: Floats, scale: Floats, steps: int) -> Floats:
    """L-BFGS in units of `scale`. The limit on steps is early stopping, so reaching it is no failure."""

    def scaled(point: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(point * scale)
        return loss, gradient * scale

    return minimize(scaled, start / scale, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x * scale
