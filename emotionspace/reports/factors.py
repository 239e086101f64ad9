"""A space in sentences and charts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from emotionspace.stats.arrays import Floats
from emotionspace.stats.solution import METHODS, SCALES_AS_AXES, Solution
from jobs.errors import counted, listing

from .numbers import shade, verdict

if TYPE_CHECKING:  # a notebook reads the findings too, without Django
    from emotionspace.models import Bootstrap, Space

NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# Kaiser's grades of KMO, by their lower limits.
KMO_GRADES = {0.8: "very good", 0.7: "good", 0.6: "adequate", 0.5: "poor", 0.0: "too low"}
SCREE_POINTS = 20
MAP_AXES = 3
STABLE = 0.95  # a mean congruence with the bootstrap's fits


def headline(solution: Solution) -> str:
    count = _spelled(solution.factors).capitalize()
    if solution.method == SCALES_AS_AXES:
        return (
            "The one scale is the axis."
            if solution.factors == 1
            else f"The {_spelled(solution.factors)} scales are the axes."
        )
    noun = ("component" if solution.method == "pca" else "factor") + "s" * (solution.factors > 1)
    if solution.kmo is None or solution.bartlett is None:
        return f"{count} {noun}, from a singular matrix."
    if solution.kmo < 0.5 or solution.bartlett["p"] >= 0.05 or not solution.supported:
        return f"{count} {noun}, but the data do not suit factor analysis."
    return f"{count} {noun}; the data {'barely ' * (solution.kmo < 0.6)}suit factor analysis."


def details(space: Space) -> list[str]:
    solution, size = space.solution, basis(space)
    if solution.method == SCALES_AS_AXES:
        return [f"With three scales or fewer there is nothing to reduce, so the coordinates are {size}, as z-scores."]
    rotation = "no" if solution.rotation == "none" else solution.rotation
    return [
        f"The fit, by {METHODS[solution.method]} with {rotation} rotation, explains {solution.explained.sum():.0%} "
        f"of the variance in {size}.",
        _support(solution),
        *adequacy(solution),
    ]


def basis(space: Space) -> str:
    return f"the means of {counted(len(space.stimuli), 'image')} on {counted(len(space.scales), 'scale')}"


def adequacy(solution: Solution) -> list[str]:
    if solution.kmo is None or not (test := solution.bartlett):
        return []
    grade = verdict(solution.kmo, KMO_GRADES)
    p = "p < .001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
    return [
        f"Sampling adequacy is {grade} (KMO = {solution.kmo:.3f}), and Bartlett's test gives "
        f"χ²({test['df']}) = {test['chi_square']:.2f}, {p}."
    ]


def stability(bootstrap: Bootstrap) -> str:
    content = bootstrap.content
    if np.isnan(content.stability).any():
        return "Too few resamples of the images could be fitted, so the loadings have no intervals."
    shaky = [label for label, each in zip(bootstrap.space.labels, content.stability, strict=True) if each < STABLE]
    finding = f"{listing(shaky)} may come out differently with other images" if shaky else "every factor is stable"
    return (
        f"Over {content.draws:,} resamples of the images, {finding} "
        f"(the lowest mean congruence is {content.stability.min():.2f})."
    )


def scree(solution: Solution) -> dict[str, Any]:
    values, chance = solution.eigenvalues[:SCREE_POINTS], solution.chance[:SCREE_POINTS]
    step = max(1, int(np.ceil(max(values[0], chance[0]) / 5)))
    top = step * int(np.ceil(max(values[0], chance[0]) / step))
    x = 100 * (np.arange(len(values)) + 0.5) / len(values)
    y, chance_y = (100 - 100 * each / top for each in (values, chance))
    following = np.minimum(np.arange(len(values)) + 1, len(values) - 1)
    columns = {"value": values, "x": x, "y": y, "chance": chance_y}
    columns |= {f"next_{name}": columns[name][following] for name in ("x", "y", "chance")}
    points = [dict(zip(columns, map(float, row), strict=True)) for row in zip(*columns.values(), strict=True)]
    return {
        "points": points,
        "ticks": [{"value": tick, "y": 100 - 100 * tick / top} for tick in range(0, top + 1, step)],
    }


def scale_order(loadings: Floats) -> list[int]:
    """The scales grouped by their strongest factor."""
    size = np.abs(loadings)
    return np.lexsort((-size.max(axis=1), size.argmax(axis=1))).tolist()


def loading_rows(space: Space, bootstrap: Bootstrap | None) -> list[dict[str, Any]]:
    solution = space.solution
    low, high = (bootstrap.content.low, bootstrap.content.high) if bootstrap else [np.nan * solution.loadings] * 2
    return [
        {
            "scale": space.scales[at].replace("|", " – "),
            "loadings": [
                (value, shade(value), (low[at, factor], high[at, factor]))
                for factor, value in enumerate(solution.loadings[at])
            ],
            "communality": solution.communalities[at],
            "kmo": None if solution.kmo_by_scale is None else solution.kmo_by_scale[at],
        }
        for at in scale_order(solution.loadings)
    ]


def correlation_rows(space: Space) -> list[dict[str, Any]]:
    """The lower triangle, in the order of the loadings."""
    order = scale_order(space.solution.loadings)
    r = space.solution.correlations[np.ix_(order, order)]
    return [
        {"scale": space.scales[scale].replace("|", " – "), "cells": [(each, shade(each)) for each in r[row, :row]]}
        for row, scale in enumerate(order)
    ]


def _support(solution: Solution) -> str:
    supported, fitted = solution.supported, solution.factors
    sentence = f"By parallel analysis, the data support {_spelled(supported)} factor{'s' * (supported != 1)}"
    if fitted != supported:
        sentence += f", not the {_spelled(fitted)} fitted"
    if fitted > MAP_AXES:
        return f"{sentence}; the map shows three at a time."
    if fitted < MAP_AXES:
        return f"{sentence}; the map makes up its three axes with the scales that are explained least."
    return f"{sentence}."


def _spelled(number: int) -> str:
    return NUMBERS[number] if number < len(NUMBERS) else str(number)
