"""What the map draws: every axis on offer, with each image's and each adjective's place on it."""

import math
from typing import Any

import numpy as np

from .models import Space
from .selectors.placed import Placed
from .stats.arrays import Floats
from .stats.solution import SCALES_AS_AXES

# More points than this make a browser slow, so a larger collection is shown by an even sample.
MOST_PREDICTED = 10_000


def scene(space: Space, placed: Placed) -> dict[str, Any]:
    """The axes come in their default order: the factors, then the scales that they explain least.

    An adjective's direction is its loading on a factor, and its correlation with a scale.
    """
    solution, scales = space.solution, placed.norms.scales
    sample = np.linspace(placed.rated, len(placed.stimuli) - 1, min(placed.predicted, MOST_PREDICTED))
    rows = np.concatenate([np.arange(placed.rated), sample.round().astype(int)])
    axes = []
    if solution.method != SCALES_AS_AXES:
        scores = solution.place(placed.values[rows])
        for index, (label, name) in enumerate(zip(space.labels, space.titles, strict=True)):
            title = f"{label}: {name} ({solution.explained[index]:.0%})"
            axes.append(_axis(label, title, scores[:, index], solution.loadings[:, index]))
    for index in np.argsort(solution.communalities.round(9), kind="stable"):
        column = solution.columns[index]
        title = " – ".join(filter(None, scales[column]))
        axes.append(_axis(f"S{column + 1}", title, placed.values[rows, column], solution.correlations[:, index]))
    images = placed.stimuli.iloc[rows]
    return {
        "axes": axes,
        "images": {name: images[name].tolist() for name in ("id", "name", "colour")},
        "rated": placed.rated,  # they come first
        "adjectives": [scales[column]._asdict() for column in solution.columns],
    }


def _axis(key: str, title: str, values: Floats, directions: Floats) -> dict[str, Any]:
    listed = [None if math.isnan(value) else float(f"{value:.6g}") for value in values.tolist()]
    return {"key": key, "title": title, "values": listed, "directions": directions.round(4).tolist()}
