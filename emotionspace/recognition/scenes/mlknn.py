"""ML-KNN, the multi-label k nearest neighbours of Zhang and Zhou."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Singles, chunks
from emotionspace.stats.arrays import Floats, Integers, Mask

from .svm import squared_distances


class MLKNN(BaseEstimator):
    """Bayes' rule on c, the number of an image's k neighbours that have a tag. With smoothing s and n images,

    P(tag) = (s + images with it) / (2 s + n), and
    P(c | tag) = (s + images with it and that c) / ((k + 1) s + images with it); likewise for P(c | no tag).
    """

    def __init__(self, k: int = 10, smoothing: float = 1) -> None:
        self.k = k
        self.smoothing = smoothing

    def fit(self, X: Singles, Y: Mask) -> Self:
        self.points_, self.tags_, self.k_ = X, Y.astype(bool), min(self.k, len(X) - 1)
        tally = np.full((2, self.k_ + 1, Y.shape[1]), float(self.smoothing))  # without and with the tag x c x tags
        np.add.at(tally, (self.tags_.astype(int), self._counts(X, own=True), np.arange(Y.shape[1])), 1)
        prior = (self.smoothing + self.tags_.sum(axis=0)) / (2 * self.smoothing + len(Y))
        absent, present = tally / tally.sum(axis=1, keepdims=True)
        self.posterior_ = prior * present / (prior * present + (1 - prior) * absent)
        return self

    def predict_proba(self, X: Singles) -> Floats:
        return np.take_along_axis(self.posterior_, self._counts(X, own=False), axis=0)

    def _counts(self, X: Singles, own: bool) -> Integers:
        counts = []
        for rows in chunks(len(X)):
            distances = squared_distances(X[rows], self.points_)
            if own:  # an image is not its own neighbour
                np.fill_diagonal(distances[:, rows], np.inf)
            counts.append(self.tags_[np.argpartition(distances, self.k_ - 1)[:, : self.k_]].sum(axis=1))
        return np.vstack(counts)
