"""Files that jobs make to be downloaded. They hold participants' answers, so none is kept for long."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from .models import Job

KEPT = timedelta(hours=1)


@contextmanager
def keep(name: str) -> Iterator[tuple[IO[bytes], str]]:
    """A file to write, and where in storage it will be once it is whole."""
    path = f"downloads/{uuid.uuid4()}/{name}"
    with tempfile.TemporaryFile() as file:
        yield file, path
        default_storage.save(path, File(file))


def delete_old_files() -> None:
    for job in Job.objects.exclude(file="").filter(heartbeat__lt=timezone.now() - KEPT):
        default_storage.delete(job.file)
        Job.objects.filter(pk=job.pk).update(file="", notes=["That download has expired; ask for it again."])
