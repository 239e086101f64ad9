"""What images look like, in a byte for each feature."""

from functools import cached_property

import numpy as np

from emotionspace.stats.arrays import Integers

from .arrays import Bytes, Rows, Singles, Vectors

CHUNK = 256  # rows widened to floats at once, which then stay in the processor's cache
SAMPLE = 2000  # rows that stand for a large collection


def quantise(vectors: Vectors) -> Bytes:
    """Each row stretched to fill a byte, since a cosine ignores length. A row with a gap becomes zeros."""
    rows = np.asarray(vectors, np.float32)
    rows = np.where(np.isfinite(rows).all(axis=-1, keepdims=True), rows, 0)
    peak = np.abs(rows).max(axis=-1, keepdims=True, initial=0)
    return np.rint(127 * rows / np.where(peak > 0, peak, 1)).astype(np.int8)


class Looks:
    """Quantised vectors, read only when asked for, since they may be on disk. A row of zeros has no file."""

    def __init__(self, vectors: Rows) -> None:
        self._vectors = vectors

    def cosines(self, directions: Singles, rows: Integers | None = None) -> Singles:
        """Images x directions: each image's unit vector times each direction, or NaN if it has no file."""
        count = len(self._vectors if rows is None else rows)
        cosines, columns = np.empty((count, len(directions)), np.float32), np.ascontiguousarray(directions.T)
        for start in range(0, count, CHUNK):
            part = slice(start, start + CHUNK)
            vectors = self._vectors[part if rows is None else rows[part]].astype(np.float32)
            lengths = np.sqrt(np.vecdot(vectors, vectors))
            cosines[part] = vectors @ columns / np.where(lengths > 0, lengths, np.nan)[:, None]
        return cosines

    def of(self, rows: Integers) -> Singles:
        return self.peculiar(self._vectors[rows].astype(np.float32))

    def peculiar(self, vectors: Vectors) -> Singles:
        """What sets these vectors apart in this collection, where all may be wood. Zeros stay zeros."""
        unit = _unit(vectors)
        return np.where(unit.any(axis=1, keepdims=True), unit - self._typical[0], 0)

    def similarity(self, rows: Integers, others: Singles) -> Singles:
        """Rows x `peculiar` vectors: about 1 for an image with itself, and 0 with a stranger or with no file."""
        centre, variance = self._typical
        return np.nan_to_num(self.cosines(others, rows) - others @ centre, copy=False) / np.float32(variance)

    @cached_property
    def sample(self) -> Integers:
        """Some rows that have files, the same ones every time."""
        count = len(self._vectors)
        rows = np.sort(np.random.default_rng(0).choice(count, min(count, SAMPLE), replace=False))
        return rows[self._vectors[rows].any(axis=1)]

    @cached_property
    def _typical(self) -> tuple[Singles, float]:
        """The mean unit vector, and the mean squared distance from it."""
        unit = _unit(self._vectors[self.sample].astype(np.float32))
        centre = unit.sum(axis=0) / max(len(unit), 1)
        return centre, max(1 - float(centre @ centre), 1e-3)


def _unit(vectors: Vectors) -> Singles:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
