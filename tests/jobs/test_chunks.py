from datetime import timedelta

import pytest
from django.utils import timezone
from django_tasks import default_task_backend

from jobs import chunks, tasks
from jobs.errors import Refusal
from jobs.models import Job

ITEMS = list(range(10))


class Stage:
    """What the work did, and what else is to happen in the middle of each chunk."""

    done, reported, meanwhile = [], [], []


def piece(progress, items):
    if Stage.meanwhile:
        Stage.meanwhile.pop(0)()
    progress("Counting", 0, 1)
    Stage.done += items
    return tasks.Outcome()


def whole(progress):
    def report(done):
        Stage.reported.append(done)
        progress("Counting", 0, len(ITEMS))

    chunks.share(piece, ITEMS, 3, report)
    return tasks.Outcome()


@pytest.fixture
def job(owner, settings):
    """Queued where no worker looks."""
    settings.TASKS = {"default": {"BACKEND": "django_tasks.backends.dummy.DummyBackend"}}
    Stage.done, Stage.reported, Stage.meanwhile = [], [], []
    return tasks.start(whole, title="Count", owner=owner, back="/")


def perform(job, *meanwhile):
    Stage.meanwhile = list(meanwhile)
    tasks.run.call(str(job.pk))
    assert not job.chunks.exists()
    return Job.objects.get(pk=job.pk).status


def test_a_lone_worker_does_every_chunk_itself(job):
    assert perform(job) == "done" and sorted(Stage.done) == ITEMS and Stage.reported == [0, 1, 4, 7]


def test_outside_a_job_nothing_is_shared(job):
    chunks.share(piece, ITEMS, 3, print)
    assert not Stage.done and Job.objects.count() == 1


def test_an_idle_worker_takes_the_other_chunks(job):
    assert perform(job, lambda: chunks.assist.call(str(job.pk))) == "done"
    assert sorted(Stage.done) == ITEMS and Stage.reported == [0]


def test_a_waiting_job_comes_before_anothers_chunks(job, owner):
    tasks.start(whole, title="Another", owner=owner, back="/")
    assert perform(job, lambda: chunks.assist.call(str(job.pk))) == "done" and len(Stage.reported) == 4


def test_the_chunk_of_a_dead_worker_is_done_again(job):
    def claim_and_die():
        chunk = tasks.claim(str(job.chunks.filter(status="queued").first().pk))
        Job.objects.filter(pk=chunk.pk).update(heartbeat=timezone.now() - timedelta(minutes=1))

    assert perform(job, claim_and_die) == "done" and sorted(Stage.done) == ITEMS


def test_a_failed_chunk_is_left_to_the_caller(job):
    def fail():
        raise Refusal("This machine has no model.")

    assert perform(job, fail) == "done" and len(set(Stage.done)) in {7, 9}


def test_cancelling_stops_the_chunks(job):
    assert perform(job, lambda: tasks.cancel(job)) == "cancelled" and not Stage.done


def test_a_job_whose_message_was_lost_is_offered_again_once_a_minute(job):
    default_task_backend.clear()
    tasks.offer_waiting_jobs()
    assert not default_task_backend.results
    Job.objects.update(created=timezone.now() - timedelta(minutes=2))
    tasks.offer_waiting_jobs()
    tasks.offer_waiting_jobs()
    assert [each.args for each in default_task_backend.results] == [[str(job.pk)]]
