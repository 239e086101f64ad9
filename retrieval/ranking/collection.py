"""A study's images, arranged for scoring."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]


class Collection:
    def __init__(self, z: NDArray[np.floating], looks: NDArray[np.int8] | None = None) -> None:
        self.z = np.asarray(z, np.float32)
        self.looks = looks

    def match(self, weights: dict[int, float]) -> Singles:
        return self.z[:, list(weights)] @ np.array(list(weights.values()), np.float32)

    def resemblance(self, direction: NDArray[np.floating]) -> Singles:
        if self.looks is None:
            return np.full(len(self.z), np.nan, np.float32)
        looks = self.looks.astype(np.float32)
        lengths = np.linalg.norm(looks, axis=1)
        return _standard(looks @ direction / np.where(lengths > 0, lengths, np.nan))

    def like(self, rows: Sequence[int]) -> Singles:
        z = np.nan_to_num(self.z)
        return _standard(-np.linalg.norm(z - z[list(rows)].mean(axis=0), axis=1))

    def like_vector(self, vector: NDArray[np.floating]) -> Singles:
        return self.resemblance(vector)


def _standard(values: NDArray[np.floating]) -> Singles:
    return ((values - np.nanmean(values)) / (np.nanstd(values) or 1)).astype(np.float32)
