"""Counting on grids of labels (images x rows x columns), where a label is a visual word or a topic."""

import numpy as np

from emotionspace.recognition.kernels import Singles
from emotionspace.stats.arrays import Integers

BANDS = 4


def counts(labels: Integers, size: int) -> Singles:
    """How often each of `size` labels occurs in each image."""
    cells = labels.reshape(len(labels), -1) + size * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), minlength=size * len(labels)).reshape(-1, size).astype(np.float32)


def neighbours(labels: Integers) -> tuple[Integers, Integers]:
    """The two ends of every edge of the grid, across and down, each as images x edges."""
    first, second = (
        np.hstack([across.reshape(len(labels), -1), down.reshape(len(labels), -1)])
        for across, down in [(labels[:, :, :-1], labels[:, :-1]), (labels[:, :, 1:], labels[:, 1:])]
    )
    return first, second


def pair_counts(labels: Integers, size: int) -> Singles:
    """How often each unordered pair of labels is adjacent; a <= b is in column b (b + 1) / 2 + a."""
    first, second = neighbours(labels)
    low, high = np.minimum(first, second), np.maximum(first, second)
    return counts(high * (high + 1) // 2 + low, size * (size + 1) // 2)


def histograms(labels: Integers, size: int, bands: int = BANDS) -> Singles:
    """Roots of the labels' shares in the whole image and in horizontal bands, so that distances are Hellinger's."""
    parts = [counts(band, size) for band in np.array_split(labels, bands, axis=1)]
    return np.sqrt(np.hstack([np.sum(parts, axis=0), *parts]) / (2 * labels[0].size))
