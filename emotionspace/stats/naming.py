"""Factors in words."""

import numpy as np

from .arrays import Floats

SALIENT = 0.4


def adjectives(scales: list[str], loadings: Floats) -> list[str]:
    """Each factor by the one or two adjectives that its high end stands for."""
    described = []
    for factor in loadings.T:
        strongest = np.argsort(-np.abs(factor), kind="stable")[:2]
        salient = [at for rank, at in enumerate(strongest) if not rank or abs(factor[at]) >= SALIENT]
        described.append(", ".join(adjective_at(scales[at], factor[at] > 0) for at in salient))
    return described


def adjective_at(scale: str, high: bool) -> str:
    low_word, _, high_word = scale.rpartition("|")
    return high_word if high else low_word or f"low {high_word}"
