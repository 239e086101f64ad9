"""Each image's semantic differential profile, with the grades behind it."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from emotionspace.selectors.placed import Placed
from emotionspace.selectors.readings import readings_of
from jobs.errors import counted
from surveys.models import Study
from surveys.selectors import responses

BINS = 9  # for a range that is not a few whole grades


def profiles(study: Study, placed: Placed, rows: Sequence[int]) -> list[dict[Any, Any]]:
    """For these rows of `placed`: the stimulus's fields, and a line for each scale that it has a value on."""
    if not rows:
        return []
    stimuli = placed.stimuli.iloc[list(rows)].to_dict("records")
    given = responses.counted_responses(study).filter(stimulus__in=[each["id"] for each in stimuli])
    loaded = responses.load(given, len(placed.norms.scales), "stimulus")
    return [
        {
            **stimulus,
            "has_means": stimulus["rated"] and _shows_means(study),
            "lines": _lines(study, placed, row, loaded.grades[loaded.facts.stimulus == stimulus["id"]]),
        }
        for row, stimulus in zip(rows, stimuli, strict=True)
    ]


def _shows_means(study: Study) -> bool:
    """The mean of a few ratings gives them away, so the public sees only estimates."""
    return study.published_means or not study.is_public_view


def _lines(study: Study, placed: Placed, row: int, grades: np.ndarray) -> list[dict[str, Any]]:
    # Each grade has a bin, so the track reaches half a grade past both ends of the range.
    bins, pad = (len(study.grades), 0.5) if study.grades else (BINS, 0)
    start, end = (study.low or 0) - pad, (study.high or 0) + pad

    def along(value: float) -> float | None:
        return None if np.isnan(value) else round(min(100, max(0, 100 * float(value - start) / (end - start or 1))), 2)

    (low,), (high,) = placed.ends([row])
    predicted, readings = None, readings_of(study)
    if row >= placed.rated and readings.beats_chance("grades"):
        (predicted,) = np.nan_to_num(readings.stored("grades", "predicted", [placed.stimuli.id[row]]))
    lines: list[dict[str, Any]] = []
    for at in np.flatnonzero(~np.isnan(placed.values[row])):
        n, mean = (placed.norms.n[row, at], placed.norms.mean[row, at]) if row < placed.rated else (0, np.nan)
        mean = mean if _shows_means(study) else np.nan
        values = {"mean": mean, "estimate": placed.values[row, at], "low": low[at], "high": high[at]}
        counts = np.histogram(grades[:, at][~np.isnan(grades[:, at])], bins, (start, end))[0]
        bars = [] if study.published_means or study.is_public_view else _bars(counts, lambda n: counted(n, "rating"))
        if predicted is not None and predicted.shape[1] == bins and at < len(predicted):
            bars = _bars(predicted[at], lambda share: f"{share:.0%}")
        line = {
            "poles": placed.norms.scales[at],
            "n": int(n),
            "is_guess": row >= placed.rated and not placed.predictable[at],
            "at": {name: along(value) for name, value in values.items()},
            "x": along(values["estimate"] if np.isnan(mean) else mean),
            "bars": bars,
        }
        lines.append(values | line)
    # The line that joins the scales is drawn in halves, each within its own row.
    for line, following in pairwise(lines):
        line["below"] = following["above"] = round((line["x"] + following["x"]) / 2, 2)
    return lines


def _bars(counts: np.ndarray, describe: Callable[[Any], str]) -> list[dict[str, Any]]:
    width, tallest = 100 / len(counts), counts.max()
    return [
        {
            "title": describe(n),
            "x": round((at + 0.06) * width, 2),
            "width": round(0.88 * width, 2),
            "y": round(90 - 80 * n / tallest),
            "height": round(80 * n / tallest),
        }
        for at, n in enumerate(counts.tolist())
        if n
    ]
