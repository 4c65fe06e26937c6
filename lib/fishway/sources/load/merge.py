"""Staged rows into their table, over or under other origins' rows. Only what differs is written."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from psycopg import sql

from fishway import db
from fishway.frame import read_frame
from fishway.sources.kinds import Kind
from fishway.sources.ledger import locate, origins, ownership, registry, row_keys
from fishway.sources.ledger.origins import Origin
from fishway.sources.ledger.ownership import Query
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import covering, staging

POINT_TABLES = ("observations", "dams", "waterfalls", "modelled_stream_crossings")
_PLACE_IN_FILE = {"sheet": "text", "line": "int4", "own_number": "int4"}
_WORKING_TABLES = "given, released, changing, decided, wanted, others"


@dataclass(frozen=True)
class Change:
    """The rows written to a table and deleted from it."""

    added: int = 0
    removed: int = 0

    def __add__(self, other: "Change") -> "Change":
        return Change(self.added + other.added, self.removed + other.removed)


def open_table(conn: db.Connection, kind: Kind) -> None:
    """Keep other writers out of the table until the transaction ends, and take in what they wrote."""
    if not registry.exists(conn, kind):
        registry.forget(conn, kind)
        return
    conn.execute(sql.SQL("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE").format(registry.identifier(kind)))
    registry.add_missing_columns(conn, kind)
    ownership.gather_sql_edits(conn, kind)


def close_table(
    conn: db.Connection, kind: Kind, change: Change, origin: str | None = None, version: str | None = None
) -> Loaded:
    """Record the `origin` and `version` of the table's latest rows, and return what became of it."""
    if change != Change():
        conn.execute(sql.SQL("ANALYZE {}").format(registry.identifier(kind)))
    conn.execute(db.query("sources/load/origins/drop_empty"), [kind.qualified])
    working = ", ".join(f"pg_temp.{name}" for name in _WORKING_TABLES.split(", "))
    conn.execute(sql.SQL(f"DROP TABLE IF EXISTS pg_temp.staged, {working} CASCADE"))
    registry.remember(conn, kind, "columns", list(kind.columns))
    return Loaded(kind.qualified, registry.record(conn, kind, origin, version), change.added, change.removed)


def staged_kind(kind: Kind) -> Kind:
    """The kind with the columns that `staged` has besides: each row's origin, and a fix's place in its file."""
    return replace(
        kind, columns=kind.columns | {"origin_id": "int4"} | (_PLACE_IN_FILE if kind.is_fix else {})
    )


def create_stage(conn: db.Connection, kind: Kind, origin: Origin) -> None:
    """Make the table `staged`, for rows of the `origin` unless they say otherwise."""
    staging.create_stage(conn, staged_kind(kind))
    stage_for(conn, origin)


def stage_for(conn: db.Connection, origin: Origin) -> None:
    """The rows that are staged next are this origin's."""
    conn.execute(sql.SQL("ALTER TABLE staged ALTER origin_id SET DEFAULT {}").format(origin.id))


def list_given(conn: db.Connection, kind: Kind) -> int:
    """Make the table `given`, of each origin's staged keys. Returns their count."""
    pairs = sql.SQL("SELECT DISTINCT origin_id, {}::bigint AS key FROM staged t ORDER BY 2").format(
        row_keys.key_of(kind)
    )
    return row_keys.temporary(conn, "given", pairs)


def define_incoming(conn: db.Connection, kind: Kind) -> None:
    """The view `incoming`: the staged rows as they are to be stored."""
    geom = "ST_GeometryN(geom, 1)" if kind.name in POINT_TABLES else "geom"
    completed = {"geom": f"ST_SetSRID({geom}, {read_frame(conn).srid}) AS geom"}
    if "waterbody_poly_id" in kind.columns:
        completed["area_ha"] = "coalesce(area_ha, ST_Area(geom) / 10000) AS area_ha"
    values = (
        sql.SQL(completed[name]) if name in completed else sql.Identifier(name) for name in kind.columns
    )
    conn.execute(
        sql.SQL("CREATE TEMP VIEW incoming AS SELECT {} FROM staged").format(sql.SQL(", ").join(values))
    )


