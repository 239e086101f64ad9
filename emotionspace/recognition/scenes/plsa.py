"""Probabilistic latent semantic analysis: P(w | d) = sum over z of P(w | z) P(z | d)."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from emotionspace.recognition.kernels import Singles

TINY = 1e-10  # under every probability, so that a token unseen in training is merely unlikely
FOLDING_ROUNDS = 30


class PLSA(BaseEstimator):
    """EM on counts n(d, w) of documents x tokens. With R = n(d, w) / P(w | d), one round is

    P(w | z) ∝ P(w | z) sum_d R P(z | d)  and  P(z | d) ∝ P(z | d) sum_w R P(w | z),

    so the posterior P(z | d, w) is never stored. It stops when a round gains less than `tol` nats a token.
    """

    def __init__(self, topics: int, tol: float = 3e-4, max_iter: int = 500, seed: int = 0) -> None:
        self.topics = topics
        self.tol = tol
        self.max_iter = max_iter
        self.seed = seed

    def fit(self, counts: Singles) -> Self:
        rng = np.random.default_rng(self.seed)
        # Topics start as documents: from near-equal ones EM leaves so slowly that it seems to have converged.
        starts = counts[np.resize(rng.permutation(len(counts)), self.topics)] + counts.mean(axis=0)
        tokens = _shares(starts * rng.uniform(0.5, 1.5, starts.shape))
        mixes = self._even(len(counts))
        self.likelihoods_: list[float] = []
        for _ in range(self.max_iter):
            expected = mixes @ tokens
            self.likelihoods_.append(float(np.sum(counts * np.log(expected)) / counts.sum()))
            if len(self.likelihoods_) > 1 and self.likelihoods_[-1] - self.likelihoods_[-2] < self.tol:
                break
            ratio = counts / expected
            tokens, mixes = _shares(tokens * (mixes.T @ ratio)), _shares(mixes * (ratio @ tokens.T))
        else:
            warnings.warn(f"pLSA did not converge in {self.max_iter} rounds.", ConvergenceWarning, stacklevel=2)
        self.tokens_ = tokens  # P(w | z), topics x tokens
        return self

    def transform(self, counts: Singles) -> Singles:
        """P(z | d), by EM with the topics fixed. A set number of rounds makes it independent of other documents."""
        mixes = self._even(len(counts))
        for _ in range(FOLDING_ROUNDS):
            mixes = _shares(mixes * (counts / (mixes @ self.tokens_) @ self.tokens_.T))
        return mixes

    def _even(self, documents: int) -> Singles:
        return np.full((documents, self.topics), 1 / self.topics, np.float32)


def _shares(rows: NDArray[np.floating]) -> Singles:
    return np.maximum(rows / np.maximum(rows.sum(axis=1, keepdims=True), TINY), TINY, dtype=np.float32)
