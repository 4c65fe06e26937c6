"""Advisory locks. They die with their connection.

They cannot deadlock: a worker holds one at a time, and whoever needs several takes them in order before writing.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from fishway import db, waits


def holding_key(schema: str, subject: str) -> list[str]:
    """The two texts whose hashes name the lock on a subject, such as a group, in a schema."""
    return [f"fishway {schema}", subject]


def lock_for_transaction(conn: db.Connection, schema: str, subject: str) -> None:
    """Wait for the lock, and keep it until the transaction ends."""
    waits.take_lock(
        conn, "SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", holding_key(schema, subject)
    )


@contextmanager
def holding(conn: db.Connection, schema: str, subject: str) -> Iterator[None]:
    """Wait for the lock, and keep it through the block, across transactions."""
    key = holding_key(schema, subject)
    waits.take_lock(conn, "SELECT pg_advisory_lock(hashtext(%s), hashtext(%s))", key)
    try:
        yield
    finally:
        with suppress(psycopg.Error):  # a lost connection has let go already
            conn.execute("SELECT pg_advisory_unlock(hashtext(%s), hashtext(%s))", key)
