"""A large table of bytes on disk, read a few rows at a time."""

import threading
import weakref
from itertools import pairwise
from pathlib import Path

import numpy as np

from emotionspace.stats.arrays import Integers

from .ranking.arrays import Bytes

KEPT = 40_000  # rows, since each round of feedback asks for much the same scattered ones as the last


class StoredRows:
    """The rows of an .npy file in another order, with zeros for -1.

    A million take most of a gigabyte. Mapped into memory they would soon all count as in use, so they are read.
    """

    def __init__(self, path: Path, order: Integers) -> None:
        mapped = np.load(path, mmap_mode="r")
        self._start, self._width, self._order = mapped.offset, mapped.shape[1], order
        self._file, self._lock = path.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._file.close)
        self._kept, self._used = np.empty((min(KEPT, len(order)), self._width), np.int8), 0
        self._slots = np.full(len(order), -1, np.int32)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, rows: slice | Integers) -> Bytes:
        with self._lock:
            if isinstance(rows, slice) or len(rows) > len(self._kept):
                return self._read(self._order[rows])
            missing = np.unique(rows[self._slots[rows] < 0])
            if self._used + len(missing) > len(self._kept):
                self._slots[:], self._used, missing = -1, 0, np.unique(rows)
            self._slots[missing] = slots = self._used + np.arange(len(missing))
            self._kept[slots], self._used = self._read(self._order[missing]), self._used + len(missing)
            return self._kept[self._slots[rows]]

    def _read(self, wanted: Integers) -> Bytes:
        """Each run of consecutive rows is one read."""
        read = np.zeros((len(wanted), self._width), np.int8)
        edges = np.flatnonzero((np.diff(wanted, prepend=-2, append=-2) != 1) | (np.append(wanted, 0) <= 0)).tolist()
        for (first, end), row in zip(pairwise(edges), wanted[edges[:-1]].tolist(), strict=True):
            if row >= 0:
                self._file.seek(self._start + row * self._width)
                self._file.readinto(read[first:end].data)
        return read
