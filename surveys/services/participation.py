"""A participant's path: enrolling, answering, withdrawing. Each step can be repeated without harm."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from jobs.errors import Refusal
from surveys.assignment import Counterbalance, choose, plan_trials
from surveys.grades import pack
from surveys.models import Design, Participant, Response, Study
from surveys.models.answers import new_token
from surveys.reading.text import tidy
from surveys.selectors.coverage import active_participants, coverage
from surveys.selectors.runs import Run
from surveys.selectors.studies import obstacles, poles_of

KIOSK_GRACE = timedelta(minutes=2)

# Every answer runs these two, and the ORM would take longer to write them than the database takes to run them.
CLAIM = "UPDATE surveys_participant SET done = done + 1, last_seen = %s, finished = %s WHERE id = %s AND done = %s"
STORE = """
    INSERT INTO surveys_response
        (participant_id, stimulus_id, kind, emotion, asked, skipped, position, milliseconds, grades)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


class TurnedAway(Exception):
    """Nobody can start now. The argument is the key of the study's words for why."""


@dataclass(frozen=True)
class Answer:
    """As it was shown: `choices` has the chosen point of each line, counted from 1 at the first word."""

    position: int
    choices: list[int]
    emotion: int | None = None
    skipped: bool = False
    milliseconds: int | None = None


@transaction.atomic
def enrol(study: Study, token: str, outside_id: str = "") -> Participant:
    """The participant with this recruiter's id or this token, who is created and given images if new."""
    study = Study.objects.select_for_update(of=["self"]).select_related("design").get(pk=study.pk)
    identity = {"outside_id": outside_id} if outside_id else {"token": token}
    if known := study.participants.filter(**identity).first():
        return known
    # Answers wait while places are counted, or one could be missed between those stored and those still held.
    list(active_participants(study).select_for_update().values("pk"))
    images, wanted = free_places(study)
    if Participant.objects.filter(token=token).exists():
        token = new_token()
    return _create(study, images, wanted, origin=Participant.Origin.LINK, token=token, outside_id=outside_id)


def free_places(study: Study) -> tuple[pd.DataFrame, pd.Series]:
    """The study's coverage, and which of its images a newcomer is wanted for. Raises TurnedAway if for none."""
    if study.status != Study.Status.OPEN:
        raise TurnedAway("closed" if study.status == Study.Status.CLOSED else "not_open")
    images, design = coverage(study), study.design
    if (images.settled >= design.goal).all():
        raise TurnedAway("closed")
    wanted = images.settled + images.held < design.goal
    if not wanted.any():
        # A service counts its own places, so whoever it sends now is replacing someone who has left.
        if not design.recruited:
            raise TurnedAway("full")
        wanted = images.settled < design.goal
    return images, wanted


@transaction.atomic
def start_preview(study: Study) -> Participant:
    """A run like a participant's, which holds no places and counts for nothing."""
    list(Study.objects.filter(pk=study.pk).select_for_update().values("pk"))  # its scales stay as they are dealt
    if reasons := obstacles(study):
        raise Refusal(reasons[0])
    images = coverage(study)
    return _create(study, images, images.held >= 0, origin=Participant.Origin.PREVIEW, token=new_token())


def _create(study: Study, images: pd.DataFrame, wanted: pd.Series, **identity: str) -> Participant:
    design, rng, scales, now = study.design, np.random.default_rng(), poles_of(study), timezone.now()
    load = (images.settled + images.held).to_numpy()
    chosen = choose(load, wanted.to_numpy(), images.category.tolist(), design.per_participant, rng)
    number = study.participants.filter(origin=identity["origin"]).count() + study.withdrawn
    balance = Counterbalance(study.pk, number)
    practice = list(
        study.stimuli.filter(practice=True).exclude(digest="").order_by("name").values_list("pk", flat=True)
    )
    stimuli = balance.order(images.index[chosen].tolist())
    return Participant.objects.create(
        study=study,
        label=f"p-{secrets.token_hex(5)}",
        layout=balance.layout([bool(poles.low) for poles in scales]),
        plan=plan_trials(stimuli, practice, design.repeats, design.checks if scales else 0, len(study.grades), rng),
        started=now,
        last_seen=now,
        **identity,
    )


def brief(run: Run, answers: dict[str, str]) -> None:
    """Store the background answers, once. A declined question is simply absent."""
    attributes = {
        question["name"]: answer[:500]
        for question in run.study.design.questions
        if (answer := tidy(answers.get(question["name"], "")))
        and (answer in question["options"] or not question["options"])
    }
    unbriefed = Participant.objects.filter(pk=run.participant_id, briefed=False)
    unbriefed.update(attributes=attributes, briefed=True, last_seen=timezone.now())


def is_complete(run: Run, answer: Answer) -> bool:
    is_check = run.plan[answer.position][0] == Response.Kind.CHECK
    if answer.skipped:
        return not is_check and run.study.design.allow_skip
    graded = all(1 <= choice <= len(run.grades) for choice in answer.choices)
    return graded and (is_check or not run.study.emotions or answer.emotion in range(len(run.study.emotions)))


def record(run: Run, answer: Answer) -> bool:
    """Store a complete answer if it is the next one due, so that one that is sent twice is stored once."""
    (kind, value), now = run.plan[answer.position], connection.ops.adapt_datetimefield_value(timezone.now())
    is_check, is_last = kind == Response.Kind.CHECK, answer.position + 1 == len(run.plan)
    grades = [np.nan] * len(run.layout)
    if not answer.skipped:
        for (scale, swapped), choice in zip(run.layout, answer.choices, strict=True):
            # A check asks for a point on the line, whichever word is there.
            grades[scale] = choice if is_check else run.grades[-choice if swapped else choice - 1]
    emotion = answer.emotion if run.study.emotions and not is_check and not answer.skipped else None
    stimulus, asked = (None, value) if is_check else (value, None)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(CLAIM, [now, now if is_last else None, run.participant_id, answer.position])
        if claimed := cursor.rowcount == 1:
            facts = [run.participant_id, stimulus, kind, emotion, asked, answer.skipped, answer.position]
            cursor.execute(STORE, [*facts, answer.milliseconds, *pack([grades])])
    return claimed


def skip_repeat(run: Run, position: int) -> None:
    record(run, Answer(position, [], skipped=True))


def can_withdraw(participant: Participant) -> bool:
    """At a kiosk, whoever finds a finished participant's page a while later is someone else."""
    is_kiosk = participant.study.design.recruiter == Design.Recruiter.KIOSK
    return not (is_kiosk and participant.finished and timezone.now() > participant.finished + KIOSK_GRACE)


def hand_over(run: Run) -> None:
    """End a finished participant's link, so that the next person at the kiosk cannot go Back to it."""
    Participant.objects.filter(pk=run.participant_id).exclude(finished=None).update(token=None)


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Erase the participant and their answers. Only the fact that someone withdrew is kept."""
    participant.study.touch()
    list(Participant.objects.filter(pk=participant.pk).select_for_update().values("pk"))  # no answer slips in now
    if Participant.objects.filter(pk=participant.pk).delete()[0] and participant.origin != Participant.Origin.PREVIEW:
        Study.even_deleted.filter(pk=participant.study_id).update(withdrawn=F("withdrawn") + 1)


@transaction.atomic
def exclude(study: Study, participant_ids: list[int], reason: str) -> None:
    """Leave these participants out of every result, or with no reason, count them again. Their answers stay."""
    study.touch()
    study.participants.filter(pk__in=participant_ids).update(excluded=tidy(reason))
