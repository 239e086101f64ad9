"""Starting, running, cancelling and reviving jobs."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task

from .errors import Refusal
from .models import ACTIVE, Job
from .progress import Cancelled, Progress

HEARTBEAT = timedelta(seconds=5)
DEAD_AFTER = timedelta(seconds=30)
MOST_ATTEMPTS = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    url: str = ""
    notes: list[str] = field(default_factory=list)
    file: str = ""  # from jobs.files.keep


def start(work: Callable[..., Outcome], *, title: str, owner: User, back: str, **arguments: Any) -> Job:
    """Queue `work(progress, **arguments)`. It runs again if its worker dies, so it must be safe to repeat."""
    job = Job.objects.create(owner=owner, title=title, work=_path(work), arguments=arguments, url=back)
    run.enqueue(str(job.pk))
    return job


def keep_up(chore: str, work: Callable[..., Outcome], **arguments: Any) -> Job:
    """Queue work that nobody asked for, unless this chore is under way or was last done with these arguments."""
    Job.objects.filter(chore=chore).exclude(status__in=ACTIVE).exclude(arguments=arguments).delete()
    job, is_new = Job.objects.get_or_create(chore=chore, defaults={"work": _path(work), "arguments": arguments})
    if is_new:
        run.enqueue(str(job.pk))
    return Job.objects.filter(pk=job.pk).first() or job


def cancel(job: Job) -> None:
    """A running job stops at its next report of progress; past the last one, it finishes."""
    Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).update(status=Job.Status.CANCELLED)
    Job.objects.filter(pk=job.pk).update(cancelling=True)


def revive_dead_jobs() -> None:
    """Queue again the jobs whose heartbeat has stopped, and give up on any that keep killing their worker."""
    dead = Job.objects.filter(status=Job.Status.RUNNING, heartbeat__lt=timezone.now() - DEAD_AFTER)
    for job in dead:
        if job.attempts >= MOST_ATTEMPTS:
            note = f"The worker died {job.attempts} times on this job; the machine may be short of memory."
            dead.filter(pk=job.pk).update(status=Job.Status.FAILED, notes=[note])
        elif dead.filter(pk=job.pk).update(status=Job.Status.CANCELLED if job.cancelling else Job.Status.QUEUED):
            run.enqueue(str(job.pk))


@task()
def run(job_id: str) -> None:
    claim = {"status": Job.Status.RUNNING, "attempts": F("attempts") + 1, "heartbeat": timezone.now()}
    if not Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).update(**claim):
        return
    job = Job.objects.get(pk=job_id)
    # A worker that was given up for dead no longer matches, so it cannot overwrite its successor.
    ours = Job.objects.filter(pk=job_id, attempts=job.attempts)
    try:
        with _heartbeat(ours):
            outcome = import_string(job.work)(_reporter(ours), **job.arguments)
    except Cancelled:
        ours.update(status=Job.Status.CANCELLED)
    except Refusal as refusal:
        ours.update(status=Job.Status.FAILED, notes=[str(refusal)])
    except Exception:
        logger.exception("Job %s failed", job_id)
        ours.update(status=Job.Status.FAILED, notes=["Something went wrong; the server's log has the details."])
    else:
        ours.update(status=Job.Status.DONE, url=outcome.url or job.url, notes=outcome.notes, file=outcome.file)


def _path(work: Callable[..., Outcome]) -> str:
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
            with suppress(DatabaseError):  # the work itself may be holding SQLite's one write lock
                ours.update(heartbeat=timezone.now())
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
