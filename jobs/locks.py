"""Taking turns with other machines."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """Wait until no other process is in a block of this name. Only PostgreSQL is shared, so only it needs to."""
    if connection.vendor != "postgresql":
        yield
        return
    key = zlib.crc32(name.encode())
    with connection.cursor() as cursor:
        if connection.in_atomic_block:  # held until the commit, so that the next in turn sees what was written
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])
            yield
            return
        cursor.execute("SELECT pg_advisory_lock(%s)", [key])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
