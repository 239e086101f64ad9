"""Classifiers of patches: give each patch a word or a topic, count them, and learn the class from the histogram."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from emotionspace.recognition.kernels import Features, Singles
from emotionspace.stats.arrays import Floats

from .calibration import Calibration
from .grids import BANDS, histograms
from .semantic import SemanticWords
from .svm import Machine, gaussian
from .topics import Topics
from .vocabulary import KMeansWords, Vocabulary


class Bag(BaseEstimator):
    """X has rows of `vision.patches`, and Y is one-hot."""

    seed: int

    def fit(self, X: Features, Y: Floats) -> Self:
        self._learn(X, Y)
        scores, truth = self._held_out(X, Y)
        self.calibration_ = Calibration([scores], truth, Y.sum(axis=0) > 0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.calibration_.probabilities([self._scores(X)])

    def _learn(self, X: Features, Y: Floats) -> Self:
        self._learn_labels(X, Y)
        self.machine_ = Machine(gaussian, self._histograms(X), Y, self.seed)
        return self

    def _scores(self, X: Features) -> Floats:
        return self.machine_.scores(self._histograms(X))

    def _held_out(self, X: Features, Y: Floats) -> tuple[Floats, Floats]:
        """Scores that owe nothing to the images' own classes, and those classes."""
        return self.machine_.held_out, Y

    def _learn_labels(self, X: Features, Y: Floats) -> None:
        raise NotImplementedError

    def _histograms(self, X: Features) -> Singles:
        raise NotImplementedError


class BagOfWords(Bag):
    def __init__(self, semantic: bool = False, words: int = 100, bands: int = BANDS, seed: int = 0) -> None:
        self.semantic = semantic
        self.words = words
        self.bands = bands
        self.seed = seed

    def _learn_labels(self, X: Features, Y: Floats) -> None:
        self.vocabulary_: Vocabulary = (
            SemanticWords(X, Y, self.words, self.seed) if self.semantic else KMeansWords.of(X, self.words, self.seed)
        )

    def _histograms(self, X: Features) -> Singles:
        return histograms(self.vocabulary_.grids(X), self.vocabulary_.size, self.bands)

    def _held_out(self, X: Features, Y: Floats) -> tuple[Floats, Floats]:
        """Semantic words have seen every class label, so they are learned again without a third of each class."""
        aside = np.sum(Y * Y.cumsum(axis=0), axis=1) % 3 == 2
        if not self.semantic or not aside.any():
            return super()._held_out(X, Y)
        return clone(self)._learn(X[~aside], Y[~aside])._scores(X[aside]), Y[aside]


class BagOfTopics(Bag):
    """`beta` is the weight of a patch's neighbours in choosing its topic; zero is plain pLSA."""

    def __init__(
        self, beta: float = 0.25, topics: int = 64, words: int = 200, bands: int = BANDS, seed: int = 0
    ) -> None:
        self.beta = beta
        self.topics = topics
        self.words = words
        self.bands = bands
        self.seed = seed

    def _learn_labels(self, X: Features, Y: Floats) -> None:
        self.topics_ = Topics.of(X, self.words, self.topics, False, self.seed)
        self.psi_ = self.topics_.affinities()

    def _histograms(self, X: Features) -> Singles:
        return histograms(self.topics_.labels(X, self.psi_, self.beta), self.topics_.size, self.bands)
