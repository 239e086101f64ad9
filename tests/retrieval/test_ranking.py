import subprocess
import sys

import numpy as np
import pytest

from retrieval.ranking import Collection, quantise, rank, text_direction
from retrieval.ranking.feedback import SHORTLIST

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAN = np.nan
ASKED = {0: 1.0}


def pictures(count=600, scales=6, seed=0):
    """Scores, looks and subjects. The looks share a common part, and show the subject and scale 1."""
    rng = np.random.default_rng(seed)
    z, subjects = rng.normal(size=(count, scales)), rng.integers(5, size=count)
    centres, common, axis = rng.normal(size=(5, 48)), rng.normal(0, 2, 48), rng.normal(0, 0.3, 48)
    return z, rng.normal(centres[subjects] + common + np.outer(z[:, 1], axis), 0.7), subjects


@pytest.fixture(scope="module")
def world():
    z, vectors, subjects = pictures()
    return Collection(z, quantise(vectors)), subjects


def after_marking(images, wanted, marks=20, top=20, **options):
    """The ranking of the unmarked images, once the query's best have been marked by whether they are wanted."""
    scores, unseen = images.match(ASKED), np.ones(len(images), bool)
    shown = rank(images, scores, marks).rows
    unseen[shown] = False
    return rank(images, scores, top, shown[wanted[shown]], shown[~wanted[shown]], unseen, ASKED, **options)


def test_importing_needs_neither_scipy_nor_django():
    code = "import sys, retrieval.ranking; print(sorted({'scipy', 'pandas', 'django'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_match_is_the_weighted_sum_and_unknown_only_where_an_asked_scale_is():
    images = Collection(np.array([[1, 2, NAN], [NAN, 1, 0], [-1, 0.5, 3]]))
    for _ in range(2):  # the sum is built in place, and must leave the collection alone
        scores = images.match({0: 1, 1: -2})
        np.testing.assert_array_equal(scores, np.float32([-3, NAN, -2]), strict=True)


def test_quantising_keeps_cosines_and_treats_each_row_alone():
    vectors = pictures(50)[1] * np.logspace(-3, 3, 50)[:, None]
    rows = quantise(vectors)
    assert rows.dtype == np.int8
    np.testing.assert_array_equal(rows, np.vstack([quantise(vector[None]) for vector in vectors]))
    exact, rounded = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (vectors, rows.astype(float)))
    np.testing.assert_allclose(rounded @ rounded.T, exact @ exact.T, atol=0.005)


def test_a_vector_with_a_gap_is_stored_as_no_file():
    assert quantise(np.array([[1, NAN], [0, 0], [np.inf, 1], [2, -2]])).tolist() == [[0, 0]] * 3 + [[127, -127]]


def test_resemblance_is_the_standardised_cosine_of_looks_on_disk(tmp_path):
    z, vectors, _ = pictures()
    vectors[7] = NAN
    np.save(tmp_path / "looks.npy", quantise(vectors))
    cosines = vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)
    scores = Collection(z, np.load(tmp_path / "looks.npy", mmap_mode="r")).resemblance(vectors[0])
    np.testing.assert_allclose(scores, (cosines - np.nanmean(cosines)) / np.nanstd(cosines), atol=0.05)
    assert np.flatnonzero(np.isnan(scores)).tolist() == [7]


@pytest.mark.parametrize("looks", [None, np.zeros((4, 8), np.int8)])
def test_without_files_nothing_resembles_a_vector(looks):
    images = Collection(np.eye(4), looks)
    assert np.isnan([images.resemblance(np.ones(8)), images.like_vector(np.ones(8))]).all()


def test_images_like_an_example_share_its_subject_and_its_feeling(world):
    images, subjects = world
    first, *rest = rank(images, images.like([3]), 21).rows
    distances = np.linalg.norm(images.z - images.z[3], axis=1)
    assert first == 3
    assert (subjects[rest] == subjects[3]).all()
    assert distances[rest].max() < np.median(distances)


