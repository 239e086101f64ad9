"""Means corrected for who gave the ratings, and how precise they are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .answers import UNKNOWN, Answers
from .arrays import Floats, Integers
from .habits import fit_habits, sums
from .norms import centre_and_sd, standardise
from .poolable import FEWEST_REPEATS

FEWEST_FOR_SLOPES = 12  # stimuli
TASTES = 2  # directions among the other scales along which a rater may differ from the rest
LEAST_VARIANCE = 1e-10  # of a z-scored rating


@dataclass(frozen=True)
class Means:
    """Stimuli x scales, with NaN in `mean` and `own` for a cell that has no rating."""

    mean: Floats
    own: Floats  # the variance of the error that is the cell's own, if its raters disagree as much as usual
    disagreement: Floats  # how many times more they do, as a variance
    shared: Floats  # the variance of the error that it shares with every stimulus of the same panel of raters
    panel: Floats  # the raters in that
    correlation: Floats  # scales x scales, of one stimulus's own errors


def corrected_means(answers: Answers, guess: Floats | None = None) -> Means:
    """From `poolable` answers. With a `guess` at the means, raters have slopes on it as well as offsets."""
    tables, residuals = np.empty((5, answers.stimuli, answers.scales)), np.zeros(answers.grades.shape, order="F")
    for scale, (traits, unit) in enumerate(_traits(answers, guess)):
        rows = np.flatnonzero(~np.isnan(answers.grades[:, scale]))
        ratings = answers.stimulus[rows], answers.rater[rows], answers.grades[rows, scale]
        tables[:, :, scale], residuals[rows, scale] = _one_scale(*ratings, traits, unit)
    mean, own, disagreement, shared, panel = tables
    # A cell without ratings is estimated from the others, and so inherits their shared error.
    gaps = np.isnan(mean)
    shared, panel = (np.where(gaps, np.mean(table, axis=0, where=~gaps), table) for table in (shared, panel))
    return Means(mean, own, disagreement, shared, panel, _correlation(residuals, answers.stimuli))


def _traits(answers: Answers, guess: Floats | None) -> Iterator[tuple[Floats, float]]:
    """By scale: 1, its guess as a z-score, and the other scales' main departures from that; and the guess's SD."""
    ones = np.ones((answers.stimuli, 1))
    if guess is None or len(ones) < FEWEST_FOR_SLOPES:
        yield from [(ones, 0.0)] * answers.scales
        return
    z, length = np.nan_to_num(standardise(guess)), np.sqrt(len(ones))
    main = z @ np.linalg.eigh(z.T @ z)[1][:, -TASTES - 2 :]
    for own, sd in zip(z.T, centre_and_sd(guess)[1], strict=True):
        axes, lengths, _ = np.linalg.svd(main - np.outer(own, own @ main) / max(own @ own, 1), full_matrices=False)
        tastes = length * axes[:, lengths > 0.01 * length][:, :TASTES]
        yield (np.column_stack([ones, own, tastes]), sd) if sd > 1e-6 else (ones, 0.0)


def _one_scale(stimulus: Integers, rater: Integers, y: Floats, traits: Floats, unit: float) -> tuple[Floats, Floats]:
    """The five tables of Means, and the residuals."""
    stimuli, named = len(traits), rater != UNKNOWN
    n, mean = _count_and_mean(stimulus, y, stimuli)
    residual = y - mean[stimulus]
    variance, disagreement = _noise(stimulus, residual, np.maximum(n - 1.0, 0))
    tables = np.array([mean, variance / np.where(n, n, np.nan), disagreement, np.zeros(stimuli), n])

    count, centre = _count_and_mean(stimulus[named], y[named], stimuli)
    deviation, cells = (y - centre[stimulus])[named], count > 0
    repeats = len(deviation) - cells.sum()
    if repeats >= FEWEST_REPEATS and deviation @ deviation > LEAST_VARIANCE * repeats:
        ratings = _renumbered(stimulus[named]), _renumbered(rater[named]), deviation
        (shift, own, disagreement, shared, panel), residual[named] = _by_habits(*ratings, traits[cells], unit)
        # Ratings by unknown raters join in as a plain mean, weighted by its precision.
        others, theirs = (each[cells] for each in _count_and_mean(stimulus[~named], y[~named], stimuli))
        share = variance / (variance + others * (own + shared))
        mean = share * (centre[cells] + shift) + (1 - share) * np.nan_to_num(theirs)
        own = share**2 * own + (1 - share) ** 2 * variance / np.maximum(others, 1)
        tables[:, cells] = mean, own, share * disagreement + (1 - share) * tables[2, cells], share**2 * shared, panel
    return tables, residual


def _by_habits(
    stimulus: Integers, rater: Integers, deviation: Floats, traits: Floats, unit: float
) -> tuple[Floats, Floats]:
    """The same for named raters, with the mean as a shift from the plain one."""
    habits = fit_habits(stimulus, rater, deviation, traits)
    corrected = deviation - sum(c[rater] * t[stimulus] for c, t in zip(habits.coefficients.T, traits.T, strict=True))
    n, shift = _count_and_mean(stimulus, corrected, len(traits))
    residual, freedom = corrected - shift[stimulus], 1 - 1 / n[stimulus]
    freedom *= np.clip(1 - habits.freedom / np.maximum(np.bincount(rater, freedom), 1e-9), 0, 1)[rater]
    variance, disagreement = _noise(stimulus, residual, sums(stimulus, freedom))

    noise = variance * _moderated(np.bincount(rater, residual**2) / variance, sums(rater, freedom))
    # Someone who gives every image the same grade is consistent, but tells us nothing.
    gain = np.clip(1 + habits.coefficients[:, 1] / unit, 0.1, 3) if unit else 1
    step, own = _weighted(stimulus, residual, (gain / noise)[rater], noise[rater], traits)
    return np.array([shift + step, own + habits.own, disagreement, habits.shared, habits.panel]), residual


def _weighted(
    stimulus: Integers, residual: Floats, weight: Floats, noise: Floats, traits: Floats
) -> tuple[Floats, Floats]:
    """The step from the mean towards the weighted mean, and the variance of where it ends.

    Careful raters may also see things differently, and the target is everyone's mean. So the step loses any trend
    in the traits, and its share v / (v + b²) falls as its chance variance v sinks below the bias b² that remains.
    """
    n = np.bincount(stimulus)
    equal = 1 / n[stimulus]
    extra = weight / np.bincount(stimulus, weight)[stimulus] - equal
    step, chance = np.bincount(stimulus, extra * residual), np.bincount(stimulus, extra**2 * noise)
    step -= traits @ np.linalg.lstsq(traits, step)[0]
    # A stimulus with many ratings shows the bias best.
    bias = max(np.average(step**2 - chance, weights=(n - 1.0) ** 2), 0)
    share = chance / (chance + bias + 1e-6 * noise.mean() / n)
    return share * step, np.bincount(stimulus, (equal + share[stimulus] * extra) ** 2 * noise) + share**2 * bias


def _noise(stimulus: Integers, residual: Floats, freedom: Floats) -> tuple[float, Floats]:
    """The variance of a rating, and each stimulus's as a multiple of it."""
    squares = np.bincount(stimulus, residual**2, len(freedom))
    variance = max(squares.sum() / max(freedom.sum(), 1), LEAST_VARIANCE)
    return variance, _moderated(squares / variance, freedom)


