"""Sharing a job's work with idle workers. A chunk is a job of its own, so it is claimed and revived like any other."""

import time
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django_tasks import task
from django_tasks.backends.immediate import ImmediateBackend

from . import tasks
from .models import ACTIVE, Job

POLL_SECONDS = 0.3


def share(
    work: Callable[..., tasks.Outcome], items: Sequence[Any], size: int, report: Callable[[int], None], **arguments: Any
) -> None:
    """Have `work(progress, items=chunk, **arguments)` tried on each chunk, here and by any idle worker.

    It is only a head start. Outside a job it does nothing, and a chunk may fail, so the caller must then do
    whatever is left. `report` is told how many items are done.
    """
    if not (parent := tasks.current.get()) or isinstance(assist.get_backend(), ImmediateBackend):
        return
    chunks = Job.objects.filter(parent=UUID(parent))
    chunks.delete()  # of an attempt that died
    if len(items) <= size:
        return
    Job.objects.bulk_create(
        Job(parent_id=parent, work=tasks.path_of(work), arguments={"items": items[at : at + size], **arguments})
        for at in range(0, len(items), size)
    )
    try:
        while left := chunks.filter(status__in=ACTIVE).count():
            report(max(0, len(items) - left * size))
            if chunk := _claim_next(chunks):
                tasks.offer(assist, parent)
                tasks.perform(chunk)
            else:
                time.sleep(POLL_SECONDS)
                tasks.revive_dead_jobs()
    finally:
        chunks.delete()


@task()
def assist(parent: str) -> None:
    """Take chunks until a whole job is waiting. Whoever finds one invites the next worker."""
    chunks = Job.objects.filter(parent=UUID(parent), parent__status=Job.Status.RUNNING, parent__cancelling=False)
    waiting, has_invited = Job.objects.filter(parent=None, status=Job.Status.QUEUED), False
    while not waiting.exists() and (chunk := _claim_next(chunks)):
        if not has_invited:
            tasks.offer(assist, parent)
            has_invited = True
        if not tasks.perform(chunk):
            break  # this machine may lack something that the work needs


def _claim_next(chunks: QuerySet[Job]) -> Job | None:
    while free := chunks.filter(status=Job.Status.QUEUED).values_list("pk", flat=True).first():
        if chunk := tasks.claim(str(free)):
            return chunk
    return None
