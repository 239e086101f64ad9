"""Telling a full disk or a lost database from a fault in the program."""

import errno
import logging

from django.db import Error, InterfaceError, OperationalError

FULL = "The disk is full, so this was not saved; free some space where AffectMap keeps its data, and try again."
BUSY = "The database is busy with other work, so this was not saved; try again in a moment."
UNREACHABLE = "The database cannot be reached; check that its server is running and its disk is there, and try again."
UNWRITABLE = "The database cannot be written to; check its disk's free space and its permissions, and try again."
NO_BUCKET = "The bucket cannot be used; check that its server is running, and its name and keys, and try again."
LOST = (
    "The database is missing or damaged; stop AffectMap, and put the database back or restore a backup "
    "(affectmap restore FILE)."
)

BY_SQLITE_CODE = {
    "FULL": FULL,
    "BUSY": BUSY,
    "LOCKED": BUSY,
    "CANTOPEN": UNREACHABLE,
    "IOERR": UNWRITABLE,
    "READONLY": UNWRITABLE,
    "CORRUPT": LOST,
    "NOTADB": LOST,
}
BY_SQLSTATE = {"53100": FULL, "40001": BUSY, "40P01": BUSY, "55P03": BUSY, "25006": UNWRITABLE, "42P01": LOST}


class DatabaseLost(OperationalError):
    """The database's file is no longer the one that was opened."""


def outage(error: BaseException | None) -> str:
    """The sentence for an error that trying again later may cure, and nothing for any other."""
    while error:
        if sentence := _explain(error):
            return sentence
        # Tidying up after the first error often raises a second.
        error = error.__cause__ or error.__context__
    return ""


def _explain(error: BaseException) -> str:
    if type(error).__module__.startswith(("botocore.", "boto3.")):  # which only some installations have
        code = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
        return "" if code in {"404", "NoSuchKey"} else NO_BUCKET
    if isinstance(error, OSError):
        return FULL if error.errno in {errno.ENOSPC, errno.EDQUOT} else ""
    if not isinstance(error, Error):
        return ""
    if isinstance(error, DatabaseLost) or str(error).startswith("no such table"):
        return LOST
    if name := getattr(error.__cause__, "sqlite_errorname", ""):
        return BY_SQLITE_CODE.get(name.split("_")[1], "")
    otherwise = UNREACHABLE if isinstance(error, OperationalError | InterfaceError) else ""
    return BY_SQLSTATE.get(getattr(error.__cause__, "sqlstate", ""), otherwise)


class WithoutTraceback(logging.Filter):
    """Log an outage as its sentence. A request's path is left out, since it may be a participant's secret."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and (sentence := outage(error := record.exc_info[1])):
            record.msg, record.args = "%s [%s]", (sentence, " ".join(str(error).split()))
            record.exc_info = record.exc_text = None
        return True
