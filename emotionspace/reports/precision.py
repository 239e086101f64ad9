"""Reliability, the saving from pooling and the forecast of raters, in sentences and charts."""

from typing import Any

import numpy as np

from emotionspace.models import Precision
from emotionspace.selectors.precision import Forecast
from emotionspace.stats.reliability import FORMS
from emotionspace.stats.saving import FEWEST_SCORED
from jobs.errors import counted

from .numbers import span, verdict

# Koo and Li's words for an ICC, by their lower limits.
VERDICTS = {0.9: "excellent", 0.75: "good", 0.5: "moderate", -np.inf: "poor"}
AGREEMENT_BINS = 20


def of_means(precision: Precision) -> np.ndarray:
    """Value, low and high by scale: the absolute agreement of the means, one-way where the raters are not known."""
    one_way, crossed = (precision.content.icc[FORMS.index(form)] for form in ("ICC1k", "ICC2k"))
    return np.where(np.isnan(crossed[0]), one_way, crossed)


def headline(precision: Precision) -> str:
    icc = of_means(precision)[0]
    if np.isnan(icc).all():
        return "Reliability cannot be measured until several images have two ratings or more."
    worst, best = verdict(np.nanmin(icc), VERDICTS), verdict(np.nanmax(icc), VERDICTS)
    return f"The means' reliability is {worst if worst == best else f'{worst} to {best}'} (ICC {span(icc)})."


def saving(savings: list[dict[str, Any]]) -> str:
    """It claims a saving only where the interval of the measured one lies above 1."""
    if not savings:
        return (
            f"What pooling saves cannot be measured yet: it takes {FEWEST_SCORED} or more images, and enough "
            "ratings of each to hold half of the raters out."
        )
    k, sentences = savings[0]["ratings"], []
    for each in savings:
        how = "With raters' shares of the images as in this study" if each["same_raters"] else "Spread over many raters"
        if each["low"] > 1:
            interval = f"{each['factor']:.1f} times as many, 95% interval {each['low']:.1f} to {each['high']:.1f}"
            sentences.append(f"{how}, they were as precise as plain means from {k * each['factor']:.0f} ({interval}).")
        else:
            sentences.append(
                f"{how}, they were {'less' if each['high'] < 1 else 'not clearly more'} precise than plain means."
            )
    pixels = "with" if savings[0]["pixels"] else "without"
    start = f"Held-out raters checked the pooled estimates from {counted(k, 'rating')} an image, {pixels} the pixels."
    return " ".join(
        [start, *sentences, *["The saving falls as ratings grow."] * any(each["low"] > 1 for each in savings)]
    )


def outlook(forecast: Forecast) -> str:
    what, margin = "pooled estimates" if forecast.pooled else "plain means", forecast.margin
    if np.isnan(forecast.needed).all():
        return f"For {what}, a forecast needs some image to have two ratings."
    if forecast.raters is None:
        return f"No study of a feasible size would bring {what} to ±{margin:g}."
    needed = counted(int(np.nanmax(forecast.needed)), "rating")
    rest = f"about {counted(forecast.raters, 'more rater')}" if forecast.raters else "every image has them"
    if forecast.raters and forecast.unrated:
        rest += f", counting the {counted(forecast.unrated, 'image')} that nobody has rated"
    return f"{what.capitalize()} reach ±{margin:g} on every scale at {needed} an image: {rest}."


def scale_rows(precision: Precision) -> list[dict[str, Any]]:
    content = precision.content
    parts = np.array([content.image, content.rater, content.residual])
    shares = 100 * np.nan_to_num(parts) / np.maximum(np.nansum(parts, axis=0), 1e-300)
    starts = np.cumsum(shares, axis=0) - shares
    return [
        {
            "scale": scale.replace("|", " – "),
            "ratings": content.ratings_per_image[at],
            "variances": parts[:, at],
            "shares": list(zip(starts[:, at].tolist(), shares[:, at].tolist(), strict=True)),
            "of_means": of_means(precision)[:, at],
            "icc": content.icc[:, :, at],
            "split_half": content.split_half[:, at],
        }
        for at, scale in enumerate(content.scales)
    ]


def agreement_bars(r: np.ndarray) -> list[dict[str, float]]:
    """A histogram from −1 to 1."""
    counts = np.histogram(r.clip(-1, 1), AGREEMENT_BINS, (-1, 1))[0]
    heights = (100 * counts / max(1, counts.max())).tolist()
    return [
        {"n": int(counts[at]), "x": 5 * at + 0.25, "y": 100 - each, "height": each} for at, each in enumerate(heights)
    ]
