"""The worker for a queue on Redis."""

from typing import Any

from django.db import close_old_connections
from django_rq import get_worker
from rq import SimpleWorker
from rq.serializers import JSONSerializer


class Worker(SimpleWorker):
    """Runs jobs in its own process, which keeps what they load. If one kills it, its supervisor starts another."""

    def execute_job(self, *arguments: Any, **options: Any) -> None:
        close_old_connections()  # the database may have restarted since the last job
        super().execute_job(*arguments, **options)


def work() -> None:
    worker = get_worker(worker_class="jobs.rq.Worker", job_class="django_tasks_rq.Job", serializer=JSONSerializer)
    worker.work(logging_level="WARNING")
