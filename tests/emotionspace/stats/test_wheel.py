"""Planted angles are recovered."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from emotionspace.stats import wheel
from jobs.errors import Refusal

ANGLES = np.array([0, 50, 130, 200, 265, 320])
FLAT = np.column_stack([np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))])


@pytest.mark.parametrize("seed", range(4))
def test_angles_past_180_degrees_are_recovered_however_the_space_is_turned_or_mirrored(seed):
    lengths = np.arange(1, 7)[:, None]
    laid = wheel.lay_out(np.pad(FLAT * lengths, [(0, 0), (0, 2)]) @ ortho_group.rvs(4, random_state=seed))
    assert laid.angles == pytest.approx(ANGLES) and laid.held == pytest.approx(1)
    assert laid.between[0] == pytest.approx([0, 50, 130, 160, 95, 40])


def test_a_word_that_points_out_of_the_plane_lowers_its_share_and_does_not_orient_it():
    laid = wheel.lay_out(np.vstack([[0, 0, 1], np.pad(FLAT, [(0, 0), (0, 1)])]))
    assert laid.held == pytest.approx(6 / 7) == laid.in_plane.mean()
    assert laid.angles[1:] == pytest.approx(ANGLES) and (laid.first, laid.second) == (1, 2)


def test_words_along_one_line_have_no_wheel():
    with pytest.raises(Refusal, match="one line"):
        wheel.lay_out(np.array([[1.0, 1], [-2, -2]]))


def test_an_outlier_does_not_pull_a_word():
    points = np.vstack([[0, 40], np.random.default_rng(0).normal([2, 0], 0.5, (50, 2))])
    place, dropped = wheel.mean_place(points, np.ones(51))
    assert dropped.tolist() == [0] and place == pytest.approx(points[1:].mean(axis=0))


def test_votes_alone_give_the_true_correlations_and_pure_noise_gives_none():
    rng = np.random.default_rng(0)
    shares = np.exp(0.7 * rng.normal(size=(100_000, 2)) @ FLAT.T)
    shares /= shares.sum(axis=1, keepdims=True)
    votes = rng.multinomial(rng.integers(4, 12, len(shares)), shares).astype(float)
    vectors = wheel.vectors_of(wheel.vote_covariance(votes))
    assert vectors @ vectors.T == pytest.approx(np.corrcoef(shares.T), abs=0.05)  # three standard errors
    assert wheel.lay_out(vectors).angles == pytest.approx(ANGLES, abs=15) and wheel.differs(votes).all()
    assert not wheel.differs(rng.multinomial(8, np.full((300, 6), 1 / 6))).any()


def test_an_emotion_that_is_unrelated_to_the_space_seldom_leans():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(80, 3))
    assert np.mean([wheel.leans(points, rng.poisson(1, 80)) for _ in range(500)]) < 0.025
    assert wheel.leans(points, rng.poisson(np.exp(points[:, 0])))
