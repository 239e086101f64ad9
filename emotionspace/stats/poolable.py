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
    part = merged(answers)
    if not kept.all():
        part = part.of(kept[part.stimulus])
    z = part.grades if len(scales) == part.scales else part.grades.take(scales, axis=1)
    z -= centre[scales]  # in place, since they can take gigabytes
    z /= sd[scales]
    part = Answers((np.cumsum(kept) - 1)[part.stimulus], part.rater, z, kept.sum(), answers.raters)
    return Poolable(part, np.flatnonzero(kept), scales, centre[scales], sd[scales])


def merged(answers: Answers) -> Answers:
    """A copy with one row for each rater and stimulus, in that order. Rows by unknown raters stay apart, and lead."""
    key, unknown = answers.rater * answers.stimuli + answers.stimulus, np.flatnonzero(answers.rater == UNKNOWN)
    key[unknown] = unknown - len(key)
    order = np.argsort(key, kind="stable")
    is_first = np.diff(key[order], prepend=-len(key) - 1) != 0
    del key
    later, place = order[~is_first], np.cumsum(is_first)[~is_first] - 1
    result = answers.of(order[is_first])
    row, scale = np.nonzero(~np.isnan(answers.grades[later]))
    result.grades[place[row], scale] = answers.grades[later[row], scale]
    return result
