"""A space as a Plotly figure."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
from plotly import graph_objects as go

from emotionspace.stats.arrays import Floats
from emotionspace.stats.naming import adjective_at, adjectives
from emotionspace.stats.solution import SCALES_AS_AXES, Solution
from emotionspace.stats.spacing import apart

MOST_AXES = 3
BLUE, GREY = "#0072b2", "#888888"


def biplot(
    solution: Solution, scales: list[str], coordinates: pd.DataFrame, labels: list[str], simulated: bool
) -> go.Figure:
    """Images are points. Scales are lines to their high adjective: the loadings, all stretched alike."""
    factors, scores = [*map(solution.labels.index, labels)], coordinates[labels].to_numpy()
    names, marker = [*map(_literal, coordinates.image)], {"color": GREY, "size": 3 if len(labels) == 3 else 6}
    figure = go.Figure(_trace(scores, name="Images", mode="markers", marker=marker, hovertext=names))
    if solution.method == SCALES_AS_AXES:
        titles = [f"{_literal(scales[at].replace('|', '–'))} (z)" for at in factors]
    else:
        words, loadings = adjectives(scales, solution.loadings), solution.loadings[:, factors]
        titles = [f"{solution.labels[at]} ({solution.explained[at]:.0%}): {_literal(words[at])}" for at in factors]
        if len(factors) > 1:
            figure.add_traces(_arrows(scales, loadings * 0.9 * np.nanmax(np.abs(scores)) / np.abs(loadings).max()))
    axes: dict[str, Any] = {f"{axis}axis": {"title": title} for axis, title in zip("xyz", titles, strict=False)}
    if len(factors) == 3:
        axes = {"scene": axes | {"aspectmode": "data"}}
    elif len(factors) == 2:
        axes["yaxis"]["scaleanchor"] = "x"
    else:
        axes["yaxis"] = {"visible": False}
    title, margin = "Simulated data" * simulated, {"l": 10, "r": 10, "t": 40, "b": 10}
    return figure.update_layout(axes, template="plotly_white", showlegend=False, height=620, title=title, margin=margin)


def _arrows(scales: list[str], tips: Floats) -> list[go.Scatter | go.Scatter3d]:
    """Their words, and one line that goes out to each tip and back."""
    words = [_literal(adjective_at(scale, high=True)) for scale in scales]
    sides = np.where(tips[:, 0] < 0, "middle left", "middle right").tolist()
    places, reach = tips.copy(), np.abs(tips).max()
    if tips.shape[1] == 2:
        places[:, 1] = apart(tips, gap=0.06 * reach, width=0.4 * reach)
    path = np.stack([0 * tips, tips, 0 * tips], axis=1).reshape(-1, tips.shape[1])
    return [
        _trace(places, name="Adjectives", mode="text", text=words, textposition=sides, textfont={"color": BLUE}),
        _trace(path, name="Loadings", mode="lines", line={"color": BLUE, "width": 1.5}),
    ]


def _trace(points: Floats, **style: Any) -> go.Scatter | go.Scatter3d:
    places = {"y": np.zeros(len(points))} | dict(zip("xyz", points.T, strict=False))
    return (go.Scatter3d if "z" in places else go.Scatter)(**places, **style, hoverinfo="text")


def _literal(text: str) -> str:
    """Plotly would read tags in it."""
    return escape(text, quote=False)
