"""What the map adds for the one image that is chosen: how sure its place is, where groups put it, and a clip's path."""

from typing import Any

import numpy as np

from emotionspace.selectors.moments import course
from emotionspace.selectors.spaces import bootstrap_of
from emotionspace.stats.arrays import Floats

from .collection import Collection, group_key, listed, scale_key


def details(collection: Collection, row: int) -> dict[str, Any]:
    """`intervals` are about the estimate. `region` and `shifts` are about plain means, which lie a little apart."""
    is_rated = row < collection.placed.rated
    return {
        "intervals": _intervals(collection, row),
        "region": _region(collection, row) if is_rated and not collection.public else None,
        "path": _path(collection, row),
        "shifts": {
            group_key(each): [_by_axis(collection, means[row]) for means in collection.group_means(each)]
            for each in (collection.comparisons if is_rated else [])
        },
    }


def _by_axis(collection: Collection, values: Floats) -> dict[str, float | None]:
    scores = collection.space.solution.place(values[None])[0]
    on_scales = {scale_key(scale): value for scale, value in enumerate(listed(values))}
    return on_scales | dict(zip(collection.factors, listed(scores), strict=False))


def _path(collection: Collection, row: int) -> dict[str, Any] | None:
    """By axis, the place of each of a clip's keyframes."""
    space = collection.space
    if not (found := course(space.study, int(collection.placed.stimuli.id.iloc[row]))):
        return None
    on_scales = {scale_key(scale): found.values[:, scale] for scale in space.solution.columns}
    on_axes = on_scales | dict(zip(collection.factors, space.solution.place(found.values).T, strict=False))
    return {"seconds": found.seconds.tolist(), "places": {key: listed(values) for key, values in on_axes.items()}}


def _intervals(collection: Collection, row: int) -> dict[str, list[float]]:
    """Each scale's own 95% interval, and an approximate one for each factor.

    How the scales' errors go together is unknown, so a factor gets the wider of two guesses: that they are
    independent, or that they correlate as the scales do.
    """
    solution, values = collection.space.solution, collection.placed.values[row]
    low, high = (end[0] for end in collection.placed.ends(np.array([row])))
    ends = {scale_key(scale): np.array([low[scale], high[scale]]) for scale in solution.columns}
    margins = np.where(np.isnan(values), 0, (high - low) / 2)[solution.columns]
    if collection.factors and np.isfinite(margins).all():
        centre = solution.place(values[None])[0]
        nudged = values + np.eye(len(values))[solution.columns] * margins[:, None]
        moves = solution.place(nudged) - centre
        variance = np.maximum(np.sum(moves**2, axis=0), np.sum(moves * (solution.correlations @ moves), axis=0))
        ends |= dict(zip(collection.factors, centre[:, None] + np.outer(np.sqrt(variance), [-1, 1]), strict=True))
    return {key: listed(pair) for key, pair in ends.items() if pair[0] < pair[1]}


def _region(collection: Collection, row: int) -> dict[str, Any] | None:
    space, stimulus = collection.space, collection.placed.stimuli.id.iloc[row]
    if not (collection.factors and (bootstrap := bootstrap_of(space)) and stimulus in space.stimuli):
        return None
    fitted = space.stimuli.index(stimulus)
    centre, covariance = space.solution.scores[fitted], bootstrap.content.regions[fitted]
    if not np.isfinite(covariance).all():
        return None
    return {"keys": collection.factors, "centre": listed(centre), "covariance": listed(covariance)}