def _moderated(squares: Floats, freedom: Floats) -> Floats:
    """Variances about 1, as (squares + ν) / (freedom + ν), with the prior's ν from how much they really differ."""
    excess = np.sum((squares - freedom) ** 2 - 2 * freedom) / max(np.sum(freedom * (freedom + 2)), 1)
    borrowed = 2 + 2 / np.clip(excess, 0.01, 1)
    return (squares + borrowed) / (freedom + borrowed)


def _correlation(residuals: Floats, stimuli: int) -> Floats:
    """Between scales, with zeros for gaps, so that it fades as fewer raters answer both. Chance is shrunk away."""
    products, identity = residuals.T @ residuals, np.eye(residuals.shape[1])
    lengths = np.sqrt(np.maximum(products.diagonal(), LEAST_VARIANCE))
    apart = products / np.outer(lengths, lengths) * (1 - identity)
    chance = np.count_nonzero(apart) / max(len(residuals) - stimuli, 1)
    return identity + apart * np.clip(1 - chance / max(np.sum(apart**2), 1e-12), 0, 0.99)


def _count_and_mean(stimulus: Integers, values: Floats, stimuli: int) -> tuple[Integers, Floats]:
    n = np.bincount(stimulus, minlength=stimuli)
    return n, np.bincount(stimulus, values, stimuli) / np.where(n, n, np.nan)


def _renumbered(numbers: Integers) -> Integers:
    """From zero and without gaps."""
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]
