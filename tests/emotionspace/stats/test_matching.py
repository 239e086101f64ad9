import numpy as np
import pytest
from numpy.testing import assert_allclose

from emotionspace.stats.factors import analyse
from emotionspace.stats.matching import congruence, match, procrustes
from tests.samples import planted_means

SIMPLE = np.kron(np.eye(3), [[0.8], [0.7], [0.6]])
TURN = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3))).Q


def test_congruence_is_the_cosine_and_not_the_correlation():
    assert_allclose(congruence(np.array([[3.0], [4]]), np.array([[4.0, -6, 0], [3, -8, 0]])), [[0.96, -1, 0]])


def test_factors_are_found_again_after_swapping_and_turning():
    found = match(SIMPLE[:, [2, 0, 1]] * [1, -1, 1], SIMPLE)
    assert (found.partner.tolist(), found.sign.tolist()) == ([2, 0, 1], [1, -1, 1])
    assert_allclose(found.congruence, 1)


def test_the_numbers_of_factors_may_differ():
    more = match(-SIMPLE, SIMPLE[:, [1]])
    assert (more.partner.tolist(), more.sign.tolist()) == ([-1, 0, -1], [1, -1, 1])
    assert match(SIMPLE[:, [1]], SIMPLE).partner.tolist() == [1]


def test_of_two_similar_factors_only_the_closer_gets_the_partner():
    assert match(SIMPLE @ [[1, 1], [0.3, 0.1], [0, 0]], SIMPLE).partner.tolist() == [-1, 0]


@pytest.mark.parametrize(("cosine", "partner"), [(0.84, -1), (0.86, 0)])
def test_a_partner_needs_a_congruence_of_85(cosine, partner):
    found = match(SIMPLE @ [[cosine], [np.sqrt(1 - cosine**2)], [0]], SIMPLE)
    assert (found.partner[0], found.congruence[0]) == (partner, pytest.approx(cosine))


def aligned_congruence(loadings, target, oblique):
    return congruence(loadings @ procrustes(loadings, target, oblique), target).diagonal()


def test_orthogonal_procrustes_undoes_a_rotation():
    assert_allclose(procrustes(SIMPLE @ TURN, SIMPLE, oblique=False), TURN.T, atol=1e-12)


def test_oblique_procrustes_recovers_the_pattern_and_its_correlations():
    phi = np.array([[1, 0.5, 0.3], [0.5, 1, -0.2], [0.3, -0.2, 1]])
    unrotated = SIMPLE @ np.linalg.cholesky(phi) @ TURN
    turn = procrustes(unrotated, 2 * SIMPLE, oblique=True)
    assert_allclose(unrotated @ turn, SIMPLE, atol=1e-12)
    assert_allclose(np.linalg.inv(turn.T @ turn), phi)
    assert aligned_congruence(unrotated, SIMPLE, oblique=False).min() < 0.98


@pytest.mark.parametrize("oblique", [False, True])
def test_a_factor_that_one_group_lacks_has_no_congruence(oblique):
    assert_allclose(aligned_congruence(SIMPLE[:, :2] @ [[0.6, 0.8], [-0.8, 0.6]], SIMPLE, oblique), [1, 1, 0])
    assert_allclose(aligned_congruence(SIMPLE @ TURN, SIMPLE[:, :2], oblique), [1, 1])


@pytest.mark.parametrize("scales", [6, 2])
def test_a_turned_space_places_images_where_its_scores_are(scales):
    means = planted_means()[:, :scales]
    solution = analyse(means, list("abcdef")[:scales], rotation="oblimin")
    turned = solution.turned(np.array([1, -1]))
    assert_allclose(turned.scores, solution.scores * [1, -1])
    assert_allclose(turned.place(means), turned.scores)
    assert turned.phi[0, 1] == -solution.phi[0, 1] != 0
