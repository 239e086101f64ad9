"""The layered model's mathematics, on features whose routes to the feelings are planted."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from emotionspace.recognition.layers.link import Link
from emotionspace.recognition.layers.model import LayeredModel
from emotionspace.recognition.layers.routes import Fold, apportion, trace
from emotionspace.recognition.ratings import Ratings

VIEWS = {"layer": slice(0, 4)}
# Each feeling's variance by route: seen only, seen then judged, judged only, direct.
PLANTED = [[0.9, 0, 0, 0], [0, 0.324, 0.576, 0], [0, 0, 0, 0.9], [0.45, 0, 0, 0.45], [0, 0, 0, 0]]


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def as_ratings(means):
    return Ratings(means, None, np.full(means.shape, np.nan), [("", f"s{at}") for at in range(means.shape[1])])


def planted(images, seed=0):
    """Two seen scales, of which the second carries nothing, one judged scale, and the feelings of PLANTED."""
    rng = np.random.default_rng(seed)
    X = np.linalg.qr(rng.normal(size=(images, 4)))[0] * np.sqrt(images)
    seen, idle, own, direct = X.T
    judged = 0.6 * seen + 0.8 * own
    felt = np.column_stack([seen, -judged, direct, (seen + direct) / np.sqrt(2), 0 * seen])
    means = np.column_stack([seen, idle, judged, felt]) + rng.normal(0, 1 / 3, (images, 8))
    return X, 50 + means * np.arange(1, 9)


def traced(X, means, layers):
    tests = [np.arange(len(X)) % 3 == fold for fold in range(3)]
    return trace(X, as_ratings(means), layers, np.arange(len(X)), tests, views=VIEWS, words=None)


def test_planted_routes_are_recovered_despite_gaps_and_units():
    X, means = planted(140)
    means[np.random.default_rng(1).random(means.shape) < 0.05] = np.nan
    found = traced(X, means, [[0, 1], [2], [3, 4, 5, 6, 7]])
    assert_allclose(found.shares[:, :4, 0], PLANTED, atol=0.1)
    assert found.predictable.tolist() == [True, True, True, True, False]
    assert_allclose(found.carried[:2, :, 0], [[0.9, 0, 0], [0.324, 0, 0.9]], atol=0.1)
    assert_allclose(found.weights[:2, :, 0], [[1, 0, 0], [-0.6, 0, -1]], atol=0.15)
    observed, layered = means[:, 3:].T, found.held_out[..., 0]
    unexplained = np.nanvar(observed - layered, axis=1) / np.nanvar(observed, axis=1)
    assert_allclose(found.shares[:, :4, 0].sum(axis=1), 1 - unexplained)


def test_a_route_that_cannot_be_told_from_another_has_a_wide_interval():
    def width(own):
        X, means = planted(90)
        means[:, 2] = X[:, 0] + own * X[:, 2] + np.random.default_rng(2).normal(0, 1 / 3, len(X))
        return np.ptp(traced(X, means[:, :4], [[0], [2], [3]]).shares[0, 5, 1:])

    assert width(own=0.15) > 3 * width(own=3)


def test_shares_are_shapley_values_of_the_variance_explained():
    rng, groups = np.random.default_rng(0), np.arange(60)
    seen, own, direct, noise = (rng.normal(size=(60, 4)) @ rng.uniform(size=(4, 4))).T
    judged = seen + own
    y, earlier = seen - 2 * judged + direct + noise, np.column_stack([seen, judged])
    links = [Link().fit(earlier[:, :1], earlier[:, 1:], groups), Link().fit(earlier, y[:, None], groups)]
    (a,), (b, c) = (link.weights_[:, 0] for link in links)
    terms = np.array([b * seen, c * a * seen, c * (judged - a * seen), direct])
    shapley = np.zeros(4)
    for order in map(list, permutations(range(4))):
        shapley[order] += np.diff(1 - np.var(y - terms[order].cumsum(axis=0), axis=1) / y.var(), prepend=0) / 24
    fold = Fold(groups, np.ones(60, bool), links, earlier, np.ones(1))
    shares, _, _ = apportion(y[:, None], terms.sum(axis=0)[:, None], [fold], np.ones(60, int))
    assert_allclose(shares[0, :4], shapley)


def test_a_link_is_a_ridge_regression_and_leaves_whole_groups_out(monkeypatch):
    monkeypatch.setattr("emotionspace.recognition.layers.link.PENALTIES", [3.0])
    rng, groups = np.random.default_rng(0), np.append(np.arange(24), [0, 0, 1])
    x, times = rng.normal(2, 1, (27, 3)), rng.integers(3, size=27)
    y = x @ [1, -1, 0] + rng.normal(5, 1, 27)
    link, whole = Link().fit(x, y[:, None], groups), Ridge(3).fit(x, y)
    assert_allclose(link.refitted(times)[:, 0], Ridge(3).fit(x, y, times).coef_)
    left_out = [Ridge(3).fit(x[groups != g], y[groups != g]).predict(x[[at]])[0] for at, g in enumerate(groups)]
    assert_allclose(link.left_out_[:, 0] + whole.intercept_, left_out)


def test_later_layers_do_not_learn_from_ratings_that_earlier_ones_memorised():
    rng = np.random.default_rng(0)
    X, shared = rng.normal(size=(40, 50)).repeat(2, axis=0), rng.normal(size=40).repeat(2)
    means = shared[:, None] + rng.normal(0, 0.05, (80, 3))

    def weight(groups):
        model = LayeredModel({"layer": slice(0, 50)}, None, [[0], [1], [2]]).fit(X, as_ratings(means), groups)
        return np.corrcoef(model.links_[2].left_out_[:, 0], means[:, 2])[0, 1]

    assert weight(np.arange(80)) > 0.9  # each image's twin gives its rating away
    assert weight(np.arange(80) // 2) < 0.4
