import weakref
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import rel_entr, softmax
from sklearn import metrics
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.mixture import GaussianMixture

from emotionspace.recognition.contest import fitted, hold_contest
from emotionspace.recognition.scenes import (
    applies,
    category_question,
    multilabel,
    semantic,
    svm,
    tag_question,
    tags_of,
)
from emotionspace.recognition.scenes.bags import BagOfTopics, BagOfWords
from emotionspace.recognition.scenes.baselines import FeatureMachine
from emotionspace.recognition.scenes.bottleneck import agglomerate
from emotionspace.recognition.scenes.calibration import Calibration
from emotionspace.recognition.scenes.context import affinities, relabel
from emotionspace.recognition.scenes.grids import neighbours, pair_counts
from emotionspace.recognition.scenes.memo import shared
from emotionspace.recognition.scenes.mlknn import MLKNN
from emotionspace.recognition.scenes.plsa import PLSA
from emotionspace.recognition.scenes.svm import Machine, gaussian
from emotionspace.recognition.scenes.taggers import TopicNeighbours
from emotionspace.recognition.words import Words
from emotionspace.vision.patches import DEPTH, GRID, WIDTH

VIEWS = {"colour": slice(0, 4), "pooled": slice(4, 12)}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def painted(rng, kinds, noise=0.02):
    """Rows of patches from grids that say which of a few looks each patch has."""
    looks = rng.random((kinds.max() + 1, DEPTH))
    return (looks[kinds] + rng.normal(0, noise, (*kinds.shape, DEPTH))).reshape(len(kinds), WIDTH).astype(np.float16)


def study(rng, classes):
    """Each class has its own features and its own look of patch, beside one that all share."""
    kinds = (classes[:, None, None] + 1) * (rng.random((len(classes), GRID, GRID)) < 0.5)
    features = rng.normal(size=(classes.max() + 1, 12))[classes] + rng.normal(0, 0.2, (len(classes), 12))
    return {"features": features, "patches": painted(rng, kinds)}


def documents(rng):
    topics = np.kron(np.eye(4), np.full(10, 0.1))
    mixes = rng.dirichlet(np.full(4, 0.2), 200)
    return topics, mixes, rng.multinomial(300, mixes @ topics).astype(np.float32)


def information(joint):
    return rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()


def merged(joint, groups):
    return np.eye(groups.max() + 1)[groups].T @ joint


def test_em_never_lowers_the_likelihood(rng):
    counts = rng.poisson(rng.gamma(0.5, 4, (60, 40))).astype(np.float32)
    with pytest.warns(ConvergenceWarning):
        model = PLSA(5, tol=-np.inf, max_iter=60).fit(counts)
    assert np.diff(model.likelihoods_).min() > 0


def test_planted_topics_and_their_mixes_are_recovered(rng):
    topics, mixes, counts = documents(rng)
    model = PLSA(4).fit(counts)
    order = (topics @ model.tokens_.T).argmax(axis=1)
    assert model.tokens_[order] == pytest.approx(topics, abs=0.02)
    assert np.abs(model.transform(counts)[:, order] - mixes).mean() < 0.02


def test_each_merge_is_the_cheapest_and_costs_the_information_it_claims(rng):
    joint = rng.dirichlet(np.full(36, 0.5)).reshape(9, 4)
    costs = agglomerate(joint, 1)[1]
    stages = [merged(joint, agglomerate(joint, size)[0]) for size in range(9, 0, -1)]
    for cost, (before, after) in zip(costs, pairwise(stages), strict=True):
        assert information(before) - information(after) == pytest.approx(cost)
        words = np.arange(len(before))
        others = [merged(before, np.where(words == b, a, words)) for b in words for a in range(b)]
        assert information(after) == pytest.approx(max(map(information, others)))


def test_the_mixtures_coefficients_give_its_density(rng):
    points = rng.normal(size=(300, 3)) + 4 * rng.integers(2, size=(300, 1))
    logs = semantic.mixture_terms(mixture := GaussianMixture(2, covariance_type="diag", random_state=0).fit(points))
    density = np.exp(np.column_stack([points**2, points, np.ones(300)]) @ logs.T).sum(axis=1)
    assert np.log(density) == pytest.approx(mixture.score_samples(points))


def test_semantic_words_join_unlike_patches_that_mean_the_same(rng):
    classes = np.arange(12) % 2
    X = painted(rng, 3 * classes[:, None, None] + rng.integers(3, size=(12, GRID, GRID)))
    words = semantic.SemanticWords(X, np.eye(2)[classes], size=2, seed=0).grids(X)
    assert (words == (classes ^ words[0, 0, 0])[:, None, None]).all()


