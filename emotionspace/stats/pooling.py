"""Pooled estimates: a stimulus's mean, with help from its raters' other answers, its other scales and its pixels."""

from dataclasses import dataclass

import numpy as np

from .answers import Answers
from .arrays import Floats, Integers, Mask
from .correction import Means, corrected_means
from .norms import Norms
from .poolable import FEWEST_STIMULI, poolable
from .shrinkage import shrink


@dataclass(frozen=True)
class Prior:
    """What the pixels and the other images' ratings say of each stimulus, as stimuli x scales, with NaN for nothing."""

    mean: Floats
    doubt: Floats  # in proportion to the variance of the true mean about it; `pool` measures its size afresh


@dataclass(frozen=True)
class Outlook:
    """With k ratings a stimulus, a scale's variance is Σ_j parts_j / (k + worth_j), on k · freedom degrees of freedom.

    Each j is a direction among the scales, in which what was expected of a stimulus is worth so many ratings.
    """

    parts: Floats  # scales x directions
    worth: Floats
    freedom: Floats


@dataclass(frozen=True)
class Pooled:
    """Stimuli x scales, in the ratings' units, with a 95% interval for the population's mean."""

    estimate: Floats
    low: Floats
    high: Floats
    outlook: Outlook

    def margin_with(self, ratings: float) -> Floats:
        """Each scale's root-mean-square half-width if every stimulus had this many ratings, and raters in step."""
        ratings = max(ratings, 1e-9)
        variance = self.outlook.parts @ (1 / (ratings + self.outlook.worth))
        return _student(ratings * self.outlook.freedom) * np.sqrt(variance)


@dataclass(frozen=True)
class _Posterior:
    estimate: Floats
    variance: Floats
    parts: Floats
    worth: Floats


def pool(answers: Answers, prior: Prior | None = None) -> Pooled:
    """Correct each mean for its raters, then shrink it. A scale with too few ratings keeps its plain means."""
    norms = answers.norms()
    estimate, margin, outlook = _plain(norms)
    part = poolable(answers, norms)
    if len(part.scales):
        cells = np.ix_(part.stimuli, part.scales)
        n = norms.n[cells]
        prior = prior and Prior((prior.mean[cells] - part.centre) / part.sd, prior.doubt[cells])
        guess = _posterior(corrected_means(part.answers), n, prior).estimate
        means = corrected_means(part.answers, guess)
        posterior = _posterior(means, n, prior)
        variance, freedom = _whole_error(means, n, posterior.variance)
        estimate[cells] = part.centre + part.sd * posterior.estimate
        margin[cells] = part.sd * _student(freedom) * np.sqrt(variance)

        parts = np.pad(outlook.parts, [(0, 0), (0, len(posterior.worth))])
        shared = np.mean(means.shared * n, axis=0, where=n > 0)
        parts[part.scales] = part.sd[:, None] ** 2 * np.column_stack([shared, posterior.parts])
        outlook.freedom[part.scales] = 1 / np.mean(n / freedom, axis=0, where=n > 0)
        outlook = Outlook(parts, np.append(outlook.worth, posterior.worth), outlook.freedom)
    return Pooled(estimate, estimate - margin, estimate + margin, outlook)


def _plain(norms: Norms) -> tuple[Floats, Floats, Outlook]:
    """Plain means, and the half-widths t · s / √n."""
    freedom = np.maximum(norms.n - 1.0, 0)
    total = freedom.sum(axis=0)
    variance = np.sum(freedom * np.nan_to_num(norms.sd) ** 2, axis=0) / np.where(total, total, np.nan)
    margin = _student(freedom) * norms.sd / np.sqrt(freedom + 1)
    repeated = np.maximum(np.sum(norms.n, axis=0, where=norms.n > 1), 1)
    return norms.mean.copy(), margin, Outlook(variance[:, None], np.zeros(1), total / repeated)


def _posterior(means: Means, n: Integers, prior: Prior | None) -> _Posterior:
    """Stimuli with a prior are shrunk among themselves. The others need the wider spread of all the stimuli."""
    guided, mean, doubt = _guidance(prior, n > 0)
    estimate, variance = np.empty((2, *n.shape))
    parts, worth = [], []
    for cells, told in [(~guided, False), (guided, True)]:
        if not cells.any():
            continue
        rows, scales = np.flatnonzero(cells.any(axis=1) | (not told)), np.flatnonzero(cells.any(axis=0) | (not told))
        block, correlation = np.ix_(rows, scales), means.correlation[np.ix_(scales, scales)]
        shrunk = shrink(means.mean[block], means.own[block], correlation, mean[block] * told, doubt[block] ** told)
        estimate[block], variance[block] = shrunk.estimate, shrunk.variance

        # In the axes that whiten one rating's noise and the signal alike, the posterior's variance is a simple sum.
        sd = np.sqrt(np.nanmean((means.own * n)[block], axis=0))
        root = sd[:, None] * np.linalg.cholesky(correlation)
        signal, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, shrunk.signal).T))
        parts.append(np.zeros((n.shape[1], len(scales))))
        parts[-1][scales] = cells.mean(axis=0)[scales, None] * (root @ axes) ** 2
        worth.append(1 / np.maximum(signal, 1e-12))
    return _Posterior(estimate, variance, np.hstack(parts), np.concatenate(worth))


def _guidance(prior: Prior | None, rated: Mask) -> tuple[Mask, Floats, Floats]:
    """The cells in which the prior can be put to the test, and its two tables with the gaps filled."""
    if prior is None:
        return np.zeros(rated.shape, bool), np.zeros(rated.shape), np.ones(rated.shape)
    given = np.isfinite(prior.mean) & np.isfinite(prior.doubt)
    learnt = np.sum(given & rated, axis=0) >= FEWEST_STIMULI
    rows = given[:, learnt].all(axis=1) & learnt.any()
    guided = np.outer(rows, rated[rows].sum(axis=0) >= FEWEST_STIMULI)
    given &= learnt
    return guided, np.where(given, prior.mean, 0), np.where(given, np.maximum(prior.doubt, 1e-100), 1)


def _whole_error(means: Means, n: Integers, variance: Floats) -> tuple[Floats, Floats]:
    """The posterior's variance plus what shrinking cannot touch, and Satterthwaite's degrees of freedom for the sum.

    A stimulus's own disagreement widens its interval, as far as its own ratings count, but does not move its
    estimate: on a bounded scale, a few ratings that err towards an end also look unanimous.
    """
    weight = np.minimum(np.nan_to_num(variance / means.own), 1)
    own = variance * (1 + weight * (means.disagreement - 1))
    repeats = np.maximum(n - 1, 0).sum(axis=0)
    total = own + means.shared
    return total, total**2 / (own**2 / repeats + means.shared**2 / np.maximum(means.panel - 1, 1))


def _student(freedom: Floats) -> Floats:
    from scipy.special import stdtrit  # slow to import, and most requests never pool

    return np.asarray(stdtrit(np.maximum(freedom, 1), 0.975), float)
