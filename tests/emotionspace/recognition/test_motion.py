import numpy as np
import pytest

from emotionspace.recognition import motion
from emotionspace.recognition.contest import Candidate, Measure, Question, choose
from emotionspace.recognition.motion import WORDS, MotionWords, boosting_candidate
from emotionspace.recognition.scenes.baselines import Frequencies
from emotionspace.recognition.scenes.categories import brier

NONE = np.empty((0, 5), np.float16)
VIEWS = {"colour": slice(0, 50), "motion": slice(50, 54)}


def points(kind, count=200, speed=1, seed=0):
    descriptors = np.eye(4)[kind] + np.random.default_rng(seed).normal(0, 0.05, (count, 4))
    return np.column_stack([descriptors, np.full(count, speed)]).astype(np.float16)


def labelled(classes, seed=0, signal=1):
    rng, Y = np.random.default_rng(seed), np.eye(4)[classes]
    return np.hstack([rng.normal(size=(len(Y), 50)), signal * Y + rng.normal(0, 0.15, Y.shape)]), Y


def test_different_motions_use_different_words_and_like_motions_the_same():
    words = MotionWords().fit([points(kind, seed=kind) for kind in range(4)])
    a, again, b = words.transform([points(0, seed=5), points(0, seed=6), points(1, seed=7)])
    assert np.minimum(a, again).sum() > 0.8
    assert a @ b == 0


def test_a_bag_adds_up_to_the_speed_however_many_points_there_are():
    clips = [points(0, 20, speed=3), points(0, 900, speed=3), points(0, speed=0.5), NONE]
    assert MotionWords().fit(clips).transform(clips).sum(axis=1) == pytest.approx([3, 3, 0.5, 0])


@pytest.mark.parametrize(
    ("clips", "total"), [([], 0), ([NONE], 0), ([points(0, 2)], 1), ([points(0, 1).repeat(99, axis=0)], 1)]
)
@pytest.mark.filterwarnings("error")
def test_few_points_or_none_still_give_the_full_width(clips, total):
    bags = MotionWords().fit(clips).transform([points(1), NONE])
    assert bags.shape == (2, WORDS)
    assert bags.sum(axis=1) == pytest.approx([total, 0])


def test_words_are_learned_from_a_sample_in_which_a_short_clip_counts(monkeypatch):
    monkeypatch.setattr(motion, "MOST_POINTS", 200)
    clips = [points(0, 5000), points(1, 100)]
    long, short = np.count_nonzero(MotionWords().fit(clips).transform(clips), axis=1)
    assert min(long, short) > WORDS / 3


def test_boosting_is_sure_when_it_is_right_and_gives_nothing_to_a_class_that_it_has_not_seen():
    X, Y = labelled([0, 1, 3] * 10, seed=1)
    predicted = boosting_candidate(VIEWS).estimator.fit(*labelled([0, 1, 3] * 15)).predict_proba(X)
    assert brier(Y, predicted).mean() < 0.1
    assert not predicted[:, 2].any()


def test_boosting_is_unsure_when_there_is_nothing_to_learn():
    boosting = boosting_candidate(VIEWS).estimator.fit(*labelled([0, 1] * 30, signal=0))
    assert boosting.predict_proba(labelled([0, 1] * 30, seed=1, signal=0)[0]).max(axis=1).mean() < 0.65


@pytest.mark.parametrize(("classes", "expected"), [([2], [0, 0, 1, 0]), ([0, 1] * 3, [0.5, 0.5, 0, 0])])
def test_boosting_copes_with_one_clip_and_with_clips_that_are_all_still(classes, expected):
    X = np.zeros((len(classes), 54))
    predicted = boosting_candidate(VIEWS).estimator.fit(X, np.eye(4)[classes]).predict_proba(X)
    assert predicted[0] == pytest.approx(expected, abs=0.03)


def test_boosting_wins_a_contest_of_ten_clips():
    X, Y = labelled([0, 1] * 5, signal=5)
    boosting = boosting_candidate({"motion": slice(50, 52)})
    question = Question([Candidate("Commonest", Frequencies()), boosting], [Measure("Brier", brier, False)])
    assert choose(question, {"features": X}, Y, np.arange(10)).name == boosting.name
