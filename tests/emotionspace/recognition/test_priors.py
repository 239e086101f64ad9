from dataclasses import replace

import numpy as np
import pytest

from emotionspace.recognition.priors import pixel_prior
from emotionspace.recognition.words import Words
from emotionspace.stats.answers import Answers
from emotionspace.stats.pooling import pool

VIEWS = {"colour": slice(0, 4), "pooled": slice(4, 24)}


def study(images=130):
    """Four raters. One scale lies along a direction of the encoder's output, and one in the colours."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(images, 24))
    truth = 4 + np.column_stack([X[:, 4:8].sum(axis=1) / 2, np.tanh(2 * X[:, 0])]) + 0.2 * rng.normal(size=(images, 2))
    rater, stimulus = np.indices((4, images)).reshape(2, -1)
    return X, Answers(stimulus, rater, truth[stimulus] + 1.2 * rng.normal(size=(4 * images, 2)), images, 4), truth


def error(estimate, truth):
    return np.mean((estimate - truth) ** 2, axis=0)


def test_pixels_sharpen_the_estimates_and_the_intervals_still_hold():
    X, answers, truth = study()
    pooled = pool(answers, pixel_prior(X, answers, views=VIEWS, words=None))
    assert np.all(error(pooled.estimate, truth) < 0.7 * error(pool(answers).estimate, truth))
    assert np.mean((pooled.low < truth) & (truth < pooled.high)) > 0.92


def test_unrelated_pixels_do_no_harm():
    X, answers, truth = study()
    pooled = pool(answers, pixel_prior(X[::-1], answers, views=VIEWS, words=None))
    assert np.all(error(pooled.estimate, truth) < 1.05 * error(pool(answers).estimate, truth))


def test_classic_features_are_enough():
    X, answers, truth = study(80)
    prior = pixel_prior(X, answers, views={"colour": VIEWS["colour"]}, words=None)
    assert np.corrcoef(prior.mean[:, 1], truth[:, 1])[0, 1] > 0.7


def test_an_images_prior_ignores_its_own_ratings_and_its_twins():
    X, answers, _ = study(80)
    X[1], groups = X[0], np.maximum(np.arange(80), 1)
    raised = replace(answers, grades=answers.grades + 2 * (answers.stimulus < 2)[:, None])

    def moved(groups):
        before, after = (pixel_prior(X, each, views=VIEWS, words=None, groups=groups) for each in (answers, raised))
        return np.abs(after.mean - before.mean)[0].max()

    assert moved(groups) < 0.15 < 0.3 < moved(None)


def test_unrated_images_and_cells_get_a_prior_and_an_unrated_scale_does_not():
    X, answers, truth = study(90)
    grades = np.column_stack([np.full(360, np.nan), answers.grades])
    grades[answers.stimulus < 10, 1] = np.nan
    prior = pixel_prior(X, replace(answers, grades=grades).of(answers.stimulus < 75), views=VIEWS, words=None)
    assert np.isnan(prior.mean[:, 0]).all() and np.all(prior.doubt[:, 1:] > 0)
    unrated = np.r_[:10, 75:90]
    assert np.corrcoef(prior.mean[unrated, 1], truth[unrated, 0])[0, 1] > 0.6


def test_the_prior_follows_a_change_of_units_and_a_scale_turned_round():
    X, answers, _ = study(60)
    words = Words(*np.random.default_rng(1).normal(size=(3, 2, 20)).astype(np.float32) / 10)
    times = np.array([-1, 100])
    before = pixel_prior(X, answers, views=VIEWS, words=words)
    turned = replace(words, scales=words.scales * np.float32([[-1], [1]]))
    after = pixel_prior(X, replace(answers, grades=answers.grades * times), views=VIEWS, words=turned)
    assert after.mean / times == pytest.approx(before.mean, abs=1e-3)


@pytest.mark.parametrize(("images", "groups"), [(7, None), (40, np.arange(40) % 2)])
def test_too_few_distinct_images_give_no_prior(images, groups):
    X, answers, _ = study(images)
    assert np.isnan(pixel_prior(X, answers, views=VIEWS, words=None, groups=groups).mean).all()
