from functools import partial

import numpy as np
from numpy.testing import assert_allclose

from emotionspace.recognition.predictor import Predictor
from emotionspace.recognition.ratings import Ratings
from emotionspace.recognition.robustness import stress


def test_only_the_spoilt_view_loses_accuracy_and_a_shift_shows_as_error():
    rng, rows = np.random.default_rng(0), np.arange(80)
    truth, chance = rng.normal(size=(2, 80))
    X = truth[:, None] + rng.normal(0, 0.1, (80, 2))
    means = np.column_stack([10 * truth, np.ones(80), chance])
    ratings = Ratings(means, None, np.full(means.shape, np.nan), [("", name) for name in "abc"])
    degraded = np.stack([X, np.column_stack([rng.normal(size=80), X[:, 1]]), X + 1], axis=1)
    builds = [partial(Predictor, {"layer": slice(at, at + 1)}) for at in (0, 1)]
    found = stress(builds, X, ratings, rows, [rows % 2 == 0, rows % 2 == 1], rows, degraded)

    assert found.scales.tolist() == [0, 2]  # a constant scale has no r
    assert_allclose(found.r[:, :, 0, 0], [[1, 1, 0, 1], [1, 1, 1, 1]], atol=0.2)
    assert found.change[0, 2, 0, 2] < -0.5 and not found.change[1, 2].any()
    assert_allclose(found.error[1, :, 0, 0], [0.1, 0.1, 0.1, 1], atol=0.12)
    assert found.r[0, 0, 1, 1] < 0  # nothing was learned from the images that it is scored on
    assert_allclose(found.r[:, :, 2, 0], found.r[:, :, :2, 0].mean(axis=-1))
