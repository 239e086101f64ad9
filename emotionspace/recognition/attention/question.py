"""The contest for an image's top emotion and its polarity."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from emotionspace.recognition.contest import Candidate, Measure, Question
from emotionspace.recognition.polarity import polarities
from emotionspace.recognition.shares.baselines import MeanShares
from emotionspace.recognition.shares.emotions import regressions
from emotionspace.recognition.words import Words
from emotionspace.stats.arrays import Floats, Integers, Mask

from .network import AttentionNetwork

DRAWN = "Attention that starts from saliency"
FLOOR = 1e-6  # of a probability, so that one surprise cannot decide a contest


def emotion_question(
    views: dict[str, slice], words: Words | None, labels: Sequence[str], with_regions: bool
) -> Question:
    """Y counts the votes for each of the `labels`, and the `words` have a scale for each."""
    candidates = [Candidate("The same answer for every image", MeanShares()), *regressions(views, words)]
    if with_regions:
        changes: dict[str, dict[str, float]] = {
            "Mean pooling of regions": {"guidance": 0, "steps": 0},
            "Attention alone": {"guidance": 0, "pull": 0},
            "Attention with a saliency regulariser (a published method)": {"guidance": 0, "pull": 0.05},
            DRAWN: {},
        }
        candidates += [Candidate(name, map_estimator(words).set_params(**c), "regions") for name, c in changes.items()]
    measures = [
        Measure("Cross-entropy", cross_entropy, False),
        Measure("Top emotion", top_emotion_is_right, True),
        Measure("Polarity", partial(polarity_is_right, labels), True),
    ]
    return Question(candidates, measures)


def map_estimator(words: Words | None = None) -> AttentionNetwork:
    """The network whose attention is drawn, whichever candidate wins. It does better with the emotions' `words`."""
    return AttentionNetwork(words.scales if words else None)


def read_off(probabilities: Floats, labels: Sequence[str]) -> tuple[Integers, Floats]:
    """The top emotion's index and P(positive) / (P(positive) + P(negative)), for one image or for a row of each.

    The second is NaN unless the labels have both signs.
    """
    signs, floored = polarities(labels), np.maximum(probabilities, FLOOR)
    signed = floored @ (signs != 0) if signs.min() < 0 < signs.max() else np.nan
    return np.argmax(probabilities, axis=-1), floored @ (signs > 0) / signed


def cross_entropy(Y: Floats, predicted: Floats) -> Floats:
    """-sum(share · log p). It decides, since accuracy on a few hundred images is too noisy to choose by."""
    votes = Y.sum(axis=1)
    return -np.sum(Y * np.log(np.maximum(predicted, FLOOR)), axis=1) / np.where(votes > 0, votes, np.nan)


def top_emotion_is_right(Y: Floats, predicted: Floats) -> Floats:
    return np.where(_has_one_winner(Y), predicted.argmax(axis=1) == Y.argmax(axis=1), np.nan)


def polarity_is_right(labels: Sequence[str], Y: Floats, predicted: Floats) -> Floats:
    """An image's polarity is that of its top emotion."""
    sign, positive = polarities(labels)[Y.argmax(axis=1)], read_off(predicted, labels)[1]
    return np.where(_has_one_winner(Y) & (sign != 0) & ~np.isnan(positive), (positive >= 0.5) == (sign > 0), np.nan)


def _has_one_winner(Y: Floats) -> Mask:
    return np.sum(Y.max(axis=1, keepdims=True) == Y, axis=1) == 1
