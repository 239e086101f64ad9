"""A study's images, arranged for scoring by adjectives, by words and by examples."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .arrays import Rows, Singles, Vectors
from .looks import Looks

RIDGE = 0.5  # the penalty, beside the squared length of one image's look, when profiles are read off looks


class Collection:
    """`z` is images x scales, with NaN for gaps. `looks` has a row from `quantise` for each image."""

    def __init__(self, z: Vectors, looks: Rows | None = None) -> None:
        # A scale at a time in memory, because a query reads only the few that it names.
        self.z: Singles = np.asfortranarray(z, np.float32)
        self.looks = None if looks is None else Looks(looks)
        gaps = np.isnan(self.z)
        self.profiles: Singles = np.where(gaps, np.float32(0), self.z) if gaps.any() else self.z
        self.varied = np.fmax.reduce(self.z, initial=-np.inf) > np.fmin.reduce(self.z, initial=np.inf)
        self._described = np.asarray(~gaps.all(axis=1))

    def __len__(self) -> int:
        return len(self.z)

    def match(self, weights: dict[int, float]) -> Singles:
        """The weighted sum of each image's z-scores; NaN where it lacks one of these scales."""
        terms = (self.z[:, scale] * np.float32(weight) for scale, weight in weights.items())
        scores = next(terms) if weights else np.zeros(len(self), np.float32)
        for term in terms:
            scores += term
        return scores

    def resemblance(self, direction: Vectors) -> Singles:
        """The z-scored cosine of each image's look with a text's or an image's vector; NaN with no file."""
        if self.looks is None:
            return self._unknown()
        return _standard(self.looks.cosines(np.asarray(direction, np.float32)[None])[:, 0])

    def like(self, rows: Sequence[int]) -> Singles:
        """The z-scored similarity to these images, half in feeling and half in look."""
        examples = np.asarray(rows, np.intp)
        known = np.sum(~np.isnan(self.z[examples]), axis=0)
        profile = self.profiles[examples].sum(axis=0) / np.where(known > 0, known, np.nan)
        return self._like(profile, None if self.looks is None else self.looks.of(examples).sum(axis=0))

    def like_vector(self, vector: Vectors) -> Singles:
        """The same for an image from elsewhere, which is taken to feel as images that look like it do."""
        if self.looks is None or not np.isfinite(vector).all() or not vector.any():
            return self._unknown()
        look = self.looks.peculiar(vector[None])[0]
        slopes, intercepts = self._reading
        return self._like(look @ slopes + intercepts, look)

    def _like(self, profile: Vectors, look: Singles | None) -> Singles:
        """An image that can be compared in only one of the two ways counts as average in the other."""
        feeling = self._closeness(profile)
        seeming = self.resemblance(look) if look is not None and look.any() else self._unknown()
        both = np.nan_to_num(feeling) + np.nan_to_num(seeming)
        return _standard(np.where(np.isnan(feeling) & np.isnan(seeming), np.nan, both))

    def _closeness(self, profile: Vectors) -> Singles:
        scales = np.flatnonzero(~np.isnan(profile))
        squares = np.zeros(len(self), np.float32)
        for scale in scales:
            # A gap adds what an unknown z-score would on average, or sparse images would be close to everything.
            squares += (self.profiles[:, scale] - np.float32(profile[scale])) ** 2 + np.isnan(self.z[:, scale])
        return _standard(np.where(self._described & bool(len(scales)), -np.sqrt(squares), np.nan))

    @cached_property
    def _reading(self) -> tuple[Vectors, Vectors]:
        """The slopes and intercepts of a ridge regression of profiles on looks."""
        assert self.looks
        rows = self.looks.sample[self._described[self.looks.sample]]
        X, Y = self.looks.of(rows).astype(float), self.profiles[rows].astype(float)
        if not X.any():
            return np.zeros((X.shape[1], Y.shape[1])), np.full(Y.shape[1], np.nan)
        penalty, centred = RIDGE * np.sum(X**2) / len(X), X - X.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + penalty * np.eye(X.shape[1]), centred.T @ Y)
        return slopes, Y.mean(axis=0) - X.mean(axis=0) @ slopes

    def _unknown(self) -> Singles:
        return np.full(len(self), np.nan, np.float32)


def _standard(values: Singles) -> Singles:
    known = values[~np.isnan(values)]
    if not len(known):
        return values
    return (values - float(known.mean(dtype=float))) / (float(known.std(dtype=float)) or 1)