def test_an_example_is_compared_in_whichever_way_is_known():
    z = np.array([[NAN, NAN], [1, 1], [1, 0.9], [-1, -1], [NAN, NAN]])
    images = Collection(z, quantise(np.array([[1, 0.1], [0, 0], [0, 1], [1, 0], [0, 0]])))
    assert set(rank(images, images.like([0]), 2).rows) == {0, 3}
    assert rank(images, images.like([1]), 5).rows.tolist() == [1, 2, 3]


def test_gaps_do_not_make_an_image_like_an_average_example():
    assert np.argsort(-Collection(np.array([[0, 0, 0], [0, NAN, NAN], [0, 0.5, 0.5]])).like([0])).tolist() == [0, 2, 1]


def test_an_uploaded_image_finds_those_that_feel_as_it_looks():
    z, vectors, subjects = pictures()
    upload = z[:, 1].argmax()
    others = np.arange(len(z)) != upload
    images = Collection(z[others], quantise(vectors[others]))
    unrated = Collection(np.full_like(images.z, NAN), quantise(vectors[others]))
    found, by_look = (rank(c, c.like_vector(vectors[upload]), 40).rows for c in (images, unrated))
    assert np.mean(subjects[others][found] == subjects[upload]) > 0.7
    assert images.z[found, 1].mean() > images.z[by_look, 1].mean() + 0.1


@pytest.mark.parametrize("top", [0, 1, 50, 3000, 30_000])
@pytest.mark.parametrize("layout", ["distinct", "ties", "best rows sampled", "all unknown"])
def test_without_marks_the_order_is_a_stable_sort_of_the_allowed_scores(top, layout):
    rng = np.random.default_rng(0)
    scores, allowed = rng.normal(size=20_000).astype(np.float32), rng.random(20_000) < 0.7
    scores[rng.random(20_000) < (1 if layout == "all unknown" else 0.2)] = NAN
    scores = scores.round() if layout == "ties" else scores
    scores[::61] += 10 * (layout == "best rows sampled")
    expected = [row for row in np.argsort(-scores, kind="stable") if allowed[row] and not np.isnan(scores[row])][:top]
    ranking = rank(Collection(scores[:, None]), scores, top, allowed=allowed)
    assert (ranking.rows.tolist(), ranking.moved.tolist()) == (expected, [0])
    np.testing.assert_array_equal(ranking.scores, scores[expected], strict=True)


@pytest.mark.parametrize("end", [1, -1])
def test_marks_reveal_a_wish_for_another_scale_and_name_it_alone(world, end):
    images, _ = world
    wanted = end * images.z[:, 2] > 0.3
    ranking = after_marking(images, wanted, marks=30)
    assert wanted[ranking.rows].mean() >= 0.9
    assert images.z[ranking.rows, 0].mean() > 0.9
    assert np.sign(ranking.moved).tolist() == [0, 0, end, 0, 0, 0]
    assert wanted[rank(images, images.match(ASKED) + images.z @ ranking.moved, 20).rows].mean() >= 0.7


def test_marks_reveal_a_subject_that_no_scale_holds(world):
    images, subjects = world
    with_looks, without = (after_marking(c, subjects == 1, top=10).rows for c in (images, Collection(images.z)))
    assert np.mean(subjects[with_looks] == 1) >= 0.9
    assert np.mean(subjects[without] == 1) <= 0.5


def test_a_few_wrong_marks_do_not_hide_the_wish(world):
    images, _ = world
    wanted = images.z[:, 2] > 0
    marked = wanted.copy()
    marked[rank(images, images.match(ASKED), 30).rows[::8]] ^= True
    assert wanted[after_marking(images, marked, marks=30).rows].mean() >= 0.8


def test_marks_that_agree_with_the_query_add_no_scale(world):
    images, _ = world
    order = rank(images, images.match(ASKED), len(images)).rows
    assert not rank(images, images.match(ASKED), 20, order[:10], order[-10:], asked=ASKED).moved.any()


def test_marks_against_the_query_cannot_turn_it_round(world):
    images, _ = world
    scores = images.match(ASKED)
    order = rank(images, scores, len(images)).rows
    rows = rank(images, scores, 40, order[-20:], order[:20], asked=ASKED).rows
    assert scores[rows[20:]].mean() > 0.8


