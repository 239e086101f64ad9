"""Which of a file's ratings are new, which are repeats, and how they group into responses."""

import numpy as np
import pandas as pd

from jobs.errors import Refusal

from .pairs import Poles

CELL = ["rater", "image", "scale"]


def occurrence(cells: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """How many earlier lines have the same values in these integer columns."""
    key = _key(cells, columns)
    order = np.argsort(key, kind="stable")
    lines, starts = np.arange(len(key)), np.diff(key[order], prepend=-1) != 0
    counts = np.empty(len(key), np.int64)
    counts[order] = lines - np.maximum.accumulate(np.where(starts, lines, 0))
    return counts


def already_stored(cells: pd.DataFrame, stored: pd.DataFrame) -> np.ndarray:
    """Which cells `stored` has with the same value. Each stored rating accounts for one cell at most."""

    def numbered(frame: pd.DataFrame) -> pd.MultiIndex:
        same = frame[CELL].assign(value=frame.value.round(9))
        return pd.MultiIndex.from_frame(same.assign(nth=same.groupby(list(same)).cumcount()))

    return numbered(cells).isin(numbered(stored))


def group_responses(cells: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Gather the cells of one rater, image and `nth` time: each cell's response, and each response's first cell."""
    _, first, response = np.unique(_key(cells, ["rater", "image", "nth"]), return_index=True, return_inverse=True)
    return response, first


def refuse_repeated_means(repeats: pd.DataFrame, images: list[str], scales: list[Poles]) -> None:
    if len(repeats):
        image, scale = images[repeats.image.iloc[0]], scales[repeats.scale.iloc[0]].name
        raise Refusal(
            f"Row {repeats.row.iloc[0]}: “{image}” already has a mean on “{scale}”; a wide file without a "
            "participant column holds one published mean for each, so name that column if there is one "
            "(--rater-column)."
        )


def _key(cells: pd.DataFrame, columns: list[str]) -> np.ndarray:
    codes = [cells[name].to_numpy(np.int64) for name in columns]
    return np.asarray(np.ravel_multi_index(codes, [int(code.max(initial=0)) + 1 for code in codes]))
