"""Empirical Bayes: noisy means drawn towards what was expected of them, as far as the data show that it deserves."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats

VARIANCES = np.geomspace(1e-3, 1e2, 60)  # tried for the signal, as multiples of the residuals' mean square
# A cell may be an exception, with this many times more prior variance. The shares are a prior worth TRUST cells.
WIDER, SHARES, TRUST = np.array([0, 4, 40]), np.array([0.95, 0.04, 0.01]), 100
NUMBERS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Shrunk:
    estimate: Floats
    variance: Floats
    signal: Floats  # scales x scales: Σ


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
    parts = [
        _condition(residual[rows], noise[rows], correlation, signal, stretch[rows])
        for rows in np.array_split(np.arange(len(mean)), 1 + mean.size * mean.shape[1] // NUMBERS_AT_ONCE)
    ]
    shift, posterior, surprise, precision, pull = np.concatenate(parts, axis=1)
    known = ~np.isnan(mean)
    unexplained = np.maximum(1 / precision - np.nan_to_num(noise), posterior)
    move, extra = _exceptions(surprise[known], precision[known], pull[known], unexplained[known])
    shift[known] += move
    posterior[known] += extra
    # Morris's term for the error in Σ, which moves an estimate in proportion to how far it was shrunk.
    posterior += 2 * np.nan_to_num(residual - shift) ** 2 / known.sum(axis=0)
    return Shrunk(expected + shift, posterior, signal)


def _expected(mean: Floats, noise: Floats, prior: Floats) -> Floats:
    """Each scale's weighted regression on its prior, with the intercept taken from the other stimuli.

    A slope outside 0 to 1 could only profit from traces of a stimulus's own ratings in its prior.
    """
    weight = np.nan_to_num(1 / (np.nanvar(mean, axis=0) / 2 + noise))
    weight /= weight.sum(axis=0)
    y, x = np.nan_to_num(mean), prior - np.sum(weight * prior, axis=0)
    line = x * np.clip(np.sum(weight * x * y, axis=0) / np.maximum(np.sum(weight * x**2, axis=0), 1e-12), 0, 1)
    parts = weight * (y - line)
    return line + (parts.sum(axis=0) - parts) / (1 - weight)


def _signal_variance(residual: Floats, noise: Floats, doubt: Floats) -> tuple[float, Floats]:
    """τ² and d in residual ~ N(0, τ² d + noise), where d is the likeliest power of `doubt`, scaled to a mean of 1.

    τ² gives the posterior's mean shrinkage under a flat prior, so that unlike the likeliest value it is never zero.
    """
    known = ~np.isnan(residual)
    squares, noise = residual[known] ** 2, noise[known]
    grid = VARIANCES * max(squares.mean(), np.median(noise))
    shapes = [doubt**power / np.mean(doubt[known] ** power) for power in ((0, 0.5, 1, 1.5) if np.ptp(doubt) else (0,))]
    totals = (np.outer(grid, shape[known]) + noise for shape in shapes)
    fit = np.array([-np.sum(np.log(total) + squares / total, axis=1) / 2 for total in totals]) + np.log(grid)
    best = int(np.argmax(np.logaddexp.reduce(fit, axis=1) - np.arange(len(shapes)) / 2))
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
    floor = np.sqrt(2 / stimuli) * (np.nanmedian(noise, axis=0) / variance + len(sd) / stimuli)
    root = np.sqrt(np.minimum(floor, 1))
    values, vectors = np.linalg.eigh(linked / np.outer(root, root))
    return (vectors * np.maximum(values, 1)) @ vectors.T * np.outer(root * sd, root * sd)


def _condition(residual: Floats, noise: Floats, correlation: Floats, signal: Floats, stretch: Floats) -> Floats:
    """S Q r, diag(S - S Q S), Q r, diag Q and diag N Q, where S = D Σ D and Q = (S + N)⁻¹ over the rated scales."""
    known, error = ~np.isnan(residual), np.sqrt(np.nan_to_num(noise))
    both = known[:, :, None] & known[:, None, :]
    prior, errors = (
        matrix * sd[:, :, None] * sd[:, None, :] for matrix, sd in [(signal, stretch), (correlation, error)]
    )
    inverse = np.linalg.inv(np.where(both, prior + errors, np.eye(len(signal))))
    gain = prior @ (inverse * both)
    r = np.nan_to_num(residual)
    # For a rated cell, S Q N is the same variance without the cancellation.
    variance = np.where(
        known, np.sum(gain * errors, axis=2), np.einsum("ijj->ij", prior) - np.sum(gain * prior, axis=2)
    )
    shift, surprise = (np.einsum("ijk,ik->ij", matrix, r) for matrix in (gain, inverse))
    precision, pull = np.einsum("ijj->ij", inverse), np.sum(errors * inverse, axis=2)
    return np.array([shift, np.maximum(variance, 0), surprise, precision, pull])


def _exceptions(surprise: Floats, precision: Floats, pull: Floats, unexplained: Floats) -> tuple[Floats, Floats]:
    """What a heavy tail adds to each cell's estimate and variance. A wider prior for one cell is a rank-one update."""
    wider = np.outer(WIDER, unexplained)
    opening = wider / (1 + wider * precision)
    fit = (opening * surprise**2 - np.log1p(wider * precision)) / 2
    likelihood, shares = np.exp(fit - fit.max(axis=0)), SHARES
    for _ in range(10):
        chance = shares[:, None] * likelihood / (shares @ likelihood)
        shares = (chance.sum(axis=1) + TRUST * SHARES) / (len(surprise) + TRUST)
    moves = pull * opening * surprise
    move = np.sum(chance * moves, axis=0)
    return move, np.sum(chance * (pull**2 * opening + (moves - move) ** 2), axis=0)
