"""Words that nobody rated, as directions among the encoder's vectors."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray


def text_direction(text: str, embed: Callable[[Sequence[str]], NDArray[np.floating]]) -> NDArray[np.float32]:
    return np.asarray(embed([f"a photo of {text}."]), np.float32)[0]
