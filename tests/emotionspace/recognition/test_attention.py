import io

import numpy as np
import pytest
from PIL import Image
from scipy.optimize import approx_fprime
from sklearn.base import clone

from emotionspace.recognition.attention import (
    AttentionNetwork,
    attend,
    emotion_question,
    map_estimator,
    network,
    overlay,
    read_off,
)
from emotionspace.recognition.attention.objective import HIDDEN, Objective
from emotionspace.recognition.contest import choose
from emotionspace.vision.regions import GRID, REGIONS, split

CHANNELS = 8
LABELS = ["joy", "fear", "surprise"]
EVEN = np.full(REGIONS, 1 / REGIONS)


def rows(vectors, saliency=EVEN):
    return np.hstack([vectors.reshape(len(vectors), -1), np.broadcast_to(saliency, (len(vectors), REGIONS))])


def planted(count, seed=0):
    """Every region shows some emotion in channels 1 to 3, but people feel that of the one marked in channel 0."""
    rng, images = np.random.default_rng(seed), np.arange(count)
    vectors, shown = rng.normal(0, 0.1, (count, REGIONS, CHANNELS)), rng.integers(3, size=(count, REGIONS))
    vectors[:, :, 1:4] += np.eye(3)[shown]
    where = rng.integers(REGIONS, size=count)
    vectors[images, where, 0] += 1
    return vectors, 10 * np.eye(3)[shown[images, where]], where


@pytest.fixture(scope="module")
def trained():
    vectors, Y, _ = planted(200)
    return AttentionNetwork(pull=0).fit(rows(vectors), Y)


@pytest.mark.parametrize(("pull", "guidance"), [(0, 0), (0.5, 0), (0.5, 1)])
def test_the_gradient_matches_finite_differences(pull, guidance):
    rng = np.random.default_rng(0)
    regions, saliency, Y = rng.normal(size=(6, 5, 7)), rng.dirichlet(np.ones(5), 6), rng.poisson(2, (6, 3))
    objective = Objective(regions, saliency, Y, spread=0.7, freedom=0.4, pull=pull, guidance=guidance)
    point = rng.normal(0, 0.5, HIDDEN * (7 + 2) + 4 * 3 + 1 + 3)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda at: objective(at)[0]), abs=1e-3)


def test_a_planted_region_is_attended_in_new_images(trained):
    vectors, Y, where = planted(100, seed=1)
    probabilities, attention = attend(trained.arrays(), rows(vectors))
    assert attention.shape == (100, GRID, GRID) and attention.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)
    assert np.mean(attention.reshape(100, -1).argmax(axis=1) == where) > 0.95
    assert np.mean(probabilities.argmax(axis=1) == Y.argmax(axis=1)) > 0.95


def test_mean_pooling_attends_evenly_and_misses_the_planted_region():
    vectors, Y, _ = planted(300)
    pooling = AttentionNetwork(guidance=0, steps=0).fit(rows(vectors[:200]), Y[:200])
    assert pooling.attention(rows(vectors[200:])) == pytest.approx(1 / REGIONS)
    assert np.mean(pooling.predict_proba(rows(vectors[200:])).argmax(axis=1) == Y[200:].argmax(axis=1)) < 0.6


def test_hiding_the_attended_regions_moves_the_prediction_more_than_hiding_random_ones(trained):
    vectors, _, _ = planted(100, seed=1)
    before, attention = attend(trained.arrays(), rows(vectors))

    def moved(priority):
        hidden = priority >= np.sort(priority, axis=1)[:, [-5]]
        return np.abs(trained.predict_proba(rows(vectors * ~hidden[:, :, None])) - before).sum(axis=1).mean()

    assert moved(attention.reshape(100, -1)) > 4 * moved(np.random.default_rng(0).random((100, REGIONS)))


def test_the_regulariser_pulls_the_attention_towards_saliency():
    vectors, Y, _ = planted(150)
    saliency = np.exp(5 * vectors[:, :, 4])
    saliency /= saliency.sum(axis=1, keepdims=True)
    X = rows(vectors, saliency)
    maps = [AttentionNetwork(pull=pull, guidance=0).fit(X[:100], Y[:100]).attention(X[100:]) for pull in (0, 0.05, 5)]
    free, pulled, held = (np.sum((each.reshape(50, -1) - saliency[100:]) ** 2) for each in maps)
    assert free > pulled > held and held < np.sum((EVEN - saliency[100:]) ** 2) / 5


def test_guided_attention_starts_as_the_saliency():
    vectors, Y, _ = planted(20)
    saliency = np.random.default_rng(0).dirichlet(np.ones(REGIONS), 20)
    X = rows(vectors, saliency)
    assert AttentionNetwork(steps=0).fit(X, Y).attention(X).reshape(20, -1) == pytest.approx(saliency, abs=1e-5)


def test_the_emotions_names_help_when_images_are_few():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(215, 1, 60)) + rng.normal(0, 0.1, (215, REGIONS, 60))
    X, Y = rows(vectors), np.eye(3)[vectors[:, 0, :3].argmax(axis=1)]
    hinted, plain = (
        np.mean(AttentionNetwork(directions).fit(X[:15], Y[:15]).predict_proba(X[15:]).argmax(1) == Y[15:].argmax(1))
        for directions in (np.eye(3, 60, dtype=np.float32), None)
    )
    assert hinted > plain + 0.15


