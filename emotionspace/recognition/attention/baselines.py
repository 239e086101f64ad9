"""Predictions of the votes that look at the image as a whole, or not at all."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features, Kernels, Singles, chunks, sample
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats

from .forward import softmax
from .head import best_spread, fit_head

LANDMARKS = 500
MOST_TUNED = 2000  # images that the prior is chosen on


class Majority(BaseEstimator):
    """The same shares for every image: those of all the votes, with half a vote more for each emotion."""

    def fit(self, X: Features, Y: Floats) -> Self:
        votes = Y.sum(axis=0) + 0.5
        self.shares_ = votes / votes.sum()
        return self

    def predict_proba(self, X: Features) -> Floats:
        return np.tile(self.shares_, (len(X), 1))


class KernelSoftmax(BaseEstimator):
    """Softmax regression on the principal components of the views' summed kernels, with the words as a prior."""

    def __init__(self, views: dict[str, slice], words: Words | None = None, seed: int = 0) -> None:
        self.views = views
        self.words = words
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        landmarks, self.emotions_ = X[sample(len(X), LANDMARKS, self.seed)], Y.shape[1]
        self.kernels_ = Kernels(self.views, self.words).fit(landmarks)
        self.landmarks_ = self.kernels_.transform(landmarks)
        kernel = self._kernel(self.landmarks_)
        self.centre_ = kernel.mean(axis=0)
        values, axes = np.linalg.eigh(kernel - self.centre_ - self.centre_[:, None] + self.centre_.mean())
        self.axes_ = axes[:, values > 1e-3] / np.sqrt(values[values > 1e-3])
        points, hints = self._inputs(X)
        tuned = sample(len(X), MOST_TUNED, self.seed)
        self.head_ = fit_head(points, hints, Y, best_spread(points[tuned], hints[tuned], Y[tuned]))
        return self

    def predict_proba(self, X: Features) -> Floats:
        return softmax(self.head_.scores(*self._inputs(X)))

    def _inputs(self, X: Features) -> tuple[Floats, Floats]:
        points, hints = np.empty((len(X), self.axes_.shape[1])), np.empty((len(X), self.emotions_))
        for rows in chunks(len(X)):
            scaled = self.kernels_.transform(X[rows])
            points[rows] = (self._kernel(scaled) - self.centre_) @ self.axes_
            hints[rows] = self.kernels_.hints(scaled, self.emotions_)
        return points, hints

    def _kernel(self, scaled: Singles) -> Floats:
        return self.kernels_.mixed(self.kernels_.defaults()[None], scaled, self.landmarks_)[0].astype(float)
