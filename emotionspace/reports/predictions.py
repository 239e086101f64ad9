"""An annotation in sentences and charts: how far its predictions can be trusted."""

from typing import Any

import numpy as np

from emotionspace.models import Annotation
from jobs.errors import counted, listing
from surveys.reading.pairs import Poles

from .numbers import verdict

# What a held-out r is called, by its lower limit.
VERDICTS = {0.85: "very good", 0.7: "good", 0.5: "rough", -1.0: "weak"}
MOST_DOTS = 400


def headline(annotation: Annotation) -> str:
    content = annotation.content
    scales, predictable = len(content.predictable), int(content.predictable.sum())
    if not predictable:
        return "These ratings cannot be predicted from the pixels."
    which = (
        "The scale" if scales == 1 else "Every scale" if predictable == scales else f"{predictable} of {scales} scales"
    )
    r = f"{'a mean' if predictable > 1 else 'a'} held-out r of {content.r[content.predictable].mean():.2f}"
    return f"{which} can be predicted from the pixels, with {r}."


def details(annotation: Annotation, scales: list[Poles]) -> list[str]:
    content = annotation.content
    sentences = [
        f"The model learned from {counted(len(content.rated), 'rated image')} with the "
        f"{annotation.options['features']} features, and predicted {counted(len(content.unrated), 'unrated image')}."
    ]
    if failed := [poles.name for poles, works in zip(scales, content.predictable, strict=False) if not works]:
        sentences.append(f"It does no better than chance on {listing(failed)}, so those values are unreliable.")
    if unlike := int(content.unlike.sum()):
        sentences.append(
            f"It flags {counted(unlike, 'image')} as unlike anything rated, where its accuracy is unknown."
        )
    if content.duplicates:
        sentences.append(f"Near-duplicates ({counted(content.duplicates, 'image')}) were always held out together.")
    if np.isfinite(content.coincidence):
        sentences.append(
            f"Of a held-out image's top {counted(content.coincidence_at, 'adjective')}, {content.coincidence:.0%} "
            f"coincide with people's, and the mean cosine of the two profiles is {content.cosine:.2f}."
        )
    return sentences


def verdicts(annotation: Annotation) -> list[str]:
    content = annotation.content
    return [
        verdict(r, VERDICTS) if works else "cannot be predicted"
        for r, works in zip(content.r, content.predictable, strict=True)
    ]


def scatter(annotation: Annotation, scale: int) -> list[tuple[float, float]]:
    """Held-out predictions (up) against the norms (across), as percentages of one common span."""
    pairs = np.column_stack([annotation.content.observed[:, scale], annotation.content.held_out[:, scale]])
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs) or not np.ptp(pairs):
        return []
    shown = pairs[:: -(-len(pairs) // MOST_DOTS)]
    return [(x, 100 - y) for x, y in (100 * (shown - pairs.min()) / np.ptp(pairs)).round(1).tolist()]


def learning_curve(annotation: Annotation) -> list[dict[str, Any]]:
    """The mean held-out r at each number of rated images, placed on a logarithmic axis and on one from 0 to 1."""
    content = annotation.content
    sizes, r = np.asarray(content.curve_sizes), np.ma.masked_invalid(content.curve_r).mean(axis=1).filled(0)
    if len(sizes) < 2:
        return []
    x, y = 5 + 90 * np.log(sizes / sizes[0]) / np.log(sizes[-1] / sizes[0]), 100 - 100 * r.clip(0, 1)
    points = [{"size": int(sizes[at]), "r": r[at], "x": float(x[at]), "y": float(y[at])} for at in range(len(sizes))]
    return [point | {"next": following} for point, following in zip(points, [*points[1:], points[-1]], strict=True)]
