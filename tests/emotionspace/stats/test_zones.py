"""Planted regions are recovered, and none is found where there is none."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.mixture import GaussianMixture

from emotionspace.stats.mixtures import Mixture, best_mixture, effective_size
from emotionspace.stats.zones import find_zones
from jobs.errors import Refusal

CENTRES = np.array([[0.0, 0, 0], [5, 0, 3], [0, 6, -3]])
SIZES = [200, 120, 80]


def planted(axes=3, seed=0):
    rng, label = np.random.default_rng(seed), np.repeat(range(3), SIZES)
    return (CENTRES[label] + rng.normal(size=(len(label), 3)) * np.array([1, 0.5, 0.8])[label, None])[:, :axes], label


def unsupervised(points):
    return find_zones(points, points, np.empty((len(points), 0)))


@pytest.mark.parametrize("axes", [2, 3])
def test_planted_regions_are_recovered_in_any_units(axes):
    points, label = planted(axes)
    units = np.array([1000, 1, 0.01])[:axes]
    zones = unsupervised(points * units)
    assert zones.peaks == 3 and zones.shares == pytest.approx([0.5, 0.3, 0.2], abs=0.01)
    assert zones.means / units == pytest.approx(CENTRES[:, :axes], abs=0.25)
    memberships, _ = zones.memberships(points * units)
    assert memberships.sum(axis=1) == pytest.approx(1) and np.mean(memberships.argmax(axis=1) == label) > 0.99


def test_equal_weights_give_scikit_learns_mixture_and_bic():
    points, _ = planted()
    mixture, bics = best_mixture(points, np.full(len(points), 7.0), np.full(3, 1e-6), most=5, seed=0)
    peer = GaussianMixture(3, tol=1e-9, random_state=0).fit(points)
    assert bics[2] == pytest.approx(peer.bic(points), abs=0.01) == np.nanmin(bics)
    assert np.sort(mixture.posterior(points)[0].T) == pytest.approx(np.sort(peer.predict_proba(points)), abs=1e-3)


def test_a_weight_counts_as_that_many_copies_but_does_not_add_evidence():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(150, 2)), rng.integers(1, 200, 150)
    mixture, _ = best_mixture(points, weights.astype(float), np.zeros(2), most=3, seed=0)
    assert mixture.covariances[0] == pytest.approx(np.cov(np.repeat(points, weights, axis=0).T, bias=True))
    assert len(mixture.weights) == 1 and effective_size(np.array([5.0, 5, 0])) == 2


@pytest.mark.parametrize(("images", "axes", "step"), [(40, 1, 0), (60, 4, 0), (400, 2, 0), (400, 2, 1)])
def test_one_cloud_has_no_regions_even_in_whole_grades(images, axes, step):
    points = np.random.default_rng(1).normal(size=(images, axes))
    assert len(unsupervised(points.round() if step else points).weights) == 1


def test_parts_of_a_skewed_cloud_share_its_one_peak():
    zones = unsupervised(norm.ppf(np.linspace(0.001, 0.999, 900), scale=[[1], [3]], loc=[[0], [2]]).reshape(-1, 1))
    assert len(zones.weights) == 2 and zones.peaks == 1


def test_a_gap_is_integrated_out():
    covariances = np.array([[[1, 0.6], [0.6, 2]], np.eye(2)])
    mixture = Mixture(np.array([0.3, 0.7]), np.array([[0.0, 0], [2, 1]]), covariances)
    joint = np.exp(mixture.log_joint(np.array([[1, 0.5], [np.nan, 0.5], [np.nan, np.nan]])))
    assert joint[0, 0] == pytest.approx(0.3 * multivariate_normal([0, 0], covariances[0]).pdf([1, 0.5]))
    assert joint[:, 1] == pytest.approx([0.3 * norm(0, 2**0.5).pdf(0.5), 0.7 * norm(1).pdf(0.5)])
    assert np.isnan(joint[:, 2]).all()


def test_each_emotion_gets_as_many_gaussians_as_it_needs_unless_it_has_too_few_votes():
    points, label = planted()
    votes = np.column_stack([np.arange(len(label)) < 3, label == 0, label > 0]) * 10.0
    zones = find_zones(points, points, votes)
    assert zones.emotions.tolist() == [1, 2] and zones.zone.tolist() == [0, 1, 1]
    assert zones.means == pytest.approx(CENTRES, abs=0.25) and zones.shares == pytest.approx([0.5, 0.5])
    assert (zones.memberships(points)[0].argmax(axis=1) == (label > 0)).mean() > 0.99
    assert not find_zones(points, points, votes[:, :2]).emotions.size


def test_a_gaussian_is_carried_on_to_the_scales():
    points, label = planted(2)
    values = np.column_stack([10 - 3 * points[:, 0], np.random.default_rng(3).normal(label, 2)])
    values[::7, 0] = np.nan
    zones = find_zones(points, values, np.empty((len(points), 0)))
    assert zones.centres[:, 2] == pytest.approx(10 - 3 * zones.means[:, 0])
    assert zones.spreads[:, 2, :2] == pytest.approx(-3 * zones.covariances[:, 0])
    assert zones.spreads[:, 3, 3] == pytest.approx([values[label == each, 1].var() for each in range(3)], rel=0.05)


def test_a_tiny_study_is_refused():
    with pytest.raises(Refusal, match="at least 16 rated images"):
        unsupervised(planted()[0][:15])
