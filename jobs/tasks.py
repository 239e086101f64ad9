"""Starting, running, cancelling and reviving jobs."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, Error, connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks.base import Task
from django_tasks_db.models import DBTaskResult

from .errors import Refusal
from .models import ACTIVE, Job
from .outages import outage
from .progress import Cancelled, Progress

HEARTBEAT = timedelta(seconds=settings.HEARTBEAT_SECONDS)
DEAD_AFTER = 6 * HEARTBEAT
OFFERED_AGAIN_AFTER = 12 * HEARTBEAT
MOST_ATTEMPTS = 3

logger = logging.getLogger(__name__)
current: ContextVar[str] = ContextVar("current", default="")  # the id of the job that is being performed


@dataclass(frozen=True)
class Outcome:
    url: str = ""
    notes: list[str] = field(default_factory=list)
    file: str = ""  # from jobs.files.keep


def start(work: Callable[..., Outcome], *, title: str, owner: User, back: str, **arguments: Any) -> Job:
    """Queue `work(progress, **arguments)`. It runs again if its worker dies, so it must be safe to repeat."""
    job = Job.objects.create(owner=owner, title=title, work=path_of(work), arguments=arguments, url=back)
    offer(run, str(job.pk))
    return job


def keep_up(chore: str, work: Callable[..., Outcome], **arguments: Any) -> Job:
    """Queue work that nobody asked for, unless this chore is under way or was last done with these arguments."""
    Job.objects.filter(chore=chore).exclude(status__in=ACTIVE).exclude(arguments=arguments).delete()
    job, is_new = Job.objects.get_or_create(chore=chore, defaults={"work": path_of(work), "arguments": arguments})
    if is_new:
        offer(run, str(job.pk))
    return Job.objects.filter(pk=job.pk).first() or job


def cancel(job: Job) -> None:
    """A running job stops at its next report of progress; past the last one, it finishes."""
    Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).update(status=Job.Status.CANCELLED)
    Job.objects.filter(Q(pk=job.pk) | Q(parent=job)).update(cancelling=True)


def revive_dead_jobs() -> None:
    """Queue again the jobs whose heartbeat has stopped, and give up on any that keep killing their worker."""
    dead = Job.objects.filter(status=Job.Status.RUNNING, heartbeat__lt=Now() - DEAD_AFTER)
    for job in dead:
        status = Job.Status.CANCELLED if job.cancelling else Job.Status.QUEUED
        if job.attempts >= MOST_ATTEMPTS:
            note = f"Its worker stopped {job.attempts} times; if nobody stopped it, the machine may be short of memory."
            dead.filter(pk=job.pk).update(status=Job.Status.FAILED, notes=[note])
        elif dead.filter(pk=job.pk).update(status=status, heartbeat=Now()):
            offer(run, str(job.pk))
    Job.objects.exclude(parent=None).exclude(parent__status__in=ACTIVE).delete()


def offer_waiting_jobs() -> None:
    """A message is lost if Redis restarts, or if a worker dies just after taking it. A second one does no harm."""
    queued = Job.objects.filter(status=Job.Status.QUEUED, parent=None).alias(offered=Coalesce("heartbeat", "created"))
    waiting = queued.filter(offered__lt=Now() - OFFERED_AGAIN_AFTER)
    for job in waiting.order_by("created"):
        if waiting.filter(pk=job.pk).update(heartbeat=Now()):
            offer(run, str(job.pk))


def delete_old_messages() -> None:
    """The queue in the database keeps each one for ever, and chores send thousands a day."""
    DBTaskResult.objects.finished().filter(finished_at__lt=Now() - OFFERED_AGAIN_AFTER).delete()


def offer(message: Task, job_id: str) -> None:
    """Tell the workers. The job itself is in the database, so it merely waits while Redis is away."""
    try:
        message.enqueue(job_id)
    except DatabaseError:
        raise
    except Exception as error:
        logger.error("Job %s could not be queued yet: %s", job_id, error)


@task()
def run(job_id: str) -> None:
    if job := claim(job_id):
        perform(job)


def claim(job_id: str) -> Job | None:
    """Of all who try, one gets it."""
    queued = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    is_ours = queued.update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, heartbeat=Now())
    return Job.objects.filter(pk=job_id).first() if is_ours else None


def perform(job: Job) -> bool:
    """Do a job that has been claimed, record how it ended, and say whether that was well."""
    # A worker that was given up for dead no longer matches, so it cannot overwrite its successor.
    ours, outer = Job.objects.filter(pk=job.pk, attempts=job.attempts), current.set(str(job.pk))
    try:
        with _heartbeat(ours):
            outcome = import_string(job.work)(_reporter(ours), **job.arguments)
    except Cancelled:
        ours.update(status=Job.Status.CANCELLED)
    except Refusal as refusal:
        ours.update(status=Job.Status.FAILED, notes=[str(refusal)])
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        note = outage(error) or "Something went wrong; the server's log has the details."
        ours.update(status=Job.Status.FAILED, notes=[note])
    else:
        ours.update(status=Job.Status.DONE, url=outcome.url or job.url, notes=outcome.notes, file=outcome.file)
        return True
    finally:
        current.reset(outer)
    return False


def path_of(work: Callable[..., Outcome]) -> str:
    return f"{work.__module__}.{work.__name__}"


def _reporter(ours: QuerySet[Job]) -> Progress:
    due = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due or done in {0, total}:
            due = time.monotonic() + 0.3
            if not ours.filter(cancelling=False).update(stage=stage, done=done, total=total):
                raise Cancelled

    return report


@contextmanager
def _heartbeat(ours: QuerySet[Job]) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT.total_seconds()):
            try:
                ours.update(heartbeat=Now())
            except Error:  # the work itself may be holding SQLite's one write lock, or PostgreSQL has restarted
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
