"""Gaussian process regression with known noise, in low-rank form."""

from typing import Self

import numpy as np
from scipy.linalg import blas, cholesky, solve_triangular

from emotionspace.stats.arrays import Floats, Integers

JITTER = 1e-4  # of the prior variance: kernels are computed in single precision


class Process:
    """The FITC approximation (Snelson and Ghahramani's), which is exact when every image is a landmark.

    With m landmarks, L Lᵀ = K_mm and Φ = K_nm L⁻ᵀ, the observations have covariance C = Φ Φᵀ + D, where the
    diagonal D is the noise plus the prior variance that Φ misses. Fitting takes n m² steps and n m numbers.
    """

    def fit(
        self, cross: Floats, landmarks: Integers, prior: Floats, y: Floats, noise: Floats, groups: Integers
    ) -> Self:
        """`cross` is K_nm, whose rows `landmarks` are K_mm, and `prior` is K's diagonal. A gap in `y` is NaN.

        Learns `dual_`, so that the posterior mean is k(x, landmarks) · dual_, and for each observation the
        `residual_` and `variance_` of its prediction from outside its group.
        """
        known, identity = ~np.isnan(y), np.eye(len(landmarks))
        self._outer = cholesky(cross[landmarks] + JITTER * prior.mean() * identity, lower=True, check_finite=False)
        basis = _whiten(self._outer, cross[known].astype(float, copy=False))
        root = np.sqrt(noise[known] + np.maximum(prior[known] - _squares(basis), 0))
        basis /= root[:, None]
        # By SciPy's BLAS, like the steps around it: NumPy's has other threads, which would wait for these.
        self._inner = cholesky(identity + blas.dsyrk(1, basis.T, lower=True), lower=True, check_finite=False)
        basis = _whiten(self._inner, basis)  # now D^½ C⁻¹ D^½ = I - basis basisᵀ
        scaled = y[known] / root
        projection = basis.T @ scaled
        weights = solve_triangular(self._inner, projection, lower=True, trans="T")
        self.dual_ = solve_triangular(self._outer, weights, lower=True, trans="T")

        residual, variance = _leave_groups_out(basis, scaled - basis @ projection, groups[known])
        self.residual_, self.variance_ = np.full((2, len(y)), np.nan)
        self.residual_[known], self.variance_[known] = residual * root, variance * root**2
        return self

    def variance(self, cross: Floats, prior: Floats) -> Floats:
        """The posterior variance, without noise, of images whose kernel with the landmarks is `cross`."""
        basis = _whiten(self._outer, cross.astype(float))
        missed = np.maximum(prior - _squares(basis), 0)
        return missed + _squares(_whiten(self._inner, basis))

    def covariance(self, cross: Floats, prior: Floats) -> Floats:
        """The same between images, given their whole `prior` matrix."""
        basis = _whiten(self._outer, cross.astype(float))
        missed = prior - basis @ basis.T
        basis = _whiten(self._inner, basis)
        return missed + basis @ basis.T


def _leave_groups_out(basis: Floats, residual: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """Without refitting: a group g left out has covariance (C⁻¹)_gg⁻¹, and that times (C⁻¹ y)_g as its residual."""
    variance = 1 / (1 - _squares(basis))
    left_out = residual * variance
    for group in np.flatnonzero(np.bincount(groups) > 1):
        rows = groups == group
        covariance = np.linalg.inv(np.eye(rows.sum()) - basis[rows] @ basis[rows].T)
        left_out[rows], variance[rows] = covariance @ residual[rows], covariance.diagonal()
    return left_out, variance


def _whiten(lower: Floats, rows: Floats) -> Floats:
    """rows · lower⁻ᵀ, overwriting `rows`."""
    return solve_triangular(lower, rows.T, lower=True, overwrite_b=True, check_finite=False).T


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
