"""How well predictions agree with people. Each table has a row per image and a column per scale; gaps are NaN."""

from collections.abc import Iterator

import numpy as np

from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.norms import varies

TOP = 5
RESAMPLES = 500


def average(values: Floats, axis: int | None = None) -> Floats:
    """The mean of what is not NaN; NaN, without a warning, if that is nothing."""
    count = np.sum(~np.isnan(values), axis=axis)
    return np.where(count, np.nansum(values, axis=axis) / np.maximum(count, 1), np.nan)


def correlations(rated: Floats, predicted: Floats) -> Floats:
    """Pearson's r for each scale; NaN for a constant one, or with fewer than three images."""
    a, b = _paired(rated, predicted)
    defined = varies(a) & varies(b) & (np.sum(~np.isnan(a), axis=0) >= 3)
    return np.where(defined, _cosines(a - average(a, 0), b - average(b, 0), axis=0), np.nan)


def correlation_interval(rated: Floats, predicted: Floats, groups: Integers, seed: int) -> tuple[Floats, Floats]:
    """The 95% percentile bootstrap of each r, resampling whole groups of images."""
    rows = np.flatnonzero(~np.isnan(predicted).all(axis=1))
    drawn = (np.repeat(rows, times) for times in resamples(groups[rows], seed))
    draws = [correlations(rated[each], predicted[each]) for each in drawn]
    _, low, high = with_interval(correlations(rated, predicted), draws).T
    return low, high


def resamples(groups: Integers, seed: int) -> Iterator[Integers]:
    """How many times each image is drawn, in each bootstrap resample of whole groups."""
    rng, (labels, group_of) = np.random.default_rng(seed), np.unique(groups, return_inverse=True)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(len(labels), size=len(labels)), minlength=len(labels))[group_of]


def with_interval(value: Floats, draws: list[Floats]) -> Floats:
    """The value and the ends of its 95% percentile interval, along a new last axis. An undefined draw counts as 0."""
    low, high = np.quantile(np.nan_to_num(draws), [0.025, 0.975], axis=0)
    return np.where(np.isnan(value)[..., None], np.nan, np.stack([value, low, high], axis=-1))


def coverage(rated: Floats, low: Floats, high: Floats) -> Floats:
    """The share of each scale's means that lie within their interval."""
    return average(np.where(np.isnan(rated + low), np.nan, (low <= rated) & (rated <= high)), 0)


def profiles(rated: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Both tables in the z-scores of people's means, without the scales that have no r."""
    a, b = (table[:, ~np.isnan(correlations(rated, predicted))] for table in _paired(rated, predicted))
    centre = average(a, 0)
    sd = np.sqrt(average((a - centre) ** 2, 0))
    return (a - centre) / sd, (b - centre) / sd


def coincidence(rated: Floats, predicted: Floats, top: int) -> Floats:
    """The paper's rate for each image: the overlap of its `top` adjectives by people and by prediction.

    NaN for an image with no more adjectives than that, whose overlap could only be complete.
    """
    a, b = _paired(rated, predicted)
    if top < 1:
        return np.full(len(a), np.nan)
    first, second = (np.argsort(np.argsort(-table, axis=1), axis=1) < top for table in (a, b))
    return np.where(np.sum(~np.isnan(a), axis=1) > top, np.sum(first & second, axis=1) / top, np.nan)


def cosine(rated: Floats, predicted: Floats) -> Floats:
    """For each image, the cosine of its rated and predicted profiles; NaN with fewer than two scales."""
    a, b = _paired(rated, predicted)
    return np.where(np.sum(~np.isnan(a), axis=1) > 1, _cosines(a, b, axis=1), np.nan)


def _paired(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    gaps = np.isnan(a + b)
    return np.where(gaps, np.nan, a), np.where(gaps, np.nan, b)


def _cosines(a: Floats, b: Floats, axis: int) -> Floats:
    lengths = np.sqrt(np.nansum(a**2, axis=axis) * np.nansum(b**2, axis=axis))
    return np.nansum(a * b, axis=axis) / np.where(lengths > 0, lengths, np.nan)
