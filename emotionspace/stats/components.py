"""How much of the ratings' variance belongs to the images, to the raters, and to neither."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .answers import Answers
from .arrays import Floats, Mask
from .layout import Layout
from .reml import affordable, reml

REML, MOMENTS, NONE = "REML", "Henderson III", ""


@dataclass(frozen=True)
class Components:
    """A value per scale. All are NaN until there are two images, and one of them has two ratings."""

    image: Floats
    rater: Floats  # NaN where raters are unknown or cannot be told from the residual, which then includes them
    residual: Floats
    method: NDArray[np.str_]  # REML, MOMENTS or NONE

    @property
    def crossed(self) -> Mask:
        return ~np.isnan(self.rater)


@dataclass(frozen=True)
class Fit:
    layout: Layout  # without its raters, if the model is one-way
    variances: Floats  # of image, rater and residual
    method: str


def variance_components(answers: Answers) -> Components:
    """R: `lme4::VarCorr(lmer(rating ~ (1 | image) + (1 | rater)))`, for each scale."""
    variances, methods = np.full((3, answers.scales), np.nan), []
    for scale in range(answers.scales):
        fitted = fit(Layout.of(answers, scale))
        variances[:, scale] = reported(fitted)
        methods.append(fitted.method)
    image, rater, residual = variances
    return Components(image, rater, residual, np.array(methods, str))


def fit(layout: Layout) -> Fit:
    if not 1 < layout.shape[0] < len(layout.values):
        return Fit(layout, np.full(3, np.nan), NONE)
    if layout.named and layout.residual_df == 0:  # raters' offsets could explain every disagreement
        layout = layout.without_raters()
    moments = layout.moments()
    if layout.balanced and moments.min() >= 0:
        return Fit(layout, moments, REML)  # the two estimators coincide
    # Without a residual the likelihood has no maximum, and with next to none it is lost in rounding error.
    if moments[2] > 1e-6 * layout.values.var() and affordable(layout):
        return Fit(layout, reml(layout, moments) * [1, layout.named, 1], REML)
    return Fit(layout, np.maximum(moments, 0), MOMENTS)


def reported(fitted: Fit) -> Floats:
    return fitted.variances * [1, 1 if fitted.layout.named else np.nan, 1]
