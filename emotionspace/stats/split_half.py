"""Whether one half of the raters gives the images the same means as the other."""

import numpy as np

from .arrays import Floats
from .layout import Layout, ratio

SPLITS = 1000
AT_ONCE = 50
# Splits of so many ratings hardly differ, and a fifth as many are drawn.
MANY_RATINGS = 1_000_000


def split_half(layout: Layout, seed: int) -> Floats:
    """The mean of 2r / (1 + |r|) over random splits, and its 2.5th and 97.5th percentiles.

    r is Pearson's, between the halves' means of the images that both rated. The absolute value leaves Spearman and
    Brown's formula as it is for r ≥ 0, and keeps one split with r near −1 from swamping the mean.
    """
    random, (images, raters), ratings = np.random.default_rng(seed), layout.shape, len(layout.values)
    tables = layout.counts, layout.table(layout.values)
    dense = images * raters <= min(8 * ratings, 5e6)
    counts, values = (table.toarray() if dense else table for table in tables)
    sides = np.tile(np.arange(raters) % 2.0, (AT_ONCE, 1))
    negligible = 1e-20 * (layout.values @ layout.values)
    found = []
    for _ in range((SPLITS // 5 if ratings > MANY_RATINGS else SPLITS) // AT_ONCE):
        chosen = random.permuted(sides, axis=1).T
        n, sums = counts @ chosen, values @ chosen
        n, sums = np.array([n, layout.per_image[:, None] - n]), np.array([sums, layout.sums[0][:, None] - sums])
        both = (n > 0).all(axis=0)
        means = both * sums / np.maximum(n, 1)
        first, second = centred = both * (means - means.sum(axis=1, keepdims=True) / np.maximum(both.sum(axis=0), 1))
        squares = np.sum(centred**2, axis=1)
        r = ratio(np.sum(first * second, axis=0), np.sqrt(squares).prod(axis=0))
        found.append(r[(both.sum(axis=0) >= 3) & (squares > negligible).all(axis=0)])
    r = np.clip(np.concatenate(found), -1, 1)
    corrected = 2 * r / (1 + np.abs(r))
    return np.array([corrected.mean(), *np.percentile(corrected, [2.5, 97.5])]) if len(r) else np.full(3, np.nan)
