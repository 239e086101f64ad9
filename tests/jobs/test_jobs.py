from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from jobs import tasks
from jobs.errors import Refusal
from jobs.models import Job


def work(progress, ending):
    progress("Counting", 1, 2)
    if ending == "cancel":
        tasks.cancel(Job.objects.get())
    progress("Counting", 2, 2)
    if ending in {"refuse", "crash"}:
        raise {"refuse": Refusal("Row 3 is wrong (--fix it)."), "crash": KeyError("a secret")}[ending]
    return tasks.Outcome("/people/", ["Counted."])


def start(owner, ending="finish"):
    return Job.objects.get(pk=tasks.start(work, title="Count", owner=owner, back="/", ending=ending).pk)


def test_a_finished_job_leads_to_its_result(signed_in, owner):
    page = signed_in.get(start(owner).get_absolute_url(), follow=True)
    assert page.redirect_chain[-1][0] == "/people/" and "Counted." in page.text


@pytest.mark.parametrize(
    ("ending", "shown"), [("refuse", "Row 3 is wrong."), ("crash", "Something went wrong"), ("cancel", "Cancelled")]
)
def test_a_job_that_stops_says_why(signed_in, owner, ending, shown):
    page = signed_in.get(start(owner, ending).get_absolute_url()).text
    assert shown in page and "a secret" not in page


def test_a_job_is_its_owners_alone(client, owner):
    client.force_login(User.objects.create_user("other"))
    assert client.get(start(owner).get_absolute_url()).status_code == 404


@pytest.mark.parametrize(
    ("silent_seconds", "attempts", "status"), [(10, 1, "running"), (60, 1, "done"), (60, tasks.MOST_ATTEMPTS, "failed")]
)
def test_a_job_without_a_heartbeat_is_retried_a_few_times(owner, silent_seconds, attempts, status):
    start(owner)
    Job.objects.update(
        status="running", attempts=attempts, heartbeat=timezone.now() - timedelta(seconds=silent_seconds)
    )
    tasks.revive_dead_jobs()
    assert Job.objects.get().status == status


def test_a_job_that_is_delivered_twice_runs_once(owner):
    tasks.run.call(str(start(owner).pk))
    assert Job.objects.get().attempts == 1


def test_a_queued_job_can_be_cancelled(signed_in, owner):
    job = Job.objects.create(owner=owner, title="Count", work=f"{__name__}.work", arguments={"ending": ""}, url="/")
    assert "Waiting for the worker" in signed_in.get(job.get_absolute_url()).text
    signed_in.post(job.get_absolute_url())
    tasks.run.call(str(job.pk))
    assert Job.objects.values_list("status", "attempts").get() == ("cancelled", 0)


def test_only_messages_that_were_dealt_with_long_ago_are_deleted(owner, settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    for _ in range(3):
        start(owner)
    old, recent, waiting = DBTaskResult.objects.all()
    old.set_successful(None)
    DBTaskResult.objects.exclude(finished_at=None).update(finished_at=timezone.now() - timedelta(hours=1))
    recent.set_successful(None)
    tasks.delete_old_messages()
    assert set(DBTaskResult.objects.all()) == {recent, waiting}
