"""Keeping the labels of a biplot off each other."""

import numpy as np


def apart(tips: np.ndarray, gap: float, width: float) -> np.ndarray:
    """A height for each label, moved outward until it covers none that is nearer the middle."""
    heights, done = tips[:, 1].copy(), np.zeros(len(tips), bool)
    for at in np.argsort(np.abs(heights)):
        neighbours = done & (np.abs(tips[:, 0] - tips[at, 0]) < width)
        while (np.abs(heights[neighbours] - heights[at]) < gap).any():
            heights[at] += np.copysign(gap / 8, heights[at])
        done[at] = True
    return heights
