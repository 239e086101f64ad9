"""Differences between two groups of raters."""

from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from benchmarks.human_ratings import read
from emotionspace.stats.answers import UNKNOWN, Answers
from emotionspace.stats.groups import compare
from emotionspace.stats.permutation import permutation_p
from jobs.errors import Refusal


def answers(table, seen=True):
    """From images by raters by scales."""
    image, rater = np.nonzero(np.broadcast_to(seen, table.shape[:2]))
    return Answers(image, rater, table[image, rater].astype(float), *table.shape[:2])


def impressions(random, raters, images=30, scales=2, level=3, spread=1):
    personal = random.normal(0, 0.4, (raters, scales)) + random.normal(0, 0.8, (images, raters, scales))
    return random.normal(level, 0.7, (images, 1, scales)) + personal * np.reshape(spread, (-1, 1))


def graded(table):
    return np.clip(table.round(), 1, 5)


def finds_anything(given, first):
    found = compare(given, first, ~first)
    return found.differs.any() or found.scale_differs.any()


def one_p(values, first):
    return permutation_p(np.zeros(len(values), np.intp), np.array(values, float), first, 1)[0]


@pytest.mark.parametrize("grades", [3, 5, 400])
def test_permutation_p_is_close_to_counting_every_permutation(grades):
    random = np.random.default_rng(0)
    choices = np.array(list(combinations(range(18), 7)))
    first, ratios = np.arange(18) < 7, []
    for _ in range(30):
        values = np.floor(grades * random.random(18) ** np.where(first, 0.5, 3))
        sums, observed = values[choices].sum(axis=1), values[first].sum()
        exact = min(1, 2 * np.mean(sums >= observed), 2 * np.mean(sums <= observed))
        ratios.append(one_p(values, first) / exact)
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert 0.5 < min(ratios) < max(ratios) < 2


@pytest.mark.parametrize("high", [8, 15, 25, 30])
def test_permutation_p_of_two_grades_is_fishers_far_into_the_tail(high):
    values = np.repeat([1, 0, 1, 0], [high, 30 - high, 10, 190])
    exact = 2 * stats.hypergeom.sf(high - 1, 230, high + 10, 30)
    assert one_p(values, np.arange(230) < 30) == pytest.approx(exact, rel=0.05, abs=0)


@pytest.mark.parametrize(
    "small, large, level, design",
    [(2, 40, 1, "complete"), (5, 60, 1, "complete"), (20, 20, 3, "subsets"), (8, 40, 1.5, "drop-outs")],
)
def test_shuffled_groups_rarely_differ(small, large, level, design):
    random, raters = np.random.default_rng(0), small + large
    seen = {
        "complete": True,
        "subsets": random.random((30, raters)) < 0.4,
        "drop-outs": np.arange(30)[:, None] < random.integers(1, 40, raters),
    }[design]
    given = answers(graded(impressions(random, raters, level=level)), seen)
    assert np.mean([finds_anything(given, random.permutation(raters) < small) for _ in range(120)]) <= 0.05


def test_working_in_parts_changes_no_p(monkeypatch):
    first = np.arange(30) < 12
    given = answers(graded(impressions(np.random.default_rng(0), 30, images=31)))
    whole = compare(given, first, ~first)
    monkeypatch.setattr("emotionspace.stats.permutation.AT_ONCE", 20)
    assert_allclose(compare(given, first, ~first).p, whole.p, rtol=1e-5)


def test_a_small_group_with_a_wider_spread_rarely_differs():
    random, first = np.random.default_rng(0), np.arange(68) < 8
    tables = (impressions(random, 68, spread=np.where(first, 3, 1)) for _ in range(150))
    assert np.mean([finds_anything(answers(table), first) for table in tables]) <= 0.07


def test_two_raters_who_agree_prove_nothing():
    table = np.tile([5, 5, 1, 2, 1, 2, 1, 2, 1, 2], (20, 1))[..., None]
    first = np.arange(10) < 2
    found = compare(answers(table), first, ~first)
    assert_allclose([*found.p.flat, *found.scale_p], 2 / 45)
    assert not found.differs.any()


def test_planted_differences_are_found_and_few_findings_are_false():
    random, first = np.random.default_rng(0), np.arange(80) < 40
    shift = np.zeros((30, 3))
    shift[:5, 0], shift[:, 1] = 1, -0.6
    tables = (impressions(random, 80, scales=3) + shift[:, None] * first[:, None] for _ in range(100))
    found = [compare(answers(graded(table)), first, ~first) for table in tables]
    cells, scales = np.array([each.differs for each in found]), np.mean([each.scale_differs for each in found], axis=0)
    assert cells[:, :5, 0].mean() > 0.9
    assert np.mean(cells[:, shift == 0].sum(axis=1) / np.maximum(cells.sum(axis=(1, 2)), 1)) < 0.05
    assert scales[1] > 0.95 and scales[2] < 0.1


