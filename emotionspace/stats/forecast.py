"""How many ratings a chosen precision takes. A margin is half of a typical (root-mean-square) 95% interval."""

import math

import numpy as np

from .arrays import Floats, Integers
from .norms import Norms
from .pooling import Pooled

Z = 1.959964
# The numbers of ratings an image at which margins are tabulated.
RATINGS = np.unique(np.geomspace(2, 30_000, 100).round())


def margins(norms: Norms, pooled: Pooled) -> Floats:
    """Of the plain means and of the estimates, for each of RATINGS and each scale; NaN until an image has two ratings.

    A mean's margin is 1.96 s / √n, where s² is the variance of one image's ratings, pooled over the images.
    """
    freedom = np.maximum(norms.n - 1, 0)
    total = freedom.sum(axis=0)
    variance = np.sum(freedom * np.nan_to_num(norms.sd) ** 2, axis=0) / np.where(total, total, np.nan)
    plain = Z * np.sqrt(variance / RATINGS[:, None])
    estimates = np.array([pooled.margin_with(ratings) for ratings in RATINGS])
    # From a few raters the pooled model is the more cautious of the two, though its estimates are no worse.
    return np.array([plain, np.fmin(plain, estimates)])


def margin_at(table: Floats, ratings: Floats) -> Floats:
    """From one of the tables of `margins`, each scale's margin with that scale's number of `ratings`."""
    at = np.log(np.maximum(ratings, 1))
    return np.array([np.interp(at[scale], np.log(RATINGS), each, np.nan) for scale, each in enumerate(table.T)])


def ratings_needed(table: Floats, margin: float) -> Floats:
    """The ratings an image that bring each scale's margin down to this; infinite if no study could."""
    needed = np.full(table.shape[1], np.nan)
    for scale in np.flatnonzero(~np.isnan(table).any(axis=0)):
        # The inverse square of a margin is about linear in the ratings.
        precision = np.maximum.accumulate(np.maximum(table[:, scale], 1e-100) ** -2)
        needed[scale] = np.ceil(np.interp(margin**-2, precision, RATINGS, right=np.inf) - 1e-9)
    return needed


def raters_needed(n: Integers, needed: Floats, grades_each: float) -> int:
    """How many more raters fill every cell of `n` up to what its scale needs. Nobody rates a cell twice."""
    missing = np.maximum(np.nan_to_num(needed) - n, 0)
    return math.ceil(max(missing.sum() / grades_each, missing.max(initial=0)))
