"""Job workers, as processes that are kept alive."""

import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command

from jobs.errors import Refusal

from .startup import start_django


@contextmanager
def running_workers(count: int) -> Iterator[None]:
    """They are killed at the end of the block. Asked politely, one would first finish a job that may take hours."""
    stopped = threading.Event()
    for _ in range(count):
        threading.Thread(target=_supervise, args=[stopped], daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        for worker in multiprocessing.active_children():
            worker.kill()


def _supervise(stopped: threading.Event) -> None:
    """Restart a worker whenever it exits."""
    while not stopped.is_set():
        worker = multiprocessing.get_context("spawn").Process(target=_work, daemon=True)
        worker.start()
        worker.join()
        time.sleep(1)


def _work() -> None:
    threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)  # participants come first
    try:
        _take_jobs()
    except Refusal as refusal:
        logging.error("%s", refusal)
    except Exception:
        logging.exception("A worker stopped")  # an outage is logged as one sentence


def _take_jobs() -> None:
    start_django()
    if settings.REDIS_URL:
        from jobs.rq import work

        work()
    else:
        call_command("db_worker", interval=0.2, startup_delay=False, reload=False, verbosity=0)


def _exit_with_supervisor() -> None:
    """Even one that is killed leaves no worker behind. An interrupted job is retried by the next worker."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(0)
