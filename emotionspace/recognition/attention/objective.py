"""The attention network's loss and its gradient."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from emotionspace.stats.arrays import Floats

from .forward import TINY
from .head import Head, head_loss

HIDDEN = 8


@dataclass(frozen=True)
class Objective:
    """-sum(Y log p) + pull · votes · regions · |alpha - saliency|², summed over images, plus Gaussian priors.

    The factor `regions` makes the second term the mean squared difference of two maps whose means are one.
    """

    regions: np.ndarray  # images x regions x (coordinates, then a hint for each emotion)
    saliency: np.ndarray
    Y: Floats
    spread: float  # of the prior on the head's weights
    freedom: float  # and on the attention's
    pull: float
    guidance: float

    def unpack(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, Head]:
        """W, b, w and the head."""
        W, b, w, head = np.split(flat, HIDDEN * (self.regions.shape[2] + np.arange(3)))
        return W.reshape(-1, HIDDEN), b, w, Head.of(head, self.Y.shape[1])

    def __call__(self, flat: Floats) -> tuple[float, Floats]:
        (images, count, width), emotions, precision = self.regions.shape, self.Y.shape[1], self.regions.dtype
        W, b, w, head = self.unpack(flat)
        rows = self.regions.reshape(-1, width)
        hidden = np.tanh(rows @ W.astype(precision) + b.astype(precision))
        energy = (hidden @ w.astype(precision)).reshape(images, count)
        alpha = softmax(energy + self.guidance * np.log(self.saliency + TINY), axis=-1)
        pooled = (alpha[:, None] @ self.regions)[:, 0].astype(float)
        loss, by_head, by_scores = head_loss(head, pooled[:, :-emotions], pooled[:, -emotions:], self.Y, self.spread)

        astray, weight = alpha - self.saliency, self.pull * count * self.Y.sum(axis=1, keepdims=True)
        by_pooled = np.hstack([by_scores @ head.V.T, by_scores * head.trust]).astype(precision)
        by_alpha = (self.regions @ by_pooled[:, :, None])[:, :, 0] + 2 * weight * astray
        by_energy = (alpha * (by_alpha - np.sum(alpha * by_alpha, axis=1, keepdims=True))).astype(precision).ravel()
        by_hidden = (1 - hidden**2) * by_energy[:, None] * w.astype(precision)
        by_attention = np.concatenate([(rows.T @ by_hidden).ravel(), by_hidden.sum(axis=0), by_energy @ hidden])

        own = flat[: len(by_attention)]
        loss += np.sum(weight * astray**2) + own @ own / (2 * self.freedom**2)
        return float(loss), np.append(by_attention + own / self.freedom**2, by_head.flat())
