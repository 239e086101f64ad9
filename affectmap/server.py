"""The production server, with the job workers that it keeps alive."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from waitress.channel import HTTPChannel
from waitress.server import create_server

from jobs.errors import Refusal
from surveys.reading.limits import UPLOAD_BYTES

from .database_file import rescue_if_lost
from .workers import running_workers

THREADS = 8
WORKERS = 2  # so that hours of annotating do not hold up an import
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


def serve(host: str, listener: socket.socket, announce: Callable[[str], None], workers: int = WORKERS) -> None:
    """Serve until interrupted. `announce` is given the site's address once it is listening."""
    everywhere = host in {"0.0.0.0", "::"}
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    # Without AFFECTMAP_URL there is no knowing by which name a machine on the network is reached.
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "*" if everywhere and not settings.PUBLIC_URL else name]
    proxy: dict[str, Any] = {}
    if settings.PROXY:
        proxy = {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": {"x-forwarded-for"}}
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,
        max_request_body_size=UPLOAD_BYTES,
        url_scheme="https" if settings.PUBLIC_URL.startswith("https://") else "http",
        ident="AffectMap",
        **proxy,
    )
    server.channel_class = PatientChannel  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_keep_house, daemon=True).start()
    threading.Thread(target=rescue_if_lost, daemon=True).start()
    with running_workers(workers):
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


def _keep_house() -> None:
    """Every web process does this, so each duty must be safe to do twice at once."""
    from emotionspace.selectors.estimates import delete_unused_estimates
    from emotionspace.tasks import watch_stopping_rules
    from jobs.files import delete_old_files
    from jobs.tasks import delete_old_messages, offer_waiting_jobs, revive_dead_jobs
    from retrieval.selectors.looks import delete_unused_looks
    from surveys.services.deleting import purge_deleted_studies

    duties = (
        revive_dead_jobs,
        offer_waiting_jobs,
        watch_stopping_rules,
        delete_old_files,
        delete_old_messages,
        delete_unused_looks,
        delete_unused_estimates,
        purge_deleted_studies,
    )
    while threading.main_thread().is_alive():
        time.sleep(settings.HEARTBEAT_SECONDS)
        close_old_connections()
        for duty in duties:
            try:
                duty()
            except Exception:
                logging.exception("Could not %s", duty.__name__.replace("_", " "))
