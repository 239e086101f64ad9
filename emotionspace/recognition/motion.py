"""How a clip moves, as a bag of words, and the boosted classifier that goes with it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import pairwise_distances_argmin
from sklearn.tree import DecisionTreeClassifier

from emotionspace.stats.arrays import Floats

from .contest import Candidate
from .kernels import Features, sample

WORDS = 32
MOST_POINTS = 20_000  # that the words are learned from
ROUNDS = 50


class MotionWords(BaseEstimator):
    """A clip is a row for each of its points: a descriptor, and last a weight.

    A word's value is the sum of its points' weights over the number of points. So a clip's values add up to its mean
    speed, and their shares say what kind of motion it has.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, clips: Sequence[Features]) -> Self:
        moving = [points for points in clips if len(points)]
        if not moving:
            self.centres_ = np.empty((0, 0), np.float32)
            return self
        each = -(-MOST_POINTS // len(moving))
        drawn = np.vstack([points[sample(len(points), each, self.seed), :-1] for points in moving])
        self.centres_ = distinct = np.unique(drawn.astype(np.float32), axis=0)
        if len(distinct) > WORDS:
            self.centres_ = KMeans(WORDS, n_init=1, random_state=self.seed).fit(distinct).cluster_centers_
        return self

    def transform(self, clips: Sequence[Features]) -> Floats:
        bags = np.zeros((len(clips), WORDS))
        for bag, points in zip(bags, clips, strict=True):
            if len(points) and len(self.centres_):
                words = pairwise_distances_argmin(points[:, :-1].astype(np.float32), self.centres_)
                bag[:] = np.bincount(words, points[:, -1], WORDS) / len(points)
        return bags


class Boosting(BaseEstimator):
    """AdaBoost (SAMME) on small trees, for one-hot Y."""

    def __init__(self, views: dict[str, slice], seed: int = 0) -> None:
        self.views = views
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        self.frequencies_ = Y.mean(axis=0)
        tree = DecisionTreeClassifier(max_depth=3, max_features="sqrt")
        self.trees_ = AdaBoostClassifier(tree, n_estimators=ROUNDS, random_state=self.seed)
        try:
            self.trees_.fit(self._columns(X), Y.argmax(axis=1))
        except ValueError:  # not even the first tree beats chance
            self.trees_ = None
        return self

    def predict_proba(self, X: Features) -> Floats:
        if self.trees_ is None:
            return np.tile(self.frequencies_, (len(X), 1))
        probabilities = np.zeros((len(X), len(self.frequencies_)))
        probabilities[:, self.trees_.classes_] = self.trees_.predict_proba(self._columns(X))
        return probabilities

    def _columns(self, X: Features) -> Features:
        return np.nan_to_num(X[:, self.views.get("motion", slice(None))].astype(np.float32), posinf=0, neginf=0)


def boosting_candidate(views: dict[str, slice]) -> Candidate:
    return Candidate("Motion words and AdaBoost", Boosting(views))
