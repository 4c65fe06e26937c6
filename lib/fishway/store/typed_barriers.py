"""Barriers that a user typed into an output schema are inputs, so they are moved to their source table."""

import logging

import psycopg
from psycopg import sql

from fishway import db
from fishway.source_tables import SOURCE_TABLES
from fishway.store import layout, output_schema
from fishway.store.locks import lock_for_transaction

log = logging.getLogger(__name__)
_POINTS = SOURCE_TABLES["user_barrier_points"]


def move_typed_barriers(conn: db.Connection) -> bool:
    """Move them from every output schema, and say whether any moved.

    Every schema, since a bundle may have written another than it does today. Where the role may not write
    the source table they stay, and go on acting from where they are.
    """
    has_moved = False
    for (name,) in conn.execute(db.query("store/output_schemas")).fetchall():
        any_typed = sql.SQL("SELECT EXISTS (SELECT FROM {} WHERE NOT {})")
        if not db.value(conn, any_typed.format(sql.Identifier(name, "barriers"), layout.is_built_barrier())):
            continue
        try:
            count = _move(conn, name)
        except psycopg.errors.InsufficientPrivilege:
            log.warning(
                "%s.barriers holds barriers of your own, which dropping that schema would lose. "
                "Let this role write %s, and the next dispatch will move them there.",
                name,
                _POINTS.qualified,
            )
            continue
        has_moved = True
        log.info(
            "Your own barriers in %s.barriers (%d) go to %s. They act under a bundle that names their source; "
            "set their effect to closes or labels for every bundle.",
            name,
            count,
            _POINTS.qualified,
        )
    return has_moved


def _move(conn: db.Connection, name: str) -> int:
    with conn.transaction():
        lock_for_transaction(conn, _POINTS.schema, _POINTS.name)
        if not db.table_exists(conn, _POINTS.schema, _POINTS.name):
            if not output_schema.exists(conn, _POINTS.schema):
                conn.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(_POINTS.schema)))
            conn.execute(db.query("store/create_barrier_points"))
        statement = db.query("store/move_typed_barriers", schema=name, is_built=layout.is_built_barrier())
        return db.value(conn, statement)
