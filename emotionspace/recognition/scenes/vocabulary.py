"""Visual words by appearance: k-means on the patches' principal components."""

from typing import Self

import numpy as np

from emotionspace.recognition.kernels import Features, Singles, chunks, sample
from emotionspace.stats.arrays import Integers
from emotionspace.vision.patches import DEPTH, GRID

from .memo import shared

AXES = 32
PATCHES = 20_000  # that a vocabulary is learned from
PER_IMAGE = 100  # of them at most, on average: neighbouring patches are much alike
ROUNDS = 10  # of Lloyd's algorithm: words need to cover the patches, not to be a local optimum
BATCH = 16  # images whose patches' distances to every word fit in the processor's cache


class Projection:
    """The leading principal components of the patches."""

    def __init__(self, patches: Singles) -> None:
        self.centre = patches.mean(axis=0)
        self.axes = np.linalg.eigh(np.cov(patches.T, bias=True))[1][:, -AXES:].astype(np.float32)

    def __call__(self, patches: Singles) -> Singles:
        return (patches - self.centre) @ self.axes


class Vocabulary:
    """Gives each patch a word, from 0 to `size` - 1."""

    size: int

    def words(self, patches: Singles) -> Integers:
        raise NotImplementedError

    def grids(self, X: Features) -> Integers:
        """The words of these images, as images x GRID x GRID."""

        def compute() -> Integers:
            words = [self.words(_patches(X[rows])) for rows in chunks(len(X), BATCH)]
            return np.concatenate(words).reshape(-1, GRID, GRID)

        return shared(X, self, compute)


class KMeansWords(Vocabulary):
    def __init__(self, X: Features, size: int, seed: int) -> None:
        patches = some_patches(X, np.arange(len(X)), PATCHES, seed)
        self.project = Projection(patches)
        self.centres = k_means(self.project(patches), size, seed)
        self.size = len(self.centres)

    @classmethod
    def of(cls, X: Features, size: int, seed: int) -> Self:
        """No label enters, so every candidate that is fitted to this array can use the same one."""
        return shared(X, ("words", size, seed), lambda: cls(X, size, seed))

    def words(self, patches: Singles) -> Integers:
        return nearest(self.project(patches), self.centres)


def some_patches(X: Features, rows: Integers, most: int, seed: int) -> Singles:
    """At most `most` of these images' patches, at random."""
    images, places = np.divmod(sample(len(rows) * GRID**2, min(most, PER_IMAGE * len(rows)), seed), GRID**2)
    return _patches(X.reshape(len(X), GRID**2, DEPTH)[rows[images], places])


def k_means(points: Singles, size: int, seed: int) -> Singles:
    """At most `size` centres. One that attracts no point is dropped, as happens with images of flat colour."""
    centres = points[sample(len(points), size, seed)]
    for _ in range(ROUNDS):
        cluster = nearest(points, centres)
        sizes = np.unique(cluster, return_counts=True)[1]
        sums = np.add.reduceat(points[cluster.argsort()], sizes.cumsum() - sizes)
        centres = np.divide(sums, sizes[:, None], dtype=np.float32)
    return centres


def nearest(points: Singles, centres: Singles) -> Integers:
    """The centre c with the least |x - c|², which is the greatest x·c - |c|² / 2."""
    halves = np.sum(centres**2, axis=1) / 2
    return np.concatenate([(points[rows] @ centres.T - halves).argmax(axis=1) for rows in chunks(len(points), 512)])


def _patches(rows: Features) -> Singles:
    return rows.astype(np.float32).reshape(-1, DEPTH)
