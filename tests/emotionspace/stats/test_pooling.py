from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from emotionspace.stats.answers import UNKNOWN, Answers
from emotionspace.stats.pooling import Prior, pool


def true_means(stimuli=150, scales=3, seed=0):
    rng = np.random.default_rng([seed, 1])
    return 4 + 0.9 * rng.normal(size=(stimuli, 1)) + 0.4 * rng.normal(size=(stimuli, scales))


def rate(truth, each=5, raters=30, offsets=0.7, slopes=0.0, noise=1.0, seed=0):
    """Each stimulus is rated on every scale by `each` of the raters. `noise` may differ between raters."""
    rng = np.random.default_rng(seed)
    stimuli, scales = truth.shape
    stimulus, rater = np.repeat(np.arange(stimuli), each), rng.random((stimuli, raters)).argsort()[:, :each].ravel()
    offset, slope = rng.normal(size=(2, raters, scales))[:, rater]
    errors = np.broadcast_to(noise, raters)[rater, None] * rng.normal(size=offset.shape)
    grades = truth[stimulus] + offsets * offset + slopes * slope * (truth[stimulus] - 4) + errors
    return Answers(stimulus, rater, grades, stimuli, raters)


def joined(first, second):
    """Two studies with no stimulus or rater in common."""
    return Answers(
        np.append(first.stimulus, second.stimulus + first.stimuli),
        np.append(first.rater, second.rater + first.raters),
        np.vstack([first.grades, second.grades]),
        first.stimuli + second.stimuli,
        first.raters + second.raters,
    )


def prior_near(truth, sd=0.25):
    """The truth scatters about it, as about any honest prediction."""
    guess = truth + sd * np.random.default_rng(7).normal(size=truth.shape)
    return Prior(4 + (guess - 4) / (1 + sd**2), np.ones(truth.shape))


def error(estimate, truth):
    return np.nanmean((estimate - truth) ** 2)


def saved(answers, truth, prior=None):
    return error(answers.norms().mean, truth) / error(pool(answers, prior).estimate, truth)


def holds(pooled, truth):
    return (pooled.low <= truth) & (truth <= pooled.high)


def tables(pooled):
    return np.array([pooled.estimate, pooled.low, pooled.high])


TRUTH = true_means()


def test_raters_and_scales_save_ratings_and_a_good_prior_saves_more():
    assert 2 < saved(rate(TRUTH), TRUTH) < saved(rate(TRUTH), TRUTH, prior_near(TRUTH)) / 1.5


def test_raters_who_use_more_or_less_of_the_scale_are_corrected():
    assert saved(rate(TRUTH, raters=60, each=8, offsets=0, slopes=0.6, noise=0.2), TRUTH) > 3


def test_noisy_raters_count_for_less():
    truth = true_means(scales=1)
    assert saved(rate(truth, each=10, offsets=0, noise=np.tile([0.2, 0.2, 1.5], 10)), truth) > 3


def test_careful_raters_do_not_outvote_careless_ones_who_see_things_differently():
    truth, taste = true_means(60, 1), np.random.default_rng(3).normal(size=(60, 1))
    answers = rate(truth, each=400, raters=400, noise=np.repeat([0.3, 2], 200))
    answers.grades[:] += np.where(answers.rater < 200, 0.5, -0.5)[:, None] * taste[answers.stimulus]
    assert np.abs(pool(answers).estimate - answers.norms().mean).max() < 0.06


