"""Which emotions apply, by votes and by prediction, and the usual measures of how well the two agree."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

from emotionspace.recognition.agreement import average
from emotionspace.recognition.contest import Measure
from emotionspace.stats.arrays import Floats, Mask


def tags_of(Y: Floats) -> Mask:
    """An emotion applies if it has at least half as many votes as the image's leading emotion."""
    return (Y > 0) & (Y.max(axis=-1, keepdims=True) <= 2 * Y)


def applies(probabilities: Floats) -> Mask:
    """The emotions that more likely apply than not, and always the likeliest."""
    likeliest = np.arange(probabilities.shape[-1]) == probabilities.argmax(axis=-1, keepdims=True)
    return likeliest | (probabilities > 0.5)


def average_precision(tags: Mask, predicted: Floats) -> Floats:
    """For each true tag, the share of true tags among those ranked at least as high; averaged."""
    return average(np.where(tags, _true_ranks(tags, predicted) / _ranks(predicted), np.nan), axis=1)


def f1(tags: Mask, predicted: Floats) -> Floats:
    """2 |true and given| / (|true| + |given|)."""
    given = applies(predicted)
    return 2 * np.sum(tags & given, axis=1) / (tags.sum(axis=1) + given.sum(axis=1))


def hamming_loss(tags: Mask, predicted: Floats) -> Floats:
    """The share of emotions that are wrongly given or wrongly withheld."""
    return np.mean(tags != applies(predicted), axis=1)


def one_error(tags: Mask, predicted: Floats) -> Floats:
    """Whether the likeliest emotion does not apply."""
    return 1.0 - tags[np.arange(len(tags)), predicted.argmax(axis=1)]


def ranking_loss(tags: Mask, predicted: Floats) -> Floats:
    """The share of pairs of a true and a false tag in which the false one ranks at least as high."""
    wrong = np.sum(tags * (_ranks(predicted) - _true_ranks(tags, predicted)), axis=1)
    return wrong / np.maximum(tags.sum(axis=1) * np.sum(~tags, axis=1), 1)


def coverage(tags: Mask, predicted: Floats) -> Floats:
    """How many steps down the ranking the last true tag lies."""
    return np.max(tags * _ranks(predicted), axis=1) - 1.0


def _ranks(predicted: Floats) -> Floats:
    """Ties take the worst of their ranks, so that indecision earns nothing."""
    return rankdata(-predicted, "max", axis=1).astype(float)


def _true_ranks(tags: Mask, predicted: Floats) -> Floats:
    return _ranks(np.where(tags, predicted, -np.inf))


def _on_votes(name: str, measure: Callable[[Mask, Floats], Floats], higher_is_better: bool) -> Measure:
    return Measure(name, lambda Y, p: np.where(Y.any(axis=1), measure(tags_of(Y), p), np.nan), higher_is_better)


MEASURES = [
    _on_votes("Average precision", average_precision, True),
    _on_votes("F1", f1, True),
    _on_votes("Hamming loss", hamming_loss, False),
    _on_votes("One-error", one_error, False),
    _on_votes("Ranking loss", ranking_loss, False),
    _on_votes("Coverage", coverage, False),
]
