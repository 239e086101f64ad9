"""The topics of images: pLSA on their visual words, or on pairs of neighbouring words."""

from typing import Self

import numpy as np

from emotionspace.recognition.kernels import Features, Singles, chunks, sample
from emotionspace.stats.arrays import Integers

from .context import affinities, relabel
from .grids import counts, pair_counts
from .memo import shared
from .plsa import PLSA
from .vocabulary import KMeansWords

DOCUMENTS = 1000  # images that topics are learned from
PER_TOPIC = 4  # images at least, or a topic is just one training image and says little about new ones


class Topics:
    def __init__(self, X: Features, words: int, topics: int, pairs: bool, seed: int) -> None:
        self.vocabulary, self.pairs = KMeansWords.of(X, words, seed), pairs
        self.examples = self.vocabulary.grids(X)[sample(len(X), DOCUMENTS, seed)]
        self.size = min(topics, max(2, len(X) // PER_TOPIC))
        self.model = PLSA(self.size, seed=seed).fit(self._tokens(self.examples))

    @classmethod
    def of(cls, X: Features, words: int, topics: int, pairs: bool, seed: int) -> Self:
        """No label enters, so every candidate that is fitted to this array can use the same ones."""
        return shared(X, ("topics", words, topics, pairs, seed), lambda: cls(X, words, topics, pairs, seed))

    def mixes(self, X: Features) -> Singles:
        """P(z | d), as images x topics."""
        grids = self.vocabulary.grids(X)
        return np.vstack([self.model.transform(self._tokens(grids[rows])) for rows in chunks(len(X))])

    def affinities(self) -> Singles:
        """psi, from the topics that patches have without context."""
        return affinities(self._evidence(self.examples).argmax(axis=-1), self.size)

    def labels(self, X: Features, psi: Singles, beta: float) -> Integers:
        """Each patch's topic, as images x GRID x GRID. The tokens must be single words."""
        grids = self.vocabulary.grids(X)
        return np.concatenate([relabel(self._evidence(grids[rows]), psi, beta) for rows in chunks(len(X))])

    def _evidence(self, grids: Integers) -> Singles:
        """log P(w | z) + log P(z | d) for every patch and topic."""
        mixes = self.model.transform(self._tokens(grids))
        return np.log(self.model.tokens_.T.copy())[grids] + np.log(mixes)[:, None, None]

    def _tokens(self, grids: Integers) -> Singles:
        return (pair_counts if self.pairs else counts)(grids, self.vocabulary.size)
