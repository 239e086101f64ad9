"""Every stimulus that has values, pooled or predicted: what the map shows and a search ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.norms import centre_and_sd, standardise
from surveys.models import Study
from surveys.selectors.cache import Latest

from .annotations import annotation_of, results_version
from .estimates import pooled_estimates
from .norms import StudyNorms, study_answers

PLACES = 6  # predictions are stored in single precision, whose further digits are noise
CHUNK = 50_000


@dataclass(frozen=True)
class Moments:
    """The keyframes of every clip, each clip's together and in order."""

    rows: Integers  # of Placed
    seconds: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Placed:
    """The rated stimuli as in `norms`, then the predicted. One that has been rated since loses its prediction."""

    norms: StudyNorms
    stimuli: pd.DataFrame  # with `rated`, and `unlike` anything rated
    values: Floats  # pooled estimates, then predictions
    pooled_ends: Floats  # the low and the high ends of the 95% intervals
    predicted_ends: NDArray[np.float32]
    predictable: np.ndarray  # by scale
    moments: Moments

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
    def z(self) -> NDArray[np.float32]:
        return self.standardised(self.values)

    def standardised(self, values: Floats) -> NDArray[np.float32]:
        z = np.empty(values.shape, np.float32)
        for start in range(0, len(z), CHUNK):
            z[start : start + CHUNK] = standardise(values[start : start + CHUNK], like=self.centre_and_sd)
        return z

    def rows(self, ids: Sequence[int]) -> Integers:
        """Of those of these stimuli that are placed, in the order given."""
        rows = self._ids.get_indexer(pd.Index(ids, dtype=np.int64))
        return rows[rows >= 0]

    def ends(self, rows: ArrayLike) -> Floats:
        """The low and the high ends of these rows' intervals."""
        rows = np.asarray(rows, np.intp)
        ends, is_rated = np.empty((2, len(rows), self.values.shape[1])), rows < self.rated
        ends[:, is_rated] = self.pooled_ends[:, rows[is_rated]]
        ends[:, ~is_rated] = self.predicted_ends[:, rows[~is_rated] - self.rated].astype(float).round(PLACES)
        return ends

    def nearest(self, row: int, count: int) -> Integers:
        """The other rows whose z-scores are closest, on the scales that this one has."""
        has = ~np.isnan(self.z[row])
        chunks = (self.z[start : start + CHUNK, has] - self.z[row, has] for start in range(0, len(self.z), CHUNK))
        distances = np.concatenate([np.einsum("ij,ij->i", each, each) for each in chunks])
        distances[row] = np.nan
        close = np.argpartition(distances, min(count, len(distances) - 1))[:count]
        close = close[~np.isnan(distances[close])]
        return close[np.lexsort((close, distances[close]))]

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self.stimuli.id)


_PLACED: Latest[Placed] = Latest(8)


def placed_stimuli(study: Study) -> Placed:
    return _PLACED.get(study, results_version(study), lambda: _place(study))


def _place(study: Study) -> Placed:
    given, annotation = study_answers(study), annotation_of(study)
    norms, pooled = given.norms, pooled_estimates(study, given, annotation)
    rows = pd.Index(annotation.content.unrated if annotation else []).get_indexer(pd.Index(norms.unrated.id))
    predicted, rows = norms.unrated[rows >= 0].assign(rated=False, unlike=False), rows[rows >= 0]
    rated, scales = norms.mean.shape
    # A scale that was imported after the annotation has no predictions.
    values, ends = np.full((rated + len(rows), scales), np.nan), np.full((2, len(rows), scales), np.nan, np.float32)
    values[:rated], predictable = np.clip(pooled.estimate, *study.bounds), np.zeros(scales, bool)
    if annotation:
        content, known = annotation.content, len(annotation.content.predictable)
        del annotation.arrays  # a million predictions should not be held three times over
        predictable[:known], predicted["unlike"] = content.predictable, content.unlike[rows]
        values[rated:, :known] = content.estimate[rows]
        ends[0, :, :known], ends[1, :, :known] = content.low[rows], content.high[rows]
        values[rated:].round(PLACES, out=values[rated:])
    stimuli = pd.concat([norms.stimuli.assign(rated=True, unlike=False), predicted], ignore_index=True)
    moments = _moments(study, annotation.content if annotation else None, stimuli.id, values)
    return Placed(norms, stimuli, values, np.clip([pooled.low, pooled.high], *study.bounds), ends, predictable, moments)


def _moments(study: Study, content: SimpleNamespace | None, ids: pd.Series, values: Floats) -> Moments:
    """They lie about the clip's own value, so that ratings of the clip move them too."""
    if not content or not len(getattr(content, "moment_stimuli", [])):
        return Moments(np.empty(0, np.intp), np.empty(0), values[:0])
    rows = pd.Index(ids).get_indexer(pd.Index(content.moment_stimuli))
    departures = np.full((len(rows), values.shape[1]), np.nan)
    departures[:, : content.moment_departures.shape[1]] = content.moment_departures
    kept = rows >= 0
    return Moments(rows[kept], content.moment_seconds[kept], np.clip(values[rows] + departures, *study.bounds)[kept])
