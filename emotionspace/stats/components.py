"""How much of the ratings' variance belongs to the images, to the raters, and to neither."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .layout import Layout
from .reml import affordable, reml

REML, MOMENTS, NONE = "REML", "Henderson III", ""


@dataclass(frozen=True)
class Fit:
    layout: Layout  # without its raters, if the model is one-way
    variances: Floats  # of image, rater and residual
    method: str


def fit(layout: Layout) -> Fit:
    """R: `lme4::VarCorr(lmer(rating ~ (1 | image) + (1 | rater)))`."""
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
