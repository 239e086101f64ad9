"""The wheel in words, and as a drawing that the page and the printed figure share."""

from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from emotionspace.selectors.wheel import StudyWheel
from emotionspace.stats.arrays import Floats
from jobs.errors import counted

RADIUS, CLEARANCE, LINE, LETTER = 130, 26, 18, 9  # in the drawing's units, in which the type is up to 15 high
LONGEST = 24
CLOSE = 0.8  # a third axis that holds this much of what the second does could as well have been chosen


@dataclass(frozen=True)
class Drawing:
    """About the wheel's centre, with y pointing down."""

    spokes: list[dict[str, Any]]
    width: float
    height: float
    radius: float = RADIUS

    @property
    def box(self) -> str:
        return f"{-self.width / 2:.0f} {-self.height / 2:.0f} {self.width:.0f} {self.height:.0f}"


def headline(wheel: StudyWheel) -> str:
    words = counted(len(wheel.words), "adjective" if wheel.source == "adjectives" else "emotion")
    return f"{words} on a wheel, whose plane holds {wheel.held:.0%} of their spread"


def method(wheel: StudyWheel) -> str:
    outliers = f"at most {max(wheel.outliers):,} for a word" if any(wheel.outliers) else "there were none"
    fence = f"without outliers beyond Tukey's outer fence ({outliers})"
    direction = {
        "adjectives": "Each adjective's direction is from the origin to the mean of the images on its side of the "
        f"scale, weighted by their z-scores, on uncorrelated axes and {fence}.",
        "emotions": "Each emotion's direction is from the origin to the mean of the images, weighted by their votes "
        f"for it, on uncorrelated axes and {fence}.",
        "votes": "The directions come from the votes alone: the cosine between two emotions is the correlation of "
        "their shares over the images, corrected for the sampling of voters. Shares sum to one, which widens the "
        "angles.",
    }
    return (
        f"{direction[wheel.source]} The directions are placed by angle in their best-fitting plane, with "
        f"“{wheel.words[wheel.first]}” at 0° and “{wheel.words[wheel.second]}” in the upper half."
    )


def cautions(wheel: StudyWheel) -> list[str]:
    is_unsettled = len(wheel.shares) > 2 and wheel.shares[2] > CLOSE * wheel.shares[1]
    unsettled = "Another plane would fit almost as well, so rely on the table of angles and not on the wheel."
    return [*wheel.notes, *[unsettled] * bool(is_unsettled)]


def drawing(wheel: StudyWheel) -> Drawing:
    """The labels stand in a column on each side, a line apart and in the order of their angles, so none can collide."""
    turn = np.radians(wheel.angles)
    rim = RADIUS * np.column_stack([np.cos(turn), -np.sin(turn)])
    sides, heights = np.where(rim[:, 0] >= 0, 1, -1), rim[:, 1] * (1 + CLEARANCE / RADIUS)
    for side in np.unique(sides):
        heights[sides == side] = _spaced(heights[sides == side])
    tallest = max(np.abs(heights).max(), RADIUS + CLEARANCE)
    across = sides * np.maximum((RADIUS + CLEARANCE) * np.sqrt(1 - (heights / (tallest + LINE / 2)) ** 2), LINE / 2)
    labels = [word if len(word) <= LONGEST else f"{word[: LONGEST - 1]}…" for word in wheel.words]
    spokes = [
        {
            "word": wheel.words[at],
            "label": labels[at],
            "angle": wheel.angles[at],
            "is_low": wheel.is_low[at],
            "is_right": sides[at] > 0,
            "tip": (rim[at] * np.sqrt(wheel.in_plane[at])).round(1).tolist(),
            "rim": rim[at].round(1).tolist(),
            "tail": [round(across[at] - 4 * sides[at], 1), round(heights[at], 1)],
            "text": [round(across[at], 1), round(heights[at], 1)],
        }
        for at in np.argsort(wheel.angles, kind="stable")
    ]
    reach = max(abs(x) + _width(label) for x, label in zip(across, labels, strict=True))
    return Drawing(spokes, 2 * max(reach, RADIUS + CLEARANCE), 2 * (tallest + LINE))


def angle_rows(wheel: StudyWheel) -> list[dict[str, Any]]:
    """Round the wheel, each with its angles in the whole space to those before it."""
    order = np.argsort(wheel.angles, kind="stable")
    return [
        {
            "word": wheel.words[at],
            "angle": round(wheel.angles[at]) % 360,
            "in_plane": wheel.in_plane[at],
            "cells": [(angle, _shade(angle)) for angle in wheel.between[at, order[:rank]]],
        }
        for rank, at in enumerate(order)
    ]


def _shade(angle: float) -> int:
    return int(abs(angle - 90) // 20)


def _spaced(heights: Floats) -> Floats:
    """The nearest heights that keep their order and are a line apart."""
    from scipy.optimize import isotonic_regression  # slow to load

    ranks = np.argsort(order := np.argsort(heights, kind="stable"))
    return np.asarray(isotonic_regression(heights[order] - LINE * np.arange(len(order))).x[ranks] + LINE * ranks)


def _width(label: str) -> float:
    return LETTER * sum(2 if east_asian_width(each) in "WF" else 1.3 if each.isupper() else 1 for each in label)
