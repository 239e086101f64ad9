"""The tables of a space and of its bootstrap."""

import numpy as np
import pandas as pd

from emotionspace import frames
from emotionspace.models import Bootstrap, Space
from emotionspace.selectors import spaces
from emotionspace.selectors.placed import placed_stimuli


def loadings(space: Space) -> pd.DataFrame:
    return frames.loadings(space.scales, space.solution)


def loading_intervals(bootstrap: Bootstrap) -> pd.DataFrame:
    space, content = bootstrap.space, bootstrap.content
    index = pd.MultiIndex.from_product([space.scales, space.labels], names=["scale", "factor"])
    columns = {"loading": space.solution.loadings, "low": content.low, "high": content.high}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index).reset_index()


def coordinates(space: Space) -> pd.DataFrame:
    placed = placed_stimuli(space.study)
    scores = spaces.coordinates(space, placed)
    table = frames.by_factor("image", placed.stimuli.name.tolist(), scores, space.solution)
    return table.assign(rated=placed.stimuli.rated).dropna(subset="F1")


def coordinate_errors(bootstrap: Bootstrap) -> pd.DataFrame:
    """Each image's covariance matrix, a row for each factor."""
    space, covariances = bootstrap.space, bootstrap.content.regions
    names = pd.Series(space.stimuli).map(dict(space.study.stimuli.values_list("pk", "name")))
    index = pd.MultiIndex.from_product([names, space.labels], names=["image", "factor"])
    table = pd.DataFrame(covariances.reshape(len(index), -1), index, space.labels).reset_index()
    return table.dropna(subset=["image", "F1"])


def factors(space: Space) -> pd.DataFrame:
    """Their correlations (phi), and the share of variance that each explains."""
    table = frames.by_factor("factor", space.labels, space.solution.phi, space.solution)
    return table.assign(variance=space.solution.explained, adjectives=space.adjectives, name=space.titles)


def eigenvalues(space: Space) -> pd.DataFrame:
    values = space.solution.eigenvalues
    return pd.DataFrame({"number": range(1, len(values) + 1), "eigenvalue": values, "chance": space.solution.chance})


def adequacy(space: Space) -> pd.DataFrame:
    kmo = space.solution.kmo_by_scale
    return pd.DataFrame({"scale": space.scales, "kmo": np.nan if kmo is None else kmo})


def correlations(space: Space) -> pd.DataFrame:
    first, second = np.triu_indices(len(space.scales), 1)
    names = np.array(space.scales, dtype=object)
    return pd.DataFrame(
        {"scale": names[first], "other": names[second], "r": space.solution.correlations[first, second]}
    )
