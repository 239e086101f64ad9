import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

from emotionspace.stats import bootstrap
from emotionspace.stats.answers import UNKNOWN, Answers
from emotionspace.stats.bootstrap import over_images, over_raters
from emotionspace.stats.extraction import extract
from emotionspace.stats.factors import analyse
from emotionspace.stats.norms import standardise
from emotionspace.stats.rater_noise import RaterNoise
from emotionspace.stats.refitting import coordinates, refit
from tests.samples import planted_means

pytestmark = pytest.mark.filterwarnings("error")


def fit(means, **options):
    return analyse(means, [f"s{column}" for column in range(means.shape[1])], **options)


def rated(truth, raters, noise=1.0, offsets=0.0, seed=0):
    """Everyone rates everything."""
    rng, (n, p) = np.random.default_rng(seed), truth.shape
    grades = truth + noise * rng.standard_normal((raters, n, p)) + offsets * rng.standard_normal((raters, 1, p))
    return Answers(np.tile(np.arange(n), raters), np.repeat(np.arange(raters), n), grades.reshape(-1, p), n, raters)


def regions(answers, **options):
    solution = fit(answers.norms().mean, **options)
    return solution, over_raters(answers, solution)


def share_inside(truth, solution, covariance):
    error = coordinates(standardise(truth)[None], solution)[0] - solution.scores
    return np.mean(np.einsum("ij,ijk,ik->i", error, np.linalg.inv(covariance), error) < chi2.ppf(0.95, error.shape[1]))


@pytest.mark.parametrize("method", ["minres", "ml", "pca"])
def test_a_matrix_gets_the_same_fit_in_a_stack_as_alone(method):
    stack = np.array([np.corrcoef(planted_means(20, noise=1, seed=seed).T) for seed in range(20)])
    together = extract(stack, 2, method)
    assert together.converged.all() and together.heywood.any() == (method != "pca")
    assert_allclose(together.loadings, [extract(r, 2, method).loadings for r in stack], atol=1e-9)


@pytest.mark.parametrize("method", ["minres", "ml", "pca"])
@pytest.mark.parametrize("rotation", ["varimax", "promax", "oblimin", "none"])
def test_refitting_the_same_table_with_gaps_gives_the_solution_back(method, rotation):
    means = planted_means()
    means[:5, 0] = means[3:9, 4] = np.nan
    solution = fit(means, method=method, rotation=rotation).turned(np.array([-1, 1]))
    again = refit(standardise(means)[None], solution)
    assert_allclose(again.loadings[0], solution.loadings, atol=1e-6)
    assert_allclose(again.phi[0], solution.phi, atol=1e-6)
    assert_allclose(coordinates(standardise(means)[None], solution)[0], solution.scores, atol=1e-6)


@pytest.mark.parametrize(("method", "rotation"), [("minres", "varimax"), ("ml", "oblimin")])
def test_intervals_hold_the_planted_loadings_95_times_in_100(method, rotation):
    planted, held = np.kron(np.eye(2), np.ones((3, 1))) / np.sqrt(1.25), []
    for seed in range(40):
        means = planted_means(100, seed=seed)
        solution = fit(means, factors=2, method=method, rotation=rotation)
        found = over_images(means, solution, draws=100, seed=seed)
        truth = planted if solution.loadings[0, 0] > 0.5 else planted[:, ::-1]
        held.append((found.low < truth) & (truth < found.high))
    assert 0.92 < np.mean(held) < 0.98


def test_scales_as_axes_get_fishers_interval_on_their_correlation():
    means = planted_means(400)[:, :2]
    found = over_images(means, solution := fit(means))
    fisher = np.tanh(np.arctanh(solution.phi[0, 1]) + np.array([-1.96, 1.96]) / np.sqrt(397))
    assert_allclose([found.phi_low[0, 1], found.phi_high[0, 1]], fisher, atol=0.01)
    assert_allclose([found.low, found.high], [np.eye(2)] * 2)


def test_a_factor_too_many_is_unstable():
    means = planted_means(scales_each=5)
    stability = over_images(means, fit(means, factors=3), draws=100).stability
    assert stability[:2].min() > 0.98 and stability[2] < 0.85


def test_resamples_in_which_a_scale_is_constant_are_not_counted():
    means = np.column_stack([planted_means(30), np.arange(30) == 0])
    found = over_images(means, fit(means, factors=2), draws=300)
    assert found.draws == pytest.approx(300 * (1 - (29 / 30) ** 30), abs=25) and np.isfinite(found.low).all()


def test_too_few_usable_resamples_give_no_interval():
    means = np.eye(12)
    found = over_images(means, fit(means, factors=2), draws=100)
    assert found.draws < 5 and np.isnan([found.low, found.high]).all() and np.isnan(found.stability).all()


