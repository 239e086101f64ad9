"""Estimators that learn from counts of votes, and give each emotion's probability of applying."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features
from emotionspace.stats.arrays import Floats

from .baselines import Frequencies
from .likeness import Likeness, LikenessRegression
from .mlknn import MLKNN
from .multilabel import tags_of
from .topics import Topics


class TagFrequencies(Frequencies):
    def fit(self, X: Features, Y: Floats) -> Self:
        return super().fit(X, tags_of(Y).astype(float))


class TopicNeighbours(BaseEstimator):
    """ML-KNN on the roots of the topic mix. With `pairs` of neighbouring words as tokens this is Affective-pLSA.

    The vocabulary is small, because an image has only a few hundred pairs to spread over its square.
    """

    def __init__(self, pairs: bool = True, topics: int = 20, words: int = 50, seed: int = 0) -> None:
        self.pairs = pairs
        self.topics = topics
        self.words = words
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        self.topics_ = Topics.of(X, self.words, self.topics, self.pairs, self.seed)
        self.neighbours_ = MLKNN().fit(np.sqrt(self.topics_.mixes(X)), tags_of(Y))
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.neighbours_.predict_proba(np.sqrt(self.topics_.mixes(X)))


class FeatureNeighbours(BaseEstimator):
    """ML-KNN on the features, with each view given the same weight."""

    def __init__(self, views: dict[str, slice], seed: int = 0) -> None:
        self.views = views
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        self.kernels_ = Likeness(X, self.views, None, self.seed).kernels
        self.neighbours_ = MLKNN().fit(self.kernels_.transform(X), tags_of(Y))
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.neighbours_.predict_proba(self.kernels_.transform(X))


class VoteRegression(LikenessRegression):
    """Kernel ridge regression on each emotion's votes over the leader's, which say more than the tags cut from them.

    P(tag) = expit(a score + b hint + c), where the hint is how well the emotion's name fits the image. The three
    weights are shared by the emotions, and fitted to held-out scores.
    """

    def fit(self, X: Features, Y: Floats) -> Self:
        terms = _terms(self._learn(X, Y / np.maximum(Y.max(axis=1, keepdims=True), 1e-12)))
        targets = (len(Y) * tags_of(Y) + 0.5) / (len(Y) + 1)  # softened, so that a few images give no certainty

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = terms @ weights
            return -np.sum(targets * odds + log_expit(-odds)), np.tensordot(expit(odds) - targets, terms, 2)

        self.weights_ = minimize(loss, np.ones(3), jac=True, bounds=[(0.1, None), (0, None), (None, None)]).x
        return self

    def predict_proba(self, X: Features) -> Floats:
        return expit(_terms(self._clues(X)) @ self.weights_)


def _terms(clues: list[Floats]) -> Floats:
    return np.stack([*clues, np.ones_like(clues[0])], axis=-1)
