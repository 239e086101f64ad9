"""Markdown tables, and the figures in them."""

import numpy as np

from emotionspace.stats.arrays import Floats


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def interval(figures: Floats, form: str = ".3f", resamples: int = 1000) -> str:
    """The mean of what is not NaN, and its 95% bootstrap interval."""
    known = figures[~np.isnan(figures)]
    if not len(known):
        return "none"
    means = np.random.default_rng(0).choice(known, (resamples, len(known))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{known.mean():{form}} [{low:{form}}, {high:{form}}]"
