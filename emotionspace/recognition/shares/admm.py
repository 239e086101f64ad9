"""The two convex halves of the low-rank model, by the alternating direction method of multipliers.

Every array has a leading axis of independent problems. A solver keeps its state, so each call starts from the last.
"""

import numpy as np

from emotionspace.stats.arrays import Floats

STEPS = 100
WEIGHT_TOLERANCE, PRECISION_TOLERANCE = 1e-2, 1e-3  # relative


class Weights:
    """Minimises  tr((Wᵀ A W - 2 Wᵀ C) Ω) + nuclear · |W|_* + rows · |W|_2,1,  with a copy of W for each penalty."""

    def __init__(self, A: Floats, C: Floats, nuclear: Floats, rows: Floats) -> None:
        self._values, self._vectors = np.linalg.eigh(A)
        self._C, self._nuclear, self._rows = C, nuclear[:, None, None], rows[:, None, None]
        self._copies, self._duals = np.zeros((2, 2, *C.shape))

    def solve(self, precision: Floats) -> Floats:
        values, vectors = np.linalg.eigh(precision)
        curvature = 2 * self._values[:, :, None] * values[:, None]
        rho = np.maximum(curvature.mean(axis=(1, 2), keepdims=True), 1e-6)
        pull, copies, duals = 2 * self._C @ precision, self._copies, self._duals / rho
        # W itself may be zero, so its error is set against the size that it would have without the penalties.
        size = np.linalg.norm(self._vectors.mT @ pull @ vectors / (curvature + rho))
        for _ in range(STEPS):
            # 2 A W Ω + 2 ρ W = target, which is diagonal in the eigenvectors of A and of Ω.
            target = self._vectors.mT @ (pull + rho * (copies - duals).sum(axis=0)) @ vectors
            W = self._vectors @ (target / (curvature + 2 * rho)) @ vectors.mT
            low_rank = shrink_singular_values(W + duals[0], self._nuclear / rho)
            before, copies = copies, np.array([low_rank, shrink_rows(W + duals[1], self._rows / rho)])
            duals += W - copies
            if _settled(W, copies, before, WEIGHT_TOLERANCE * size):
                break
        self._copies, self._duals = copies, duals * rho
        return copies[0]


class Precision:
    """The graphical lasso: minimises  tr(S Ω) - log|Ω| + penalty · Σ |Ω_jk| over j ≠ k."""

    def __init__(self, penalty: Floats, start: Floats) -> None:
        self._threshold = penalty[:, None, None] * (1 - np.eye(start.shape[1]))
        self._sparse, self._dual = start, np.zeros_like(start)

    def solve(self, S: Floats) -> Floats:
        rho = np.einsum("pjj->p", S)[:, None, None] ** 2 / S.shape[1] ** 2 / 4
        sparse, dual = self._sparse, self._dual / rho
        for _ in range(STEPS):
            values, vectors = np.linalg.eigh(rho * (sparse - dual) - S)
            dense = vectors * (values[:, None] + np.sqrt(values[:, None] ** 2 + 4 * rho)) / (2 * rho) @ vectors.mT
            before = sparse
            sparse = np.sign(dense + dual) * np.maximum(np.abs(dense + dual) - self._threshold / rho, 0)
            dual += dense - sparse
            if _settled(dense, sparse, before, PRECISION_TOLERANCE * np.linalg.norm(dense)):
                break
        self._sparse, self._dual = sparse, dual * rho
        return sparse


def shrink_singular_values(W: Floats, by: Floats) -> Floats:
    """The proximal step of the nuclear norm, from the eigenvectors of WᵀW, which is much the smaller matrix."""
    squares, vectors = np.linalg.eigh(W.mT @ W)
    return W @ (vectors * _kept(np.sqrt(np.maximum(squares, 0))[:, None], by) @ vectors.mT)


def shrink_rows(W: Floats, by: Floats) -> Floats:
    """The proximal step of the sum of the rows' lengths."""
    return W * _kept(np.linalg.norm(W, axis=2, keepdims=True), by)


def _kept(length: Floats, by: Floats) -> Floats:
    return np.maximum(length - by, 0) / np.maximum(length, 1e-300)


def _settled(point: Floats, copies: Floats, before: Floats, within: np.floating) -> bool:
    return bool(max(np.linalg.norm(point - copies), np.linalg.norm(copies - before)) <= within)
