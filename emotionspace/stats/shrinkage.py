"""Empirical Bayes: noisy means drawn towards what was expected of them, as far as the data show that it deserves."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats

VARIANCES = np.geomspace(1e-3, 1e2, 60)  # tried for the signal, as multiples of the residuals' mean square
# Heavy tails: one cell may have this much more prior variance, and a whole stimulus this many times as much.
WIDER, WIDER_SHARES = np.array([0, 4, 40]), np.array([0.95, 0.04, 0.01])
ODD, ODD_SHARES = 20, np.array([0.99, 0.01])
TRUST = 100  # the cases that those shares are worth, against the study's own
POWERS = {0: 0.7, 0.5: 0.1, 1: 0.1, 1.5: 0.1}  # of the prior's doubt, with their chances
NUMBERS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Shrunk:
    estimate: Floats
    variance: Floats
    signal: Floats  # scales x scales: Σ


@dataclass(frozen=True)
class _Normal:
    """By stimulus, for residuals r with the prior covariance S, where Q = (S + N)⁻¹ over the rated scales."""

    fit: Floats  # the log likelihood
    shift: Floats  # S Q r
    variance: Floats  # diag(S - S Q S)
    surprise: Floats  # Q r
    precision: Floats  # diag Q
    pull: Floats  # diag N Q


def shrink(mean: Floats, noise: Floats, correlation: Floats, prior: Floats, doubt: Floats) -> Shrunk:
    """The posterior of μ_i, when mean_i ~ N(μ_i, N_i) and μ_i ~ N(expected_i, D_i Σ D_i) but for a few exceptions.

    N_i has the variances `noise` and this `correlation`. The rest is estimated: Σ, the line that turns the `prior`
    into what is expected, and the power of `doubt` that is D_i². A gap in `mean` and `noise` is NaN.
    """
    expected = _expected(mean, noise, prior)
    residual = mean - expected
    fits = [_signal_variance(*columns) for columns in zip(residual.T, noise.T, doubt.T, strict=True)]
    variance, stretch = np.array([each for each, _ in fits]), np.sqrt([each for _, each in fits]).T
    signal = _signal(residual / stretch, noise / stretch**2, correlation, variance)
    usual, odd = (_condition(residual, noise, correlation, signal * times, stretch) for times in (1, ODD))
    shift, posterior = _with_exceptions(usual, noise)
    chance = _chances(np.array([usual.fit, odd.fit]), ODD_SHARES)[:, :, None]
    shift, posterior = _mixed(chance, np.array([shift, odd.shift]), np.array([posterior, odd.variance]))
    # Morris's term for the error in Σ, which moves an estimate in proportion to how far it was shrunk.
    posterior += 2 * np.nan_to_num(residual - shift) ** 2 / np.sum(~np.isnan(mean), axis=0)
    return Shrunk(expected + shift, posterior, signal)


def _expected(mean: Floats, noise: Floats, prior: Floats) -> Floats:
    """Each scale's weighted regression on its prior, with the intercept taken from the other stimuli.

    A slope outside 0 to 1 could only profit from traces of a stimulus's own ratings in its prior.
    """
    weight = np.nan_to_num(1 / (np.nanvar(mean, axis=0) / 2 + noise))
    weight /= weight.sum(axis=0)
    y, x = np.nan_to_num(mean), prior - np.sum(weight * prior, axis=0)
    products = weight * x * (y - np.sum(weight * y, axis=0))
    # Taking off its chance variance, as James and Stein would, keeps a useless prior's slope at zero.
    covariance = np.maximum(products.sum(axis=0), 1e-12)
    slope = (covariance - products.var(axis=0) * len(x) / covariance) / np.maximum(np.sum(weight * x**2, axis=0), 1e-12)
    line = x * np.clip(slope, 0, 1)
    parts = weight * (y - line)
    return line + (parts.sum(axis=0) - parts) / (1 - weight)


def _signal_variance(residual: Floats, noise: Floats, doubt: Floats) -> tuple[float, Floats]:
    """τ² and d in residual ~ N(0, τ² d + noise), where d is the likeliest power of `doubt`, scaled to a mean of 1.

    τ² gives the posterior's mean shrinkage under a flat prior, so that unlike the likeliest value it is never zero.
    """
    known = ~np.isnan(residual)
    squares, noise = residual[known] ** 2, noise[known]
    grid = VARIANCES * max(squares.mean(), np.median(noise))
    shapes = [doubt**power / np.mean(doubt[known] ** power) for power in (POWERS if np.ptp(doubt) else [0])]
    totals = (np.outer(grid, shape[known]) + noise for shape in shapes)
    fit = np.array([-np.sum(np.log(total) + squares / total, axis=1) / 2 for total in totals]) + np.log(grid)
    best = int(np.argmax(np.logaddexp.reduce(fit, axis=1) + np.log([*POWERS.values()])[: len(shapes)]))
    typical = np.median(noise)
    variance = 1 / np.average(1 / (grid + typical), weights=np.exp(fit[best] - fit.max())) - typical
    return float(variance), shapes[best]


def _signal(residual: Floats, noise: Floats, correlation: Floats, variance: Floats) -> Floats:
    """Σ, given its diagonal: weighted moments less the noise's, each shrunk towards zero by its sampling error."""
    weight, sd = np.nan_to_num(1 / (variance + noise)), np.sqrt(variance)
    r, e = weight * np.nan_to_num(residual), weight * np.sqrt(np.nan_to_num(noise))
    information = weight.T @ weight * np.outer(variance, variance)  # the precision of each correlation
    score = (r.T @ r - correlation * (e.T @ e)) * np.outer(sd, sd)
    apart = ~np.eye(len(sd), dtype=bool)
    spread = max(np.sum((score**2 - information)[apart]), 0) / max(np.sum(information[apart] ** 2), 1e-12)
    linked = np.where(apart, score * spread / (1 + information * spread), 1)
    # No direction is known to have less variance than the sampling error of its estimate.
    stimuli = np.median(np.sum(weight > 0, axis=0))
    floor = np.sqrt((1 + len(sd)) / 2 / stimuli) * (np.nanmedian(noise, axis=0) / variance + len(sd) / stimuli)
    root = np.sqrt(np.minimum(floor, 1))
    values, vectors = np.linalg.eigh(linked / np.outer(root, root))
    return (vectors * np.maximum(values, 1)) @ vectors.T * np.outer(root * sd, root * sd)


