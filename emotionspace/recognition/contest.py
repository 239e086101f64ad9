"""Choosing among estimators by cross-validation, with an accuracy that the choice does not flatter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.progress import Progress, silent

from .agreement import average
from .duplicates import folds
from .holding_out import FOLDS
from .kernels import sample

MOST_COMPARED = 1000  # images; the winner then learns from all of them

Inputs = Mapping[str, np.ndarray]  # by source, a row for each image


class Candidate(NamedTuple):
    """A scikit-learn estimator with `fit(X, Y)` and `predict_proba(X)`, whose Y and result have a column per label."""

    name: str
    estimator: Any
    source: str = "features"  # the input that is its X


class Measure(NamedTuple):
    name: str
    of: Callable[[Floats, Floats], Floats]  # from Y and the predictions, a figure for each image; NaN leaves it out
    higher_is_better: bool


class Question(NamedTuple):
    candidates: list[Candidate]  # a tie goes to the earlier
    measures: list[Measure]  # the first one decides


@dataclass(frozen=True)
class Contest:
    question: Question
    winner: Candidate  # fitted to every image
    scores: Floats  # candidates x measures, cross-validated; the winner's is the best of several, and so too good
    nested: Floats  # by measure: of choosing a winner inside each training fold, which is what to expect
    held_out: Floats  # those nested predictions; NaN for images that a large study does not need


def hold_contest(
    question: Question, inputs: Inputs, Y: Floats, groups: Integers, progress: Progress = silent, seed: int = 0
) -> Contest:
    """Images with the same number in `groups` stay in one fold.

    A model that has seen neither fold i nor fold j serves as an inner model of both, which halves the nested work.
    """
    fold_of = _folds(groups, seed)
    count = fold_of.max() + 1
    left_out = [(fold,) for fold in range(count)] + list(combinations(range(count), 2))
    # By the fold that was held out besides; a fold held out alone is on the diagonal.
    predictions = np.full((count, len(question.candidates), *Y.shape), np.nan, np.float32)
    for done, unseen in enumerate(left_out):
        progress("Comparing the methods", done, len(left_out))
        test = np.isin(fold_of, unseen)
        predicted = _predictions(question, inputs, Y, (fold_of >= 0) & ~test, test)
        for fold, other in zip(unseen, reversed(unseen), strict=True):
            predictions[other][:, fold_of == fold] = predicted[:, fold_of[test] == fold]

    outer, held_out = np.full(predictions.shape[1:], np.nan), np.full(Y.shape, np.nan)
    for fold, test in enumerate(fold_of == np.arange(count)[:, None]):
        inner, outer[:, test] = (fold_of >= 0) & ~test, predictions[fold][:, test]
        held_out[test] = outer[_best(question, Y[inner], predictions[fold][:, inner]), test]
    used = fold_of >= 0
    progress("Fitting the best method", 0, 0)
    winner = fitted(question.candidates[_best(question, Y[used], outer[:, used])], inputs, Y)
    scores = np.array([score(question, Y[used], each[used]) for each in outer])
    return Contest(question, winner, scores, score(question, Y[used], held_out[used]), held_out)


def choose(question: Question, inputs: Inputs, Y: Floats, groups: Integers, seed: int = 0) -> Candidate:
    """The winner of `hold_contest`, without the nested folds."""
    fold_of = _folds(groups, seed)
    used, predictions = fold_of >= 0, np.empty((len(question.candidates), *Y.shape), np.float32)
    for test in fold_of == np.arange(fold_of.max() + 1)[:, None]:
        predictions[:, test] = _predictions(question, inputs, Y, used & ~test, test)
    return fitted(question.candidates[_best(question, Y[used], predictions[:, used])], inputs, Y)


def fitted(candidate: Candidate, inputs: Inputs, Y: Floats) -> Candidate:
    return candidate._replace(estimator=clone(candidate.estimator).fit(inputs[candidate.source], Y))


def score(question: Question, Y: Floats, predicted: Floats) -> Floats:
    return np.array([average(measure.of(Y, predicted.astype(float))) for measure in question.measures])


def _folds(groups: Integers, seed: int) -> Integers:
    """-1 for an image that is not compared on."""
    fold_of, rows = np.full(len(groups), -1), sample(len(groups), MOST_COMPARED, seed)
    fold_of[rows] = folds(np.unique(groups[rows], return_inverse=True)[1], FOLDS, seed)
    return fold_of


def _predictions(question: Question, inputs: Inputs, Y: Floats, train: Mask, test: Mask) -> Floats:
    """Candidates of one source get the very same arrays, so they can tell when they may share work."""
    sources = {candidate.source for candidate in question.candidates}
    seen, unseen = ({source: inputs[source][rows] for source in sources} for rows in (train, test))
    known = Y[train]
    return np.array(
        [fitted(each, seen, known).estimator.predict_proba(unseen[each.source]) for each in question.candidates]
    )


def _best(question: Question, Y: Floats, predictions: np.ndarray) -> int:
    deciding = question.measures[0]
    figures = np.array([average(deciding.of(Y, each.astype(float))) for each in predictions])
    return int(np.argmax(np.nan_to_num(figures if deciding.higher_is_better else -figures, nan=-np.inf)))
