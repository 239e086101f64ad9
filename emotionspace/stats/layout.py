"""One scale's ratings as a table of images by raters, with gaps, and its analysis of variance."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from .answers import UNKNOWN, Answers
from .arrays import Floats, Integers
from .norms import varies

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Layout:
    """A row per rating. Images and raters are renumbered, so that each has a rating."""

    image: Integers
    rater: Integers
    values: Floats  # centred
    named: bool  # otherwise all the ratings count as one rater's, which leaves the one-way model

    @classmethod
    def of(cls, answers: Answers, scale: int) -> Self:
        rows = ~np.isnan(answers.grades[:, scale])
        rater, values = answers.rater[rows], answers.grades[rows, scale]
        named = not np.any(rater == UNKNOWN)
        centred = values - values.mean() if varies(values) else np.zeros(len(values))
        return cls(renumber(answers.stimulus[rows]), renumber(rater if named else 0 * rater), centred, named)

    def without_raters(self) -> Self:
        return type(self)(self.image, np.zeros_like(self.rater), self.values, False)

    @cached_property
    def per_image(self) -> Integers:
        return np.bincount(self.image)

    @cached_property
    def per_rater(self) -> Integers:
        return np.bincount(self.rater)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.per_image), len(self.per_rater)

    @property
    def complete(self) -> bool:
        return self.named and 0 < len(self.values) == self.shape[0] * self.shape[1]

    @property
    def balanced(self) -> bool:
        return self.complete if self.named else bool(np.ptp(self.per_image) == 0)

    def table(self, values: Floats) -> "csr_array":
        from scipy.sparse import csr_array

        return csr_array((values, (self.image.astype(np.int32), self.rater.astype(np.int32))), self.shape)

    @cached_property
    def counts(self) -> "csr_array":
        return self.table(np.ones(len(self.values)))

    @cached_property
    def sums(self) -> tuple[Floats, Floats]:
        """By image and by rater."""
        return totals(self.image, self.values), totals(self.rater, self.values)

    @cached_property
    def blocks(self) -> int:
        """Into how many parts the table falls that share no image and no rater."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        (images, raters), counts = self.shape, self.counts
        starts = np.pad(counts.indptr, (0, raters), "edge")
        links = csr_array((counts.data, counts.indices + images, starts), (images + raters, images + raters))
        return int(connected_components(links, directed=False)[0])

    @property
    def residual_df(self) -> int:
        return len(self.values) - sum(self.shape) + self.blocks

    @cached_property
    def residual_squares(self) -> float:
        """R: `deviance(lm(rating ~ image + rater))`, by conjugate gradients on the raters' effects."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        counts, (by_image, by_rater), raters = self.counts, self.sums, self.shape[1]

        def normal(effects: Floats) -> Floats:
            return self.per_rater * effects - counts.T @ (counts @ effects / self.per_image)

        target = by_rater - counts.T @ (by_image / self.per_image)
        # The equations are singular, so iterating down to rounding error would diverge.
        enough = 1e-9 * float(np.linalg.norm(self.values))
        equations = LinearOperator((raters, raters), normal, dtype=float)
        effects = cg(equations, target, rtol=1e-9, atol=enough, M=diags_array(1 / self.per_rater))[0]
        left = self.values - effects[self.rater]
        left -= ((by_image - counts @ effects) / self.per_image)[self.image]
        squares = float(left @ left)
        return squares if squares > 1e-9 * (self.values @ self.values) else 0.0

    def moments(self) -> Floats:
        """The variances of image, rater and residual by Henderson's method III. They are unbiased, so may be negative.

        Each factor's sum of squares, adjusted for the other, is set equal to its expectation. In a complete table
        these are the usual ANOVA estimates.
        """
        ratings, residual = len(self.values), self.residual_squares / self.residual_df

        def within(sums: Floats, n: Integers) -> float:
            return float((self.values @ self.values - sums**2 @ (1 / n)) / (ratings - len(n)))

        image, rater = within(self.sums[1], self.per_rater), within(self.sums[0], self.per_image)
        variances = np.array([image - residual, rater - residual, residual])
        if not self.named:  # pairs of ratings of the same image hold none of the images' variance
            variances[:2] *= (ratings - 1) / (ratings - self.per_image @ self.per_image / ratings), 0
        return np.where(np.abs(variances) > 1e-12 * self.values.var(), variances, 0)


def renumber(index: Integers) -> Integers:
    """Number the values that occur from 0, in their order."""
    return (np.cumsum(np.bincount(index) > 0) - 1)[index]


def totals(index: Integers, values: Floats | Integers, size: int = 0) -> Floats:
    return np.bincount(index, values, size).astype(float, copy=False)


def ratio(top: Floats | Integers | float, bottom: Floats | Integers | float) -> Floats:
    """NaN unless the denominator is positive."""
    return top / np.where(bottom > 0, bottom, np.nan)
