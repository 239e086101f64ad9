"""How far to trust the predictor, by cross-validation that repeats all its tuning inside each fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.progress import Progress

from . import agreement
from .agreement import average, correlations
from .holding_out import held_out_folds
from .kernels import Features
from .paper import FactorSVR
from .predictor import Predictor
from .ratings import FEWEST, Ratings

CURVE = (15, 30, 60, 120, 240, 480, 960)
WEAKEST = 0.2  # the r below which a scale is not worth predicting, however sure we are that it is not zero
PAPER = "Per-factor SVR on classic features (a published baseline)"


@dataclass(frozen=True)
class Report:
    """`held_out` is rated images x scales and `curve_r` is sizes x scales; other arrays have a number per scale."""

    held_out: Floats  # NaN in the folds that a large study does not need
    r: Floats
    r_low: Floats
    r_high: Floats
    ceiling: Floats
    coverage: Floats
    predictable: Mask
    coincidence: float
    coincidence_at: int
    cosine: float
    curve_sizes: Integers
    curve_r: Floats
    candidates: dict[str, float]
    chosen: str
    duplicates: int


def assess(
    build: Callable[[], Predictor], X: Features, ratings: Ratings, groups: Integers, progress: Progress, seed: int
) -> Report:
    """Cross-validate the predictors that `build` makes, with each of `groups` within one fold."""
    views, rng = build().views, np.random.default_rng(seed)
    tests = held_out_folds(groups, seed)
    trained_on = round(len(X) - np.mean(np.sum(tests, axis=1)))
    sizes = [size for size in CURVE if size < 0.7 * trained_on]

    held_out, low, high, plain, margin, paper = np.full((6, *ratings.mean.shape), np.nan)
    curve = np.full((len(sizes), *ratings.mean.shape), np.nan)
    for fold, test in enumerate(tests):

        def tick(*_: object, fold: int = fold) -> None:
            progress("Checking on held-out images", fold, len(tests))

        tick()
        train = rng.permutation(np.flatnonzero(~test))
        model = build().fit(X[train], ratings.of(train), groups[train], tick)
        prediction = model.predict(X[test])
        held_out[test], low[test], high[test] = prediction.estimate, prediction.low, prediction.high
        plain[test], margin[test] = model.mean_, model.margin_
        paper[test] = FactorSVR(views, seed=seed).fit(X[train], ratings.of(train)).predict(X[test])
        for estimates, size in zip(curve, sizes, strict=True):
            few = train[:size]
            estimates[test] = build().fit(X[few], ratings.of(few), groups[few], tick).predict(X[test]).estimate

    rated = ratings.mean
    r = correlations(rated, held_out)
    r_low, r_high = agreement.correlation_interval(rated, held_out, groups, seed)
    beats_mean = average((held_out - rated) ** 2, 0) < average((plain - rated) ** 2, 0)
    predictable = (r_low > 0) & (r >= WEAKEST) & beats_mean & (ratings.known.sum(axis=0) >= FEWEST)
    low, high = np.where(predictable, low, plain - margin), np.where(predictable, high, plain + margin)
    profiles = agreement.profiles(rated, held_out)
    top = min(agreement.TOP, profiles[0].shape[1] // 3)  # beyond a third of the scales, chance overlaps too much
    chosen = f"Gaussian process on {'the encoder and ' if 'pooled' in views else ''}classic features"
    return Report(
        held_out=held_out,
        r=r,
        r_low=r_low,
        r_high=r_high,
        ceiling=ratings.ceiling(),
        coverage=agreement.coverage(rated, low, high),
        predictable=predictable,
        coincidence=float(average(agreement.coincidence(*profiles, top))),
        coincidence_at=top,
        cosine=float(average(agreement.cosine(*profiles))),
        curve_sizes=np.array([*sizes, trained_on]),
        curve_r=np.array([*(correlations(rated, estimates) for estimates in curve), r]),
        candidates={chosen: float(average(r)), PAPER: float(average(correlations(rated, paper)))},
        chosen=chosen,
        duplicates=int(np.sum(np.bincount(groups)[groups] > 1)),
    )
