"""The images and scales on which two groups of raters differ.

Every difference must pass two tests, and its p is the larger. A permutation test holds for any grades and group sizes
if the groups are alike, but not if they differ in spread. A t test with a variance for each group allows for that, but
has absurd tails in small groups with few grades.
"""

from dataclasses import dataclass

import numpy as np

from jobs.errors import Refusal
from jobs.progress import Progress, silent

from .answers import UNKNOWN, Answers
from .arrays import Floats, Integers, Mask
from .layout import ratio, totals
from .norms import norms
from .permutation import permutation_p

RATE = 0.05
# A group's variance on an image is steadied by its variance on the others, counted as this many ratings.
BORROWED = 10


@dataclass(frozen=True)
class Differences:
    """Where nothing can be tested, numbers are NaN and nothing differs."""

    n: Integers  # groups × stimuli × scales
    mean: Floats
    p: Floats  # stimuli × scales
    q: Floats
    differs: Mask
    scale_difference: Floats  # first minus second, on the images that both rated
    scale_low: Floats
    scale_high: Floats
    scale_p: Floats
    scale_q: Floats
    scale_differs: Mask


def compare(answers: Answers, first: Mask, second: Mask, seed: int = 0, progress: Progress = silent) -> Differences:
    """Compare the raters in two disjoint masks. Nothing is drawn at random, so the result is the same for any seed."""
    if np.any(first & second):
        raise Refusal("The two groups overlap: nobody may be in both.")
    side = np.append(np.select([first, second], [0, 1], -1), -1).astype(np.int8)
    side = side[np.where(answers.rater == UNKNOWN, answers.raters, answers.rater)]
    rated = ~np.isnan(answers.grades).all(axis=1)
    for group, name in enumerate(("first", "second")):
        if np.count_nonzero(np.bincount(answers.rater[rated & (side == group)])) < 2:
            raise Refusal(f"The {name} group is too small to compare: it needs at least two people who gave ratings.")

    shape = (2, answers.stimuli, answers.scales)
    n, mean = np.zeros(shape, np.intp), np.full(shape, np.nan)
    p, overall = np.full(shape[1:], np.nan), np.full((4, answers.scales), np.nan)
    for scale in range(answers.scales):
        progress("Comparing the groups", scale, answers.scales)
        rows = (side >= 0) & ~np.isnan(answers.grades[:, scale])
        image, values, sides = answers.stimulus[rows], answers.grades[rows, scale], side[rows]
        cells = norms(2 * image + sides, values[:, None], 2 * answers.stimuli)
        n[..., scale] = cells.n.reshape(-1, 2).T
        mean[..., scale], sd = cells.mean.reshape(-1, 2).T, cells.sd.reshape(-1, 2).T
        shuffled = permutation_p(image, values, sides == 0, answers.stimuli)
        p[:, scale] = np.maximum(shuffled, _welch(n[..., scale], mean[..., scale], sd))
        overall[:, scale] = _overall(image, answers.rater[rows], values, first, n[..., scale], mean[..., scale])
    difference, low, high, scale_p = overall
    q, scale_q = _adjust(p, scale_p)
    return Differences(n, mean, p, q, q <= RATE, difference, low, high, scale_p, scale_q, scale_q <= RATE)


def _t_test(difference: Floats, variances: Floats, df: Floats) -> tuple[Floats, Floats]:
    """The two-sided p and the 95% margin, from each group's part of the variance and its degrees of freedom."""
    from scipy.special import stdtr, stdtrit

    variance = variances.sum(axis=0)
    freedom = ratio(1, ratio(ratio(variances, variance) ** 2, df).sum(axis=0))
    p = 2 * stdtr(freedom, -ratio(np.abs(difference), np.sqrt(variance)))
    exact = variance == 0
    return np.where(exact, difference == 0, p), np.where(exact, 0, stdtrit(freedom, 1 - RATE / 2) * np.sqrt(variance))


def _welch(n: Integers, mean: Floats, sd: Floats) -> Floats:
    """Welch's p for each image, with steadied variances: raters who happen to agree are not without error."""
    df = np.maximum(n - 1, 0)
    squares = df * np.nan_to_num(sd) ** 2
    other_df, other_squares = (each.sum(axis=1, keepdims=True) - each for each in (df, squares))
    borrowed = np.minimum(other_df, BORROWED)
    variance = ratio(squares + borrowed * other_squares / np.maximum(other_df, 1), df + borrowed)
    p, _ = _t_test(mean[0] - mean[1], ratio(variance, n), df + borrowed)
    return np.where((n >= 2).all(axis=0), p, np.nan)


def _overall(image: Integers, rater: Integers, values: Floats, first: Mask, n: Integers, mean: Floats) -> Floats:
    """One scale's difference, its bounds and its p. R: the coefficient of `lm(rating ~ group + image)`.

    That is the mean of the images' differences, weighted by n₁n₂ / (n₁ + n₂). Its variance is the jackknife's, leaving
    out a rater at a time, which in a complete table gives `t.test` on the raters' means.
    """
    raters, mean = len(first), np.nan_to_num(mean)
    size = np.maximum(n.sum(axis=0), 1)
    weights, gaps = n.prod(axis=0) / size, mean[0] - mean[1]
    difference = ratio(weights @ gaps, weights.sum())

    # A rating takes (g − ḡ)(y − ȳ) · n / (n − 1) out of its image's sum of products when it is left out.
    centred = values - ((n * mean).sum(axis=0) / size)[image]
    contrast = first[rater] - (n[0] / size)[image]
    leverage = contrast * (size / np.maximum(size - 1, 1))[image]
    share = totals(rater, np.abs(contrast), raters)
    groups = [(share > 0) & first, (share > 0) & ~first]
    if min(group.sum() for group in groups) < 2:
        return np.array([difference, np.nan, np.nan, np.nan])
    products, squares = (totals(rater, leverage * each, raters) for each in (centred, contrast))
    without = ratio(weights @ gaps - products, weights.sum() - squares)
    variances = np.array([(group.sum() - 1) * without[group].var() for group in groups])
    # Raters who gave few ratings add few degrees of freedom.
    df = np.array([share[group].sum() ** 2 / np.sum(share[group] ** 2) - 1 for group in groups])
    p, margin = _t_test(difference, variances, df)

    # The first group's scores sum to the difference's numerator, and do not depend on who is in which group.
    present = np.bincount(rater, minlength=raters) > 0
    scores = totals(rater, centred, raters)[present]
    scores[np.abs(scores) < 1e-9 * np.abs(values).max()] = 0
    shuffled = permutation_p(np.zeros(len(scores), np.intp), scores, first[present], 1)[0]
    p = np.maximum(p, shuffled)
    low, high = difference - margin, difference + margin
    if not p <= RATE:  # the interval must not rule out what the test does not
        low, high = np.minimum(low, 0), np.maximum(high, 0)
    return np.array([difference, low, high, p])


def _adjust(*families: Floats) -> list[Floats]:
    """Benjamini and Hochberg's q within each family (R: `p.adjust(p, "BH")`), but no less than the p of them all.

    That p is the least q times the number of families. Without it, each would have its own 5% chance of a finding.
    """
    from scipy.stats import false_discovery_control

    adjusted = [p.copy() for p in families]
    least = []
    for q in adjusted:
        if (tested := ~np.isnan(q)).any():
            q[tested] = false_discovery_control(q[tested])
            least.append(q[tested].min())
    return [np.maximum(q, min(1, len(least) * min(least, default=1))) for q in adjusted]
