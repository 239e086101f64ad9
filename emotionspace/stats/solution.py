"""The result of one analysis."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Floats, Integers
from .norms import standardise
from .scores import regression_scores

METHODS = {"minres": "minimum residual", "ml": "maximum likelihood", "pca": "principal components"}
ROTATIONS = ["varimax", "promax", "oblimin", "none"]

# The method of a solution whose axes are simply its scales.
SCALES_AS_AXES = "scales"


@dataclass(frozen=True)
class Solution:
    """`rows` and `columns` say which stimuli and scales of the input the other arrays describe."""

    method: str
    rotation: str
    rows: Integers
    columns: Integers
    centre: Floats  # this and `sd` turn a scale's values into z-scores
    sd: Floats
    correlations: Floats
    eigenvalues: Floats
    chance: Floats  # parallel analysis: the 95th percentile of each eigenvalue in random data
    supported: int  # how many factors beat that
    loadings: Floats  # the pattern, after an oblique rotation
    phi: Floats
    explained: Floats
    scores: Floats
    kmo: float | None  # this and the next two do not exist for a singular matrix
    kmo_by_scale: Floats | None
    bartlett: dict[str, float] | None
    notes: list[str]

    @property
    def factors(self) -> int:
        return int(self.loadings.shape[1])

    @property
    def labels(self) -> list[str]:
        return [f"F{number}" for number in range(1, self.factors + 1)]

    @property
    def oblique(self) -> bool:
        return self.rotation in ("promax", "oblimin")

    def place(self, values: Floats) -> Floats:
        """The scores of other stimuli, from their values on all of the input's scales, by the same weights."""
        z = standardise(values[:, self.columns], like=(self.centre, self.sd))
        if self.method == SCALES_AS_AXES:
            return z * np.diag(self.loadings)
        return regression_scores(z, self.correlations, self.loadings @ self.phi)

    def turned(self, signs: Floats) -> Self:
        """The same space, in which each factor whose sign is -1 points the other way."""
        phi = self.phi * np.outer(signs, signs)
        return replace(self, loadings=self.loadings * signs, phi=phi, scores=self.scores * signs)

    @property
    def communalities(self) -> Floats:
        return np.sum(self.loadings @ self.phi * self.loadings, axis=1)
