import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.covariance import graphical_lasso
from sklearn.exceptions import ConvergenceWarning

from emotionspace.recognition.contest import choose
from emotionspace.recognition.polarity import polarities
from emotionspace.recognition.shares import (
    MEASURES,
    ProcessShares,
    grade_shares,
    low_rank,
    multinomial,
    shares_question,
    vote_links,
)
from emotionspace.recognition.shares.admm import Precision, Weights, shrink_singular_values
from emotionspace.recognition.shares.grades import WITH_SPREAD
from emotionspace.recognition.shares.low_rank import LowRankRegression
from emotionspace.recognition.shares.measures import kl
from emotionspace.recognition.shares.multinomial import fit_multinomial
from emotionspace.recognition.words import Words

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

VIEWS = {"colour": slice(0, 4), "wavelet": slice(4, 8), "pooled": slice(8, 20)}
FAMILY = np.repeat([0, 1], 10)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def planted(rng, images, labels=6, votes=30):
    """Features, counts and the true shares, whose logits have rank two."""
    X = rng.normal(size=(images, 20))
    shares = softmax(0.5 * X[:, 8:10] @ rng.normal(size=(2, labels)), axis=1)
    return X, rng.multinomial(votes, shares).astype(float), shares


def assert_distributions(shares, shape):
    assert shares.shape == shape
    assert shares.min() > 0
    np.testing.assert_allclose(shares.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("KL", 0.75 * np.log(1.5)),
        ("Chebyshev", 0.25),
        ("Clark", np.sqrt(0.2**2 + 1)),
        ("Canberra", 1.2),
        ("Cosine", 7 / np.sqrt(60)),
        ("Intersection", 0.75),
    ],
)
def test_each_measure_has_its_worked_value_and_skips_an_image_without_votes(name, expected):
    measure = next(each for each in MEASURES if each.name == name)
    figures = measure.of(np.array([[3.0, 1, 0], [0, 0, 0]]), np.tile([0.5, 0.25, 0.25], (2, 1)))
    np.testing.assert_allclose(figures, [expected, np.nan])


def test_polarity_knows_nouns_and_adjectives_in_any_case():
    labels = ["Sad", "CONTENT", "awe", " Empathic_pain", "surprise", "neutral", "table"]
    assert polarities(labels).tolist() == [-1, 1, 1, -1, 0, 0, 0]


def test_the_nuclear_step_shrinks_singular_values(rng):
    W = rng.normal(size=(1, 9, 4))
    left, values, right = np.linalg.svd(W[0], full_matrices=False)
    np.testing.assert_allclose(shrink_singular_values(W, np.array(2.5))[0], left * np.maximum(values - 2.5, 0) @ right)


def test_without_penalties_the_weights_are_least_squares_whatever_the_precision(rng):
    X, Y = rng.normal(size=(50, 4)), rng.normal(size=(50, 3))
    solver = Weights((X.T @ X)[None], (X.T @ Y)[None], np.zeros(1), np.zeros(1))
    W = [solver.solve(np.array([[[2, 1, 0], [1, 2, 0], [0, 0, 1.0]]])) for _ in range(30)][-1]
    np.testing.assert_allclose(W[0], np.linalg.lstsq(X, Y)[0], atol=1e-3)


def test_the_graphical_lasso_agrees_with_scikit_learn(rng):
    S = np.corrcoef(rng.normal(size=(6, 30)) + rng.normal(size=30))
    ours = Precision(np.array([0.2]), np.eye(6)[None]).solve(S[None])[0]
    np.testing.assert_allclose(ours, graphical_lasso(S, 0.2)[1], atol=0.01)


@pytest.mark.parametrize("ablation", [{}, {"low_rank": False}, {"inverse_covariance": False}])
def test_the_objective_never_rises(rng, ablation):
    X, Y, _ = planted(rng, 150)
    objective = np.ravel(LowRankRegression(FAMILY, **ablation).fit(X, Y).objective_)
    assert np.all(np.diff(objective) <= 0)
    assert objective[-1] < objective[0] - 0.5


def test_a_planted_rank_is_recovered_only_with_the_nuclear_norm(rng):
    X = rng.uniform(-1, 1, size=(600, 20))
    W = rng.normal(size=(20, 2)) @ np.array([[1, 1, 1, -1, -1, -1], [1, -1, 0, 1, -1, 0]]) / 130
    Y = rng.multinomial(100, 1 / 6 + X @ W)
    ours, ablated = (
        LowRankRegression(FAMILY, strength=1, low_rank=flag).fit(X, Y).weights_[0] for flag in (True, False)
    )
    assert np.linalg.matrix_rank(ours, 1e-6) == 2 < np.linalg.matrix_rank(ablated, 1e-6)
    assert np.corrcoef(ours.ravel(), W.ravel())[0, 1] > 0.95


def test_the_agreement_term_brings_the_views_together(rng):
    X, Y, _ = planted(rng, 150)
    fits = [LowRankRegression(FAMILY, agreement=agreement).fit(X, Y).weights_[0] for agreement in (0, 5)]
    free, bound = (np.std(X[:, :10] @ W[:10] - X[:, 10:] @ W[10:]) for W in fits)
    assert bound < free / 2


