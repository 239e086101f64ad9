"""What SQLite and PostgreSQL do differently."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from jobs.errors import Refusal
from jobs.outages import BUSY, outage

IN_USE = "Something else is using the database; stop the server and its workers before restoring."
OTHER_CLIENTS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'
"""


@contextmanager
def snapshot() -> Iterator[BaseDatabaseWrapper]:
    """A connection of its own, which sees one moment and holds up no writer."""
    with closing(connection.copy()) as database:
        mode = "DEFERRED" if database.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with database.cursor() as cursor:
            cursor.execute(f"BEGIN {mode}")
        yield database


def check_alone() -> None:
    """A server that went on running would serve, and store answers by, what it remembers of the old data."""
    with connection.cursor() as cursor:
        if connection.vendor != "sqlite":
            cursor.execute(OTHER_CLIENTS)
            if cursor.fetchone():
                raise Refusal(IN_USE)
            return
        try:
            # Only the last connection can leave WAL mode, and until it returns, no page is written twice.
            cursor.execute("PRAGMA journal_mode=DELETE")
        except OperationalError as error:
            raise Refusal(IN_USE if outage(error) == BUSY else outage(error)) from None


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction, in which tables can be dropped and migrated. References are not checked unasked."""
    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
    finally:
        connection.close()  # the next connection has the usual settings again


def settle() -> None:
    """Run PostgreSQL's pending checks, without which it alters no table, and defer all later ones."""
    if connection.vendor != "sqlite":
        connection.check_constraints()


def drop(tables: Iterable[str]) -> None:
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")


def insert(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{connection.ops.quote_name(table)} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", list(rows))
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def last_id(model: type[Model], database: BaseDatabaseWrapper) -> int:
    """The highest ever given out, or 0. Results name rows by id, so that of a deleted row must not come again."""
    if not (field := model._meta.auto_field):
        return 0
    table = model._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, field.column])
        return cursor.fetchone()[0] or 0


def set_last_id(model: type[Model], last: int) -> None:
    if not (field := model._meta.auto_field) or not last:
        return
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, field.column, last])