def test_psi_is_the_pointwise_mutual_information_of_neighbours():
    # Two edges join 0 and 1, one 0 and 0, and one 1 and 1: each ordered pair is counted twice.
    assert affinities(np.array([[[0, 0], [1, 1]]]), 2) == pytest.approx(np.zeros((2, 2)))
    chessboard = np.array([[[0, 1], [1, 0]]])
    assert affinities(chessboard, 2) == pytest.approx(np.log(np.array([[1, 5], [5, 1]]) / 12 * 4))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_icm_never_lowers_its_objective_and_ends_where_no_patch_can_raise_it(rng):
    evidence, psi = rng.normal(size=(1, 7, 6, 4)), rng.normal(size=(4, 4))
    psi += psi.T

    def objective(labels):
        return np.take_along_axis(evidence, labels[..., None], -1).sum() + 0.7 * psi[neighbours(labels)].sum()

    path = [objective(relabel(evidence, psi, 0.7, sweeps)) for sweeps in range(10)]
    assert np.diff(path).min() >= 0 and path[-1] > path[1] > path[0]
    for *place, topic in np.ndindex(evidence.shape):
        labels = relabel(evidence, psi, 0.7)
        labels[*place] = topic
        assert objective(labels) <= path[-1] + 1e-9


def test_icm_warns_when_it_runs_out_of_sweeps(rng):
    with pytest.warns(ConvergenceWarning):
        relabel(rng.normal(size=(1, 9, 9, 4)), np.eye(4), 2, sweeps=1)


def test_without_context_each_patch_takes_its_likeliest_topic(rng):
    X = study(rng, classes := np.arange(16) % 4)["patches"]
    bag = BagOfTopics(beta=0).fit(X, np.eye(4)[classes])
    topics = bag.topics_
    posterior = topics.model.tokens_.T[topics.vocabulary.grids(X)] * topics.mixes(X)[:, None, None]
    chosen = np.take_along_axis(posterior, topics.labels(X, bag.psi_, 0)[..., None], -1)[..., 0]
    assert chosen == pytest.approx(posterior.max(axis=-1), rel=1e-4)


def test_planted_context_is_learned_and_mends_noisy_labels(rng):
    truth = np.kron(rng.integers(3, size=(20, 2, 2)), np.ones((8, 8), int))
    evidence = 2 * np.eye(3)[truth] + rng.normal(size=(*truth.shape, 3))
    psi = affinities(plain := evidence.argmax(axis=-1), 3)
    assert (np.sign(psi) == 2 * np.eye(3) - 1).all()
    assert np.mean(plain == truth) < 0.9 and np.mean(relabel(evidence, psi, 1) == truth) > 0.98


def test_pairs_are_counted_whichever_way_round_they_lie():
    # The columns are 00, 01, 11, 02, 12 and 22.
    assert pair_counts(np.array([[[0, 1], [1, 2]]]), 3).tolist() == [[0, 2, 0, 0, 2, 0]]


