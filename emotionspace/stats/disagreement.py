"""How far viewers disagree about an image, observed or predicted."""

import numpy as np

from .arrays import Floats

FEWEST_CHECKED = 10


def discord(counts: Floats) -> Floats:
    """The chance that two viewers choose different emotions, 1 − Σ c(c − 1) / n(n − 1); NaN under two votes."""
    n = counts.sum(axis=-1)
    return 1 - np.sum(counts * (counts - 1), axis=-1) / np.where(n > 1, n * (n - 1), np.nan)


def spread(shares: Floats, grades: Floats) -> Floats:
    """The SD of the grades in a distribution over them."""
    return np.sqrt(np.maximum(shares @ grades**2 - (shares @ grades) ** 2, 0))


def filled(observed: Floats, predicted: Floats) -> tuple[Floats, bool]:
    """The observed values, and elsewhere the predicted, regressed onto them; and whether that is better than chance.

    A predicted distribution is flatter than a real one, since it also holds the model's doubt. Unregressed, the unrated
    images would always seem the most divisive. Where both exist, `predicted` must be held out.
    """
    both = ~np.isnan(observed + predicted)
    x, y = predicted[both], observed[both]
    if both.sum() < FEWEST_CHECKED or not x.std() or not y.std():
        return observed, False
    r = max(0, float(np.corrcoef(x, y)[0, 1]))
    regressed = y.mean() + r * y.std() / x.std() * (predicted - x.mean())
    return np.where(np.isnan(observed), regressed, observed), r > 1.645 / np.sqrt(len(x))
