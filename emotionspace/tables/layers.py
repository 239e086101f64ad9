"""The tables of a layered model, and of a check of robustness."""

import numpy as np
import pandas as pd

from emotionspace.models import Recognition
from emotionspace.reports import layers as report


def routes(result: Recognition) -> pd.DataFrame:
    rows = [
        (feeling, route, *share, result.content.predictable[at])
        for at, feeling in enumerate(result.options["felt"])
        for route, share in report.shares(result, at).items()
    ]
    return pd.DataFrame(rows, columns=["feeling", "route", *_ends("share"), "predictable"])


def carriers(result: Recognition) -> pd.DataFrame:
    rows = [
        (feeling, each["scale"], each["layer"], *each["share"], *each["weight"], result.content.predictable[at])
        for at, feeling in enumerate(result.options["felt"])
        for each in report.carriers(result, at)
    ]
    return pd.DataFrame(rows, columns=["feeling", "scale", "layer", *_ends("share", "weight"), "predictable"])


def accuracy(result: Recognition) -> pd.DataFrame:
    rows = [(feeling, *r.ravel()) for feeling, r in zip(result.options["felt"], result.content.r, strict=True)]
    return pd.DataFrame(rows, columns=["feeling", *_ends("layered_r", "flat_r", "difference")])


def held_out(result: Recognition) -> pd.DataFrame:
    content, names = result.content, dict(result.study.stimuli.values_list("pk", "name"))
    feeling, row = np.nonzero(np.isfinite(content.observed + content.held_out[..., 0]))
    layered, flat = content.held_out[feeling, row].T
    keys = {"image": pd.Series(content.rated[row]).map(names), "feeling": np.array(result.options["felt"])[feeling]}
    values = {"mean": content.observed[feeling, row], "layered": layered, "flat": flat}
    return pd.DataFrame(keys | values).dropna(subset="image")  # it may have been removed since


def robustness(result: Recognition) -> pd.DataFrame:
    """Means over the scales."""
    content = result.content
    return _degraded(result, [len(content.scales)]).drop(columns="scale").assign(unlike=content.unlike.ravel())


def robustness_by_scale(result: Recognition) -> pd.DataFrame:
    return _degraded(result, list(range(len(result.content.scales))))


def _degraded(result: Recognition, scales: list[int]) -> pd.DataFrame:
    content = result.content
    measures, names = np.concatenate([content.r, content.change, content.error], axis=-1), [*content.scales, ""]
    rows = [
        (features, kind, strength, names[scale], *measures[predictor, version, scale])
        for predictor, features in enumerate(content.predictors)
        for version, (kind, strength) in enumerate(content.versions)
        for scale in scales
    ]
    return pd.DataFrame(rows, columns=["features", "degradation", "strength", "scale", *_ends("r", "change", "error")])


def _ends(*measures: str) -> list[str]:
    return [name + end for name in measures for end in ("", "_low", "_high")]
