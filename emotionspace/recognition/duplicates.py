"""Near-duplicate images, and folds that keep them together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from emotionspace.stats.arrays import Integers

from .kernels import Features, Kernels, Singles, chunks, is_encoded

# Squared distances, as shares of that between two random images of the study, so that a set of look-alikes
# (fabrics on one stand, say) is not one great duplicate.
# A copy that is rescaled, brightened or slightly cropped passes the first test, and a mirror image the second.
TESTS = ({"layout": 0.05, "classic": 0.08}, {"pooled": 0.1, "classic": 0.14})
SAME_MOTION = 0.1  # clips must also move alike


def near_duplicates(X: Features, views: dict[str, slice]) -> Integers:
    """A group number for each image. Two are linked if they are within every limit of one of the TESTS."""
    points: dict[str, Singles] = {
        name: _points(X, {name: views[name]}) for name in ("layout", "pooled", "motion") if name in views
    }
    if classic := {name: columns for name, columns in views.items() if not is_encoded(name) and name != "motion"}:
        points["classic"] = _points(X, classic)
    tests = [
        test | ({"motion": SAME_MOTION} if "motion" in views else {}) for test in TESTS if test.keys() <= points.keys()
    ]
    pairs = [np.empty((0, 2), int)]
    for rows in chunks(len(X)):
        distances = {name: _distances(block, rows) for name, block in points.items()}
        for test in tests:
            close = np.logical_and.reduce([distances[name] < limit for name, limit in test.items()])
            pairs.append(np.argwhere(close) + np.array([rows.start, 0]))
    first, second = np.concatenate(pairs).T
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(len(X), len(X)))
    return connected_components(links, directed=False)[1].astype(np.intp)


def folds(groups: Integers, count: int, seed: int) -> Integers:
    """A fold number for each image: whole groups, the largest first and otherwise at random, go to the emptiest."""
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    filled, fold_of = np.zeros(count, int), np.empty(len(sizes), np.intp)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[groups]


def _points(X: Features, views: dict[str, slice]) -> Singles:
    """Scaled so that two random images lie at a squared distance of about one."""
    return Kernels(views).fit(X).transform(X) / np.float32(np.sqrt(2 * len(views)))


def _distances(points: Singles, rows: slice) -> Singles:
    squares = np.einsum("ij,ij->i", points, points)
    return squares[rows, None] + squares - 2 * points[rows] @ points.T