def test_the_arrays_are_plain_and_serve_one_image_at_a_time(trained):
    file, X = io.BytesIO(), rows(planted(3)[0]).astype(np.float16)
    np.savez(file, allow_pickle=False, **trained.arrays())
    probabilities, attention = attend(np.load(io.BytesIO(file.getvalue())), X[1:2])
    assert probabilities == pytest.approx(trained.predict_proba(X)[1:2], abs=1e-5)
    assert attention == pytest.approx(trained.attention(X)[1:2], abs=1e-5)


def test_a_clone_learns_the_same_and_leaves_its_input_alone():
    vectors, Y, _ = planted(20)
    X = rows(vectors).astype(np.float32)
    first = map_estimator().fit(X, Y)
    assert np.array_equal(clone(first).fit(X, Y).predict_proba(X), first.predict_proba(X))
    assert np.array_equal(X, rows(vectors).astype(np.float32))


@pytest.mark.parametrize(
    "Y",
    [
        np.eye(2)[np.arange(10) % 2],
        np.eye(50)[:10],
        np.eye(3)[np.zeros(10, int)],
        np.eye(3)[np.arange(10) % 3] * 10_000,
        np.eye(10, 3),
        np.zeros((10, 3)),
        np.eye(2),
    ],
    ids=["one vote each", "fifty emotions", "one emotion", "many votes", "images without", "no votes", "two images"],
)
@pytest.mark.parametrize("alike", [False, True])
def test_awkward_studies_give_proper_probabilities(Y, alike):
    X = rows(planted(len(Y))[0])
    X[:] = X[0] if alike else X
    probabilities = map_estimator().fit(X, Y).predict_proba(rows(planted(5, seed=1)[0]))
    assert np.isfinite(probabilities).all() and probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_an_unreadable_image_gets_even_attention(trained):
    blank = np.full((1, REGIONS * (CHANNELS + 1)), np.nan)
    assert trained.attention(blank) == pytest.approx(1 / REGIONS)
    assert not split(blank)[0].any()


def test_a_large_study_is_sampled(monkeypatch):
    monkeypatch.setattr(network, "MOST_IMAGES", 150)
    vectors, Y, _ = planted(600)
    probabilities = AttentionNetwork(pull=0).fit(rows(vectors), Y).predict_proba(rows(vectors))
    assert np.mean(probabilities.argmax(axis=1) == Y.argmax(axis=1)) > 0.9


def test_polarity_is_read_from_the_emotions_that_have_one():
    top, positive = read_off(np.array([[0.1, 0.3, 0.6], [0.6, 0.2, 0.2], [0, 0, 1]]), LABELS)
    assert top.tolist() == [2, 0, 2] and positive == pytest.approx([0.25, 0.75, 0.5])
    assert read_off(np.array([0.6, 0.2, 0.2]), LABELS) == pytest.approx((0, 0.75))
    assert np.isnan(read_off(np.array([[0.5, 0.5]]), ["fear", "anger"])[1]).all()


def test_accuracy_leaves_out_images_without_one_winner():
    Y = np.array([[3, 1, 0], [0, 2, 0], [2, 2, 0], [0, 0, 0], [0, 0, 1]], float)
    predicted = np.tile([0.5, 0.25, 0.25], (5, 1))
    entropy, top, polarity = (m.of(Y, predicted) for m in emotion_question({}, None, LABELS, False).measures)
    assert entropy == pytest.approx(np.log(2) * np.array([1.25, 2, 1.5, np.nan, 2]), nan_ok=True)
    assert top == pytest.approx([1, 0, np.nan, np.nan, 0], nan_ok=True)
    assert polarity == pytest.approx([1, 0, np.nan, np.nan, np.nan], nan_ok=True)
    assert np.isnan(emotion_question({}, None, ["fear", "anger", "x"], False).measures[2].of(Y, predicted)).all()


@pytest.mark.parametrize("with_regions", [False, True])
def test_the_contest_is_won_by_a_method_that_can_see_the_emotion(with_regions):
    vectors, Y, _ = planted(100)
    features = np.random.default_rng(0).normal(size=(100, 3)) + (0 if with_regions else Y)
    inputs = {"features": features} | ({"regions": rows(vectors)} if with_regions else {})
    question = emotion_question({"colour": slice(0, 3)}, None, LABELS, with_regions)
    winner = choose(question, inputs, Y, np.arange(100))
    assert winner.name.startswith("Attention" if with_regions else ("Ridge", "Gaussian"))


def drawn(attention, size=(280, 140), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size, "white").save(file, "PNG")
    return Image.open(io.BytesIO(overlay(file.getvalue(), attention)))


def test_the_overlay_lights_the_attended_region_and_dims_the_rest_smoothly():
    attention = np.full((GRID, GRID), 0.01)
    attention[1, 5] = 0.52
    picture = drawn(attention)
    grey = np.asarray(picture.convert("L"), float)
    assert (picture.format, picture.size) == ("JPEG", (280, 140))
    assert grey[30, 220] > 245 and grey[110, 60] < 100
    assert np.abs(np.diff(grey, axis=1)).max() < 15


def test_even_attention_dims_nothing():
    assert np.asarray(drawn(EVEN.reshape(GRID, GRID))).min() > 250


@pytest.mark.parametrize(("size", "mode"), [((1, 1), "L"), ((3000, 2), "RGBA"), ((40, 30), "P")])
def test_the_overlay_takes_any_image(size, mode):
    assert max(drawn(np.eye(GRID) / GRID, size, mode).size) <= 960
