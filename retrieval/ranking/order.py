"""The best rows by a score, without sorting a million."""

import numpy as np

from emotionspace.stats.arrays import Integers, Mask

from .arrays import Singles

STRIDE = 61  # a prime, so that the sample does not fall in step with a collection's layout


def best(scores: Singles, count: int, allowed: Mask | None = None) -> Integers:
    """At most `count` allowed rows, highest first and ties by row. A row that scores NaN is never among them."""
    if count <= 0:
        return np.empty(0, np.intp)
    # A sample gives a bar that a few more than `count` rows should clear. If too few do, look at all of them.
    sample = scores[::STRIDE] if allowed is None else scores[::STRIDE][allowed[::STRIDE]]
    for bar in (_nth_highest(sample[~np.isnan(sample)], 2 * count // STRIDE + 8), -np.inf):
        rows = np.flatnonzero(scores >= bar if allowed is None else (scores >= bar) & allowed)
        if len(rows) >= count:
            break
    values = scores[rows]
    last = _nth_highest(values, count)
    above = rows[values > last]
    return np.append(above[np.argsort(-scores[above], kind="stable")], rows[values == last][: count - len(above)])


def _nth_highest(values: Singles, n: int) -> float:
    return float(np.partition(values, -n)[-n]) if n <= len(values) else -np.inf
