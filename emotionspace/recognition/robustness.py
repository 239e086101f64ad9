"""How accuracy holds up when predictors that learned from clean images are shown degraded ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask
from emotionspace.stats.norms import centre_and_sd
from jobs.errors import Refusal
from jobs.progress import Progress, silent

from .agreement import average, correlations, resamples, with_interval
from .holding_out import first_folds
from .kernels import Features, sample
from .predictor import Predictor
from .ratings import FEWEST, Ratings

SAMPLE = 120  # held-out images, each of which is described ten more times
CONTROL = 1  # the version of an image that is only resized; the one before it is as it was learned from


@dataclass(frozen=True)
class Robustness:
    """Each measure is predictors x versions x (scales, then their mean) x (value, low, high)."""

    scales: Integers  # those that vary over enough of the sample to have an r
    r: Floats
    change: Floats  # in r, from the control
    error: Floats  # root mean square, in SDs of the scale: r alone would hide a shift of every prediction
    unlike: Floats  # predictors x versions: the share of images flagged as unlike anything rated


def sampled(tests: list[Mask], seed: int) -> Integers:
    """At most SAMPLE rows, from the fewest folds, since each fold takes another fit."""
    rows = np.flatnonzero(np.any(first_folds(tests, SAMPLE), axis=0))
    return rows[sample(len(rows), SAMPLE, seed)]


def measurable(ratings: Ratings) -> Integers:
    if not (enough := ratings.learnable & (ratings.known.sum(axis=0) >= FEWEST)).any():
        raise Refusal(f"No scale varies over {FEWEST} or more of the images that would be checked.")
    return np.flatnonzero(enough)


def stress(
    builds: Sequence[Callable[[], Predictor]],
    X: Features,
    ratings: Ratings,
    groups: Integers,
    tests: list[Mask],
    rows: Integers,
    degraded: Features,
    *,
    progress: Progress = silent,
    seed: int = 0,
) -> Robustness:
    """`degraded` is `rows` x versions x columns, the control first. Each row is predicted from outside its fold."""
    scales, versions = measurable(ratings.of(rows)), np.concatenate([X[rows, None], degraded], axis=1)
    estimates = np.empty((len(rows), len(builds), versions.shape[1], len(scales)))
    unlike = np.empty(estimates.shape[:-1], bool)
    fits = [(test, at) for test in tests if test[rows].any() for at in range(len(builds))]
    for done, (test, at) in enumerate(fits):

        def tick(*_: object, done: int = done) -> None:
            progress("Learning from the clean images", done, len(fits))

        tick()
        model, here = builds[at]().fit(X[~test], ratings.of(~test), groups[~test], tick), test[rows]
        for version in range(versions.shape[1]):
            prediction = model.predict(versions[here, version])
            estimates[here, at, version], unlike[here, at, version] = prediction.estimate[:, scales], prediction.unlike

    rated, sd = ratings.mean[rows][:, scales], centre_and_sd(ratings.mean)[1][scales]
    drawn = (np.repeat(np.arange(len(rows)), times) for times in resamples(groups[rows], seed))
    draws = [_measures(rated[each], estimates[each], sd) for each in drawn]
    r, change, error = with_interval(_measures(rated, estimates, sd), draws)
    return Robustness(scales, r, change, error, unlike.mean(axis=0))


def _measures(rated: Floats, estimates: Floats, sd: Floats) -> Floats:
    """A prediction that is the same for every image has no r, and counts as 0."""
    rated, flat = np.broadcast_to(rated[:, None, None], estimates.shape), (len(rated), -1)
    r = np.nan_to_num(correlations(rated.reshape(flat), estimates.reshape(flat))).reshape(estimates.shape[1:])
    measures = np.array([r, r - r[:, [CONTROL]], np.sqrt(average((estimates - rated) ** 2, 0)) / sd])
    return np.concatenate([measures, average(measures, -1)[..., None]], axis=-1)
