import numpy as np
import pytest
from sklearn.base import BaseEstimator

from emotionspace.recognition.contest import Candidate, Measure, Question, choose, hold_contest

RIGHT = Measure("accuracy", lambda Y, P: (Y.argmax(axis=1) == P.argmax(axis=1)).astype(float), True)


class Column(BaseEstimator):
    """Answers by the sign of one column, and refuses an image whose group it has seen."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, Y):
        self.seen_ = X[:, -1]
        return self

    def predict_proba(self, X):
        assert not np.isin(X[:, -1], self.seen_).any()
        return np.eye(2)[(X[:, self.column] > 0).astype(int)]


def setting(columns, seed=0):
    rng, groups = np.random.default_rng(seed), np.arange(100) // 2
    X = np.column_stack([rng.standard_normal((100, columns)), groups])
    question = Question([Candidate(str(at), Column(at)) for at in range(columns)], [RIGHT])
    return question, {"features": X}, np.eye(2)[rng.integers(2, size=100)], groups


def test_the_best_candidate_wins_and_no_model_is_tested_on_a_group_that_it_saw():
    question, inputs, _, groups = setting(4)
    Y = np.eye(2)[(inputs["features"][:, 2] > 0).astype(int)]
    contest = hold_contest(question, inputs, Y, groups)
    assert contest.winner.name == choose(question, inputs, Y, groups).name == "2"
    assert contest.nested == 1 and (contest.held_out == Y).all() and len(contest.winner.estimator.seen_) == 100


def test_picking_the_luckiest_of_many_guessers_does_not_flatter_the_nested_accuracy():
    contests = [hold_contest(*setting(12, seed)) for seed in range(20)]
    assert np.mean([each.scores.max() for each in contests]) > 0.56
    assert np.mean([each.nested for each in contests]) == pytest.approx(0.5, abs=0.045)
