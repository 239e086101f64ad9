"""A study's answers, and their norms."""

import hashlib
import json
import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from django.db.models import Max

from emotionspace.models import Annotation, Comparison, Space
from emotionspace.stats.answers import Answers
from emotionspace.stats.arrays import Mask
from emotionspace.stats.norms import Norms
from surveys.models import Response, Study
from surveys.reading.pairs import Poles
from surveys.selectors import responses
from surveys.selectors.cache import Latest
from surveys.selectors.studies import PEOPLE, data_version, poles_of

STIMULUS_FIELDS = ["id", "name", "category", "colour"]


@dataclass(frozen=True)
class StudyNorms(Norms):
    """The norms of the stimuli that have any, in the order of their names."""

    stimuli: pd.DataFrame  # STIMULUS_FIELDS; the colour is blank where there is no image file
    scales: list[Poles]
    unrated: pd.DataFrame  # the other stimuli, in the same form
    last_response: int

    @property
    def scale_names(self) -> list[str]:
        return [poles.name for poles in self.scales]

    @cached_property
    def input_hash(self) -> str:
        names = json.dumps([self.stimuli.name.tolist(), self.scale_names]).encode()
        means = np.nan_to_num(self.mean.round(12), nan=np.inf)
        return hashlib.sha256(names + means.tobytes() + self.n.astype("<i8").tobytes()).hexdigest()


@dataclass(frozen=True)
class StudyAnswers:
    """`answers` numbers the stimuli as in `norms`, and the raters as in `participants`, which holds their ids."""

    answers: Answers
    norms: StudyNorms
    participants: pd.Index


_ANSWERS: Latest[StudyAnswers] = Latest(2)
_NORMS: Latest[StudyNorms] = Latest(16)
_STIMULI: Latest[pd.DataFrame] = Latest(16)


def study_answers(study: Study) -> StudyAnswers:
    def read() -> StudyAnswers:
        return answers_until(study, Response.objects.aggregate(last=Max("pk", default=0))["last"])

    return _ANSWERS.get(study, data_version(study), read)


def study_norms(study: Study) -> StudyNorms:
    return _NORMS.get(study, data_version(study), lambda: study_answers(study).norms)


def have_files(stimuli: pd.DataFrame) -> Mask:
    """Of stimuli as StudyNorms holds them."""
    return np.asarray(stimuli.colour != "")


def is_out_of_date(result: Space | Annotation | Comparison) -> bool:
    return result.input_hash != study_norms(result.study).input_hash


def answers_until(study: Study, last_response: int) -> StudyAnswers:
    scales, counted = poles_of(study), responses.counted_responses(study).filter(pk__lte=last_response)
    loaded = responses.load(counted, len(scales), "stimulus", "participant")
    is_blank = np.isnan(loaded.grades).all(axis=1)
    graded = ~is_blank if is_blank.any() else slice(None)  # which spares a copy
    stimulus, participant = (column.to_numpy(np.int64)[graded] for _, column in loaded.facts.items())
    stimuli = _stimuli(study)  # after the responses, so that it holds every stimulus that they name
    is_rated = stimuli.id.isin(pd.unique(stimulus))
    rated = stimuli[is_rated].reset_index(drop=True)
    people = pd.Index(study.participants.filter(origin__in=PEOPLE).order_by("pk").values_list("pk", flat=True))
    people = people[people.isin(pd.unique(participant))]
    # A participant who stands for nobody is not among the people, and so gets the index UNKNOWN.
    rows, raters = pd.Index(rated.id).get_indexer(pd.Index(stimulus)), people.get_indexer(pd.Index(participant))
    answers = Answers(rows, raters, loaded.grades[graded], len(rated), len(people))
    facts = {"stimuli": rated, "scales": scales, "unrated": stimuli[~is_rated], "last_response": last_response}
    return StudyAnswers(answers, StudyNorms(**vars(answers.norms()), **facts), people)  # type: ignore[arg-type]


def _stimuli(study: Study) -> pd.DataFrame:
    """By name. Participants' answers do not change them, and there can be a million."""

    def read() -> pd.DataFrame:
        rows = study.stimuli.filter(practice=False).values_list(*STIMULUS_FIELDS).iterator(chunk_size=50_000)
        shared = ((pk, name, sys.intern(category), sys.intern(colour)) for pk, name, category, colour in rows)
        return pd.DataFrame(shared, columns=STIMULUS_FIELDS).astype({"id": np.int64}).sort_values("name")

    return _STIMULI.get(study, Study.objects.values_list("revision").get(pk=study.pk), read)
