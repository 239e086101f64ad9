"""Commands that run the site and look after its accounts."""

import signal
import time
from contextlib import suppress

import click

from jobs.errors import Refusal

from .console import progress_bar, say, show, with_django

port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="By default 8000, or any if that is taken.")
@with_django
def demo(port: int | None) -> None:
    """Build two simulated studies, serve them on this computer, and print a link that signs you in."""
    from affectmap import server
    from affectmap.accounts import services
    from affectmap.accounts.models import Link
    from affectmap.demo.build import build_demo

    try:
        listener = server.listen("127.0.0.1", 8000 if port is None else port)
    except Refusal:
        if port is not None:
            raise
        listener = server.listen("127.0.0.1", 0)
    owner = services.site_owner()
    with progress_bar() as progress:
        build_demo(owner, progress)

    def announce(address: str) -> None:
        say("The demo is ready; Ctrl+C stops it. This link signs you in, once:")
        show(address + services.new_link(Link.Purpose.SIGN_IN, owner))

    server.serve("127.0.0.1", listener, announce)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other computers in.")
@port_option
@click.option("--workers", type=click.IntRange(0), help="By default 2. With 0, jobs are left to `affectmap worker`.")
@with_django
def serve(host: str, port: int, workers: int | None) -> None:
    """Run the site, with its job workers."""
    from affectmap import server
    from affectmap.accounts import services

    def announce(address: str) -> None:
        say(f"Serving on {address} until Ctrl+C.")
        if not (owner := services.site_owner()).has_usable_password():
            say("Create the owner's account with this link, which works once:")
            show(address + services.password_link(owner))

    server.serve(host, server.listen(host, port), announce, server.WORKERS if workers is None else workers)


@click.command()
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="How many jobs at once.")
@with_django
def worker(workers: int) -> None:
    """Run jobs for a site that is served by other processes."""
    from affectmap.workers import running_workers

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_workers(workers):
        say("Working until Ctrl+C.")
        while True:
            time.sleep(1)  # a signal that reaches another thread is only handled once this one wakes


@click.command("fetch-model")
def fetch_model() -> None:
    """Download and prepare the encoder now. Each machine of a site needs its own copy."""
    from emotionspace.vision import weights

    with progress_bar() as progress:
        weights.prepare(progress)
    say("The model is ready.")


@click.command()
@port_option
@with_django
def invite(port: int) -> None:
    """Print a one-time link with which a colleague creates an account."""
    from affectmap.accounts import services
    from affectmap.accounts.models import Link

    _show_link(port, services.new_link(Link.Purpose.INVITE, services.site_owner()))


@click.command("reset-password")
@click.argument("username", required=False)
@port_option
@with_django
def reset_password(username: str | None, port: int) -> None:
    """Print a one-time link that sets a new password: by default, the site owner's."""
    from affectmap.accounts import services

    _show_link(port, services.password_link(services.account(username)))


def _show_link(port: int, path: str) -> None:
    from django.conf import settings

    show((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + path)


COMMANDS = [demo, serve, worker, fetch_model, invite, reset_password]
