"""Ways in which two images can be alike: a kernel or two for each view of the features."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from emotionspace.stats.arrays import Floats, Integers

from .words import Words

Features = NDArray[np.floating]  # a row per image, in any precision
Singles = NDArray[np.float32]

CLIP = 4  # standard deviations, so that one odd image cannot own a column
SHARES = {
    "pooled": 8,
    "qualities": 8,
    "subjects": 2,
    "motion": 4,
}  # against 2 for a middle layer and 0.5 for a classic view
CHUNK = 256  # rows whose kernels are held at once


def is_encoded(view: str) -> bool:
    return view == "pooled" or view.startswith("layer")


class Kernels:
    """Each view is centred and scaled so that images lie at a mean squared distance of one from the centre.

    Every view has the Matérn 3/2 kernel (1 + d) exp(-d), which levels off far from the rated images. The encoder's
    views also have the linear kernel, which extrapolates.
    """

    def __init__(self, views: dict[str, slice], words: Words | None = None) -> None:
        self.views = views
        self.words = words

    def fit(self, X: Features) -> Self:
        self._centres, self._spreads, self.columns_ = {}, {}, {}
        start = 0
        for name, block in self._blocks(X):
            spread = block.std(axis=0, dtype=float)
            varying = spread > 1e-6 * np.abs(block).max(axis=0) + 1e-20
            if name == "pooled":  # the encoder was trained on this view's own geometry
                spread[:] = np.sqrt(np.mean(spread**2))
            self._centres[name] = block.mean(axis=0, dtype=float).astype(np.float32)
            self._spreads[name] = np.where(varying, spread, np.inf).astype(np.float32)
            self.columns_[name] = slice(start, start := start + block.shape[1])
        self._hints = self.columns_.pop("hints", None)
        self._width = start
        self.names_ = [(name, shape) for name in self.columns_ for shape in self._shapes(name)]
        return self

    def transform(self, X: Features) -> Singles:
        """The points that the other methods take."""
        points, start = np.empty((len(X), self._width), np.float32), 0
        for name, block in self._blocks(X):
            z = np.clip((block - self._centres[name]) / self._spreads[name], -CLIP, CLIP)
            varying = 1 if name == "hints" else max(1, np.isfinite(self._spreads[name]).sum())
            points[:, start : (start := start + z.shape[1])] = z / np.float32(np.sqrt(varying))
        return points

    def defaults(self) -> Floats:
        """Each kernel's weight before any rating is seen: most to the encoder's output, if there is one."""
        shares = np.array([SHARES.get(name, 2 if is_encoded(name) else 0.5) for name, _ in self.names_])
        return shares / shares.sum()

    def hints(self, points: Singles, scales: int) -> Singles:
        """How well each scale's own words fit each image, as z-scores; zeros without a text tower."""
        return points[:, self._hints] if self._hints else np.zeros((len(points), scales), np.float32)

    def between(self, a: Singles, b: Singles) -> Singles:
        """Every kernel, as kernels x len(a) x len(b)."""
        stack = np.empty((len(self.names_), len(a), len(b)), np.float32)
        layers = iter(stack)
        for name, columns in self.columns_.items():
            left, right = a[:, columns], b[:, columns]
            product = left @ right.T
            if "linear" in self._shapes(name):
                next(layers)[:] = product
            distance = np.sqrt(np.maximum(_squares(left)[:, None] + _squares(right) - 2 * product, 0))
            np.multiply(1 + distance, np.exp(-distance), out=next(layers))
        return stack

    def diagonal(self, points: Singles) -> Floats:
        """Every kernel of each point with itself, as kernels x points."""
        ones = np.ones(len(points))
        return np.array([_squares(points[:, self.columns_[n]]) if s == "linear" else ones for n, s in self.names_])

    def mixed(self, weights: Floats, a: Singles, b: Singles) -> Singles:
        """One weighted sum of the kernels for each row of `weights`, in little more memory than the result."""
        sums = np.empty((len(weights), len(a), len(b)), np.float32)
        for rows in chunks(len(a)):
            sums[:, rows] = np.tensordot(weights.astype(np.float32), self.between(a[rows], b), 1)
        return sums

    def _shapes(self, name: str) -> tuple[str, ...]:
        return ("linear", "matern") if is_encoded(name) or name in SHARES else ("matern",)

    def _blocks(self, X: Features) -> Iterator[tuple[str, Singles]]:
        for name, columns in self.views.items():
            block = np.nan_to_num(X[:, columns].astype(np.float32), copy=False, posinf=0, neginf=0)
            # Histograms and energies are skewed, and their roots much less so.
            yield name, block if is_encoded(name) else np.sign(block) * np.sqrt(np.abs(block))
        if self.words:
            yield from self.words.read(X[:, self.views["pooled"]].astype(np.float32)).items()


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def sample(count: int, most: int, seed: int) -> Integers:
    """All of `count` indexes, or a random `most` of them, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def _squares(rows: Singles) -> Singles:
    return np.einsum("ij,ij->i", rows, rows)
