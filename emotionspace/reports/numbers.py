"""How the reports put a number into words, or into a shade."""

import numpy as np


def verdict(value: float, words: dict[float, str]) -> str:
    """The word of the first lower limit that the value reaches."""
    return next(word for limit, word in words.items() if value >= limit)


def span(values: np.ndarray, places: int = 2) -> str:
    low, high = (f"{each:z,.{places}f}".replace("-", "−") for each in (np.nanmin(values), np.nanmax(values)))
    return low if low == high else f"{low} to {high}"


def shade(r: float) -> int:
    """From 0 to 4, by the size of a loading or a correlation."""
    return int(np.digitize(abs(np.nan_to_num(r)), [0.2, 0.4, 0.6, 0.8]))
