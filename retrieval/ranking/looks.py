"""What images look like, in a byte for each feature."""

import numpy as np
from numpy.typing import NDArray


def quantise(vectors: NDArray[np.floating]) -> NDArray[np.int8]:
    """Each row stretched to fill a byte, since a cosine ignores length. A row with a gap becomes zeros."""
    rows = np.asarray(vectors, np.float32)
    rows = np.where(np.isfinite(rows).all(axis=-1, keepdims=True), rows, 0)
    peak = np.abs(rows).max(axis=-1, keepdims=True)
    return np.rint(127 * rows / np.where(peak > 0, peak, 1)).astype(np.int8)
