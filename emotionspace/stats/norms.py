"""Plain means of ratings, and their normalisation."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Norms:
    """Each array has a row per stimulus and a column per scale."""

    n: Integers
    mean: Floats
    sd: Floats


def norms(stimulus: Integers, grades: Floats, stimuli: int) -> Norms:
    """Count, mean and sample SD (R's `sd`) of the responses in `grades`, by their `stimulus` index."""
    n, (mean, squares) = np.empty((stimuli, grades.shape[1]), np.intp), np.empty((2, stimuli, grades.shape[1]))
    for scale, column in enumerate(grades.T):
        given = ~np.isnan(column)
        values, row = column[given], stimulus[given]
        n[:, scale] = count = np.bincount(row, minlength=stimuli)
        mean[:, scale] = centre = np.bincount(row, values, stimuli) / np.where(count, count, np.nan)
        squares[:, scale] = np.bincount(row, (values - centre[row]) ** 2, stimuli)
    return Norms(n, mean, np.sqrt(squares / np.where(n > 1, n - 1, np.nan)))


def varies(means: Floats) -> Mask:
    """Which columns differ between rows by more than rounding error."""
    highest = np.fmax.reduce(means, axis=0, initial=-np.inf)
    lowest = np.fmin.reduce(means, axis=0, initial=np.inf)
    return highest - lowest > 1e-12 * np.maximum(np.abs(highest), np.abs(lowest))


def centre_and_sd(means: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and SD over its observed rows. A column that does not vary has an SD of zero."""
    columns = norms(np.zeros(len(means), np.intp), means, 1)
    return columns.mean[0], np.where(varies(means), columns.sd[0], 0)


def standardise(values: Floats, like: tuple[Floats, Floats] | None = None) -> Floats:
    """Z-score each column (R's `scale`), by its own centre and SD or by given ones. A constant one becomes zeros."""
    centre, sd = like or centre_and_sd(values)
    return (values - centre) / np.where(sd > 0, sd, np.inf)