def test_failure_to_converge_is_a_named_warning(rng, monkeypatch):
    X, Y, _ = planted(rng, 60)
    monkeypatch.setattr(low_rank, "ROUNDS", 1)
    monkeypatch.setattr(multinomial, "STEPS", 1)
    for estimator in (LowRankRegression(FAMILY), ProcessShares(VIEWS, None)):
        with pytest.warns(ConvergenceWarning):
            estimator.fit(X, Y)


def test_planted_links_are_the_strongest(rng):
    shared = rng.normal(size=(500, 2)) @ [[1, 1, 0, 0, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0, 0, 0]]
    links = vote_links(rng.multinomial(40, softmax(0.4 * shared, axis=1)).astype(float))
    np.testing.assert_array_equal(links, links.T)
    assert min(links[0, 1], links[2, 3]) > 0.15 > np.sort(links[np.triu_indices(8)])[-3]


def test_summing_to_one_makes_no_links(rng):
    Y = rng.multinomial(15, rng.dirichlet([8, 4, 2, 2, 1], 500)).astype(float)
    assert np.corrcoef(Y.T)[0, 1] < -0.4
    assert np.abs(vote_links(Y)).max() < 0.05


def test_multinomial_regression_recovers_each_problem_s_weights(rng):
    features, W = rng.normal(size=(2, 300, 3)), rng.normal(size=(2, 3, 4))
    counts = rng.multinomial(200, softmax(features @ W, axis=2))
    fitted = fit_multinomial(features, counts, np.zeros_like(W), np.ones(3))
    np.testing.assert_allclose(fitted, W - W.mean(axis=2, keepdims=True), atol=0.05)


@pytest.mark.parametrize("size", [{}, {"rank": 80, "tuning": 60}])
def test_the_processes_come_near_the_true_shares(rng, size):
    X, Y, truth = planted(rng, 260, labels=12)
    model = ProcessShares(VIEWS, None).set_params(**size).fit(X[:200], Y[:200])
    assert kl(truth[200:], model.predict_proba(X[200:])).mean() < 0.15 * kl(truth[200:], model.mean_).mean()


def test_the_emotions_names_help_a_small_study(rng):
    X, directions = rng.normal(size=(230, 200)), rng.normal(size=(4, 200)).astype(np.float32) / 14
    truth, views = softmax(X @ directions.T, axis=1), {"pooled": slice(0, 200)}
    words = Words(directions, *rng.normal(size=(2, 5, 200)).astype(np.float32) / 100)
    Y = rng.multinomial(20, truth[:30]).astype(float)
    named, nameless = (ProcessShares(views, each).fit(X[:30], Y).predict_proba(X[30:]) for each in (words, None))
    assert kl(truth[30:], named).mean() < kl(truth[30:], nameless).mean() / 2


def test_the_contest_prefers_the_pixels_to_the_mean_when_they_tell(rng):
    X, Y, _ = planted(rng, 60)
    question = shares_question(VIEWS, None)
    assert choose(question, {"features": X}, Y, np.arange(60)).name != question.candidates[0].name


@pytest.mark.parametrize("case", ["two emotions", "one vote each", "unchosen", "unanimous", "unvoted", "same pixels"])
def test_awkward_studies_still_get_distributions_and_links(rng, case):
    labels, votes = {"two emotions": (2, 5), "one vote each": (15, 1)}.get(case, (4, 5))
    X, Y, _ = planted(rng, 6, labels, votes)
    Y[{"unchosen": np.s_[:, 0], "unanimous": np.s_[:, 1:], "unvoted": np.s_[:2]}.get(case, np.s_[:0])] = 0
    Y[:, 0] += case == "unanimous"
    X *= case != "same pixels"
    for candidate in shares_question({"colour": slice(0, 20)}, None).candidates:
        assert_distributions(clone(candidate.estimator).fit(X, Y).predict_proba(X), Y.shape)
    assert np.abs(vote_links(Y)).max() < 1


def graded(rng, means, sds, raters):
    return rng.multinomial(raters, softmax(-(((np.arange(7) - means[..., None]) / sds[..., None]) ** 2) / 2, axis=-1))


def test_divisive_images_are_told_from_agreed_ones_with_the_same_mean(rng):
    X, means = rng.normal(size=(150, 20)), rng.uniform(2, 4, size=(150, 2))
    counts = graded(rng, means, 1.2 * np.exp(0.3 * X[:, 8:10]), 30)
    result = grade_shares(X, counts, means, views=VIEWS, groups=np.arange(150))
    new = np.zeros((2, 20))
    new[:, 8] = -1.5, 1.5
    agreed, divisive = result.predict(new, np.full((2, 2), 3.0))[:, 0]
    assert result.contest.winner.name == WITH_SPREAD
    assert agreed.argmax() == 3
    assert agreed[3] > 1.5 * divisive[3]


def test_grades_cope_with_gaps_constant_estimates_and_an_unrated_scale(rng):
    X, means = rng.normal(size=(14, 20)), rng.uniform(1, 5, size=(14, 4))
    counts = graded(rng, means, np.ones_like(means), 2)
    counts[::2, 0], counts[:, 1], counts[:, 3] = 0, 0, np.eye(7)[6]
    means[:, 1], means[:, 2], means[:2] = np.nan, 0.1, np.nan
    result = grade_shares(X, counts, means, views=VIEWS, groups=np.arange(14))
    assert result.rows.tolist() == list(range(2, 14))
    assert np.isfinite(result.contest.scores).all()
    assert_distributions(result.predict(X, means), counts.shape)
