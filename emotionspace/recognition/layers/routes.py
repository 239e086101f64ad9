"""How much of each feeling passes through each layer, and what the layers cost or gain, on held-out images.

A feeling's prediction ŷ is a sum of terms c, one for each route. The share of a term is cov(c, 2y - ŷ) / var(y), for
people's means y. That is its Shapley value: the variance that it explains when it joins the sum, averaged over every
order of joining. So correlated terms split what they have in common, and the shares add up to 1 - var(y - ŷ) / var(y).
"""

from dataclasses import dataclass

import numpy as np

from emotionspace.recognition.agreement import correlations, resamples, with_interval
from emotionspace.recognition.kernels import Features
from emotionspace.recognition.predictor import Predictor
from emotionspace.recognition.ratings import Ratings
from emotionspace.recognition.report import WEAKEST
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.progress import Progress, silent

from .link import Link
from .model import LayeredModel

ROUTES = ["seen only", "seen then judged", "judged only", "direct", "through seen", "through judged", "explained"]


@dataclass(frozen=True)
class Routes:
    """Each array has a row per feeling. The last axis of each measure is its value, and its 95% interval."""

    shares: Floats  # by ROUTES, of which the first four add up to the last
    carried: Floats  # by seen and judged scale; a layer's scales add up to all that passes through it
    weights: Floats  # by the same: the SDs of the feeling for one SD of the scale, by every route from it
    r: Floats  # layered, flat, and the first minus the second
    predictable: Mask
    held_out: Floats  # by image: layered, then flat


@dataclass(frozen=True)
class Fold:
    train: Integers
    test: Mask
    links: list[Link]  # to the judged scales, and to the felt
    earlier: Floats  # the test images' predicted z-scores on the seen and judged scales
    sd: Floats  # of the feelings


def trace(
    X: Features,
    ratings: Ratings,
    layers: list[list[int]],
    groups: Integers,
    tests: list[Mask],
    *,
    views: dict[str, slice],
    words: Words | None,
    progress: Progress = silent,
    seed: int = 0,
) -> Routes:
    """`layers` is the columns of the seen, judged and felt scales. The flat predictor learns from every scale."""
    felt, rng, folds = layers[-1], np.random.default_rng(seed), []
    rated = ratings.mean[:, felt]
    layered, flat = np.full((2, *rated.shape), np.nan)
    for done, test in enumerate(tests):

        def tick(*_: object, done: int = done) -> None:
            progress("Checking on held-out images", done, len(tests))

        tick()
        train = rng.permutation(np.flatnonzero(~test))  # as the predictor's report does, so that the two agree
        lesson = X[train], ratings.of(train), groups[train], tick
        flat[test] = Predictor(views, words, seed=seed).fit(*lesson).predict(X[test]).estimate[:, felt]
        model = LayeredModel(views, words, layers, seed=seed).fit(*lesson)
        earlier, z = np.split(model.predict(X[test]), [-len(felt)], axis=1)
        layered[test] = model.centre_[felt] + model.sd_[felt] * z
        folds.append(Fold(train, test, model.links_[1:], earlier, model.sd_[felt]))

    def measure(times: Integers) -> list[Floats]:
        rows = np.repeat(np.arange(len(times)), times)
        ours, theirs = (correlations(rated[rows], each[rows]) for each in (layered, flat))
        return [*apportion(rated, layered, folds, times), np.column_stack([ours, theirs, ours - theirs])]

    progress("Measuring the routes", 0, 0)
    draws = zip(*map(measure, resamples(groups, seed)), strict=True)
    values = measure(np.ones(len(X), np.intp))
    shares, carried, weights, r = (with_interval(value, list(each)) for value, each in zip(values, draws, strict=True))
    predictable = (r[:, 0, 1] > 0) & (r[:, 0, 0] >= WEAKEST) & (shares[:, -1, 0] > 0)
    return Routes(shares, carried, weights, r, predictable, np.stack([layered.T, flat.T], axis=-1))


def apportion(rated: Floats, predicted: Floats, folds: list[Fold], times: Integers) -> tuple[Floats, Floats, Floats]:
    """The shares by route and by scale, and the scales' weights, if each image counted this many times.

    The links are fitted again, since between correlated scales their weights are the larger doubt. Each layer's
    predictions stay as they are: its pixel term takes up whatever its link lets go.
    """
    counts = times[:, None] * ~np.isnan(rated + predicted)
    y, fitted = (_centred(each, counts) for each in (rated, predicted))
    squares = np.sum(counts * y**2, axis=0)
    credit = counts * (2 * y - fitted) / np.where(squares > 1e-20, squares, np.nan)
    parts = []
    for fold in folds:
        to_judged, straight = (link.refitted(times[fold.train]) for link in fold.links)
        seen, onward = len(to_judged), np.zeros(straight.shape)
        onward[:seen] = to_judged @ straight[seen:]
        per_weight = fold.earlier.T @ credit[fold.test] * fold.sd
        parts.append([straight * per_weight, onward * per_weight, (straight + onward) / len(folds)])
    straight, onward, weights = np.sum(parts, axis=0)
    seen_only, both, judged = straight[:seen].sum(axis=0), onward.sum(axis=0), straight[seen:].sum(axis=0)
    explained = np.sum(fitted * credit, axis=0)
    shares = [seen_only, both, judged - both, explained - seen_only - judged, seen_only + both, judged, explained]
    return np.transpose(shares), (straight + onward).T, weights.T


def _centred(values: Floats, counts: Integers) -> Floats:
    values = np.nan_to_num(values)
    return values - np.sum(counts * values, axis=0) / np.maximum(counts.sum(axis=0), 1)
