"""The contest for an image's top emotion and its polarity."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from emotionspace.recognition.contest import Candidate, Measure, Question
from emotionspace.recognition.polarity import polarities
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats, Integers

from .baselines import KernelSoftmax, Majority
from .network import AttentionNetwork

FLOOR = 1e-6  # of a probability, so that one surprise cannot decide a contest


def emotion_question(
    views: dict[str, slice], words: Words | None, labels: Sequence[str], with_regions: bool
) -> Question:
    """Y counts the votes for each of the `labels`, and the `words` have a scale for each."""
    candidates = [
        Candidate("Majority", Majority()),
        Candidate("Whole image, softmax regression", KernelSoftmax(views, words)),
    ]
    if with_regions:
        candidates += [
            Candidate("Regions, mean pooling", map_estimator(words).set_params(steps=0), "regions"),
            Candidate("Regions, attention alone", map_estimator(words).set_params(pull=0), "regions"),
            Candidate("Regions, attention with saliency", map_estimator(words), "regions"),
        ]
    measures = [
        Measure("Cross-entropy", cross_entropy, False),
        Measure("Top emotion", partial(top_emotion_is_right, labels), True),
        Measure("Polarity", partial(polarity_is_right, labels), True),
    ]
    return Question(candidates, measures)


def map_estimator(words: Words | None = None) -> AttentionNetwork:
    """The network whose attention is drawn, whichever candidate wins."""
    return AttentionNetwork(words.scales if words else None)


def read_off(probabilities: Floats, labels: Sequence[str]) -> tuple[Integers, Floats]:
    """The top emotion's index and P(positive) / (P(positive) + P(negative)), for one image or for a row of each.

    The second is NaN unless the labels have both signs.
    """
    signs, floored = polarities(labels), np.maximum(probabilities, FLOOR)
    positive, negative = floored @ (signs > 0), floored @ (signs < 0)
    signed = positive + negative if signs.min() < 0 < signs.max() else np.nan
    return np.argmax(probabilities, axis=-1), positive / signed


def cross_entropy(Y: Floats, predicted: Floats) -> Floats:
    """-sum(share · log p). It decides, since accuracy on a few hundred images is too noisy to choose by."""
    votes = Y.sum(axis=1)
    return -np.sum(Y * np.log(np.maximum(predicted, FLOOR)), axis=1) / np.where(votes > 0, votes, np.nan)


def top_emotion_is_right(labels: Sequence[str], Y: Floats, predicted: Floats) -> Floats:
    return np.where(_has_one_winner(Y), read_off(predicted, labels)[0] == Y.argmax(axis=1), np.nan)


def polarity_is_right(labels: Sequence[str], Y: Floats, predicted: Floats) -> Floats:
    """An image's polarity is that of its top emotion."""
    sign, positive = polarities(labels)[Y.argmax(axis=1)], read_off(predicted, labels)[1]
    return np.where(_has_one_winner(Y) & (sign != 0) & ~np.isnan(positive), (positive >= 0.5) == (sign > 0), np.nan)


def _has_one_winner(Y: Floats) -> np.ndarray:
    return np.sum(Y.max(axis=1, keepdims=True) == Y, axis=1) == 1
