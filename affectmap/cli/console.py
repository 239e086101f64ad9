"""What every command does with Django and the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from jobs.errors import Refusal
from jobs.progress import Progress

if TYPE_CHECKING:
    from pandas import DataFrame

    from surveys.models import Study


def with_django(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def started(**arguments: Any) -> None:
        from affectmap.startup import start_django

        with plain_failures():
            start_django()
            command(**arguments)

    return started


@contextmanager
def plain_failures() -> Iterator[None]:
    """A full disk or a failing database ends the command with one sentence."""
    from django.db import Error

    from jobs.outages import UNREACHABLE, outage

    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        sentence, cause = outage(error), str(error).partition("\n")[0]
        if isinstance(error, Error) and sentence in {"", UNREACHABLE}:  # there are many causes, so name it
            raise Refusal(f"The database could not be used: {cause}.") from None
        if sentence:
            raise Refusal(sentence) from None
        raise


def say(*sentences: str) -> None:
    for sentence in sentences:
        click.echo(sentence, err=True)


def show(*lines: str) -> None:
    """Results are UTF-8 whatever the terminal's locale, since they are usually saved or piped."""
    click.echo("\n".join(lines).encode())


def show_table(table: "DataFrame", study: "Study | None" = None) -> None:
    from surveys.spreadsheets import marked, write_csv

    write_csv(sys.stdout.buffer, marked(study, table) if study else table)
    sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a log."""
    with tqdm(disable=not sys.stderr.isatty(), leave=False, bar_format="{desc} {bar:30} {n_fmt}/{total_fmt}") as bar:

        def report(stage: str, done: int, total: int) -> None:
            if not bar.disable:
                if stage != bar.desc:
                    bar.desc = stage
                    bar.reset(total)
                bar.update(done - bar.n)

        yield report
