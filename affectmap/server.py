"""The production server, with the job workers that it keeps alive."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from threadpoolctl import threadpool_limits
from waitress.channel import HTTPChannel
from waitress.server import create_server

from jobs.errors import Refusal
from surveys.reading.limits import UPLOAD_BYTES

from .startup import start_django

THREADS = 8
WORKERS = 2  # so that hours of annotating do not hold up an import
HOUSEKEEPING_SECONDS = 5
# Each browser holds several idle connections. select() is limited to 512 sockets on Windows, which has no poll().
CONNECTIONS = 500 if sys.platform == "win32" else 4000


class PatientChannel(HTTPChannel):
    """A connection that waitress's loop leaves alone while a request's thread is writing to it.

    Otherwise the loop spins on it, and starves that very thread of the interpreter. The thread wakes the loop
    when it has finished, or when its buffer is full.
    """

    def writable(self) -> bool:
        is_writing = self.requests and self.total_outbufs_len <= self.adj.outbuf_high_watermark
        return bool(self.will_close or (not is_writing and super().writable()))


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise Refusal(f"Cannot listen on {host} port {port} ({cause.lower()}); choose another with --port.") from None


def serve(host: str, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the site's address once it is listening."""
    everywhere = host in {"0.0.0.0", "::"}
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    # Without AFFECTMAP_URL there is no knowing by which name a machine on the network is reached.
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "*" if everywhere and not settings.PUBLIC_URL else name]
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,
        max_request_body_size=UPLOAD_BYTES,
        url_scheme="https" if settings.PUBLIC_URL.startswith("https://") else "http",
        ident="AffectMap",
    )
    # Requests have threads of their own, and under load BLAS's would only wait for each other. Workers keep theirs.
    threadpool_limits(1)
    server.channel_class = PatientChannel  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for _ in range(WORKERS):
        threading.Thread(target=_supervise, daemon=True).start()
    threading.Thread(target=_keep_house, daemon=True).start()
    announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
    server.run()


def _connection_limit() -> int:
    """Ask for enough open files, and take half of what is granted: a connection may also hold a file."""
    if sys.platform == "win32":
        return CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    granted = 2 * CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * CONNECTIONS)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, granted), hard))
    return granted // 2


def _supervise() -> None:
    """Restart a worker whenever it exits."""
    while threading.main_thread().is_alive():
        worker = multiprocessing.get_context("spawn").Process(target=_work, daemon=True)
        worker.start()
        worker.join()
        time.sleep(1)


def _keep_house() -> None:
    from emotionspace.tasks import watch_stopping_rules
    from jobs.files import delete_old_files
    from jobs.tasks import revive_dead_jobs
    from retrieval.selectors.looks import delete_unused_looks

    while threading.main_thread().is_alive():
        time.sleep(HOUSEKEEPING_SECONDS)
        close_old_connections()
        for duty in (revive_dead_jobs, watch_stopping_rules, delete_old_files, delete_unused_looks):
            try:
                duty()
            except Exception:
                logging.exception("Could not %s", duty.__name__.replace("_", " "))


def _work() -> None:
    threading.Thread(target=_exit_with_server, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)  # participants come first
    start_django()
    call_command("db_worker", interval=0.2, startup_delay=False, reload=False, verbosity=0)


def _exit_with_server() -> None:
    """Even a killed server leaves no worker behind. An interrupted job is retried at the next start."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
