"""Which origin claims which keys. sql/sources/load/origins/tables.sql describes what is stored."""

from psycopg import sql

from fishway import db
from fishway.sources.kinds import Kind
from fishway.sources.ledger import origins, row_keys
from fishway.sources.ledger.origins import Origin

Query = sql.SQL | sql.Composed
_FEW_KEYS = 500


def claim(conn: db.Connection, claimants: list[Origin], pairs: Query) -> None:
    """Record the distinct (origin_id, key) `pairs` of the `claimants` that are not recorded yet."""
    ids = row_keys.id_array(origin.id for origin in claimants)
    arrays = conn.execute(db.query("sources/load/origins/claim", origins=ids, pairs=pairs))
    # The planner would take an origin that it has not seen to have one row, and loop over it.
    if sum(length for (length,) in arrays) > _FEW_KEYS:
        conn.execute("ANALYZE fishway.origin_keys (origin_id), fishway.origin_rows (origin_id, key, cells)")


def claim_kept_rows(conn: db.Connection, origin: Origin) -> None:
    """Have the origin claim every key for which it has a row, or a removal, in origin_rows."""
    pairs = sql.SQL("SELECT DISTINCT origin_id, key FROM fishway.origin_rows WHERE origin_id = {}")
    claim(conn, [origin], pairs.format(origin.id))


def release(conn: db.Connection, pairs: Query) -> int:
    """Withdraw the (origin_id, key) `pairs`, and leave them in the table `released`. Returns their count.

    The source table is not written: `merge.settle` does that.
    """
    if count := row_keys.temporary(conn, "released", pairs):
        conn.execute(db.query("sources/load/origins/release"))
    return count


def claims_of(claimants: list[Origin]) -> sql.Composed:
    """A query for the (origin_id, key) pairs of these origins."""
    ids = row_keys.id_array(origin.id for origin in claimants)
    return sql.SQL("SELECT origin_id, key FROM fishway.claims WHERE origin_id = ANY ({})").format(ids)


def rows_of(kind: Kind, origin: Origin) -> sql.Composed:
    """A query for an origin's rows, in force or covered, with the key as `place`. A row may come twice."""
    ids = row_keys.id_array([origin.id])
    kept = row_keys.query("origins/kept_rows", kind, origins=ids)
    if kind.is_fix:
        return kept
    return sql.SQL("{} UNION ALL {}").format(kept, row_keys.query("origins/table_rows", kind, origins=ids))


def gather_sql_edits(conn: db.Connection, kind: Kind) -> None:
    """Make what was written in SQL since the table's last load an origin, on top of all others."""
    pending = "SELECT EXISTS (SELECT FROM fishway.sql_edits WHERE table_name = %s)"
    if not db.value(conn, pending, [kind.qualified]):
        return
    origin = origins.add(conn, kind, origins.SQL, "SQL")
    conn.execute(row_keys.query("origins/gather_edits", kind, origin=sql.Literal(origin.id)))
    release(conn, sql.SQL("SELECT origin_id, key FROM overruled WHERE kind = 'sql'"))
    claim_kept_rows(conn, origin)
    conn.execute("DROP TABLE edited, typed, overruled")
    conn.execute(db.query("sources/load/origins/drop_empty"), [kind.qualified])
