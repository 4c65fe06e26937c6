"""Vacuuming as slices are replaced, so that repeated runs reuse their space instead of waiting for autovacuum."""

from psycopg import sql

from fishway import db
from fishway.pipeline.layout import STAGE_TABLES

# Cleaning an index reads all of it, so that waits until this share of the groups has been replaced.
_SHARE_BEFORE_INDEX_CLEANUP = 0.05
GROUPS_BETWEEN_VACUUMS = 8


def vacuum(conn: db.Connection, schema: str, stage: str, *, is_last: bool) -> None:
    state = sql.Identifier(schema, "wsg_state")
    summary = sql.SQL("SELECT sum(replacements), count(*) FROM {} WHERE stage = %s").format(state)
    replaced, stored = conn.execute(summary, [stage]).fetchall()[0]
    if not stored:
        return
    cleans_indexes = replaced >= stored * _SHARE_BEFORE_INDEX_CLEANUP
    analysed = db.value(
        conn,
        "SELECT EXISTS (SELECT FROM pg_stats WHERE schemaname = %s AND tablename = %s)",
        [schema, STAGE_TABLES[stage][0]],
    )
    options = {
        "SKIP_LOCKED": True,
        "INDEX_CLEANUP": cleans_indexes,
        # Giving pages back waits for a lock that the workers would be holding.
        "TRUNCATE": is_last,
        "ANALYZE": stored >= GROUPS_BETWEEN_VACUUMS and not analysed,
    }
    conn.execute(
        sql.SQL("VACUUM ({}) {}").format(
            sql.SQL(", ".join(f"{name} {is_on}" for name, is_on in options.items())),
            sql.SQL(", ").join(sql.Identifier(schema, table) for table in STAGE_TABLES[stage]),
        )
    )
    if cleans_indexes:
        reset = (
            "UPDATE {0} SET replacements = 0"
            " WHERE ctid IN (SELECT ctid FROM {0} WHERE stage = %s FOR UPDATE SKIP LOCKED)"
        )
        conn.execute(sql.SQL(reset).format(state), [stage])
