"""The paper's views of an image, each reduced to its principal components."""

from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from emotionspace.stats.arrays import Floats, Integers

from ..kernels import Features, Kernels, chunks, is_encoded, sample

COLOUR = ("colour", "lightness", "colour_histogram", "grey_histogram")
SHAPE = ("lines", "shape", "layout")
SIZES = {"colour": 12, "texture": 12, "shape": 12, "encoder": 48}
MOST = 1000  # images that the components are found from


def family(view: str) -> str:
    """Which of the paper's views one of ours belongs to."""
    return "encoder" if is_encoded(view) else "colour" if view in COLOUR else "shape" if view in SHAPE else "texture"


class Components:
    """Each family's components have variances that sum to one. `family_` numbers the family of each column."""

    def __init__(self, views: dict[str, slice]) -> None:
        self.views = views

    def fit(self, X: Features) -> Self:
        X, self._parts = X[sample(len(X), MOST, 0)], []
        for name, size in SIZES.items():
            if views := {view: columns for view, columns in self.views.items() if family(view) == name}:
                scaler = Kernels(views).fit(X)
                _, lengths, axes = randomized_svd(scaler.transform(X), size, n_iter=2, random_state=0)
                self._parts.append((scaler, axes.T * np.sqrt(len(X) / (np.sum(lengths**2) or 1))))
        self.family_: Integers = np.repeat(np.arange(len(self._parts)), [axes.shape[1] for _, axes in self._parts])
        return self

    def transform(self, X: Features) -> Floats:
        return np.block(
            [[scaler.transform(X[rows]) @ axes for scaler, axes in self._parts] for rows in chunks(len(X))]
        ).astype(float)
