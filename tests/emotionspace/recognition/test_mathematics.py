import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

from emotionspace.recognition import agreement
from emotionspace.recognition.cascade import Cascade
from emotionspace.recognition.evidence import LEAST_NUGGET, _surprise
from emotionspace.recognition.process import Process
from emotionspace.recognition.suggestions import most_informative

rng = np.random.default_rng(0)
POINTS, Y, NOISE = rng.normal(size=(30, 3)), rng.normal(size=30), rng.uniform(0.1, 0.5, 30)
K = np.exp(-np.sum((POINTS[:, None] - POINTS) ** 2, axis=2) / 2)


def exact(train, test):
    solved = np.linalg.solve(K[np.ix_(train, train)] + np.diag(NOISE[train]), K[np.ix_(train, test)])
    return solved.T @ Y[train], K[np.ix_(test, test)] - K[np.ix_(test, train)] @ solved


def test_at_full_rank_the_process_is_exact_and_skips_gaps():
    rated, new = np.arange(20), np.arange(20, 30)
    y = np.where(rated < 3, np.nan, Y[:20])
    process = Process().fit(K[:20, :20], rated, np.ones(20), y, NOISE[:20], rated)
    mean, covariance = exact(rated[3:], new)
    assert K[20:, :20] @ process.dual_ == pytest.approx(mean, abs=3e-3)
    assert process.covariance(K[20:, :20], K[20:, 20:]) == pytest.approx(covariance, abs=3e-3)
    assert process.variance(K[20:, :20], np.ones(10)) == pytest.approx(covariance.diagonal(), abs=3e-3)


@pytest.mark.parametrize("group", [[0], [27, 28, 29]])
def test_leaving_a_group_out_equals_refitting_without_it(group):
    every = np.arange(30)
    process = Process().fit(K, every, np.ones(30), Y, NOISE, np.minimum(every, 27))
    mean, covariance = exact(np.delete(every, group), group)
    assert process.residual_[group] == pytest.approx(Y[group] - mean, abs=2e-3)
    assert process.variance_[group] == pytest.approx(covariance.diagonal() + NOISE[group], abs=2e-3)


def test_the_marginal_likelihood_and_its_slopes_are_the_normal_density_s():
    kernels, hint = np.array([K, POINTS @ POINTS.T], np.float32), POINTS[:, 0].astype(np.float32)
    weights, z = np.array([0.5, 0.2, 0.3, 0.1]), np.where(np.arange(30) < 4, np.nan, Y)

    def by_scipy(w):
        C = 1 + w[0] * K + w[1] * kernels[1].astype(float) + w[2] * np.outer(hint, hint).astype(float)
        C += np.diag(w[3] + LEAST_NUGGET + NOISE)
        return -multivariate_normal(cov=C[4:, 4:]).logpdf(Y[4:]) - 13 * np.log(2 * np.pi)

    value, [slopes] = _surprise(kernels, hint[:, None], weights[None], z[:, None], NOISE[:, None])
    assert value == pytest.approx(by_scipy(weights), abs=3e-3)
    assert slopes == pytest.approx(approx_fprime(weights, by_scipy), abs=3e-3)


def test_each_suggestion_lowers_the_pool_s_variance_most():
    remaining, chosen = K, []
    for _ in range(8):
        after = {j: remaining - np.outer(row, row) / (row[j] + 0.2) for j, row in enumerate(remaining)}
        chosen.append(min(after.keys() - set(chosen), key=lambda j: np.trace(after[j])))
        remaining = after[chosen[-1]]
    assert most_informative(K, 0.2, 8).tolist() == chosen


def test_coincidence_is_the_overlap_of_the_top_adjectives():
    rated = np.array([[4, 3, 2, 1], [4, 3, 2, 1], [np.nan, 3, 2, 1], [np.nan, np.nan, 2, 1]])
    predicted = np.array([[3, 4, 1, 2], [4, 1, 3, 2], [9, 3, 2, 1], [4, 3, 2, 1.0]])
    assert agreement.coincidence(rated, predicted, 2) == pytest.approx([1, 0.5, 1, np.nan], nan_ok=True)


def test_the_cascade_learns_that_one_scale_bends_with_another():
    valence = np.random.default_rng(1).normal(size=400)
    first, z = np.column_stack([valence, np.zeros(400)]), np.column_stack([valence, np.abs(valence)])
    second = Cascade().fit(first[:200], z[:200]).predict(first[200:])
    assert np.all(agreement.correlations(z[200:], second) > 0.95)
