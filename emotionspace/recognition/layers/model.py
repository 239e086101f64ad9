"""Seen G = F1(M), judged T = F2(M) + F3(G) and felt Q = F4(M) + F5(G) + F6(T), where M is an image's features."""

from dataclasses import replace
from typing import Self

import numpy as np

from emotionspace.recognition.kernels import Features
from emotionspace.recognition.predictor import Predictor
from emotionspace.recognition.ratings import Ratings
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.norms import centre_and_sd, standardise
from jobs.progress import Progress, silent

from .link import Link


class LayeredModel:
    """Each layer is a Link from the earlier layers, plus a Predictor of what that leaves over.

    Anything that a predicted scale says, the pixels could say again, so the sum alone would not settle its terms.
    Fitting the link first does: the scales have the first claim. A link learns from left-out predictions, which are
    as wrong as those of new images will be. `layers` holds each layer's columns of the ratings, and may hold none.
    """

    def __init__(self, views: dict[str, slice], words: Words | None, layers: list[list[int]], *, seed: int = 0) -> None:
        self.views = views
        self.words = words
        self.layers = layers
        self.seed = seed

    def fit(self, X: Features, ratings: Ratings, groups: Integers, progress: Progress = silent) -> Self:
        """Learns `links_`, one for each layer, and each scale's `centre_` and `sd_`."""
        self.centre_, self.sd_ = np.nan_to_num(centre_and_sd(ratings.mean))
        z, spread = standardise(ratings.mean, (self.centre_, self.sd_)), ratings.sd / np.where(self.sd_, self.sd_, 1)
        self.links_: list[Link] = []
        self._predictors: list[Predictor | None] = []
        self.left_out_ = np.empty((len(X), 0))
        for columns in self.layers:
            link, predictor = Link().fit(self.left_out_, z[:, columns], groups), None
            if columns:
                rest = Ratings(
                    z[:, columns] - self.left_out_ @ link.weights_,
                    None if ratings.n is None else ratings.n[:, columns],
                    spread[:, columns],
                    [ratings.scales[column] for column in columns],
                )
                words = self.words and replace(self.words, scales=self.words.scales[columns])
                predictor = Predictor(self.views, words, seed=self.seed).fit(X, rest, groups, progress)
                self.left_out_ = np.hstack([self.left_out_, link.left_out_ + np.nan_to_num(predictor.left_out_[0])])
            self.links_.append(link)
            self._predictors.append(predictor)
        return self

    def predict(self, X: Features) -> Floats:
        """The z-scores of the layers' scales, layer after layer, as `left_out_` holds them for the rated images."""
        z = np.empty((len(X), 0))
        for link, predictor in zip(self.links_, self._predictors, strict=True):
            if predictor:
                # The predictor's second stage would mix a layer's scales by routes that no link shows.
                z = np.hstack([z, z @ link.weights_ + np.nan_to_num(predictor.first_stage(X)[0])])
        return z
