from collections.abc import Callable
from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Router, Schema, Status

from affectmap.api.access import Call
from jobs import tasks
from jobs.models import Job
from surveys.models import Study

router = Router(tags=["Jobs"])


class JobState(Schema):
    id: UUID
    url: str = Field(description="Where to poll it.")
    title: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    active: bool = Field(description="Whether it is queued or running.")
    stage: str
    done: int
    total: int
    notes: list[str] = Field(description="What it reported, or why it failed.")

    @staticmethod
    def resolve_url(job: Job) -> str:
        return reverse("api:read_job", args=[job.pk])


ACCEPTED = {202: JobState}


def accept(request: Call, study: Study, work: Callable[..., tasks.Outcome], title: str, **arguments: Any) -> Status:
    """Start a job on the study, as the pages do. Its owner can watch it there too."""
    job = tasks.start(
        work, title=title, owner=request.auth, back=study.get_absolute_url(), study_id=study.pk, **arguments
    )
    job.refresh_from_db()
    return Status(202, job)


@router.get("/jobs/{job_id}", response=JobState)
def read_job(request: Call, job_id: UUID) -> Job:
    """Only whoever started a job can see it."""
    return get_object_or_404(Job, pk=job_id, owner=request.auth)


@router.post("/jobs/{job_id}/cancel", response=JobState)
def cancel_job(request: Call, job_id: UUID) -> Job:
    """A running job stops at its next report of progress; past the last one, it finishes."""
    tasks.cancel(read_job(request, job_id))
    return read_job(request, job_id)
