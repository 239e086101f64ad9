"""Unrotated loadings from a correlation matrix, or from a stack of them at once."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers, Mask
from .correlation import NEGLIGIBLE
from .newton import minimise

# The floor of R's psych and factanal. A uniqueness that rests on it is a Heywood case.
LEAST_UNIQUENESS = 0.005


@dataclass(frozen=True)
class Extraction:
    """For a stack of matrices, each array is a stack too."""

    loadings: Floats
    heywood: Mask
    converged: Mask


def extract(r: Floats, factors: int, method: str) -> Extraction:
    """R: `psych::fa(r, factors, fm=method, rotate="none")`, or `psych::principal` for "pca".

    Every matrix starts from its own squared multiple correlations, so it gets the same fit alone as in a stack.
    """
    if method == "pca":
        return Extraction(_loadings(*_eigen(r), factors), np.zeros(r.shape[:-1], bool), np.ones(r.shape[:-2], bool))
    stack = r.reshape(-1, *r.shape[-2:])
    inverse = np.linalg.inv(stack + NEGLIGIBLE * np.eye(r.shape[-1]))  # a resample's matrix may be singular
    start = np.clip(1 / np.linalg.diagonal(inverse), LEAST_UNIQUENESS, 1)
    loadings, uniqueness, converged = {"minres": _least_squares, "ml": _likelihood}[method](stack, start, factors)
    return Extraction(
        loadings.reshape(*r.shape[:-1], factors),
        uniqueness.reshape(r.shape[:-1]) <= LEAST_UNIQUENESS * 1.001,
        converged.reshape(r.shape[:-2]),
    )


def _least_squares(r: Floats, start: Floats, factors: int) -> tuple[Floats, Floats, Mask]:
    """Minimum residual (Harman and Jones): half the sum of squares of r − Ψ − LLᵀ, or of r − Ψ's unused eigenvalues."""

    def reduced(r: Floats, uniqueness: Floats) -> tuple[Floats, Floats]:
        return _eigen(r - uniqueness[:, None] * np.eye(r.shape[-1]))

    def misfit(which: Integers, uniqueness: Floats) -> tuple[Floats, Floats, Floats]:
        values, vectors = reduced(r[which], uniqueness)
        unused = _unused(values, factors)
        return np.sum(values**2 * unused, axis=1) / 2, *_derivatives(values, vectors, np.ones_like(values), factors)

    uniqueness, converged = minimise(misfit, start, LEAST_UNIQUENESS, 1)
    return _loadings(*reduced(r, uniqueness), factors), uniqueness, converged


def _likelihood(r: Floats, start: Floats, factors: int) -> tuple[Floats, Floats, Mask]:
    """Maximum likelihood (Jöreskog): Σ(e − log e − 1) over the unused eigenvalues of Ψ^-½ r Ψ^-½."""

    def reduced(r: Floats, uniqueness: Floats) -> tuple[Floats, Floats]:
        values, vectors = _eigen(r / np.sqrt(uniqueness[:, None] * uniqueness[:, :, None]))
        return values - 1, vectors

    def misfit(which: Integers, uniqueness: Floats) -> tuple[Floats, Floats, Floats]:
        excess, vectors = reduced(r[which], uniqueness)
        # The same sum plus the constant log det r, which leaves it finite when r is singular.
        terms = np.where(_unused(excess, factors), excess, np.log1p(np.maximum(excess, 0))) + np.log(uniqueness)
        # These are derivatives by log Ψ. Of several optima, steps in Ψ itself more often reach the one psych does.
        gradient, hessian = _derivatives(excess, vectors, excess + 1, factors)
        hessian -= gradient[:, None] * np.eye(r.shape[-1])
        return terms.sum(axis=1), gradient / uniqueness, hessian / (uniqueness[:, None] * uniqueness[:, :, None])

    uniqueness, converged = minimise(misfit, start, LEAST_UNIQUENESS, 1)
    return np.sqrt(uniqueness)[:, :, None] * _loadings(*reduced(r, uniqueness), factors), uniqueness, converged


def _derivatives(values: Floats, vectors: Floats, rates: Floats, factors: int) -> tuple[Floats, Floats]:
    """The gradient and Hessian of either misfit, where parameter i lowers eigenvalue m by wₘ vᵢₘ² (w is `rates`).

    With m over the unused eigenvalues d and n over the used: gᵢ = −Σ dₘ vᵢₘ², and
    H = (Σ wₘ vₘvₘᵀ) ∘ (Σ vₘvₘᵀ) + ΣΣ dₘ (wₘ + wₙ) / (dₘ − dₙ) · vₘvₘᵀ ∘ vₙvₙᵀ.
    """
    unused = _unused(values, factors)
    rows = np.ascontiguousarray(vectors.mT)

    def outer_sum(weights: Floats | Mask) -> Floats:
        return (vectors * weights[:, None]) @ rows

    left = values * unused
    hessian = outer_sum(rates * unused) * outer_sum(unused)
    for n in range(factors):
        gap = np.minimum(values - values[:, [n]], -NEGLIGIBLE)
        pull = left * (rates + rates[:, [n]]) / gap * ~unused[:, [n]]
        hessian += outer_sum(pull) * rows[:, n, :, None] * rows[:, n, None, :]
    return -np.einsum("sim,sim,sm->si", vectors, vectors, left), hessian


def _unused(values: Floats, factors: int) -> Mask:
    return (np.arange(values.shape[-1]) >= factors) | (values <= 0)


def _eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Largest first. Reversing the order instead would leave arrays that multiply slowly."""
    values, vectors = np.linalg.eigh(-matrix)
    return -values, vectors


def _loadings(values: Floats, vectors: Floats, factors: int) -> Floats:
    return vectors[..., :factors] * np.sqrt(np.maximum(values[..., None, :factors], 0))
