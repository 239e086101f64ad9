"""Intraclass correlations and their intervals, whether or not everybody rated everything."""

import numpy as np

from .arrays import Floats, Integers
from .components import MOMENTS, NONE, Fit
from .layout import Layout, ratio


def ratings_per_image(layout: Layout) -> float:
    """The harmonic mean, k̂: a mean of k̂ ratings has the average error variance of the images' means."""
    return float(ratio(layout.shape[0], np.sum(1 / layout.per_image)))


def non_overlap(layout: Layout) -> float:
    """q = 1/k̂ − the mean over pairs of images of (raters in common) / (k k′).

    It is the share of the raters' variance that stays in the differences between images' means.
    """
    images, shares = layout.shape[0], layout.counts.T @ (1 / layout.per_image)
    if layout.complete:
        return 0.0
    own = np.sum(1 / layout.per_image)
    return float(own / images - (shares @ shares - own) / (images * (images - 1)))


def icc(fitted: Fit, rater_share: float, residual_share: float) -> Floats:
    """image / (image + rater_share · rater + residual_share · residual), and its 95% bounds.

    The bounds divide the images' mean square by quantiles of F, with Satterthwaite's degrees of freedom for the rest.
    In a complete table that is `psych::ICC(table, lmer=FALSE)`. With gaps, the mean squares are those of the complete
    table that would have the same components, known as precisely.
    """
    from scipy.special import fdtri

    layout = fitted.layout
    if fitted.method == NONE:
        return np.full(3, np.nan)
    image, rater, residual = layout.moments() if layout.balanced else fitted.variances
    error = rater_share * rater + residual_share * residual
    if error <= 0 and residual == 0:
        return np.full(3, 1.0 if image > 0 else np.nan)
    (k, image_df), (n, rater_df) = _replication(fitted, 0), _replication(fitted, 1)
    between = k * image + residual
    if between < 1e-9 * residual:  # the images' means are equal, but for rounding error
        between = 0
    # The images' mean square is expected to equal a sum of the two others, in these amounts.
    of_raters = float(ratio(k * image * rater_share / n, error)) * (n * rater + residual)
    of_residual = between - of_raters
    df = ratio(between**2, of_raters**2 / rater_df + of_residual**2 / layout.residual_df)
    upper, lower = fdtri(image_df, df, [0.975, 0.025])
    # With next to no degrees of freedom the quantiles do not straddle 1, and there is no interval.
    divisors = [1, upper, lower] if 0 < lower < 1 < upper else [1, np.nan, np.nan]
    estimates = (between / np.array(divisors) - residual) / k
    if not layout.balanced:
        estimates = np.maximum(estimates, 0)
    total = estimates + error
    return ratio(estimates, np.where(total > 1e-9 * error, total, 0))


def _replication(fitted: Fit, factor: int) -> tuple[float, float]:
    """The effective number of ratings behind each image (factor 0) or rater (1), and the degrees of freedom."""
    layout, levels = fitted.layout, fitted.layout.shape[factor]
    if layout.balanced or levels == 1:
        return len(layout.values) / levels, max(levels - 1, 1)
    own, other = fitted.variances[[factor, 1 - factor]]
    residual = max(fitted.variances[2], 1e-9 * fitted.variances.sum())
    others: Integers = (layout.per_rater, layout.per_image)[factor]
    table = layout.counts.T if factor else layout.counts
    # Some of a level's ratings are spent on the other factor's effects and the mean. This is what remains.
    kept = residual / (residual + other * others)
    remaining = table @ (1 - (1 - kept) / others) - (table @ kept) ** 2 / (others @ kept)
    k = np.maximum(remaining * levels / (levels - 1), 1e-9)
    if fitted.method == MOMENTS:  # it weights the levels by their ratings, which costs degrees of freedom
        squares = k * own + residual
        return float(k.mean()), float((levels - 1) * squares.mean() ** 2 / np.mean(squares**2))
    weights = (own + residual / k) ** -2  # each level's information about the variance
    typical = weights.sum() / (weights @ (1 / k))
    return float(typical), float((levels - 1) * weights.mean() * (own + residual / typical) ** 2)
