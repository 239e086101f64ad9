"""Pooling a study's latest ratings with what its annotation learned from the pixels."""

import numpy as np
import pandas as pd

from emotionspace.models import Annotation
from emotionspace.stats.pooling import Pooled, Prior, pool

from .norms import StudyAnswers


def pooled_estimates(given: StudyAnswers, annotation: Annotation | None) -> Pooled:
    return pool(given.answers, _prior(given, annotation) if annotation else None)


def _prior(given: StudyAnswers, annotation: Annotation) -> Prior | None:
    """A stimulus or a scale that was first rated after the annotation has none."""
    content = annotation.content
    if not hasattr(content, "prior"):
        return None
    rows = pd.Index(content.rated).get_indexer(pd.Index(given.norms.stimuli.id))
    prior = np.full((2, *given.norms.mean.shape), np.nan)
    prior[:, rows >= 0, : content.prior.shape[2]] = content.prior[:, rows[rows >= 0]]
    return Prior(*prior)
