"""How far raters agree, scale by scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .answers import UNKNOWN, Answers
from .arrays import Floats, Integers, Mask
from .components import NONE, fit, reported
from .icc import icc, non_overlap, ratings_per_image
from .layout import Layout
from .split_half import split_half

FORMS = ("ICC1", "ICC2", "ICC3", "ICC1k", "ICC2k", "ICC3k")


@dataclass(frozen=True)
class Reliability:
    """The last axis of each array is the scale. A value that does not exist is NaN."""

    images: Integers
    raters: Integers  # those who are known
    ratings_per_image: Floats  # the harmonic mean
    image: Floats  # the variance components, once there are two images and one of them has two ratings
    rater: Floats  # NaN where raters are unknown or cannot be told from the residual, which then includes them
    residual: Floats
    method: NDArray[np.str_]  # by which they were found
    complete: Mask  # each of the scale's raters rated each of its images
    icc: Floats  # FORMS × (value, low, high)
    split_half: Floats  # the mean, and the 2.5th and 97.5th percentiles over splits


def reliability(answers: Answers, seed: int = 0) -> Reliability:
    """R: `psych::ICC(table, lmer=FALSE)` for a complete table. With gaps, from the variance components:

    ICC2 = image / (image + rater + residual)    ICC2k = image / (image + (rater + residual) / k̂)
    ICC3 = image / (image + residual)            ICC3k = image / (image + q · rater + residual / k̂)

    ICC1 and ICC1k come from the one-way model, which ignores who gave a rating.
    """
    scales = answers.scales
    images, raters = np.zeros((2, scales), np.intp)
    each, complete, methods = np.full(scales, np.nan), np.zeros(scales, bool), []
    variances, halves = np.full((2, 3, scales), np.nan)
    forms = np.full((len(FORMS), 3, scales), np.nan)
    for scale in range(scales):
        known = ~np.isnan(answers.grades[:, scale]) & (answers.rater != UNKNOWN)
        raters[scale] = np.count_nonzero(np.bincount(answers.rater[known]))
        layout = Layout.of(answers, scale)
        images[scale], complete[scale] = layout.shape[0], layout.complete
        each[scale] = k = ratings_per_image(layout)
        fitted = fit(layout)
        variances[:, scale] = reported(fitted)
        methods.append(fitted.method)
        if fitted.method == NONE:
            continue
        one_way = fit(layout.without_raters()) if fitted.layout.named else fitted
        forms[[0, 3], :, scale] = icc(one_way, 0, 1), icc(one_way, 0, 1 / k)
        if fitted.layout.named:
            forms[[1, 4], :, scale] = icc(fitted, 1, 1), icc(fitted, 1 / k, 1 / k)
            forms[[2, 5], :, scale] = icc(fitted, 0, 1), icc(fitted, non_overlap(layout), 1 / k)
        if layout.named:
            halves[:, scale] = split_half(layout, seed)
    image, rater, residual = variances
    return Reliability(images, raters, each, image, rater, residual, np.array(methods, str), complete, forms, halves)