def _condition(residual: Floats, noise: Floats, correlation: Floats, signal: Floats, stretch: Floats) -> _Normal:
    tables, fit = np.empty((5, *residual.shape)), np.empty(len(residual))
    for rows in np.array_split(np.arange(len(fit)), 1 + len(fit) * signal.size // NUMBERS_AT_ONCE):
        known, r = ~np.isnan(residual[rows]), np.nan_to_num(residual[rows])
        both = known[:, :, None] & known[:, None, :]
        prior, errors = _scaled(signal, stretch[rows]), _scaled(correlation, np.sqrt(np.nan_to_num(noise[rows])))
        total = np.where(both, prior + errors, np.eye(len(signal)))
        inverse = np.linalg.inv(total)
        gain = prior @ (inverse * both)
        shift, surprise = (np.einsum("ijk,ik->ij", matrix, r) for matrix in (gain, inverse))
        # For a rated cell, S Q N is the same variance without the cancellation.
        variance = np.where(known, _diagonal(gain, errors), np.einsum("ijj->ij", prior) - _diagonal(gain, prior))
        precision, pull = np.einsum("ijj->ij", inverse), _diagonal(errors, inverse)
        tables[:, rows] = shift, np.maximum(variance, 0), surprise, precision, pull
        fit[rows] = -(np.sum(r * surprise, axis=1) + np.linalg.slogdet(total)[1]) / 2
    return _Normal(fit, *tables)


def _with_exceptions(normal: _Normal, noise: Floats) -> tuple[Floats, Floats]:
    """The shift and variance when any one cell may have a wider prior, which is a rank-one update."""
    known, shift, variance = ~np.isnan(noise), normal.shift.copy(), normal.variance.copy()
    surprise, precision, pull = normal.surprise[known], normal.precision[known], normal.pull[known]
    wider = np.outer(WIDER, np.maximum(1 / precision - noise[known], variance[known]))
    opening = wider / (1 + wider * precision)
    chance = _chances((opening * surprise**2 - np.log1p(wider * precision)) / 2, WIDER_SHARES)
    move, extra = _mixed(chance, pull * opening * surprise, pull**2 * opening)
    shift[known] += move
    variance[known] += extra
    return shift, variance


def _chances(fit: Floats, prior: Floats) -> Floats:
    """Each case's posterior over the kinds in the rows of the log likelihood `fit`, with their shares learnt by EM."""
    likelihood, shares = np.exp(fit - fit.max(axis=0)), prior
    for _ in range(10):
        chance = shares[:, None] * likelihood / (shares @ likelihood)
        shares = (chance.sum(axis=1) + TRUST * prior) / (fit.shape[1] + TRUST)
    return chance


def _mixed(chance: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a mixture along the first axis."""
    mean = np.sum(chance * means, axis=0)
    return mean, np.sum(chance * (variances + (means - mean) ** 2), axis=0)


def _scaled(matrix: Floats, by: Floats) -> Floats:
    return matrix * by[:, :, None] * by[:, None, :]


def _diagonal(left: Floats, symmetric: Floats) -> Floats:
    """Of each product."""
    return np.einsum("ijk,ijk->ij", left, symmetric)
