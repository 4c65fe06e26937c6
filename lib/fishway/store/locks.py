"""Advisory locks. They die with their connection.

They cannot deadlock: a worker holds one at a time, and a merge takes its own in order before it writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from fishway import db


def holding_key(schema: str, subject: str) -> list[str]:
    return [f"fishway {schema}", subject]


def lock_for_transaction(conn: db.Connection, schema: str, subject: str) -> None:
    conn.execute("SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", holding_key(schema, subject))


@contextmanager
def holding(conn: db.Connection, schema: str, subject: str) -> Iterator[None]:
    key = holding_key(schema, subject)
    conn.execute("SELECT pg_advisory_lock(hashtext(%s), hashtext(%s))", key)
    try:
        yield
    finally:
        with suppress(psycopg.Error):  # a lost connection has let go already
            conn.execute("SELECT pg_advisory_unlock(hashtext(%s), hashtext(%s))", key)
