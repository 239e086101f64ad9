"""How a table of means would move with other raters."""

import numpy as np
from scipy.sparse import csr_array

from .answers import UNKNOWN, Answers
from .arrays import Floats
from .correlation import NEGLIGIBLE
from .norms import norms, standardise
from .scores import regression_scores
from .solution import Solution

# No direction is taken for pure noise, which would leave a singular table to fit.
LEAST_RELIABILITY = 0.1


class RaterNoise:
    """The wild cluster bootstrap of a solution's z-scores: Σ ±(grade − mean) / √(n(n − 1)), with one sign a rater.

    Drawing raters with replacement would empty cells, and give only (n − 1)/n of a mean's variance s²/n.
    This keeps every cell and gives all of it, and a rater's answers still move together.
    """

    def __init__(self, answers: Answers, solution: Solution) -> None:
        unknown = answers.rater == UNKNOWN
        unit = np.where(unknown, answers.raters + np.cumsum(unknown) - 1, answers.rater)
        self.units = answers.raters + int(unknown.sum())
        self.n = np.empty((len(solution.rows), len(solution.columns)))
        means = np.empty_like(self.n)
        self._pulls = []  # for each scale, how far each rater moves each image
        for index, column in enumerate(solution.columns):
            given = np.flatnonzero(~np.isnan(answers.grades[:, column]))
            stimulus, grades = answers.stimulus[given], answers.grades[given, column]
            cells = norms(stimulus, grades[:, None], answers.stimuli)
            n, mean = cells.n[:, 0], cells.mean[:, 0]
            pull = (grades - mean[stimulus]) / np.sqrt(np.maximum(n * (n - 1), 1))[stimulus] / solution.sd[index]
            self._pulls.append(csr_array((pull, (stimulus, unit[given])), (len(n), self.units))[solution.rows])
            self.n[:, index], means[:, index] = n[solution.rows], mean[solution.rows]
        self.z = standardise(means)

    def draw(self, rng: np.random.Generator, draws: int) -> Floats:
        """A stack of tables of errors, which are zero in the gaps."""
        signs = np.ascontiguousarray(rng.choice([-1.0, 1.0], (draws, self.units)).T)
        return np.stack([(pulls @ signs).T for pulls in self._pulls], axis=-1)

    def covariance(self, errors: Floats) -> Floats:
        """Of the scales' errors over the images, summed over a stack. What moves all images alike is no error."""
        observed = (self.n > 0).astype(float)
        centred = (errors - errors.sum(axis=1, keepdims=True) / observed.sum(axis=0)) * observed
        return np.sum(centred.mT @ centred, axis=0) / (observed.T @ observed - 1)


def without_noise(z: Floats, r: Floats, noise: Floats) -> Floats:
    """The table shrunk until its covariance is r − noise: each direction by the root of its reliability.

    Means of few raters already hold noise. Adding more to them would mimic a study with half the raters,
    whose standardising hides part of the error.
    """
    values, vectors = np.linalg.eigh(r)
    root, vectors = np.sqrt(values[values > NEGLIGIBLE]), vectors[:, values > NEGLIGIBLE]
    whiten, colour = vectors / root, (vectors * root).T
    share, directions = np.linalg.eigh(whiten.T @ noise @ whiten)
    shrink = (directions * np.sqrt(np.clip(1 - share, LEAST_RELIABILITY, 1))) @ directions.T
    return np.where(np.isnan(z), np.nan, regression_scores(z, r, r @ whiten @ shrink @ colour))
