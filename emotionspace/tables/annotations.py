"""The tables of an annotation."""

import numpy as np
import pandas as pd

from emotionspace.frames import by_cell
from emotionspace.models import Annotation
from emotionspace.reports.predictions import verdicts
from emotionspace.selectors.annotations import suggested_stimuli
from emotionspace.selectors.placed import placed_stimuli
from surveys.selectors.studies import poles_of


def predictions(annotation: Annotation) -> pd.DataFrame:
    placed = placed_stimuli(annotation.study)
    images, estimate = placed.stimuli.iloc[placed.rated :], placed.values[placed.rated :]
    low, high = placed.ends(np.arange(placed.rated, len(placed.stimuli)))
    return by_cell(
        images.name,
        placed.norms.scale_names,
        ~np.isnan(estimate),
        estimate=estimate,
        low=low,
        high=high,
        unlike=images.unlike.to_numpy(bool)[:, None],
        predictable=placed.predictable,
    )


def moments(annotation: Annotation) -> pd.DataFrame:
    placed = placed_stimuli(annotation.study)
    at, scale = np.nonzero(~np.isnan(placed.moments.values) & placed.predictable)
    columns = {
        "image": placed.stimuli.name.to_numpy()[placed.moments.rows[at]],
        "seconds": placed.moments.seconds[at].round(3),
        "scale": np.array(placed.norms.scale_names, dtype=object)[scale],
        "estimate": placed.moments.values[at, scale].round(6),
    }
    return pd.DataFrame(columns)


def accuracy(annotation: Annotation) -> pd.DataFrame:
    columns = {name: getattr(annotation.content, name) for name in ("r", "r_low", "r_high", "ceiling", "coverage")}
    return pd.DataFrame({"scale": _scales(annotation)} | columns | {"verdict": verdicts(annotation)})


def held_out(annotation: Annotation) -> pd.DataFrame:
    """Each rated image's norm, beside its prediction by a model that never saw it."""
    content, names = annotation.content, dict(annotation.study.stimuli.values_list("pk", "name"))
    row, column = np.nonzero(np.isfinite(content.observed + content.held_out))
    scales = np.array(_scales(annotation), dtype=object)
    values = {"mean": content.observed[row, column], "predicted": content.held_out[row, column]}
    keys = {"image": pd.Series(content.rated[row]).map(names), "scale": scales[column]}
    return pd.DataFrame(keys | values).dropna(subset="image")  # it may have been removed since


def learning_curve(annotation: Annotation) -> pd.DataFrame:
    content = annotation.content
    index = pd.MultiIndex.from_product([content.curve_sizes, _scales(annotation)], names=["images", "scale"])
    return pd.DataFrame({"r": content.curve_r.ravel()}, index).reset_index()


def candidates(annotation: Annotation) -> pd.DataFrame:
    content = annotation.content
    rows = [(name, r, name == content.chosen) for name, r in zip(content.candidates, content.candidates_r, strict=True)]
    return pd.DataFrame(rows, columns=["predictor", "r", "used"])


def suggestions(annotation: Annotation) -> pd.DataFrame:
    names = suggested_stimuli(annotation).name
    return pd.DataFrame({"rank": range(1, len(names) + 1), "image": names.tolist()})


def _scales(annotation: Annotation) -> list[str]:
    return [poles.name for poles in poles_of(annotation.study)][: len(annotation.content.r)]
