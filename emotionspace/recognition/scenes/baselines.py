"""The plain methods that visual words and topics have to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features
from emotionspace.stats.arrays import Floats

from .calibration import Calibration
from .likeness import LikenessRegression


class Frequencies(BaseEstimator):
    """How often each label occurs, whatever the image."""

    def fit(self, X: Features, Y: Floats) -> Self:
        self.frequencies_ = Y.mean(axis=0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return np.tile(self.frequencies_, (len(X), 1))


class FeatureMachine(LikenessRegression):
    """A least-squares SVM on the features, for one-hot Y.

    With `words`, how well each category's name fits an image counts too, as far as it helps to predict the labels.
    """

    def fit(self, X: Features, Y: Floats) -> Self:
        self.calibration_ = Calibration(self._learn(X, Y), Y, Y.sum(axis=0) > 0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.calibration_.probabilities(self._clues(X))
