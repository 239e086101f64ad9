"""The tables of reliability, and of what more ratings would bring."""

import pandas as pd

from emotionspace import frames
from emotionspace.models import Precision
from emotionspace.stats.forecast import RATINGS
from jobs.errors import Refusal


def reliability(precision: Precision) -> pd.DataFrame:
    return frames.reliability(precision.content.scales, precision.content)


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
