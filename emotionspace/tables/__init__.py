"""Every table, as the command line prints it, the pages offer it and the reviewer's download holds it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from emotionspace.models import Recognition
from emotionspace.selectors.correlates import correlates
from emotionspace.selectors.features import visual_properties
from emotionspace.services.results import Results
from surveys import tables as raw

from . import annotations, groups, layers, norms, precision, recognitions, regions, spaces


class Table(NamedTuple):
    source: str  # the property of Results that it is made from
    make: Callable[[Any], pd.DataFrame]
    about: str

    def of(self, results: Results) -> pd.DataFrame:
        return self.make(getattr(results, self.source))


TABLES = {
    "norms": Table("study", norms.norms, "n, mean, SD and pooled estimate by image and scale"),
    "estimates": Table("study", norms.estimates, "what the map and search use"),
    "distributions": Table("study", norms.distributions, "how often each grade was given"),
    "reliability": Table("precision", precision.reliability, "variance components, ICCs and split-half"),
    "forecast": Table("precision", precision.forecast, "the margin by the number of ratings"),
    "saving": Table("precision", precision.saving, "the ratings that pooling is worth"),
    "loadings": Table("space", spaces.loadings, "with communalities"),
    "loading_intervals": Table("bootstrap", spaces.loading_intervals, "from a bootstrap over images"),
    "coordinates": Table("space", spaces.coordinates, "each image's factor scores"),
    "coordinate_errors": Table("bootstrap", spaces.coordinate_errors, "their covariance, from a bootstrap over raters"),
    "factors": Table("space", spaces.factors, "their names, correlations and variance"),
    "eigenvalues": Table("space", spaces.eigenvalues, "with parallel analysis"),
    "adequacy": Table("space", spaces.adequacy, "KMO by scale"),
    "correlations": Table("space", spaces.correlations, "between the scales"),
    "regions": Table("regions", regions.regions, "the Gaussians of the emotion regions"),
    "memberships": Table("regions", regions.memberships, "of each image in each region"),
    "wheel": Table("wheel", regions.wheel, "each word's angle on the emotion wheel"),
    "angles": Table("wheel", regions.angles, "between each two words"),
    "differences": Table("comparisons", groups.differences, "between groups, by image and scale"),
    "scale_differences": Table("comparisons", groups.scale_differences, "between groups, by scale"),
    "group_loadings": Table("comparisons", groups.group_loadings, "each group's space, with their congruence"),
    "predictions": Table("annotation", annotations.predictions, "for unrated images, with intervals"),
    "moments": Table("annotation", annotations.moments, "each clip's course over its keyframes"),
    "accuracy": Table("annotation", annotations.accuracy, "of the predictions, by scale"),
    "held_out": Table("annotation", annotations.held_out, "rated images, predicted unseen"),
    "learning_curve": Table("annotation", annotations.learning_curve, "accuracy by the number of rated images"),
    "candidates": Table("annotation", annotations.candidates, "the predictors compared"),
    "suggestions": Table("annotation", annotations.suggestions, "what to rate next"),
    "shares": Table("readings", recognitions.shares, "of viewers by emotion, for images without votes"),
    "grade_shares": Table("readings", recognitions.grade_shares, "of viewers by grade, for unrated images"),
    "links": Table("readings", recognitions.links, "between emotions"),
    "emotions": Table("readings", recognitions.emotions, "each image's predicted top emotion and polarity"),
    "tags": Table("readings", recognitions.tags, "each image's category and emotions"),
    "methods": Table("readings", recognitions.methods, "compared for emotions, grades and categories"),
    "layer_routes": Table("layers", layers.routes, "each feeling's shares by route"),
    "layer_scales": Table("layers", layers.carriers, "the scales that carry each feeling"),
    "layer_accuracy": Table("layers", layers.accuracy, "of the layered model, beside the flat one"),
    "layer_held_out": Table("layers", layers.held_out, "rated images, predicted unseen by both"),
    "robustness": Table("robustness", layers.robustness, "accuracy under noise, blur and JPEG"),
    "robustness_by_scale": Table("robustness", layers.robustness_by_scale, "the same for each scale"),
    "properties": Table("study", visual_properties, "luminance, contrast and more"),
    "correlates": Table("study", correlates, "the properties that go with each scale"),
    "ratings": Table("study", raw.long, "every grade"),
    "participants": Table("study", raw.participants, "with the evidence on each"),
    "exclusions": Table("study", raw.exclusions, "who does not count, and why"),
    "votes": Table("study", raw.votes, "emotions chosen for each image"),
    "coverage": Table("study", raw.coverage, "responses for each image"),
}
# The questions that answer each table of the readings, of which it needs any.
QUESTIONS = {
    "shares": {"shares"},
    "grade_shares": {"grades"},
    "links": {"shares"},
    "emotions": {"emotion"},
    "tags": {"tags", "category"},
    "methods": set(Recognition.Question.values),
}
OF_IMAGES = {"properties", "correlates"}  # they need the images measured
