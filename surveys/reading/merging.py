"""Which of a file's ratings are new, which are repeats, and how they group into responses."""

import numpy as np
import pandas as pd

from jobs.errors import Refusal

from .pairs import Poles

CELL = ["rater", "image", "scale"]


def occurrence(cells: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """How many earlier lines have the same values in these integer columns."""
    order, starts = _sorted(cells, columns)
    lines, counts = np.arange(len(order), dtype=np.int32), np.empty(len(order), np.int32)
    counts[order] = lines - np.maximum.accumulate(np.where(starts, lines, 0))
    return counts


def already_stored(cells: pd.DataFrame, stored: pd.DataFrame) -> np.ndarray:
    """Which cells `stored` has with the same value. Each stored rating accounts for one cell at most."""
    both = pd.concat([stored[CELL], cells[CELL]], ignore_index=True)
    both["value"] = pd.factorize(np.append(stored.value, cells.value).round(9) + 0.0)[0].astype(np.int32)
    in_file = occurrence(both.iloc[len(stored) :], [*CELL, "value"])
    in_study = occurrence(both, [*CELL, "value"])[len(stored) :] - in_file
    return in_file < in_study


def group_responses(cells: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Gather the cells of one rater, image and `nth` time: each cell's response, and each response's first cell."""
    order, starts = _sorted(cells, ["rater", "image", "nth"])
    response = np.empty(len(order), np.int32)
    response[order] = np.cumsum(starts, dtype=np.int32) - 1
    return response, order[starts]


def refuse_repeated_means(repeats: pd.DataFrame, images: list[str], scales: list[Poles]) -> None:
    if len(repeats):
        image, scale = images[repeats.image.iloc[0]], scales[repeats.scale.iloc[0]].name
        raise Refusal(
            f"Row {repeats.row.iloc[0]}: “{image}” already has a mean on “{scale}”; a wide file without a "
            "participant column holds one published mean for each, so name that column if there is one "
            "(--rater-column)."
        )


def _sorted(cells: pd.DataFrame, columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The lines in the order of these columns, and in that order, which are the first of their kind."""
    key = np.zeros(len(cells), np.int64)
    for name in columns:
        key *= int(cells[name].to_numpy().max(initial=0)) + 1
        key += cells[name].to_numpy(np.int64)
    order, starts = np.argsort(key, kind="stable"), np.ones(len(key), bool)
    key.sort()
    starts[1:] = key[1:] != key[:-1]
    return order, starts
