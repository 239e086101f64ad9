"""The array types of ranking: single precision and bytes, because a collection may hold a million images."""

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Bytes = NDArray[np.int8]
Vectors = NDArray[np.floating]