def test_q_is_benjamini_and_hochbergs_but_images_and_scales_share_one_chance_of_a_false_alarm():
    first = np.arange(40) < 20
    table = impressions(np.random.default_rng(0), 40)
    table[:3, first] += 1
    found = compare(answers(table), first, ~first)
    cells, scales = stats.false_discovery_control(found.p, axis=None), stats.false_discovery_control(found.scale_p)
    least = 2 * min(cells.min(), scales.min())
    assert least < 0.5
    assert_allclose(found.q.ravel(), np.maximum(cells, least))
    assert_allclose(found.scale_q, np.maximum(scales, least))


def test_the_scale_interval_of_a_complete_table_is_welchs_on_the_raters_means():
    first = np.arange(30) < 12
    table = impressions(np.random.default_rng(0), 30) + first[:, None]
    found, means = compare(answers(table), first, ~first), table.mean(axis=0)
    welch = stats.ttest_ind(means[first], means[~first], equal_var=False)
    assert_allclose([found.scale_low, found.scale_high], welch.confidence_interval())
    assert np.all(found.scale_p >= welch.pvalue * (1 - 1e-9))
    assert_allclose(found.mean, [table[:, first].mean(axis=1), table[:, ~first].mean(axis=1)])


def test_a_group_that_saw_pleasanter_images_does_not_rate_higher():
    random, first, pleasant = np.random.default_rng(0), np.arange(60) < 30, np.arange(30)[:, None] < 15
    table = impressions(random, 60, scales=1) + 3 * pleasant[..., None]
    given = answers(table, random.random((30, 60)) < np.where(pleasant == first, 0.9, 0.2))
    found = compare(given, first, ~first)
    design = np.column_stack([first[given.rater], np.eye(30)[given.stimulus]])
    assert_allclose(found.scale_difference, np.linalg.lstsq(design, given.grades)[0][0])
    assert found.scale_low < 0 < found.scale_high < 0.5


def test_what_a_group_did_not_rate_is_untestable():
    first = np.arange(20) < 10
    table = graded(impressions(np.random.default_rng(0), 20, scales=4))
    table[:, first, 1] = table[0, 1:10, 0] = table[..., 2] = np.nan
    table[..., 3] = 0.1
    found = compare(answers(table), first, ~first)
    assert_array_equal(found.n[:, 0], [[1, 0, 0, 10], [10, 10, 0, 10]])
    assert_array_equal(np.isnan(found.q[:2]), [[True] * 4, [False, True, True, True]])
    assert_array_equal(np.isnan(found.scale_q), [False, True, True, True])
    assert not found.differs[:, 1:].any() and not found.scale_differs[1:].any()


def test_unknown_raters_and_those_in_neither_group_are_ignored():
    given, rater = answers(graded(impressions(np.random.default_rng(0), 20))), np.arange(20)
    first, second = rater < 7, rater > 10
    unnamed = replace(given, rater=np.where(given.rater == 8, UNKNOWN, given.rater))
    expected = compare(given.of((first | second)[given.rater]), first, second)
    np.testing.assert_equal(asdict(compare(unnamed, first, second)), asdict(expected))


@pytest.mark.parametrize("slope, shift", [(1, 0), (-1, 6), (1e6, 0), (1e-6, 0), (0.1, 1000)])
def test_row_order_direction_units_and_the_order_of_the_groups_change_no_p(slope, shift):
    random, first = np.random.default_rng(0), np.arange(30) < 12
    given = answers(graded(impressions(random, 30) + first[:, None]), random.random((30, 30)) < 0.7)
    changed = replace(given, grades=slope * given.grades + shift).of(random.permutation(len(given.grades)))
    before, after = compare(given, first, ~first), compare(changed, ~first, first)
    assert_allclose(after.p, before.p, rtol=1e-5)
    assert_allclose(after.scale_p, before.scale_p, rtol=1e-5)
    assert_allclose(after.scale_difference, -slope * before.scale_difference)


def test_no_tiny_table_gives_a_warning_or_an_impossible_number():
    random = np.random.default_rng(0)
    for _ in range(150):
        images, raters = random.integers(1, 5), random.integers(4, 12)
        seen = random.random((images, raters)) < 0.6
        seen[random.integers(images, size=raters), np.arange(raters)] = True
        first = np.arange(raters) < random.integers(2, raters - 1)
        found = compare(answers(random.integers(1, 4, (images, raters, 2)), seen), first, ~first)
        assert not np.any((found.p <= 0) | (found.p > found.q + 1e-12) | (found.q > 1))
        assert not np.any((found.scale_low > found.scale_difference) | (found.scale_difference > found.scale_high))


def test_a_group_of_one_is_refused_however_many_gave_no_ratings():
    first = np.arange(10) < 7
    given = answers(np.ones((5, 10, 1)), np.arange(10) < 8)
    with pytest.raises(Refusal, match="second group is too small"):
        compare(given, first, ~first)


def test_overlapping_groups_are_refused():
    with pytest.raises(Refusal, match="overlap"):
        compare(answers(np.ones((5, 10, 1))), np.arange(10) < 6, np.arange(10) > 4)


def test_women_and_men_differ_on_some_oasis_photographs(real_data):
    oasis = read(real_data / "oasis")
    found = compare(oasis.answers, oasis.genders == "f", oasis.genders == "m")
    assert [name for (_, name), differs in zip(oasis.scales, found.differs.T, strict=True) if differs.any()] == [
        "arousal",
        "valence",
    ]
