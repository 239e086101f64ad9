"""How near predicted shares q are to the observed shares p: the six measures of label distribution learning.

Each takes counts and predictions with the labels on the last axis, and gives NaN where nobody voted.
"""

import numpy as np

from emotionspace.stats.arrays import Floats

from ..contest import Measure


def observed(counts: Floats) -> Floats:
    """Counts as shares; NaN where nobody voted."""
    total = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(total > 0, total, np.nan)


def kl(counts: Floats, q: Floats) -> Floats:
    """Σ p ln(p / q), in which a label without votes adds nothing."""
    p = observed(counts)
    return np.sum(p * np.log(np.where(p > 0, p, 1) / np.maximum(q, 1e-300)), axis=-1)


def chebyshev(counts: Floats, q: Floats) -> Floats:
    """max |p - q|"""
    return np.abs(observed(counts) - q).max(axis=-1)


def clark(counts: Floats, q: Floats) -> Floats:
    """√Σ ((p - q) / (p + q))². A label without votes adds one however small q is, so few votes make it large."""
    return np.sqrt(np.sum(_relative(counts, q) ** 2, axis=-1))


def canberra(counts: Floats, q: Floats) -> Floats:
    """Σ |p - q| / (p + q), with the same weakness as Clark's."""
    return _relative(counts, q).sum(axis=-1)


def cosine(counts: Floats, q: Floats) -> Floats:
    """p · q / (|p| |q|)"""
    p = observed(counts)
    return np.sum(p * q, axis=-1) / (np.linalg.norm(p, axis=-1) * np.linalg.norm(q, axis=-1))


def intersection(counts: Floats, q: Floats) -> Floats:
    """Σ min(p, q)"""
    return np.minimum(observed(counts), q).sum(axis=-1)


def _relative(counts: Floats, q: Floats) -> Floats:
    p = observed(counts)
    return np.abs(p - q) / np.maximum(p + q, 1e-300)


MEASURES = [
    Measure("KL", kl, higher_is_better=False),
    Measure("Chebyshev", chebyshev, higher_is_better=False),
    Measure("Clark", clark, higher_is_better=False),
    Measure("Canberra", canberra, higher_is_better=False),
    Measure("Cosine", cosine, higher_is_better=True),
    Measure("Intersection", intersection, higher_is_better=True),
]