def test_only_pairs_of_words_see_composition(rng):
    classes, (rows, columns) = np.arange(60) % 2, np.indices((GRID, GRID))
    X = painted(rng, np.array([(rows + columns) % 2, rows // 8])[classes], noise=0)
    Y = np.eye(2)[classes]
    paired, single = (TopicNeighbours(pairs).fit(X[:40], Y[:40]).predict_proba(X[40:]) for pairs in (True, False))
    assert (applies(paired) == Y[40:]).all()
    assert np.ptp(single, axis=0) == pytest.approx(0)


def test_ml_knn_matches_a_case_worked_by_hand():
    # With k = 2, the three tagged points each have 2 tagged neighbours; the two others each have 1.
    X, Y = np.array([[0.0], [1], [2], [10], [11]]), np.array([[1], [1], [1], [0], [0]])
    # P(tag) = 4/7; P(c | tag) = (1, 1, 4)/6; P(c | none) = (1, 3, 1)/5.
    with_two, with_one = 4 * 4 / 6 / (4 * 4 / 6 + 3 * 1 / 5), 4 * 1 / 6 / (4 * 1 / 6 + 3 * 3 / 5)
    predicted = MLKNN(k=2).fit(X, Y).predict_proba(np.array([[0.5], [5.8]]))
    assert predicted[:, 0] == pytest.approx([with_two, with_one])


def test_held_out_scores_are_those_of_refitting_without_the_image(rng, monkeypatch):
    monkeypatch.setattr(svm, "RIDGES", [0.3])
    points, targets = rng.normal(size=(15, 3)), rng.normal(size=(15, 2))
    centre, rest = targets.mean(axis=0), KernelRidge(alpha=0.3, kernel="rbf", gamma=0.5)
    expected = centre + rest.fit(points[1:], targets[1:] - centre).predict(points[:1])
    assert Machine(gaussian, points, targets, 0).held_out[:1] == pytest.approx(expected)


def test_landmarks_approximate_the_exact_machine(rng, monkeypatch):
    points = rng.uniform(-1, 1, (200, 2))
    targets = np.sin(2 * points) + rng.normal(0, 0.1, points.shape)
    exact = Machine(gaussian, points, targets, 0)
    monkeypatch.setattr(svm, "LANDMARKS", 50)
    approximate = Machine(gaussian, points, targets, 0)
    assert approximate.scores(points) == pytest.approx(exact.scores(points), abs=0.02)
    assert approximate.held_out == pytest.approx(exact.held_out, abs=0.02)


def test_calibration_finds_the_planted_temperature_and_ignores_noise(rng):
    scores, noise = rng.normal(size=(2, 3000, 4))
    Y = rng.multinomial(1, softmax(2 * scores, axis=1))
    assert Calibration([scores, noise], Y, np.ones(4, bool)).weights == pytest.approx([2, 0], abs=0.15)


@pytest.mark.parametrize("estimator", [BagOfWords(), BagOfWords(semantic=True), BagOfTopics()])
def test_labels_that_mean_nothing_earn_no_confidence(rng, estimator):
    """On pure noise, rounding alone moves one study's confidence by a few points, so this averages six."""
    studies, Y = (rng.random((60, WIDTH), np.float32) for _ in range(6)), np.eye(2)[np.arange(40) % 2]
    assert np.mean([estimator.fit(X[:40], Y).predict_proba(X[40:]).max(axis=1) for X in studies]) < 0.65


def test_fitting_names_help_a_small_study_and_meaningless_ones_do_not_harm_a_larger(rng):
    classes, names = np.arange(400) % 4, np.eye(8, dtype=np.float32)
    X = np.hstack([rng.normal(size=(400, 4)), 3 * names[classes] + rng.normal(size=(400, 8))])

    def right(scales, n):
        words = None if scales is None else Words(scales, names[4:], names[4:])
        model = FeatureMachine(VIEWS, words).fit(X[:n], np.eye(4)[classes[:n]])
        return np.mean(model.predict_proba(X[n:]).argmax(axis=1) == classes[n:])

    assert right(names[:4], 16) > right(None, 16) + 0.03
    assert right(names[4:], 100) > right(None, 100) - 0.03


def test_tags_follow_the_stated_rules():
    assert tags_of(np.array([[6, 3, 2], [0, 1, 0], [0, 0, 0]])).tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert applies(np.array([[0.6, 0.9, 0.4], [0.2, 0.1, 0.2]])).tolist() == [[1, 1, 0], [1, 0, 0]]


def test_the_measures_equal_scikit_learns(rng):
    votes, predicted = rng.multinomial(9, np.full(5, 0.2), 80), rng.random((80, 5)).round(1)
    tags, ours = tags_of(votes), {each.name: each.of(votes, predicted).mean() for each in multilabel.MEASURES}
    assert ours == pytest.approx(
        {
            "Average precision": metrics.label_ranking_average_precision_score(tags, predicted),
            "F1": metrics.f1_score(tags, applies(predicted), average="samples"),
            "Hamming loss": metrics.hamming_loss(tags, applies(predicted)),
            "One-error": np.mean([not row[best] for row, best in zip(tags, predicted.argmax(axis=1), strict=True)]),
            "Ranking loss": metrics.label_ranking_loss(tags, predicted),
            "Coverage": metrics.coverage_error(tags, predicted) - 1,
        }
    )


def test_work_is_shared_for_one_array_and_goes_with_it():
    X = np.zeros(3)
    result = weakref.ref(shared(X, "key", lambda: np.ones(1)))
    assert shared(X, "key", list) is result() and shared(X.copy(), "key", list) == []
    del X
    assert result() is None


@pytest.mark.parametrize("ask", [category_question, tag_question])
def test_a_contest_finds_planted_classes(rng, ask):
    classes = np.arange(30) % 2
    contest = hold_contest(ask(VIEWS, None), study(rng, classes), np.eye(2)[classes], np.arange(30))
    assert (contest.held_out.argmax(axis=1) == classes).all()
    assert (contest.scores[1:, 1] > 0.8).all()


@pytest.mark.parametrize("ask", [category_question, tag_question])
@pytest.mark.parametrize("classes", [[0, 0, 0, 2, 2, 2], [0, 2], [2, 2, 2], [0]])
@pytest.mark.parametrize("flat", [False, True])
def test_every_candidate_copes_with_few_images_a_missing_class_and_flat_colour(rng, ask, classes, flat):
    inputs = {source: X * (not flat) for source, X in study(rng, np.array(classes)).items()}
    for candidate in ask({"colour": slice(0, 12)}, None).candidates:
        predicted = fitted(candidate, inputs, np.eye(3)[classes]).estimator.predict_proba(inputs[candidate.source])
        assert predicted.shape == (len(classes), 3) and ((predicted >= 0) & (predicted <= 1)).all()
        if ask is category_question:
            assert predicted.sum(axis=1) == pytest.approx(1) and not predicted[:, 1].any()
