"""The part of a study's answers that can be pooled, in a standard form."""

from dataclasses import dataclass

import numpy as np

from .answers import UNKNOWN, Answers
from .arrays import Floats, Integers
from .norms import Norms

FEWEST_REPEATS = 8  # ratings beyond each stimulus's first, below which a scale's noise counts as unmeasured
FEWEST_STIMULI = 6  # rated on a scale, below which they say too little about each other


@dataclass(frozen=True)
class Poolable:
    answers: Answers  # z-scored, with one row for a rater and stimulus, and only these stimuli and scales
    stimuli: Integers
    scales: Integers
    centre: Floats
    sd: Floats


def poolable(answers: Answers, norms: Norms) -> Poolable:
    """The scales that vary and have enough ratings, and the stimuli that were rated on any of them."""
    total, rated = norms.n.sum(axis=0), np.count_nonzero(norms.n, axis=0)
    mean, share = np.nan_to_num(norms.mean), norms.n / np.maximum(total, 1)
    centre = np.sum(share * mean, axis=0)
    sd = np.sqrt(np.sum(share * ((mean - centre) ** 2 + np.nan_to_num(norms.sd) ** 2), axis=0))
    scales = np.flatnonzero((total - rated >= FEWEST_REPEATS) & (rated >= FEWEST_STIMULI) & (sd > 1e-9 * abs(centre)))
    kept = norms.n[:, scales].sum(axis=1) > 0
    rows = np.flatnonzero(kept[answers.stimulus])
    z = answers.grades[np.ix_(rows, scales)]
    z = (z - centre[scales]) / sd[scales]
    part = Answers((np.cumsum(kept) - 1)[answers.stimulus[rows]], answers.rater[rows], z, kept.sum(), answers.raters)
    return Poolable(merged(part), np.flatnonzero(kept), scales, centre[scales], sd[scales])


def merged(answers: Answers) -> Answers:
    """One row for each rater and stimulus, in that order. Rows by unknown raters stay apart, and come first."""
    rows = np.arange(len(answers.rater))
    key = np.where(answers.rater == UNKNOWN, rows - len(rows), answers.rater * answers.stimuli + answers.stimulus)
    _, first, place = np.unique(key, return_index=True, return_inverse=True)
    result = answers.of(first)
    later = np.flatnonzero(first[place] != rows)
    row, scale = np.nonzero(~np.isnan(answers.grades[later]))
    result.grades[place[later[row]], scale] = answers.grades[later[row], scale]
    return result
