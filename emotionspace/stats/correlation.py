"""The correlation matrix, and the tests of whether it is worth factoring."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask

# An eigenvalue below this is rounding error, and its matrix singular.
NEGLIGIBLE = 1e-8


def correlate(values: Floats, observed: Mask) -> Floats:
    """Pearson's r of each pair of columns, on the rows that have both; NaN where it is undefined.

    R: `cor(values, use="pairwise")`. `values` should be centred, and either may be a stack of tables.
    """
    if observed.all():  # every pair has the same rows, so one column of sums serves them all
        present, filled = np.ones((values.shape[-2], 1)), values
    else:
        present, filled = observed.astype(float), np.where(observed, values, 0.0)
    n = np.maximum(present.mT @ present, 1)
    sums = filled.mT @ present
    squares = (filled**2).mT @ present - sums**2 / n
    squares[squares < NEGLIGIBLE] = np.nan
    products = filled.mT @ filled - sums * sums.mT / n
    return np.clip(products / np.sqrt(squares * squares.mT), -1, 1)


def smooth(r: Floats) -> Floats:
    """Make pairwise correlations consistent, by raising negative eigenvalues to zero and rescaling."""
    values, vectors = np.linalg.eigh(r)
    covariance = (vectors * np.maximum(values, 0)[..., None, :]) @ vectors.mT
    sd = np.sqrt(np.linalg.diagonal(covariance))[..., None]
    return covariance / (sd * sd.mT)


def kmo(r: Floats) -> tuple[float, Floats]:
    """Kaiser–Meyer–Olkin adequacy, overall and by scale: Σr² / (Σr² + Σpartial²) off the diagonal.

    R: `psych::KMO(r)`. It is taken from the matrix, not the table, so that gaps need no filling.
    """
    inverse = np.linalg.inv(r)
    off_diagonal = ~np.eye(len(r), dtype=bool)
    plain = np.sum(r**2, axis=0, where=off_diagonal)
    partial = np.sum(inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)), axis=0, where=off_diagonal)
    total = np.maximum(plain + partial, np.finfo(float).tiny)
    return float(plain.sum() / total.sum()), plain / total


@dataclass(frozen=True)
class Bartlett:
    chi_square: float
    df: int
    p: float


def bartlett(r: Floats, n: int) -> Bartlett:
    """Bartlett's test that no scales correlate: χ² = −(n − 1 − (2p + 5)/6) · log det r.

    R: `psych::cortest.bartlett(r, n)`.
    """
    from scipy.special import chdtrc  # a search loads this module too, and should not wait for SciPy

    p = len(r)
    chi_square = max(0.0, float(-(n - 1 - (2 * p + 5) / 6) * np.linalg.slogdet(r).logabsdet))
    df = p * (p - 1) // 2
    return Bartlett(chi_square, df, float(chdtrc(df, chi_square)))
