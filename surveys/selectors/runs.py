"""What was dealt to a participant. It seldom changes, so an answer or an image only checks that it has not."""

from dataclasses import dataclass
from functools import lru_cache

from django.db import connection

from surveys.models import Participant, Response, Stimulus, Study
from surveys.reading.pairs import Poles

from .studies import poles_of

# Another process may have erased the participant, ended their link or changed their study.
STATE = """
    SELECT participant.id, study.*, design.* FROM surveys_participant AS participant
    JOIN surveys_study AS study ON study.id = participant.study_id
    JOIN surveys_design AS design ON design.study_id = study.id
    WHERE participant.token = %s
"""


@dataclass(frozen=True)
class Run:
    """Scales cannot change under a participant: publishing freezes them, and changing a draft's ends its previews."""

    participant_id: int
    token: str
    is_preview: bool
    study: Study
    plan: list[tuple[int, int]]
    layout: list[tuple[int, bool]]
    scales: list[Poles]
    grades: list[int]
    images: dict[int, Stimulus]  # by position in the plan


def run_of(token: str) -> Run:
    """Raises Participant.DoesNotExist."""
    with connection.cursor() as cursor:
        cursor.execute(STATE, [token])
        if not (state := cursor.fetchone()):
            raise Participant.DoesNotExist
    return _read(token, state)


@lru_cache(maxsize=1024)
def _read(token: str, state: tuple[object, ...]) -> Run:
    participant = Participant.objects.select_related("study__design").get(token=token)
    study, plan = participant.study, participant.plan
    shown = {position: value for position, (kind, value) in enumerate(plan) if kind != Response.Kind.CHECK}
    stimuli = study.stimuli.only("study", "digest", "media_type", "seconds").in_bulk(shown.values())
    images = {position: stimuli[pk] for position, pk in shown.items()}
    is_preview = participant.origin == Participant.Origin.PREVIEW
    return Run(
        participant.pk, token, is_preview, study, plan, participant.layout, poles_of(study), study.grades, images
    )


def place_of(run: Run) -> tuple[int, bool]:
    """How many of the participant's answers are stored, and whether they are past the instructions."""
    return Participant.objects.values_list("done", "briefed").get(pk=run.participant_id)


def repeats_of_skipped(run: Run) -> set[int]:
    """The positions that would show again an image that the participant chose not to look at."""
    if not run.study.design.allow_skip:
        return set()
    with connection.cursor() as cursor:  # on every page, so spared the ORM
        cursor.execute(
            "SELECT stimulus_id FROM surveys_response WHERE participant_id = %s AND skipped", [run.participant_id]
        )
        skipped = {stimulus for (stimulus,) in cursor.fetchall()}
    return {at for at, (kind, value) in enumerate(run.plan) if kind == Response.Kind.REPEAT and value in skipped}
