"""The plain methods that visual words and topics have to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features, Kernels, Singles, sample
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats

from .machine import LANDMARKS, Calibration, Machine


class Frequencies(BaseEstimator):
    """How often each label occurs, whatever the image."""

    def fit(self, X: Features, Y: Floats) -> Self:
        self.frequencies_ = Y.mean(axis=0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return np.tile(self.frequencies_, (len(X), 1))


class Likeness:
    """One kernel on the features: the mean of every view's."""

    def __init__(self, X: Features, views: dict[str, slice], words: Words | None, seed: int) -> None:
        self.kernels = Kernels(views, words).fit(X[sample(len(X), LANDMARKS, seed)])

    def __call__(self, a: Singles, b: Singles) -> Singles:
        count = len(self.kernels.names_)
        return self.kernels.mixed(np.full((1, count), 1 / count), a, b)[0]


class FeatureMachine(BaseEstimator):
    """A least-squares SVM on the features, for one-hot Y.

    With `words`, how well each category's name fits an image counts too, as far as it helps to predict the labels.
    """

    def __init__(self, views: dict[str, slice], words: Words | None = None, seed: int = 0) -> None:
        self.views = views
        self.words = words
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        likeness = Likeness(X, self.views, self.words, self.seed)
        self.kernels_ = likeness.kernels
        points = self.kernels_.transform(X)
        self.machine_ = Machine(likeness, points, Y, self.seed)
        self.calibration_ = Calibration(self._with_hints(self.machine_.held_out, points), Y, Y.sum(axis=0) > 0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        points = self.kernels_.transform(X)
        return self.calibration_.probabilities(self._with_hints(self.machine_.scores(points), points))

    def _with_hints(self, scores: Floats, points: Singles) -> list[Floats]:
        return [scores, self.kernels_.hints(points, scores.shape[1]).astype(float)]
