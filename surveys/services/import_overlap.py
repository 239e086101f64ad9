"""Noticing a later export of ratings that the study has, when no participant's id gives it away."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from jobs.errors import Refusal, counted
from surveys.models import Participant, Response, Study
from surveys.reading.ratings import Source
from surveys.selectors import responses

from .import_plan import Plan

# Fewer equal answers than this could be chance.
EVIDENCE = 20
VOTE = -1  # stands in for the scale of a vote, whose value is its emotion
ANSWER = ["image", "scale", "value"]
BATCH = 200  # participants; a small file is cleared by the first few, however large the study


def check_not_counted_twice(study: Study, plan: Plan) -> None:
    """Compare the participants whom the file would add with those of earlier imports."""
    is_anonymous = plan.ratings.source == Source.ANONYMOUS
    origin = Participant.Origin.ANONYMOUS if is_anonymous else Participant.Origin.IMPORTED
    in_file = {each.pk for each in plan.participants}
    earlier = [pk for pk in study.participants.filter(origin=origin).values_list("pk", flat=True) if pk not in in_file]
    if not earlier or None not in in_file:
        return
    batches = (_stored_answers(plan, earlier[at : at + BATCH]) for at in range(0, len(earlier), BATCH))
    if (equal := (_contained if is_anonymous else _by_twins)(batches, _new_answers(plan))) >= EVIDENCE:
        raise Refusal(
            f"The file seems to repeat {counted(equal, 'answer')} that the study has, with no ids to match them by; "
            "import a later export into a new study, or say that these are new people (--raters new)."
        )


def _contained(batches: Iterable[pd.DataFrame], new: pd.DataFrame) -> int:
    """How many old answers there are, if the file has them all."""
    left = new.value_counts(ANSWER)
    for old in batches:
        if ((left := left.sub(old.value_counts(ANSWER), fill_value=0)) < 0).any():
            return 0
    return len(new) - int(left.sum())


def _by_twins(batches: Iterable[pd.DataFrame], new: pd.DataFrame) -> int:
    """How many old answers are by raters who have a twin in the file, if most do."""
    theirs, seen, equal = set(_signatures(new)), set[int](), 0
    for old in batches:
        # Two people may well press one key throughout, so only varied answers are evidence.
        varied = old[old.groupby("rater").value.transform("nunique") > 1]
        had = _signatures(varied)
        seen.update(had)
        if len(seen) >= 2 * len(theirs):
            return 0
        equal += int(varied.rater.isin(had.index[[each in theirs for each in had]]).sum())
    return equal if 2 * len(seen & theirs) > len(seen) else 0


def _signatures(answers: pd.DataFrame) -> pd.Series:
    """A number for each rater, equal for raters who gave the same answers in any order."""
    return pd.util.hash_pandas_object(answers[ANSWER], index=False).groupby(answers.rater.to_numpy()).sum()


def _new_answers(plan: Plan) -> pd.DataFrame:
    firsts = plan.responses.reset_index(drop=True).query(f"kind == {Response.Kind.RATING:d}")
    answers = _with_votes(plan.cells[plan.cells.response.isin(firsts.index)], firsts)
    return answers[answers.rater.isin([at for at, each in enumerate(plan.participants) if not each.pk])]


def _stored_answers(plan: Plan, participants: list[int]) -> pd.DataFrame:
    """Images are indexed as the file's are, with -1 for those that it does not name."""
    firsts = Response.objects.filter(participant__in=participants, kind=Response.Kind.RATING)
    stored = responses.load(firsts, len(plan.scales), "participant", "stimulus", "emotion")
    image = stored.facts.stimulus.map({each.pk: at for at, each in enumerate(plan.stimuli) if each.pk}).fillna(-1)
    facts = stored.facts.assign(rater=stored.facts.participant, image=image)
    line, scale = np.nonzero(~np.isnan(stored.grades))
    return _with_votes(facts.iloc[line].assign(scale=scale, value=stored.grades[line, scale]), facts)


def _with_votes(cells: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    votes = given.assign(scale=VOTE, value=given.get("emotion", np.nan))
    answers = pd.concat([each[["rater", *ANSWER]] for each in (cells, votes)], ignore_index=True)
    return answers.astype(float).dropna().round(9)
