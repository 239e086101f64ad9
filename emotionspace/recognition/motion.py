"""How a clip moves, as a bag of words, and the boosted classifier that goes with it."""

from collections.abc import Sequence
from contextlib import suppress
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
from .scenes.calibration import Calibration

WORDS = 32
MOST_POINTS = 20_000  # that the words are learned from
ROUNDS = 50
FOLDS = 3  # of the calibration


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
    """AdaBoost (SAMME) on small trees, for one-hot Y. It sees the view "motion", or every view if there is none.

    Its own probabilities are nearly uniform however sure it is, so its votes are calibrated on held-out clips.
    """

    def __init__(self, views: dict[str, slice], seed: int = 0) -> None:
        self.views = views
        self.seed = seed

    def fit(self, X: Features, Y: Floats) -> Self:
        columns, held_out = self._columns(X), np.zeros(Y.shape)
        fold_of = np.argsort(np.argsort(Y.argmax(axis=1), kind="stable")) % FOLDS  # each class is dealt round
        for test in fold_of == np.unique(fold_of)[:, None]:
            held_out[test] = _Committee(columns[~test], Y[~test], self.seed).votes(columns[test])
        self.committee_ = _Committee(columns, Y, self.seed)
        self.calibration_ = Calibration([held_out], Y, Y.sum(axis=0) > 0)
        return self

    def predict_proba(self, X: Features) -> Floats:
        return self.calibration_.probabilities([self.committee_.votes(self._columns(X))])

    def _columns(self, X: Features) -> Features:
        return np.nan_to_num(X[:, self.views.get("motion", slice(None))].astype(np.float32), posinf=0, neginf=0)


class _Committee:
    def __init__(self, X: Features, Y: Floats, seed: int) -> None:
        self.choices, self.members = np.eye(Y.shape[1]), []
        tree = DecisionTreeClassifier(max_depth=3, max_features="sqrt")
        with suppress(ValueError):  # there are no clips, or not even the first tree beats chance
            boosted = AdaBoostClassifier(tree, n_estimators=ROUNDS, random_state=seed).fit(X, Y.argmax(axis=1))
            self.members = list(zip(boosted.estimators_, boosted.estimator_weights_, strict=False))

    def votes(self, X: Features) -> Floats:
        """Each class's share of the trees' weighted votes."""
        if not self.members:
            return np.zeros((len(X), len(self.choices)))
        trees, weights = zip(*self.members, strict=True)
        return np.average([self.choices[tree.predict(X)] for tree in trees], axis=0, weights=weights)


def boosting_candidate(views: dict[str, slice]) -> Candidate:
    return Candidate("Motion words and AdaBoost", Boosting(views))
