"""The files that commands read and write."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from jobs.errors import Refusal

from .console import say

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def check_new_file(file: Path, overwrite: bool) -> None:
    if not file.parent.is_dir():
        raise Refusal(f"There is no folder “{file.parent}”.")
    if file.exists() and not overwrite:
        raise Refusal(f"“{file}” already exists; choose another name, or add --overwrite.")


@contextmanager
def new_file(file: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    """Somewhere to write, which becomes `file` only once it is whole."""
    check_new_file(file, overwrite)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        with (whole := Path(scratch, "export")).open("wb") as output:
            yield output
        whole.replace(file)
    say(f"Wrote {file}.")
