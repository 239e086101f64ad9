"""Every stimulus that a search can find, with its value on every word that a search can name."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emotionspace.recognition.agreement import average
from emotionspace.selectors.placed import Placed
from emotionspace.selectors.readings import Readings
from emotionspace.stats.arrays import Floats, Integers
from emotionspace.stats.disagreement import discord, filled, spread
from emotionspace.stats.norms import centre_and_sd, standardise
from surveys.models import Study
from surveys.reading.pairs import Poles
from surveys.reading.text import fold

DIVISIVE, POSITIVE = Poles("", "divisive"), Poles("negative", "positive")


class Feature(NamedTuple):
    """What the stimuli have on one word."""

    values: Floats
    n: Integers  # the answers behind each of the first so many values
    centre: float
    sd: float
    is_predictable: bool

    def answers(self, rows: Integers) -> Integers:
        return np.append(self.n, 0)[np.minimum(rows, len(self.n))]


class Holdings:
    """The rows are those of `placed`, then any that have only emotions or a category.

    The words are the scales, then the emotions, which make up a profile; then some that derive from those.
    """

    def __init__(self, study: Study, placed: Placed, readings: Readings) -> None:
        self._study, self.placed, self.readings = study, placed, readings
        self.stimuli = placed.stimuli
        if readings.emotions or readings.answers.keys() - {"grades"}:
            known = np.concatenate(
                [readings.votes.index, *(each.content.stimuli for each in readings.answers.values())]
            )
            others = placed.norms.unrated[placed.norms.unrated.id.isin(np.setdiff1d(known, placed.stimuli.id))]
            stimuli = pd.concat([placed.stimuli, others.assign(rated=False, unlike=False)], ignore_index=True)
            self.stimuli = stimuli.assign(rated=stimuli.rated | stimuli.id.isin(readings.votes.index))
        self.unplaced = placed.unplaced - (len(self.stimuli) - len(placed.stimuli))

        self.scales, taken = len(placed.norms.scales), {fold(word) for poles in placed.norms.scales for word in poles}
        self.words = [
            *placed.norms.scales,
            *(Poles("", name + " votes" * (fold(name) in taken)) for name in readings.emotions),
        ]
        self.profile, taken = len(self.words), taken | set(map(fold, readings.emotions))
        derived = [DIVISIVE] * (not study.published_means) + [POSITIVE] * (readings.positive([]) is not None)
        self.words += [poles for poles in derived if taken.isdisjoint(filter(None, poles))]
        self._features: dict[int, Feature] = {}

    def rows(self, ids: Sequence[int]) -> Integers:
        """Of those of these stimuli that can be found, in the order given."""
        rows = self._ids.get_indexer(pd.Index(ids, dtype=np.int64)) if len(ids) else np.empty(0, np.intp)
        return rows[rows >= 0]

    def feature(self, word: int) -> Feature:
        if word not in self._features:
            self._features[word] = self._feature(word)
        return self._features[word]

    def is_share(self, word: int) -> bool:
        return word >= self.scales and (self.words[word] is not DIVISIVE or len(self.readings.votes) > 0)

    def z(self, scale_values: Floats | None = None) -> NDArray[np.float32]:
        """The profiles, perhaps with other values on the scales."""
        z = self.placed.z if scale_values is None else self.placed.standardised(scale_values)
        if self.stimuli is self.placed.stimuli:
            return z
        emotions = [self.z_on(word) for word in range(self.scales, self.profile)]
        return np.column_stack([self.padded(z), *emotions])

    def z_on(self, word: int) -> NDArray[np.float32]:
        feature = self.feature(word)
        return standardise(feature.values, like=(np.array(feature.centre), np.array(feature.sd))).astype(np.float32)

    def padded(self, of_placed: np.ndarray) -> np.ndarray:
        if not (missing := len(self.stimuli) - len(of_placed)):
            return of_placed
        return np.pad(of_placed, [(0, missing), *[(0, 0)] * (of_placed.ndim - 1)], constant_values=np.nan)

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self.stimuli.id)

    @cached_property
    def _shares(self) -> tuple[Floats, Integers]:
        return self.readings.shares(self.stimuli.id)

    def _feature(self, word: int) -> Feature:
        placed = self.placed
        if word < self.scales:
            centre, sd = (each[word] for each in placed.centre_and_sd)
            return Feature(
                self.padded(placed.values[:, word]), placed.norms.n[:, word], centre, sd, placed.predictable[word]
            )
        if self.words[word] is DIVISIVE:
            values, n, is_predictable = self._divisiveness()
        else:
            (shares, n), is_predictable = self._shares, self.readings.beats_chance("shares")
            positive = self.readings.positive(self.stimuli.id) if self.words[word] is POSITIVE else None
            values = shares[:, word - self.scales] if positive is None else positive
        centre, sd = (each[0] for each in centre_and_sd(values[:, None]))
        return Feature(values, n, centre, sd, is_predictable)

    def _divisiveness(self) -> tuple[Floats, Integers, bool]:
        """By the votes if there are any, and otherwise the root-mean-square SD of the grades over the scales."""
        ids, readings, norms = self.stimuli.id, self.readings, self.placed.norms
        predicted = np.full(len(ids), np.nan)
        if len(readings.votes):
            observed, n = discord(readings.votes.reindex(ids).fillna(0).to_numpy()), self._shares[1]
            if "shares" in readings.answers:
                predicted = 1 - np.sum(readings.stored("shares", "predicted", ids) ** 2, axis=1)
        else:
            observed, n = self.padded(np.sqrt(average(norms.sd**2, 1))), norms.n.max(axis=1, initial=0)
            if "grades" in readings.answers:
                grades = np.array(readings.answers["grades"].content.labels, float)
                predicted = np.sqrt(average(spread(readings.stored("grades", "predicted", ids), grades) ** 2, 1))
        values, is_predictable = filled(observed, predicted)
        return values, np.where(n > 1, n, 0), is_predictable
