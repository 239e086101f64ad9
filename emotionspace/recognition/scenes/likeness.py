"""How alike two images' features are, and the regression on that which categories and tags both start from."""

import numpy as np
from sklearn.base import BaseEstimator

from emotionspace.recognition.kernels import Features, Kernels, Singles, sample
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats

from .svm import LANDMARKS, Machine


class Likeness:
    """One kernel on the features: the mean of every view's."""

    def __init__(self, X: Features, views: dict[str, slice], words: Words | None, seed: int) -> None:
        self.kernels = Kernels(views, words).fit(X[sample(len(X), LANDMARKS, seed)])

    def __call__(self, a: Singles, b: Singles) -> Singles:
        count = len(self.kernels.names_)
        return self.kernels.mixed(np.full((1, count), 1 / count), a, b)[0]


class LikenessRegression(BaseEstimator):
    """Gives two clues to each label of an image, for a subclass to weigh.

    They are the machine's score and, with `words`, how well the label's name fits the image.
    """

    def __init__(self, views: dict[str, slice], words: Words | None = None, seed: int = 0) -> None:
        self.views = views
        self.words = words
        self.seed = seed

    def _learn(self, X: Features, targets: Floats) -> list[Floats]:
        """Returns these images' clues, which owe nothing to their own targets."""
        likeness = Likeness(X, self.views, self.words, self.seed)
        self.kernels_ = likeness.kernels
        points = self.kernels_.transform(X)
        self.machine_ = Machine(likeness, points, targets, self.seed)
        return self._with_hints(self.machine_.held_out, points)

    def _clues(self, X: Features) -> list[Floats]:
        points = self.kernels_.transform(X)
        return self._with_hints(self.machine_.scores(points), points)

    def _with_hints(self, scores: Floats, points: Singles) -> list[Floats]:
        return [scores, self.kernels_.hints(points, scores.shape[1]).astype(float)]
