"""Every stimulus that has values, pooled or predicted: what the map shows and a search ranks."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from emotionspace.stats.arrays import Floats
from emotionspace.stats.norms import centre_and_sd, standardise
from surveys.models import Study

from .annotations import annotation_of, results_version
from .estimates import pooled_estimates
from .norms import StudyNorms, study_answers


@dataclass(frozen=True)
class Placed:
    """The rated stimuli as in `norms`, then the predicted. One that has been rated since loses its prediction."""

    norms: StudyNorms
    stimuli: pd.DataFrame  # with `rated`, and `unlike` anything rated
    values: Floats  # pooled estimates, then predictions
    low: Floats  # this and `high` are their 95% intervals
    high: Floats
    predictable: np.ndarray  # by scale

    @property
    def rated(self) -> int:
        return len(self.norms.stimuli)

    @property
    def predicted(self) -> int:
        return len(self.stimuli) - self.rated

    @property
    def unplaced(self) -> int:
        return len(self.norms.unrated) - self.predicted

    @cached_property
    def centre_and_sd(self) -> tuple[Floats, Floats]:
        return centre_and_sd(self.norms.mean)

    @cached_property
    def z(self) -> Floats:
        return standardise(self.values, like=self.centre_and_sd)


def placed_stimuli(study: Study) -> Placed:
    return _placed_stimuli(study, results_version(study))


@lru_cache(maxsize=8)
def _placed_stimuli(study: Study, version: object) -> Placed:
    given, annotation = study_answers(study), annotation_of(study)
    norms, pooled = given.norms, pooled_estimates(given, annotation)
    rows = pd.Index(annotation.content.unrated if annotation else []).get_indexer(pd.Index(norms.unrated.id))
    predicted, rows = norms.unrated[rows >= 0].assign(rated=False, unlike=False), rows[rows >= 0]
    stimuli = pd.concat([norms.stimuli.assign(rated=True, unlike=False), predicted], ignore_index=True)
    # A scale that was imported after the annotation has no predictions.
    estimate, low, high = np.full((3, len(stimuli), len(norms.scales)), np.nan)
    predictable, rated = np.zeros(len(norms.scales), bool), len(norms.stimuli)
    for name, values in (("estimate", estimate), ("low", low), ("high", high)):
        values[:rated] = np.clip(getattr(pooled, name), *study.bounds)
        if annotation:
            values[rated:, : len(annotation.content.predictable)] = getattr(annotation.content, name)[rows]
    if annotation:
        predictable[: len(annotation.content.predictable)] = annotation.content.predictable
        stimuli.loc[rated:, "unlike"] = annotation.content.unlike[rows]
    return Placed(norms, stimuli, estimate, low, high, predictable)
