"""Which emotions go together?"""

import numpy as np

from emotionspace.stats.arrays import Floats

from .admm import Precision
from .baselines import mean_shares
from .measures import observed

STANDARD_ERRORS = 2  # that a correlation must pass to become a link


def vote_links(Y: Floats) -> Floats:
    """Labels x labels: the `links` in the observed shares.

    A positive link says that images with more of one emotion tend to have more of the other too, with the remaining
    emotions held fixed. It is about images: nobody need have felt both.
    """
    Y = Y[Y.any(axis=1)]
    return links(observed(Y), Y)


def links(residuals: Floats, Y: Floats) -> Floats:
    """The partial correlations -Ω_jk / √(Ω_jj Ω_kk) by the graphical lasso, with a zero diagonal.

    Shares sum to one, so even unrelated emotions have the covariance c (diag m - m mᵀ), which is negative for every
    pair. Adding c m mᵀ back takes that away. c is the median variance along the principal axes of residuals / √m.
    """
    chosen, result = Y.any(axis=0), np.zeros((Y.shape[1], Y.shape[1]))
    # Of two shares, one is the other's remainder; and single votes never show two emotions together.
    if chosen.sum() < 3 or np.count_nonzero(Y, axis=1).max() < 2:
        return result
    root = np.sqrt(mean_shares(Y[:, chosen]))
    S = np.cov(residuals[:, chosen] / root, rowvar=False)
    S += np.median(np.linalg.eigvalsh(S)[1:]) * np.outer(root, root) + 1e-9 * np.eye(len(S))
    penalty = np.array([STANDARD_ERRORS / np.sqrt(len(Y))])
    precision = Precision(penalty, np.eye(len(S))[None]).solve(_unit_diagonal(S)[None])[0]
    result[np.ix_(chosen, chosen)] -= _unit_diagonal(precision + precision.T)
    np.fill_diagonal(result, 0)
    return result


def _unit_diagonal(matrix: Floats) -> Floats:
    return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
