"""Whether a study has enough raters."""

from dataclasses import dataclass

import numpy as np

from emotionspace.models import Precision, StoppingRule
from emotionspace.stats.arrays import Floats
from emotionspace.stats.forecast import margin_at, raters_needed, ratings_needed
from surveys.models import Study

# Before this, the spread of the ratings is too poorly known to stop by.
FEWEST_RATERS, FEWEST_RATINGS = 10, 5
USUAL_MARGIN = 0.1  # of the range


@dataclass(frozen=True)
class Forecast:
    """For plain means or for estimates. The arrays go by scale."""

    margin: float
    pooled: bool
    margin_now: Floats
    needed: Floats  # ratings an image
    raters: int | None  # still needed; None if that cannot be told, or no study could reach the margin
    unrated: int  # images that nobody has rated yet, and that those raters are also for


def precision_of(study: Study) -> Precision | None:
    return Precision.objects.filter(study=study).first()


def stopping_rule(study: Study) -> StoppingRule | None:
    return StoppingRule.objects.filter(study=study).first()


def usual_margin(study: Study) -> float:
    rule = stopping_rule(study)
    return rule.margin if rule else float(f"{USUAL_MARGIN * ((study.high or 0) - (study.low or 0)) or 1:.2g}")


def forecast(precision: Precision, margin: float, pooled: bool) -> Forecast:
    """A study that is collected here is dealt out by its design; an imported one, as its raters were."""
    content, study = precision.content, precision.study
    table, n, grades_each = content.margins[int(pooled)], content.n, content.grades_each
    unrated = content.waiting * (study.status != Study.Status.DRAFT)
    needed = ratings_needed(table, margin)
    if study.status != Study.Status.DRAFT:
        n = np.pad(n, ((0, unrated), (0, 0)))
        grades_each = min(study.design.per_participant, len(n)) * n.shape[1]
    is_known = not np.isnan(needed).all() and not np.isinf(needed).any()
    # Every participant here answers every scale, so the neediest scale decides for all.
    wanted = np.full_like(needed, np.nanmax(needed)) if is_known and study.status != Study.Status.DRAFT else needed
    raters = raters_needed(n, wanted, grades_each) if is_known else None
    return Forecast(margin, pooled, margin_at(table, content.ratings_per_image), needed, raters, unrated)


def enough_ratings(precision: Precision, rule: StoppingRule) -> int | None:
    """The ratings an image at which the rule is met on every scale, once that can be told."""
    content, needed = precision.content, forecast(precision, rule.margin, rule.pooled).needed
    is_early = content.people < FEWEST_RATERS or np.median(content.n) < FEWEST_RATINGS
    return None if is_early or not np.isfinite(needed).all() else max(FEWEST_RATINGS, int(needed.max()))
