"""The tables that need no study, only arrays, so that a notebook gets the very ones that the command line prints."""

from typing import Any

import numpy as np
import pandas as pd

from .stats.arrays import Floats, Mask
from .stats.norms import Norms
from .stats.reliability import FORMS
from .stats.solution import Solution

ENDS = ["", "_low", "_high"]


def by_cell(images: pd.Series, scales: list[str], kept: Mask, **columns: np.ndarray) -> pd.DataFrame:
    """The `kept` cells of arrays that broadcast to a row per image and a column per scale."""
    row, column = np.nonzero(kept)
    names = {
        "image": pd.Categorical.from_codes(row, pd.Index(images)),
        "scale": pd.Categorical.from_codes(column, pd.Index(scales)),
    }
    return pd.DataFrame(names | {name: np.broadcast_to(each, kept.shape)[kept] for name, each in columns.items()})


def by_factor(heading: str, names: list[str], values: Floats, solution: Solution) -> pd.DataFrame:
    return pd.DataFrame({heading: names} | dict(zip(solution.labels, values.T, strict=True)))


def norms(images: pd.Series, scales: list[str], plain: Norms, published: bool, *pooled: Floats) -> pd.DataFrame:
    """`pooled` is the estimates and their ends. A published mean does not say how many gave it, so its n is blank."""
    columns = {"n": np.array(np.nan) if published else plain.n, "mean": plain.mean, "sd": plain.sd}
    return by_cell(
        images, scales, plain.n > 0, **columns, **dict(zip(["estimate", "low", "high"], pooled, strict=True))
    )


def loadings(scales: list[str], solution: Solution) -> pd.DataFrame:
    return by_factor("scale", scales, solution.loadings, solution).assign(communality=solution.communalities)


def reliability(scales: list[str], measured: Any) -> pd.DataFrame:
    """`measured` has the fields of Reliability."""
    columns = {"scale": scales} | {name: getattr(measured, name) for name in ("images", "raters", "ratings_per_image")}
    columns |= {f"{part}_variance": getattr(measured, part) for part in ("image", "rater", "residual")}
    for name, values in [*zip(FORMS, measured.icc, strict=True), ("split_half", measured.split_half)]:
        columns |= {name + end: each for end, each in zip(ENDS, values, strict=True)}
    return pd.DataFrame(columns)
