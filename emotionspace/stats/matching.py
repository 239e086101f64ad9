"""Comparing the factors of two fits to the same scales."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers

# The usual least congruence at which two factors count as similar.
SIMILAR = 0.85
NO_PARTNER = -1


@dataclass(frozen=True)
class Match:
    """Each array has an entry for each of the later factors."""

    partner: Integers  # the earlier factor, or NO_PARTNER
    sign: Floats  # -1 where the factor points away from its partner, otherwise +1
    congruence: Floats  # with the partner, or else with the most similar earlier factor; never negative


def congruence(a: Floats, b: Floats) -> Floats:
    """Tucker's Σab / √(Σa² Σb²) for each column of `a` (rows) with each of `b`; 0 for a column of zeros.

    R: `psych::factor.congruence(a, b)`. Either may be a stack.
    """
    return np.clip(_unit_columns(a).mT @ _unit_columns(b), -1, 1)


def match(loadings: Floats, earlier: Floats) -> Match:
    """Pair factors one to one, for the greatest total |congruence| among the pairs that are similar."""
    from scipy.optimize import linear_sum_assignment  # pages load this module too, and should not wait for SciPy

    signed = congruence(loadings, earlier)
    size = np.abs(signed)
    own, other = linear_sum_assignment(np.where(size >= SIMILAR, size, 0), maximize=True)
    similar = size[own, other] >= SIMILAR
    own, other = own[similar], other[similar]
    partner, sign, closeness = np.full(len(size), NO_PARTNER), np.ones(len(size)), size.max(axis=1, initial=0)
    partner[own], sign[own], closeness[own] = other, np.sign(signed[own, other]), size[own, other]
    return Match(partner, sign, closeness)


def procrustes(loadings: Floats, target: Floats, oblique: bool) -> Floats:
    """The T that brings `loadings @ T` closest to `target` in least squares. `loadings` may be a stack.

    Orthogonal: UVᵀ from the SVD of LᵀB (Schönemann). Oblique: the regression L⁺B, with its columns rescaled
    so that uncorrelated factors keep unit variance; they then correlate by (TᵀT)⁻¹. R: `psych::target.rot`.
    """
    if not oblique:
        left, _, right = np.linalg.svd(loadings.mT @ target, full_matrices=False)
        return left @ right
    free = np.linalg.pinv(loadings) @ target
    return free * np.linalg.norm(np.linalg.pinv(free), axis=-1)[..., None, :]


def _unit_columns(loadings: Floats) -> Floats:
    length = np.linalg.norm(loadings, axis=-2, keepdims=True)
    return loadings / np.where(length > 1e-12, length, np.inf)