@pytest.mark.parametrize(
    ("stimuli", "scales", "design"),
    [
        (80, 3, {}),
        (80, 1, {"each": 2}),
        (40, 3, {"each": 6, "raters": 6, "slopes": 0.3}),
        (9, 18, {"each": 8, "raters": 8}),
        (8, 2, {"each": 3, "raters": 3}),
        (40, 3, {"raters": 3000}),
    ],
    ids=["subsets", "one scale", "one panel", "more scales than stimuli", "tiny", "a rating from each rater"],
)
def test_intervals_hold_the_populations_mean_and_estimates_beat_the_plain_one(stimuli, scales, design):
    covered, ours, theirs = [], 0, 0
    for seed in range(max(5, 60 // (scales + 2))):
        truth = true_means(stimuli, scales, seed)
        pooled = pool(answers := rate(truth, seed=seed, **design))
        covered.append(holds(pooled, truth).mean())
        ours, theirs = ours + error(pooled.estimate, truth), theirs + error(answers.norms().mean, truth)
    assert 0.92 < np.mean(covered) < 0.995
    assert ours < theirs


def test_the_interval_allows_for_a_small_panel_being_gloomy_together():
    pooled = pool(rate(TRUTH, each=8, raters=8, offsets=1, noise=0.05))
    assert np.all(pooled.high - pooled.estimate > 0.35)


def test_a_stimulus_that_divides_its_raters_has_a_wider_interval():
    answers = rate(TRUTH, each=60, raters=60, offsets=0)
    answers.grades[answers.stimulus == 0] += np.tile([-2.5, 2.5], 30)[:, None]
    width = (pooled := pool(answers)).high - pooled.low
    assert np.all(width[0] > 1.5 * np.median(width))


@pytest.mark.parametrize("kind", ["unrelated", "reversed", "mean of the others", "gaps"])
def test_a_useless_prior_does_no_harm(kind):
    answers, rng = rate(TRUTH), np.random.default_rng(5)
    means = answers.norms().mean
    mean = {
        "unrelated": rng.normal(size=TRUTH.shape),
        "reversed": 8 - TRUTH,
        "mean of the others": (means.sum(axis=0) - means) / (len(means) - 1),
        "gaps": np.full(TRUTH.shape, np.nan),
    }[kind]
    overconfident = Prior(mean, 1e-6 * rng.random(TRUTH.shape))
    assert saved(answers, TRUTH, overconfident) == pytest.approx(saved(answers, TRUTH), rel=0.03)


def test_a_shifted_prior_is_as_good_as_ever():
    prior = prior_near(TRUTH)
    shifted = Prior(prior.mean + 3, prior.doubt * 100)
    assert tables(pool(rate(TRUTH), shifted)) == pytest.approx(tables(pool(rate(TRUTH), prior)), abs=1e-5)


def test_stimuli_and_scales_newer_than_the_prior_do_without_it():
    prior = prior_near(TRUTH)
    prior.mean[100:], prior.mean[:, 2] = np.nan, np.nan
    pooled, without = pool(rate(TRUTH), prior), pool(rate(TRUTH))
    assert error(pooled.estimate[:100, :2], TRUTH[:100, :2]) < 0.6 * error(without.estimate[:100, :2], TRUTH[:100, :2])
    assert pooled.estimate[100:] == pytest.approx(without.estimate[100:], abs=0.15)
    assert holds(pooled, TRUTH).mean() > 0.92


def test_with_many_raters_the_estimate_is_the_plain_mean():
    truth = true_means(30)
    answers = rate(truth, each=1000, raters=1000)
    assert pool(answers, prior_near(truth)).estimate == pytest.approx(answers.norms().mean, abs=0.02)


@pytest.mark.parametrize("defied", ["its look-alikes", "the other scales"])
def test_a_true_exception_keeps_its_value_as_its_ratings_grow(defied):
    truth = TRUTH[:, [0, 0, 0]] + 0.1 * np.random.default_rng(2).normal(size=TRUTH.shape)
    prior = prior_near(truth, 0.1) if defied == "its look-alikes" else None
    cells = np.s_[0, :] if prior else np.s_[0, 0]
    truth[cells] += 3
    for each, tolerance in [(10, 0.5), (40, 0.1), (160, 0.03)]:
        answers = rate(truth, each=each, raters=160, offsets=0)
        pooled = pool(answers, prior)
        assert pooled.estimate[cells] == pytest.approx(answers.norms().mean[cells], abs=tolerance)
        assert np.all(holds(pooled, answers.norms().mean)[cells])


@pytest.mark.parametrize("linked", [False, True])
def test_raters_who_saw_only_the_sad_images_are_not_taken_for_gloomy(linked):
    sad, happy = true_means(60) - 2, true_means(60, seed=1) + 2
    answers = joined(rate(sad, raters=10), rate(happy, raters=10, seed=1))
    if linked:  # by two more ratings of one sad image
        extra = Answers(np.array([0, 0]), np.array([10, 11]), sad[[0, 0]], 120, 20)
        answers = replace(joined(replace(answers, stimuli=0, raters=0), extra), stimuli=120, raters=20)
    gap = [table[60:].mean() - table[:60].mean() for table in (pool(answers).estimate, answers.norms().mean)]
    assert gap[0] == pytest.approx(gap[1], rel=0.08)


@pytest.mark.parametrize("share", [0.5, 1])
def test_ratings_by_unknown_raters_count(share):
    answers = rate(TRUTH, raters=100)
    answers.rater[answers.rater < 100 * share] = UNKNOWN
    assert saved(answers, TRUTH) > 1.4
    assert 0.92 < holds(pool(answers), TRUTH).mean() < 0.99


def test_drop_outs_and_skipped_answers_are_no_obstacle():
    answers = rate(TRUTH, each=12, raters=12)
    answers.grades[np.random.default_rng(1).random(answers.grades.shape) < 0.1] = np.nan
    answers = answers.of(answers.stimulus < 150 - 12 * answers.rater)
    assert saved(answers, TRUTH) > 1.5
    assert holds(pool(answers), TRUTH).mean() > 0.92


def test_an_unrated_cell_is_estimated_widely_and_an_unrated_stimulus_or_scale_is_not():
    answers = rate(truth := true_means(scales=4))
    answers.grades[answers.stimulus < 60, 0] = answers.grades[answers.stimulus == 149] = answers.grades[:, 3] = np.nan
    pooled = pool(answers)
    width = pooled.high - pooled.low
    assert error(pooled.estimate[:60, 0], truth[:60, 0]) < 0.5 * truth[:60, 0].var()
    assert holds(pooled, truth)[:60, 0].mean() > 0.88
    assert width[:60, 0].mean() > 1.2 * width[60:149, 0].mean()
    assert np.isnan(tables(pooled)[:, 149]).all() and np.isnan(tables(pooled)[:, :, 3]).all()
    assert np.isfinite(tables(pooled)[:, :149, :3]).all()


def test_noise_free_ratings_come_back_as_they_are():
    assert pool(rate(TRUTH, offsets=0, noise=0)).estimate == pytest.approx(TRUTH, abs=1e-4)


def test_offsets_without_noise_are_removed_up_to_their_mean():
    assert np.ptp(pool(rate(TRUTH, noise=0)).estimate - TRUTH, axis=0).max() < 0.05


@pytest.mark.parametrize(("stimuli", "each"), [(3, 2), (1, 20)])
def test_a_tiny_study_gets_plain_means_and_t_intervals(stimuli, each):
    answers = rate(true_means(stimuli), each=each, raters=each)
    norms, pooled = answers.norms(), pool(answers)
    expected = stats.t.interval(0.95, each - 1, norms.mean, norms.sd / np.sqrt(each))
    assert tables(pooled) == pytest.approx(np.array([norms.mean, *expected]))


def test_single_ratings_have_no_interval_and_no_forecast():
    pooled = pool(answers := rate(TRUTH, each=1))
    assert np.array_equal(pooled.estimate, answers.grades)
    assert np.isnan(pooled.low).all() and np.isnan(pooled.margin_with(5)).all()


def test_a_constant_scale_stays_constant_and_leaves_the_others_alone():
    answers = rate(TRUTH)
    pooled = pool(replace(answers, grades=np.column_stack([answers.grades, np.full(750, 0.1)])))
    assert tables(pooled)[:, :, 3] == pytest.approx(0.1)
    assert tables(pooled)[:, :, :3] == pytest.approx(tables(pool(answers)))


def test_ragged_little_studies_always_get_an_estimate_for_every_rated_cell():
    rng = np.random.default_rng(0)
    for seed in range(120):
        stimuli, scales, raters = rng.integers(1, [25, 4, 7])
        truth = true_means(stimuli, scales, seed) * rng.integers(2)
        answers = rate(truth, raters, raters, rng.integers(2), 0, rng.choice([0, 0.2, 1]), seed)
        answers.grades[:] = np.where(
            rng.random(answers.grades.shape) < rng.random() / 2, np.nan, answers.grades.round()
        )
        answers.rater[rng.random(len(answers.rater)) < rng.choice([0, 0.4])] = UNKNOWN
        answers = answers.of(rng.random(len(answers.rater)) < rng.choice([0, 0.6, 1, 1, 1]))
        prior = Prior(np.where(rng.random(truth.shape) < 0.1, np.nan, truth), rng.integers(2, size=truth.shape) * 1.0)
        pooled, n = pool(answers, prior if seed % 2 else None), answers.norms().n
        assert np.isfinite(pooled.estimate[n > 0]).all()
        assert np.all((pooled.low <= pooled.high)[n > 1])
        assert np.isfinite(pooled.margin_with(5)[(n > 1).any(axis=0)]).all()


def test_neither_the_order_of_rows_nor_their_division_by_scale_matters():
    answers = rate(TRUTH, slopes=0.3)
    apart = np.where(np.eye(3, dtype=bool)[:, None], answers.grades, np.nan).reshape(-1, 3)
    long = Answers(np.tile(answers.stimulus, 3), np.tile(answers.rater, 3), apart, 150, 30)
    shuffled = long.of(np.random.default_rng(0).permutation(len(apart)))
    assert tables(pool(shuffled)) == pytest.approx(tables(pool(answers)), abs=1e-6)


def test_results_follow_a_change_of_units_and_a_scale_turned_round():
    answers, prior, times = rate(TRUTH, slopes=0.3), prior_near(TRUTH), np.array([-1, 1000, 1e-3])
    before = pool(answers, prior)
    after = pool(replace(answers, grades=8 + times * answers.grades), Prior(8 + times * prior.mean, prior.doubt))
    assert (after.estimate - 8) / times == pytest.approx(before.estimate, abs=1e-6)
    assert (after.high - after.low) / abs(times) == pytest.approx(before.high - before.low, abs=1e-6)
    assert after.margin_with(20) / abs(times) == pytest.approx(before.margin_with(20), abs=1e-6)


@pytest.mark.parametrize("prior", [None, prior_near(TRUTH)], ids=["no prior", "prior"])
def test_the_forecast_falls_to_the_margin_of_a_larger_study(prior):
    small = pool(rate(TRUTH), prior)
    for each in (5, 40):
        larger = pool(rate(TRUTH, each=each, raters=6 * each), prior)
        margin = np.sqrt(np.mean((larger.high - larger.estimate) ** 2, axis=0))
        assert small.margin_with(each) == pytest.approx(margin, rel=0.15)
    assert np.all(np.diff([small.margin_with(each) for each in np.geomspace(0.5, 1e4, 30)], axis=0) < 0)
