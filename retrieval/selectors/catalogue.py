"""One state of a study, arranged for searching. Each part is made when it is first needed, and then kept."""

from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emotionspace.models import Space
from emotionspace.selectors.annotations import results_version
from emotionspace.selectors.group_values import FEWEST_MEMBERS, GroupValues, group_values
from emotionspace.selectors.groups import backgrounds, common_answers, natural_split
from emotionspace.selectors.norms import study_answers
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.readings import readings_of
from emotionspace.stats.arrays import Integers, Mask
from jobs.errors import Refusal
from retrieval.query import Vocabulary
from retrieval.ranking import Collection
from retrieval.stored_rows import StoredRows
from surveys.models import Study
from surveys.selectors.cache import Latest

from .holdings import Feature, Holdings
from .looks import Looks

MOST_CHOICES = 200


class Catalogue:
    def __init__(self, study: Study) -> None:
        self._study, self.looks = study, Looks.of(study)
        self.holdings = Holdings(study, placed_stimuli(study), readings_of(study))
        self.vocabulary = Vocabulary(self.holdings.words, has_phrases=bool(self.looks and self.looks.has_words))
        self.judged_by = lru_cache(2)(self._judged_by)
        self.collection = lru_cache(3)(self._collection)
        self.directions = lru_cache(1)(self._directions)

    def fields(self, rows: Integers) -> dict[str, np.ndarray]:
        """These stimuli, by column."""
        return {name: column[rows] for name, column in self._columns.items()}

    def feature(self, word: int, group: str) -> Feature:
        feature = self.holdings.feature(word)
        if not group or word >= self.holdings.scales:
            return feature
        if (judged := self.judged_by(group)).unrated_scales[word]:
            return feature
        return feature._replace(values=self.holdings.padded(judged.values[:, word]), n=judged.n[:, word])

    @cached_property
    def moments(self) -> Collection:
        """With a row for each keyframe of each clip."""
        placed = self.holdings.placed
        if not len(placed.moments.rows) or not self.looks:
            raise Refusal("There are no moments to search; they take clips, and ratings to annotate them from.")
        clips = placed.stimuli.id.to_numpy()[pd.unique(placed.moments.rows)].tolist()
        return Collection(placed.standardised(placed.moments.values), self.looks.of_keyframes(clips))

    @cached_property
    def unrated(self) -> Mask:
        return ~self._columns["rated"]

    @cached_property
    def has_unrated(self) -> bool:
        return bool(self.unrated.any())

    @cached_property
    def categories(self) -> pd.Categorical:
        return pd.Categorical(self.holdings.readings.categories(self.holdings.stimuli)[0])

    @cached_property
    def tags(self) -> dict[str, Mask]:
        return self.holdings.readings.tags(self.holdings.stimuli.id)

    @cached_property
    def groups(self) -> list[str]:
        """The groups worth offering."""
        offered = []
        for name, answers in backgrounds(self._study, study_answers(self._study)).items():
            groups = [answer for answer, n in common_answers(answers) if n >= FEWEST_MEMBERS]
            with suppress(Refusal):
                groups = list(split) if (split := natural_split(answers))[0].startswith("<") else groups
            offered += [f"{name}={group}" for group in groups]
        return offered[:MOST_CHOICES]

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.holdings.stimuli.items()}

    @cached_property
    def _look_rows(self) -> StoredRows | None:
        return self.looks.rows(self.holdings.stimuli.id) if self.looks else None

    def _judged_by(self, group: str) -> GroupValues:
        attribute, is_whole, answer = group.partition("=")
        if not is_whole:
            raise Refusal(f"Give the group as a question and an answer, such as gender=female, not “{group}”.")
        return group_values(self._study, self.holdings.placed, attribute, answer)

    def _collection(self, group: str, with_looks: bool) -> Collection:
        z = self.holdings.z(self.judged_by(group).values if group else None)
        return Collection(z, self._look_rows if with_looks else None)

    def _directions(self, space: Space, group: str) -> NDArray[np.float32]:
        """Each stimulus's factor scores f, over the length √(fᵀ Φ⁻¹ f) that they have in an orthogonal space."""
        scores = space.solution.place(self.judged_by(group).values if group else self.holdings.placed.values)
        lengths = np.sqrt(np.einsum("ij,ij->i", scores @ np.linalg.pinv(space.solution.phi), scores).clip(0))
        return self.holdings.padded(scores / np.where(lengths > 0, lengths, np.inf)[:, None]).astype(np.float32)


_CATALOGUES: Latest[Catalogue] = Latest(8)


def catalogue_of(study: Study) -> Catalogue:
    return _CATALOGUES.get(study, results_version(study), lambda: Catalogue(study))
