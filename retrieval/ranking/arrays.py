"""The array types of ranking: single precision and bytes, because a collection may hold a million images."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Bytes = NDArray[np.int8]
Vectors = NDArray[np.floating]


class Rows(Protocol):
    """An array of bytes, or something that reads its rows from elsewhere."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | NDArray[np.intp], /) -> Bytes: ...
