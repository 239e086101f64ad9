"""The tables of reliability, and of what more ratings would bring."""

import pandas as pd

from emotionspace.models import Precision
from emotionspace.stats.forecast import RATINGS
from emotionspace.stats.reliability import FORMS
from jobs.errors import Refusal

ENDS = ["", "_low", "_high"]


def reliability(precision: Precision) -> pd.DataFrame:
    content = precision.content
    columns = {"scale": content.scales} | {
        name: getattr(content, name) for name in ("images", "raters", "ratings_per_image")
    }
    columns |= {f"{part}_variance": getattr(content, part) for part in ("image", "rater", "residual")}
    for name, values in [*zip(FORMS, content.icc, strict=True), ("split_half", content.split_half)]:
        columns |= {name + end: each for end, each in zip(ENDS, values, strict=True)}
    return pd.DataFrame(columns)


def forecast(precision: Precision) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([precision.content.scales, RATINGS], names=["scale", "ratings"])
    plain, pooled = (table.T.ravel() for table in precision.content.margins)
    return pd.DataFrame({"mean_margin": plain, "estimate_margin": pooled}, index).reset_index()


def saving(precision: Precision) -> pd.DataFrame:
    """A row with no scale is of all the scales together."""
    if not precision.content.savings:
        raise Refusal("There are too few ratings to hold half of the raters out and measure the saving.")
    rows = []
    for each in precision.content.savings:
        how = {name: each[name] for name in ("ratings", "same_raters", "pixels")}
        rows.append(
            {"scale": "", "saving": each["factor"]} | {name: each[name] for name in ("low", "high", "coverage")} | how
        )
        rows += [
            {"scale": name, "saving": factor} | how
            for name, factor in zip(precision.content.scales, each["by_scale"], strict=False)
        ]
    return pd.DataFrame(rows).astype({"saving": float})
