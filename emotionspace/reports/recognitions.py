"""The contests behind emotions and categories, in sentences and rows."""

from typing import Any

import numpy as np
import pandas as pd

from emotionspace.models import Recognition
from emotionspace.selectors.readings import Readings
from jobs.errors import counted
from surveys.selectors.public import FEWEST_ANSWERS

WHAT = {
    "shares": "The shares of viewers by emotion",
    "grades": "The shares of viewers by grade",
    "emotion": "The top emotion",
    "tags": "Emotion tags",
    "category": "The category",
}
WEAKEST_LINK = 0.05
MEASURES_SAID = 3


def finding(readings: Readings, question: str) -> str:
    content = readings.answers[question].content
    learned = counted(len(content.learned), "image")
    if not readings.beats_chance(question):
        return f"{WHAT[question]} cannot be predicted better than chance from these {learned}."
    measured = list(zip(content.measures, content.nested, content.scores[0], strict=True))[:MEASURES_SAID]
    figures = "; ".join(
        f"{name} {ours:.3f} against {chance:.3f}" for name, ours, chance in measured if not np.isnan(ours)
    )
    return (
        f"{WHAT[question]} can be predicted from {learned}, best by “{content.winner}”. On held-out images, against "
        f"ignoring the pixels: {figures}."
    )


def contest(recognition: Recognition) -> dict[str, Any]:
    content = recognition.content
    return {
        "measures": list(zip(content.measures, content.higher_is_better, strict=True)),
        "rows": [
            (name, name == content.winner, row) for name, row in zip(content.candidates, content.scores, strict=True)
        ],
        "nested": content.nested,
    }


def links(recognition: Recognition) -> dict[str, Any]:
    """The emotions round a circle, on a canvas of 100, and a chord for each link."""
    content = recognition.content
    angles = 2 * np.pi * np.arange(len(content.labels)) / len(content.labels)
    x, y = (50 + 34 * np.sin(angles)).round(1).tolist(), (50 - 34 * np.cos(angles)).round(1).tolist()
    chords = [
        {"x1": x[a], "y1": y[a], "x2": x[b], "y2": y[b], "r": r, "width": f"{0.3 + 4 * abs(r):.2f}"}
        | {"names": f"{content.labels[a]} and {content.labels[b]}"}
        for a, b in zip(*np.triu_indices(len(x), 1), strict=True)
        if abs(r := content.links[a, b]) >= WEAKEST_LINK
    ]
    words = [
        {
            "name": name,
            "x": x[at],
            "y": y[at],
            "anchor": "middle" if abs(x[at] - 50) < 5 else "start" if x[at] > 50 else "end",
        }
        | {"label_x": round(50 + 1.1 * (x[at] - 50), 1), "label_y": round(51.3 + 1.13 * (y[at] - 50), 1)}
        for at, name in enumerate(content.labels)
    ]
    return {"chords": sorted(chords, key=lambda each: -abs(each["r"])), "words": words}


def about_image(readings: Readings, stimulus: dict[str, Any], is_public: bool) -> dict[str, Any]:
    """What an image's page shows beside its profile. The public sees no single vote."""
    ids = [stimulus["id"]]
    (shares,), (n,) = readings.shares(ids)
    (category,), (confidence,) = readings.categories(pd.DataFrame([stimulus]))
    about: dict[str, Any] = {
        "category": category,
        "confidence": None if np.isnan(confidence) else confidence,
        "tags": [name for name, (applies,) in readings.tags(ids).items() if applies],
    }
    if (
        not np.isnan(shares).all()
        and (n or readings.beats_chance("shares"))
        and not (is_public and 0 < n < FEWEST_ANSWERS)
    ):
        order = np.argsort(-shares, kind="stable")
        about |= {
            "votes": int(n),
            "shares": [(readings.emotions[at], shares[at], round(100 * shares[at] / shares.max())) for at in order],
        }
    if readings.beats_chance("emotion") and not np.isnan(readings.stored("emotion", "predicted", ids)).any():
        (top,), (positive,) = (readings.stored("emotion", field, ids) for field in ("top", "positive"))
        about |= {
            "top": readings.answers["emotion"].content.labels[int(top)],
            "positive": None if np.isnan(positive) else positive,
        }
    return about
