"""How a response's grades are stored: little-endian doubles by scale position, NaN where there is no answer.

A response that is older than a scale is simply shorter.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

GRADE = np.dtype("<f8")


def pack(rows: ArrayLike) -> list[bytes]:
    """The stored form of each row of a matrix."""
    matrix = np.ascontiguousarray(rows, dtype=GRADE)
    if not matrix.shape[1]:
        return [b""] * len(matrix)
    return matrix.view(f"V{matrix.shape[1] * GRADE.itemsize}").ravel().tolist()


def unpack(stored: Sequence[bytes], scales: int) -> NDArray[np.float64]:
    """A matrix with a row per response and a column per scale."""
    lengths = np.fromiter(map(len, stored), np.intp, len(stored)) // GRADE.itemsize
    values = np.frombuffer(bytearray().join(stored), GRADE)
    if (lengths == scales).all():
        return values.reshape(len(stored), scales)
    matrix = np.full((len(stored), max(scales, lengths.max(initial=0))), np.nan)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = values
    return matrix[:, :scales]