def test_liked_images_lead_and_disliked_ones_come_last(world):
    images, _ = world
    scores = images.match(ASKED)
    order = rank(images, scores, len(images)).rows
    ranking = rank(images, scores, len(images), [order[400]], [order[0]])
    assert (ranking.rows[0], ranking.rows[-1]) == (order[400], order[0])
    assert (np.diff(ranking.scores) <= 0).all()
    np.testing.assert_array_equal(scores, images.match(ASKED))


def test_repeated_contradictory_and_reordered_marks_change_nothing(world):
    images, _ = world
    plain, messy = (rank(images, images.match(ASKED), 50, *m) for m in [([1, 2], [3]), ([2, 9, 1, 2], [9, 3])])
    np.testing.assert_array_equal([plain.rows, plain.scores], [messy.rows, messy.scores])


@pytest.mark.parametrize(("liked", "disliked"), [([0], []), ([], [1]), ([0, 1, 2], []), ([], [0, 1, 2]), ([2], [0])])
@pytest.mark.parametrize("looks", [None, [[0, 0]] * 3, [[5, 1]] * 3, [[9, 1], [0, 0], [-4, 7]]])
@pytest.mark.parametrize(
    "z", [[[1], [0], [-1]], [[0, 0]] * 3, [[NAN, NAN], [1, NAN], [-1, NAN]], [[NAN, 1], [NAN, 0], [NAN, -1]]]
)
def test_the_smallest_collections_rank_every_image_that_has_a_score(z, looks, liked, disliked):
    images = Collection(np.array(z, float), None if looks is None else np.int8(looks))
    scores = images.match(ASKED)
    ranking = rank(images, scores, 10, liked, disliked, asked=ASKED)
    assert sorted(ranking.rows) == np.flatnonzero(~np.isnan(scores)).tolist()
    assert np.isfinite([*ranking.scores, *ranking.moved]).all()


def test_two_hundred_marks_pin_the_wish_down(world):
    images, _ = world
    wanted = images.z[:, 2] + images.z[:, 3] > 0.5
    assert wanted[after_marking(images, wanted, marks=200, top=10).rows].all()


@pytest.fixture(scope="module")
def large():
    z, vectors, subjects = pictures(10 * SHORTLIST)
    return Collection(z, quantise(vectors)), subjects


def test_the_shortlist_keeps_the_exact_best(large):
    images, subjects = large
    for wanted in [images.z[:, 2] > 0.5, subjects == 2]:
        pruned, exact = (after_marking(images, wanted, prune=prune).rows for prune in (True, False))
        assert np.isin(exact, pruned).mean() >= 0.95
        assert wanted[pruned].mean() >= 0.8


def test_only_an_unpruned_ranking_looks_past_the_shortlist():
    images = Collection(np.column_stack([np.zeros(2 * SHORTLIST), np.linspace(-2, 2, 2 * SHORTLIST)]))
    marks = [len(images) - 1], [0]
    pruned, exact = (rank(images, images.match(ASKED), 2, *marks, prune=prune).rows[1] for prune in (True, False))
    assert pruned < 1.1 * SHORTLIST < exact


def test_a_filter_is_applied_before_the_shortlist_and_to_marked_images(large):
    images, _ = large
    scores = images.match(ASKED)
    poor, better = np.flatnonzero(scores < -2)[0], np.flatnonzero(scores > 1)[0]
    rows = rank(images, scores, 30, [poor, better], allowed=scores < 0).rows
    assert (len(rows), rows[0]) == (30, poor)
    assert (scores[rows] < 0).all()


def test_a_text_is_one_unit_vector_from_at_most_three_prompts():
    prompts = []

    def embed(texts):
        prompts.extend(texts)
        return np.eye(len(texts), 4)

    direction = text_direction(" A  {Beach}", embed)
    assert 1 <= len(prompts) <= 3
    assert all("a {beach}" in prompt for prompt in prompts)
    np.testing.assert_allclose(direction[: len(prompts)], len(prompts) ** -0.5, rtol=1e-6)
