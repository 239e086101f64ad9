"""The tables of emotions, grades and categories."""

import numpy as np
import pandas as pd

from emotionspace.frames import by_cell
from emotionspace.selectors.norms import study_norms
from emotionspace.selectors.readings import Readings

PLACES = 6


def shares(readings: Readings) -> pd.DataFrame:
    images = _images(readings, "shares")
    values, n = readings.shares(images.id)
    # Single precision leaves the sum a hair off one.
    values /= values.sum(axis=1, keepdims=True)
    table = by_cell(images.name, readings.emotions, (n == 0)[:, None] & ~np.isnan(values), share=values.round(10))
    return table.rename(columns={"scale": "label"})


def grade_shares(readings: Readings) -> pd.DataFrame:
    images, norms = _images(readings, "grades"), study_norms(readings.study)
    images = images[images.id.isin(norms.unrated.id)]
    values, grades = readings.stored("grades", "predicted", images.id), readings.answers["grades"].content.labels
    index = pd.MultiIndex.from_product(
        [images.name, norms.scale_names[: values.shape[1]], grades], names=["image", "scale", "grade"]
    )
    return pd.DataFrame({"share": (values / values.sum(axis=2, keepdims=True)).round(4).ravel()}, index).reset_index()


def links(readings: Readings) -> pd.DataFrame:
    content = readings.required("shares").content
    first, second = np.triu_indices(len(content.labels), 1)
    labels = np.array(content.labels, dtype=object)
    return pd.DataFrame(
        {"label": labels[first], "other": labels[second], "partial_r": content.links[first, second].round(PLACES)}
    )


def emotions(readings: Readings) -> pd.DataFrame:
    """An image with votes has the prediction of a model that never saw them."""
    images = _images(readings, "emotion")
    predicted, positive = (readings.stored("emotion", field, images.id) for field in ("predicted", "positive"))
    columns = {
        "image": images.name,
        "emotion": np.array(readings.answers["emotion"].content.labels, dtype=object)[
            np.nan_to_num(predicted).argmax(axis=1)
        ],
        "probability": predicted.max(axis=1).round(PLACES),
        "polarity": np.select([positive >= 0.5, positive < 0.5], ["positive", "negative"], ""),
        "positive": positive.round(PLACES),
        "rated": images.id.isin(readings.votes.index),
    }
    return pd.DataFrame(columns).dropna(subset="probability")


def tags(readings: Readings) -> pd.DataFrame:
    """A row for each image's category, and one for each emotion that applies to it."""
    images = _images(readings, "tags" if "tags" in readings.answers else "category")
    names, confidence = readings.categories(images)
    given = np.isnan(confidence)
    parts = [
        pd.DataFrame(
            {"image": images.name, "tag": names, "kind": "category", "probability": confidence, "given": given}
        )[names != ""]
    ]
    if applying := readings.tags(images.id):
        voted = np.isin(images.id, (content := readings.answers["tags"].content).stimuli[content.learned])
        chances = np.where(voted[:, None], np.nan, readings.stored("tags", "predicted", images.id))
        table = by_cell(
            images.name,
            list(applying),
            np.column_stack([*applying.values()]),
            probability=chances,
            given=voted[:, None],
        )
        parts.append(table.rename(columns={"scale": "tag"}).astype({"image": str, "tag": str}).assign(kind="emotion"))
    return pd.concat(parts).round(PLACES).sort_values("image", kind="stable")


def methods(readings: Readings) -> pd.DataFrame:
    """Every candidate's cross-validated figures, and those of the whole procedure from nested folds."""
    if not readings.answers:
        readings.required("shares")
    rows = []
    for question, answer in readings.answers.items():
        content = answer.content
        for method, figures in [*zip(content.candidates, content.scores, strict=True), ("nested", content.nested)]:
            rows += [
                (question, method, *pair, method == content.winner)
                for pair in zip(content.measures, figures, strict=True)
            ]
    return pd.DataFrame(rows, columns=["question", "method", "measure", "value", "used"])


def _images(readings: Readings, question: str) -> pd.DataFrame:
    """Those that the question was answered for, by name."""
    ids, norms = readings.required(question).content.stimuli, study_norms(readings.study)
    every = pd.concat([norms.stimuli, norms.unrated])
    return every[every.id.isin(ids)].sort_values("name").reset_index(drop=True)
