"""Classifiers of patches: give each patch a word or a topic, count them, and learn the class from the histogram."""

from typing import Self

from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features, Singles
from emotionspace.stats.arrays import Floats

from .grids import BANDS, histograms
from .machine import Calibration, Machine, gaussian
from .semantic import SemanticWords
from .topics import Topics
from .vocabulary import KMeansWords, Vocabulary

WORDS = 200


class Bag(BaseEstimator):
    """X has rows of `vision.patches`, and Y is one-hot."""

    seed: int

    def fit(self, X: Features, Y: Floats) -> Self:
        self._learn_labels(X, Y)
        self.machine_ = Machine(gaussian, self._histograms(X), Y, self.seed)
        self.calibration_ = Calibration([self.machine_.held_out], Y)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.calibration_.probabilities([self.machine_.scores(self._histograms(X))])

    def _learn_labels(self, X: Features, Y: Floats) -> None:
        raise NotImplementedError

    def _histograms(self, X: Features) -> Singles:
        raise NotImplementedError


class BagOfWords(Bag):
    def __init__(self, semantic: bool = False, words: int = WORDS, bands: int = BANDS, seed: int = 0) -> None:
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


class BagOfTopics(Bag):
    """`beta` is the weight of a patch's neighbours in choosing its topic; zero is plain pLSA."""

    def __init__(
        self, beta: float = 0.25, topics: int = 32, words: int = WORDS, bands: int = BANDS, seed: int = 0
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
        return histograms(self.topics_.labels(X, self.psi_, self.beta), self.topics, self.bands)
