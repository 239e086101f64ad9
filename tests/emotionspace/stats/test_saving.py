import numpy as np
import pytest

from emotionspace.stats.answers import UNKNOWN, Answers
from emotionspace.stats.pooling import Prior
from emotionspace.stats.saving import measure_saving


def study(stimuli=200, raters=60, signal=1.0, offsets=0.0, scales=1, seed=0):
    """Everyone rates everything, with a noise variance of one."""
    rng = np.random.default_rng(seed)
    truth = signal * rng.normal(size=(stimuli, scales))
    grades = truth + offsets * rng.normal(size=(raters, 1, scales)) + rng.normal(size=(raters, stimuli, scales))
    rater, stimulus = np.indices((raters, stimuli)).reshape(2, -1)
    return Answers(stimulus, rater, grades.reshape(-1, scales), stimuli, raters), truth


@pytest.mark.parametrize("signal", [0.4, 10])
def test_the_saving_is_what_shrinkage_gains_in_theory(signal):
    saving, theory = measure_saving(study(600, signal=signal)[0]), 1 + 1 / (5 * signal**2)
    assert saving.ratings == 5
    assert saving.factor == pytest.approx(theory, rel=0.12)
    assert 0.98 * saving.low < theory < 1.02 * saving.high
    assert 0.93 < saving.coverage < 0.97


def test_a_prior_is_learnt_from_the_drawn_ratings_alone_and_helps_its_scale():
    (answers, truth), seen = study(scales=2), []

    def prior_for(drawn):
        seen.append(drawn)
        return Prior(truth * [1, 0] + 0.3 * np.random.default_rng(1).normal(size=truth.shape), np.ones(truth.shape))

    saving = measure_saving(answers, prior_for, ratings=4, splits=3)
    assert len(seen) == 3
    assert all(np.all(drawn.norms().n == 4) and len(set(drawn.rater)) == 30 for drawn in seen)
    assert saving.by_scale[0] > saving.factor > saving.by_scale[1]


def test_offsets_save_nothing_when_the_same_raters_rate_everything():
    answers = study(signal=5, offsets=1, raters=120, scales=2)[0]
    assert measure_saving(answers).factor > 1.4
    assert measure_saving(answers, same_raters=True).factor == pytest.approx(1, abs=0.06)


def test_fewer_ratings_are_drawn_when_half_of_the_raters_give_fewer():
    assert measure_saving(study(400, raters=7)[0]).ratings == 3


def test_ratings_by_unknown_raters_are_split_one_by_one():
    answers = study(signal=0.5)[0]
    answers.rater[:] = UNKNOWN
    assert measure_saving(answers).factor == pytest.approx(1.8, rel=0.15)


@pytest.mark.parametrize(("stimuli", "raters"), [(0, 0), (5, 60), (200, 3)])
def test_too_few_ratings_measure_nothing(stimuli, raters):
    assert measure_saving(study(stimuli, raters)[0]) is None


def test_an_error_too_small_for_the_held_out_raters_to_see_is_not_claimed_as_a_vast_saving():
    assert measure_saving(study(30, 12, signal=0)[0]) is None


def test_small_studies_do_not_overclaim():
    savings = [measure_saving(study(40, 14, signal=0.7, seed=seed)[0]) for seed in range(20)]
    lows = [saving.low for saving in savings if saving]
    assert len(lows) > 10
    assert sum(low > 1 + 1 / (5 * 0.7**2) for low in lows) <= 1
