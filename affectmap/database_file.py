"""Noticing that SQLite's file has gone from under the server, which SQLite itself does not."""

import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from .folder import private_file

WATCH_SECONDS = 0.5


class DatabaseFile:
    def __init__(self) -> None:
        self.path = Path(connection.settings_dict["NAME"])
        self._opened, self._is_lost = self._identity(), False

    def is_lost(self) -> bool:
        """Once it has been away its journal cannot be trusted, so putting it back does not help until a restart."""
        if self._identity() != self._opened:
            self._is_lost = True
        return self._is_lost

    def _identity(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None


def rescue_if_lost() -> None:
    """Wait for the file to be deleted, and then copy it: it can be read for as long as it is held open."""
    if connection.vendor != "sqlite":
        return
    file = DatabaseFile()
    with closing(sqlite3.connect(file.path)) as held:
        held.execute("SELECT 1 FROM sqlite_master").fetchall()  # which opens its journal too
        while not file.is_lost():
            time.sleep(WATCH_SECONDS)
        rescued = settings.BACKUPS / f"rescued-{timezone.now():%Y-%m-%d-%H%M%S}.sqlite3"
        try:
            settings.BACKUPS.mkdir(mode=0o700, exist_ok=True)
            with closing(sqlite3.connect(private_file(rescued))) as copy:
                held.backup(copy)
        except (OSError, sqlite3.Error) as error:
            rescued.unlink(missing_ok=True)
            logging.error("%s has gone, and could not be rescued (%s).", file.path, error)
        else:
            logging.error(
                "%s has gone. What it held is saved as %s; stop, and put that in its place.", file.path, rescued
            )
