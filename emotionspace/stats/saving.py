"""How many times more ratings a plain mean needs to be as precise as a pooled estimate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jobs.progress import Progress, silent

from .answers import UNKNOWN, Answers
from .arrays import Floats, Mask
from .norms import Norms
from .poolable import merged
from .pooling import Pooled, Prior, pool

RATINGS = 5  # drawn for a stimulus and scale, if half of the raters give that many
FEWEST_SCORED = 10  # stimuli
RESAMPLES = 2000
Z = 1.959964


@dataclass(frozen=True)
class Saving:
    ratings: int
    factor: float
    low: float
    high: float
    by_scale: Floats  # NaN where the held-out raters are too few to tell
    coverage: float


def measure_saving(
    answers: Answers,
    prior_for: Callable[[Answers], Prior] | None = None,
    *,
    ratings: int | None = None,
    splits: int = 4,
    seed: int = 0,
    same_raters: bool = False,
    progress: Progress = silent,
) -> Saving | None:
    """Estimate from a few `ratings` by half of the raters, and compare with the other half's mean t:

        factor = Σ ((plain mean - t)² - s²/n) / Σ ((estimate - t)² - s²/n).

    No rater is in both halves, so the truth's error, its raters' mean offset included, is independent of ours, and
    s²/n is its expected square. `prior_for` sees only the drawn ratings. Each stimulus draws its own raters, or with
    `same_raters` the first few of one queue. The interval resamples stimuli and splits.

    None if there are too few ratings, which includes too few to tell the denominator from zero.
    """
    answers, rng = merged(answers), np.random.default_rng(seed)
    n = answers.norms().n
    if ratings is None:
        ratings = min(RATINGS, int(np.median(n[n > 0])) // 2) if n.any() else 0
    if ratings < 2:
        return None
    tables = []
    for split in range(splits):
        progress("Measuring the ratings saved", split, splits)
        half = _half(answers, rng)
        drawn, truth = _draw(answers.of(half), ratings, same_raters, rng), answers.of(~half).norms()
        plain = drawn.norms()
        scored = (plain.n == ratings) & (truth.n > 1)
        if scored.any(axis=1).sum() >= FEWEST_SCORED:
            tables.append(_score(plain, pool(drawn, prior_for(drawn) if prior_for else None), truth, scored))
    if len(tables) < min(splits, 2):
        return None

    theirs, ours, covered, counted = np.swapaxes(tables, 0, 1)
    resamples = _resamples(theirs.shape[:2], seed)
    factor, low, high = _ratio(theirs.sum(axis=2), ours.sum(axis=2), *resamples)
    if np.isnan(factor):
        return None
    by_scale = np.array(
        [_ratio(above.T, below.T, *resamples)[0] for above, below in zip(theirs.T, ours.T, strict=True)]
    )
    return Saving(ratings, factor, low, high, by_scale, float(covered.sum() / counted.sum()))


def _half(answers: Answers, rng: np.random.Generator) -> Mask:
    """The rows of half of the raters. A row by an unknown rater counts as a rater."""
    rows = np.arange(len(answers.rater))
    raters, index = np.unique(np.where(answers.rater == UNKNOWN, -1 - rows, answers.rater), return_inverse=True)
    return (rng.permutation(len(raters)) < len(raters) // 2)[index]


def _draw(answers: Answers, ratings: int, same_raters: bool, rng: np.random.Generator) -> Answers:
    """Queue each stimulus's raters at random, and keep the first few grades on each scale."""
    place = rng.random(len(answers.rater))
    if same_raters:
        place = np.where(answers.rater == UNKNOWN, place, rng.random(answers.raters + 1)[answers.rater])
    queued = answers.of(np.lexsort((place, answers.stimulus)))
    for grades in queued.grades.T:
        rows = np.flatnonzero(~np.isnan(grades))
        stimulus = queued.stimulus[rows]
        grades[rows[np.arange(len(rows)) - np.searchsorted(stimulus, stimulus) >= ratings]] = np.nan
    return queued.of(np.flatnonzero(~np.isnan(queued.grades).all(axis=1)))


def _score(plain: Norms, pooled: Pooled, truth: Norms, scored: Mask) -> Floats:
    """By cell: the plain mean's squared error, the estimate's, whether its interval holds, and whether it counts."""
    sampling = truth.sd**2 / np.maximum(truth.n, 1)
    theirs, ours = (plain.mean - truth.mean) ** 2, (pooled.estimate - truth.mean) ** 2
    covered = ours <= ((pooled.high - pooled.low) / 2) ** 2 + Z**2 * sampling
    return np.where(scored, [theirs - sampling, ours - sampling, covered, scored], 0)


def _resamples(sizes: tuple[int, ...], seed: int) -> list[Floats]:
    """How often each case is drawn. Drawing m - 1 of m undoes the understatement of a small sample's variance."""
    rng = np.random.default_rng(seed)
    return [rng.multinomial(max(m - 1, 1), np.full(m, 1 / m), RESAMPLES).astype(float) for m in sizes]


def _ratio(theirs: Floats, ours: Floats, splits: Floats, stimuli: Floats) -> tuple[float, float, float]:
    """Of two sums over splits x stimuli, with its 95% interval; NaN unless both sums are clearly above zero."""
    above, below = (np.sum(splits * (stimuli @ errors.T), axis=1) for errors in (theirs, ours))
    clear = (above > 0) & (below > 0)
    if clear.mean() < 0.99:
        return np.nan, np.nan, np.nan
    low, high = np.quantile(above[clear] / below[clear], [0.025, 0.975])
    return float(theirs.sum() / ours.sum()), float(low), float(high)
