"""Variance components, intraclass correlations and split halves."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.human_ratings import read
from emotionspace.stats import components
from emotionspace.stats.answers import UNKNOWN, Answers
from emotionspace.stats.components import MOMENTS, REML
from emotionspace.stats.reliability import FORMS, reliability

R = json.loads((Path(__file__).parents[2] / "fixtures/reliability.json").read_text())
PARTS = ("image", "rater", "residual")
ONE_WAY, TWO_WAY = [0, 3], [1, 2, 4, 5]
nan = np.nan


def answers(table):
    """From images by raters."""
    table = np.array(table, float)
    image, rater = np.nonzero(~np.isnan(table))
    return Answers(image, rater, table[image, rater, None], *table.shape)


def simulate(random, seen, variances=(1, 0.5, 1)):
    image, rater, residual = np.sqrt(variances)
    table = random.normal(0, image, (len(seen), 1)) + random.normal(0, rater, seen.shape[1])
    return answers(np.where(seen, table + random.normal(0, residual, seen.shape), nan))


def parts(found, scale=0):
    return [getattr(found, part)[scale] for part in PARTS]


@pytest.mark.parametrize("name", R)
def test_components_equal_lme4(name):
    found = reliability(answers(R[name]["table"]))
    assert_allclose(parts(found), [R[name]["crossed"][part] for part in PARTS], rtol=1e-4, atol=1e-6)
    assert found.method[0] == REML


@pytest.mark.parametrize("name", [name for name in R if "psych" in R[name]])
def test_a_complete_table_gives_the_iccs_and_bounds_of_psych(name):
    found = reliability(answers(R[name]["table"]))
    assert found.complete[0]
    assert_allclose(found.icc[..., 0], R[name]["psych"], rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", [name for name in R if "icc" in R[name]])
def test_a_table_with_gaps_gives_the_iccs_of_its_components(name):
    found = reliability(answers(R[name]["table"]))
    value, low, high = found.icc[..., 0].T
    assert not found.complete[0]
    assert_allclose(value, R[name]["icc"], atol=1e-5)
    assert found.ratings_per_image[0] == pytest.approx(R[name]["khat"])
    assert np.all((low >= 0) & (low <= value) & (value < high) & (high < 1))


def test_textures_give_the_iccs_and_bounds_of_psych(real_data):
    reference = json.loads((real_data.parent / "reference/psych.json").read_text())["textures"]["icc"]
    textures = read(real_data / "textures")
    found = reliability(textures.answers)
    for scale, words in enumerate(textures.scales):
        rows = reference["|".join(words)]
        assert tuple(row["type"] for row in rows) == FORMS
        expected = [[row["ICC"], row["lower bound"], row["upper bound"]] for row in rows]
        assert_allclose(found.icc[..., scale], expected, atol=1e-6)


def test_oasis_gives_the_components_of_lme4(real_data):
    reference = json.loads((real_data.parent / "reference/psych.json").read_text())["oasis"]["variance_components"]
    oasis = read(real_data / "oasis")
    found = reliability(oasis.answers)
    for scale, (_, name) in enumerate(oasis.scales):
        assert_allclose(parts(found, scale), [reference[name][part] for part in PARTS], rtol=1e-4)


def test_one_gap_hardly_moves_the_intervals():
    whole = simulate(np.random.default_rng(0), np.ones((40, 15), bool))
    assert_allclose(reliability(whole.of(np.arange(1, 600))).icc, reliability(whole).icc, atol=0.004)


def test_intervals_cover_the_truth_when_raters_see_subsets(monkeypatch):
    monkeypatch.setattr("emotionspace.stats.split_half.SPLITS", 50)
    random = np.random.default_rng(0)
    seen = random.random((40, 30)).argsort(axis=1) < 4
    shared = (seen @ seen.T.astype(float))[~np.eye(40, dtype=bool)].mean()
    truth = 1 / (1 + np.array([1.5, 1, 1.5 / 4, 0.5 * (1 / 4 - shared / 16) + 1 / 4]))
    _, low, high = np.array([reliability(simulate(random, seen)).icc[TWO_WAY, :, 0] for _ in range(300)]).T
    assert_allclose(((truth > low.T) & (truth < high.T)).mean(axis=0), 0.95, atol=0.03)


def test_a_table_too_large_for_reml_gets_nearly_the_same_numbers_and_says_how(monkeypatch):
    random = np.random.default_rng(0)
    given = simulate(random, random.random((200, 300)) < 0.1)
    exact = reliability(given)
    monkeypatch.setattr(components, "affordable", lambda layout: False)
    cheap = reliability(given)
    assert (exact.method[0], cheap.method[0]) == (REML, MOMENTS)
    assert_allclose(parts(cheap), parts(exact), rtol=0.05)
    assert_allclose(cheap.icc, exact.icc, atol=0.015)


def test_split_half_of_two_raters_is_their_corrected_correlation():
    table = np.array(R["complete, two raters"]["table"], float)
    table[0, 0] = nan
    r = np.corrcoef(table[1:].T)[0, 1]
    assert_allclose(reliability(answers(table)).split_half[:, 0], 2 * r / (1 + r))


@pytest.mark.parametrize("share", [1, 0.1])
def test_split_half_estimates_the_consistency_of_the_means(share):
    random = np.random.default_rng(0)
    found = reliability(simulate(random, random.random((150, 200)) < share, (0.2, 0.5, 1)))
    mean, low, high = found.split_half[:, 0]
    assert low < mean < high
    assert mean == pytest.approx(found.icc[5, 0, 0], abs=0.03)


def test_only_the_split_half_depends_on_the_seed():
    given = answers(R["random gaps"]["table"])
    one, again, other = (reliability(given, seed) for seed in (1, 1, 2))
    assert_array_equal(one.split_half, again.split_half)
    assert_array_equal(one.icc, other.icc)
    assert one.split_half[0] != other.split_half[0]


@pytest.mark.parametrize("slope, shift", [(1, 0), (-1, 6), (1e6, 0), (1e-6, 0), (1, 1e6)])
def test_row_order_direction_and_units_change_nothing(slope, shift):
    given = answers(R["random gaps"]["table"])
    changed = replace(given, grades=slope * given.grades + shift)
    before = reliability(given)
    after = reliability(changed.of(np.random.default_rng(0).permutation(len(given.grades))))
    assert_allclose(after.icc, before.icc, atol=1e-6)
    assert_allclose(after.split_half, before.split_half, atol=1e-6)
    assert_allclose(parts(after), slope**2 * np.array(parts(before)), rtol=1e-5)


@pytest.mark.parametrize("raters", ["all unknown", "one unknown", "one rating each"])
@pytest.mark.parametrize("name", ["complete", "drop-outs"])
def test_without_raters_to_follow_only_the_one_way_forms_exist(name, raters):
    given = answers(R[name]["table"])
    rows = np.arange(len(given.rater))
    rater = {"all unknown": 0 * rows + UNKNOWN, "one unknown": np.where(rows, given.rater, UNKNOWN)}.get(raters, rows)
    found, expected = reliability(replace(given, rater=rater, raters=len(rows))), R[name]["one_way"]
    assert_allclose(parts(found), [expected["image"], nan, expected["residual"]], rtol=1e-4)
    assert_allclose(found.icc[ONE_WAY], reliability(given).icc[ONE_WAY])
    assert np.isnan(found.icc[TWO_WAY]).all()
    assert not found.complete[0]


@pytest.mark.parametrize(
    "table",
    [[[1], [2], [4]], [[1, 2, 4]], [[1, nan], [3, nan], [nan, 2], [nan, 5]], [[3]], [[nan]]],
    ids=["one rater", "one image", "one rating an image", "one rating", "no rows"],
)
def test_too_few_ratings_give_no_numbers(table):
    found = reliability(answers(table))
    assert np.isnan([*parts(found), *found.icc.flat, *found.split_half.flat]).all()


def test_a_constant_or_unanswered_scale_has_no_reliability_and_leaves_the_others_alone():
    given = answers(R["random gaps"]["table"])
    found = reliability(replace(given, grades=given.grades * [0, nan, 1] + [0.1, 0, 0]))
    assert_array_equal([parts(found, 0), parts(found, 1)], [[0, 0, 0], [nan, nan, nan]])
    assert np.isnan(found.icc[..., :2]).all() and np.isnan(found.split_half[:, :2]).all()
    assert_array_equal(found.raters, [10, 0, 10])
    assert_array_equal(found.icc[..., 2:], reliability(given).icc)


@pytest.mark.parametrize("gap", [0, nan])
def test_raters_who_differ_only_by_an_offset_are_perfectly_consistent(gap):
    table = np.add.outer([1.0, 2, 4, 7], [0, 1, 3])
    table[0, 0] += gap
    found = reliability(answers(table))
    assert found.residual[0] == 0
    assert_allclose(found.icc[2], 1)
    assert 0 < found.icc[1, 1, 0] < found.icc[1, 0, 0] < found.icc[1, 2, 0] < 1


def test_no_tiny_table_gives_a_warning_or_an_impossible_number(monkeypatch):
    monkeypatch.setattr("emotionspace.stats.split_half.SPLITS", 50)
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = random.integers(1, 6, 2)
        found = reliability(answers(np.where(random.random(shape) < 0.8, random.integers(1, 4, shape), nan)))
        value, low, high = found.icc[..., 0].T
        assert not np.any((low > value) | (value > high) | (high > 1))
        assert not np.isinf(found.icc).any() and not np.any(np.array(parts(found)) < 0)


def test_a_result_without_scales_can_be_stored_without_pickling(tmp_path):
    given = replace(answers([[1, 2]]), grades=np.empty((2, 0)))
    np.savez(tmp_path / "stored.npz", **asdict(reliability(given)))
    with np.load(tmp_path / "stored.npz") as stored:
        assert {stored[name].shape for name in stored} == {(0,), (3, 0), (6, 3, 0)}
