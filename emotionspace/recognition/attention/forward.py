"""A trained attention network at work, from its arrays alone."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from emotionspace.recognition.kernels import chunks
from emotionspace.stats.arrays import Floats
from emotionspace.vision.regions import GRID, split

TINY = 1e-6  # keeps the logarithm of no saliency finite


def attend(arrays: Mapping[str, np.ndarray], X: NDArray[np.floating]) -> tuple[Floats, Floats]:
    """The probabilities p, images x emotions, and the attention alpha, images x GRID x GRID. Each sums to one.

    On region vectors f_i with saliency s_i: alpha = softmax(w · tanh(W f_i + b) + g log s_i) and
    p = softmax(U · sum(alpha_i f_i) + c).
    """
    W, b, w, g, U, c = (arrays[name] for name in "WbwgUc")
    probabilities, attention = np.empty((len(X), len(c))), np.empty((len(X), GRID * GRID))
    for rows in chunks(len(X)):
        vectors, saliency = split(X[rows])
        attention[rows] = alpha = softmax(np.tanh(vectors @ W + b) @ w + g * np.log(saliency + TINY), axis=-1)
        probabilities[rows] = softmax((alpha[:, None] @ vectors)[:, 0] @ U + c, axis=-1)
    return probabilities, attention.reshape(-1, GRID, GRID)
