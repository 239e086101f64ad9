from pathlib import PurePosixPath
from uuid import UUID

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from . import tasks
from .models import Job


def job(request: HttpRequest, job_id: UUID) -> HttpResponse:
    """Show progress until the job is done, then go to its result. A POST cancels it."""
    job = get_object_or_404(Job, pk=job_id, owner=request.user)
    if request.method == "POST":
        tasks.cancel(job)
        return redirect(job)
    if job.status == Job.Status.DONE and not job.file:
        for note in job.notes:
            messages.info(request, note)
        return redirect(job.url)
    return render(request, "jobs/job.html#state" if "HX-Request" in request.headers else "jobs/job.html", {"job": job})


def download(request: HttpRequest, job_id: UUID) -> FileResponse:
    job = get_object_or_404(Job.objects.exclude(file=""), pk=job_id, owner=request.user)
    return FileResponse(default_storage.open(job.file), as_attachment=True, filename=PurePosixPath(job.file).name)