def store(
    conn: db.Connection,
    kind: Kind,
    suppliers: list[Origin],
    groups: Collection[str] | None = None,
    label: str | None = None,
) -> Change:
    """Make `given` and `incoming` the rows of the `suppliers`, and bring the table into line.

    Args:
        groups: The suppliers' earlier rows are withdrawn only in these groups. None stands for all of them.
        label: What to call the suppliers if their rows fall sharply.
    """
    given = sql.SQL("SELECT * FROM given")
    if not registry.exists(conn, kind):
        rows = registry.create(conn, kind, is_empty=kind.is_fix)
        if not kind.is_fix:
            ownership.claim(conn, suppliers, given)
            return Change(rows)
    withdrawn = ownership.release(conn, _withdrawn(conn, kind, suppliers, groups))
    if label and withdrawn:
        covering.warn_of_losses(conn, kind, label)
    if not kind.is_fix:
        _compare(conn, kind, "incoming", "given")
    if suppliers[0].is_users:
        covering.say_what_is_covered(conn, kind, suppliers)
    if suppliers[0].is_users and withdrawn and kind.is_fix:
        covering.say_what_comes_back(conn, kind, suppliers)
    conn.execute(
        "DELETE FROM fishway.origin_rows r USING given g WHERE (r.origin_id, r.key) = (g.origin_id, g.key)"
    )
    if kind.is_fix:
        # Only geometry needs the slower function.
        as_cells = sql.SQL("fishway.cells" if "geom" in kind.columns else "to_jsonb")
        conn.execute(row_keys.query("origins/keep_fixes", kind, as_cells=as_cells))
    ownership.claim(conn, suppliers, given)
    for origin in suppliers:
        origins.put_on_top(conn, origin)
    if kind.is_fix:
        return settle(conn, kind, sql.SQL("SELECT key FROM given UNION SELECT key FROM released"))
    if not suppliers[0].is_users:
        beneath = conn.execute(
            row_keys.query("origins/put_beneath", kind, origin=sql.Literal(suppliers[0].id))
        )
        if beneath.rowcount and suppliers[0].kind == origins.PUBLISHED:
            covering.say_what_stays_beneath(kind, beneath.rowcount)
    change = _write(conn, kind, "incoming", suppliers)
    return change + settle(conn, kind, sql.SQL("SELECT key FROM released")) if withdrawn else change


def withdraw(conn: db.Connection, kind: Kind, pairs: Query) -> Change:
    """Withdraw the claims (origin_id, key), so that what they covered comes back."""
    if not ownership.release(conn, pairs):
        return Change()
    return settle(conn, kind, sql.SQL("SELECT key FROM released"))


def settle(conn: db.Connection, kind: Kind, keys: Query) -> Change:
    """Give each of the `keys` the rows of its highest claim, or none if nobody claims it."""
    conn.execute(row_keys.query("origins/winners", kind, keys=keys))
    _compare(conn, kind, "wanted", "decided")
    return _write(conn, kind, "wanted", [])


def _withdrawn(
    conn: db.Connection, kind: Kind, suppliers: list[Origin], groups: Collection[str] | None
) -> Query:
    ids = row_keys.id_array(origin.id for origin in suppliers)
    if groups is None:
        return row_keys.query("origins/no_longer_given", kind, origins=ids)
    if not groups:
        return sql.SQL("SELECT * FROM given WHERE false")
    rows = sql.SQL("{} UNION ALL {} AND r.key NOT IN (SELECT key FROM given)").format(
        row_keys.query("origins/not_given", kind), row_keys.query("origins/kept_rows", kind, origins=ids)
    )
    row_keys.temporary(conn, "others", locate.located(conn, kind, rows, groups))
    return ownership.claims_of(suppliers) + sql.SQL(" AND key IN (SELECT place FROM others)")


def _compare(conn: db.Connection, kind: Kind, rows: str, keys: str) -> None:
    """Make the table `changing`, of those `keys` whose stored rows are not the `rows`."""
    conn.execute(row_keys.query("origins/compare", kind, rows=rows, keys=keys))


def _write(conn: db.Connection, kind: Kind, rows: str, suppliers: list[Origin]) -> Change:
    # A statement that touches no row would still move the table's version.
    if not db.value(conn, "SELECT EXISTS (SELECT FROM changing)"):
        return Change()
    if not kind.is_fix:
        ids = row_keys.id_array(origin.id for origin in suppliers)
        conn.execute(row_keys.query("origins/keep_covered", kind, origins=ids))
    table = registry.identifier(kind)
    is_changing = sql.SQL("{} IN (SELECT key FROM changing)").format(row_keys.key_of(kind))
    columns = sql.SQL(", ").join(map(sql.Identifier, kind.columns))
    # Tells the table's trigger that these are not edits in SQL.
    conn.execute("SET LOCAL fishway.loading = on")
    removed = conn.execute(sql.SQL("DELETE FROM {} t WHERE {}").format(table, is_changing)).rowcount
    added = conn.execute(
        sql.SQL("INSERT INTO {0} ({1}) SELECT {1} FROM {2} t WHERE {3} {4}").format(
            table, columns, sql.Identifier(rows), is_changing, registry.storage_order(kind)
        )
    ).rowcount
    conn.execute("SET LOCAL fishway.loading = off")
    return Change(added, removed)