@pytest.mark.parametrize("method", ["minres", "ml"])
def test_singular_resamples_are_fitted_by_the_same_method(method):
    means = planted_means(8)
    solution = fit(means, factors=2, method=method)
    assert solution.method == method and over_images(means, solution, draws=100).draws >= 95


def test_the_seed_decides_the_result_and_the_batch_size_does_not(monkeypatch):
    answers, steps = rated(planted_means(40), 5), []
    means = answers.norms().mean
    solution, covariance = regions(answers)
    low = over_images(means, solution, draws=50).low
    assert not np.allclose(over_images(means, solution, draws=50, seed=1).low, low)
    monkeypatch.setattr(bootstrap, "BATCH_VALUES", 20 * means.size)
    assert_allclose(over_images(means, solution, draws=50, progress=lambda *step: steps.append(step[1:])).low, low)
    assert_allclose(over_raters(answers, solution), covariance)
    assert steps == [(0, 50), (20, 50), (40, 50), (50, 50)]


def test_resampled_means_of_three_raters_vary_by_their_full_standard_error():
    answers = rated(planted_means(10), 3)
    norms = answers.norms()
    errors = RaterNoise(answers, solution := fit(norms.mean)).draw(np.random.default_rng(0), 4000)
    assert_allclose(errors.std(axis=0) * solution.sd, norms.sd / np.sqrt(3), rtol=0.05)


@pytest.mark.parametrize(("scales", "rotation"), [(3, "none"), (6, "varimax"), (6, "oblimin")])
def test_regions_from_five_raters_hold_the_true_position_95_times_in_100(scales, rotation):
    truth = planted_means(300)[:, :scales]
    studies = (regions(rated(truth, 5, noise=2, offsets=1, seed=seed), rotation=rotation) for seed in range(1, 5))
    assert 0.93 < np.mean([share_inside(truth, *study) for study in studies]) < 0.98


def test_a_raters_offset_moves_no_image_unless_the_raters_are_unknown():
    answers = rated(planted_means(60), 10, noise=0.1, offsets=2)
    nameless = Answers(answers.stimulus, np.full(600, UNKNOWN), answers.grades, 60, 0)
    assert regions(answers)[1].max() < 0.005 and regions(nameless)[1][:, 0, 0].min() > 0.05


def test_raters_who_each_did_one_scale_and_some_images_give_true_regions():
    truth = planted_means(400)[:, :2]
    answers = rated(truth, 40, noise=1.5, offsets=0.5, seed=1)
    answers.grades[np.arange(len(answers.rater)), answers.rater % 2] = np.nan
    solution, covariance = regions(answers.of(answers.stimulus % 4 == answers.rater // 10))
    assert 0.92 < share_inside(truth, solution, covariance) < 0.99


def test_an_image_with_fewer_ratings_has_a_wider_region_and_with_one_has_none():
    answers = rated(planted_means(50), 20, seed=1)
    ratings = np.r_[0, 1, 3, np.full(47, 20)]
    answers.grades[answers.stimulus == 3, 0] = np.nan
    solution, covariance = regions(answers.of(answers.rater < ratings[answers.stimulus]))
    size = np.trace(covariance, axis1=1, axis2=2)
    assert solution.rows[0] == 1 and np.isnan(covariance[0]).all()
    assert size[1] > 3 * size[2:].max()


def test_raters_who_agree_by_chance_do_not_make_an_image_certain():
    answers = rated(planted_means(50), 3, seed=1)
    answers.grades[answers.stimulus == 0] = 0
    size = np.linalg.det(regions(answers)[1])
    assert size[0] > np.median(size) / 2


@pytest.mark.parametrize("seed", range(30))
def test_a_small_ragged_study_gets_ordered_limits_and_valid_covariances(seed):
    rng = np.random.default_rng(seed)
    answers = rated(rng.standard_normal((rng.integers(5, 14), rng.integers(1, 10))), rng.integers(1, 5), seed=seed + 1)
    answers.grades[:] = np.where(
        rng.random(answers.grades.shape) < rng.choice([0, 0.2]), np.nan, answers.grades.round()
    )
    means = answers.norms().mean
    options = {"method": rng.choice(["minres", "ml", "pca"]), "rotation": rng.choice(["varimax", "oblimin"])}
    solution = fit(means, factors=2 if means.shape[1] > 5 else None, **options)
    found, covariance = over_images(means, solution, draws=80), over_raters(answers, solution, draws=50)
    assert (found.low <= found.high).all() == (found.draws >= bootstrap.FEWEST_DRAWS)
    measured = ~np.isnan(covariance).all(axis=(1, 2))
    assert (np.linalg.eigvalsh(covariance[measured]) > -1e-9).all()
