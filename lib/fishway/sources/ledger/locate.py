"""Which watershed group a row is in, for tables with a group code and without."""

from collections.abc import Collection

from psycopg import sql

from fishway import db
from fishway.frame import read_frame
from fishway.sources.kinds import GROUP, KINDS, STREAMS, Kind
from fishway.sources.ledger import registry, row_keys

_PSCIS = tuple(name for name in KINDS if name.startswith("pscis_") and not KINDS[name].is_fix)

# For each way of locating: the column to join on, and the tables that it refers to.
REFERENCES = {
    "feature": ("linear_feature_id", (STREAMS.name,)),
    "line": ("blue_line_key", (STREAMS.name,)),
    "position": ("blue_line_key", (STREAMS.name,)),
    "waterbody": ("waterbody_key", (STREAMS.name,)),
    "observation": ("observation_key", ("observations",)),
    "modelled": ("modelled_crossing_id", ("modelled_stream_crossings",)),
    "pscis": ("stream_crossing_id", _PSCIS),
    "cabd": ("cabd_id", ("dams", "waterfalls")),
}
_SAMPLE_ROWS = 50_000
_NOWHERE = sql.SQL("SELECT NULL::bigint AS place, NULL::text AS watershed_group_code WHERE false")


def located(
    conn: db.Connection, kind: Kind, rows: sql.Composable, groups: Collection[str] | None
) -> sql.Composed:
    """A query for (place, watershed_group_code) of the `rows` that lie in `groups`, or in any group.

    `rows` has the kind's columns, and its key as `place`. A row that cannot be located is left out.
    """
    parts: list[sql.Composable] = [_NOWHERE]
    if GROUP in kind.columns:
        parts.append(sql.SQL("SELECT place, watershed_group_code FROM ({}) t").format(rows))
        rows = sql.SQL("SELECT * FROM ({}) t WHERE watershed_group_code IS NULL").format(rows)
    if kind.located_by == "nearest":
        parts += _nearest(conn, rows, groups)
    elif kind.located_by:
        column, names = REFERENCES[kind.located_by]
        for other in (KINDS[name] for name in names if registry.exists(conn, KINDS[name])):
            joined = db.query(
                "sources/load/locate_by_position"
                if kind.located_by == "position"
                else "sources/load/locate_by_key",
                rows=rows,
                other=registry.identifier(other),
                key=column,
                cast=sql.SQL("::text" if kind.columns[column] == "text" else ""),
                wanted=GROUP if GROUP in other.columns else "geom",
            )
            parts += [joined] if GROUP in other.columns else _nearest(conn, joined, groups)
    wanted = sql.SQL("IS NOT NULL") if groups is None else sql.SQL("= ANY ({})").format(_array(groups))
    return sql.SQL("SELECT * FROM ({}) l WHERE watershed_group_code {}").format(
        sql.SQL(" UNION ALL ").join(parts), wanted
    )


def _nearest(conn: db.Connection, rows: sql.Composable, groups: Collection[str] | None) -> list[sql.Composed]:
    if not registry.exists(conn, STREAMS):
        return []
    nearby = sql.SQL("true") if groups is None else is_near(conn, groups)
    return [db.query("sources/load/locate_by_nearest", rows=rows, nearby=nearby, srid=srid(conn))]


def is_near(conn: db.Connection, groups: Collection[str]) -> sql.Composed:
    """A condition that `t.geom` lies in the box around these groups' streams, or just outside it."""
    return db.query("sources/load/near_groups", groups=_array(groups), srid=srid(conn))


def srid(conn: db.Connection) -> sql.Literal:
    """The EPSG code of the database's network, for a query."""
    return sql.Literal(read_frame(conn).srid)


def _array(groups: Collection[str]) -> sql.Composed:
    return sql.SQL("{}::text[]").format(sql.Literal(sorted(groups)))


def all_rows(kind: Kind, table: sql.Composable | None = None) -> sql.Composed:
    """A query for the rows of the kind's table, or of another with its columns, as `located` takes them."""
    columns = sql.SQL(", ").join(map(sql.Identifier, kind.columns))
    return sql.SQL("SELECT {}::bigint AS place, {} FROM {} t").format(
        row_keys.key_of(kind), columns, table or registry.identifier(kind)
    )


def staged_rows(kind: Kind) -> sql.Composed:
    """`all_rows` of the table `staged`."""
    return all_rows(kind, sql.Identifier("staged"))


def staged_groups(conn: db.Connection, kind: Kind) -> set[str]:
    """The groups that the staged rows lie in. Where each row takes a spatial search, a sample stands for many."""
    rows = staged_rows(kind)
    if kind.located_by == "nearest":
        step = 1 + db.value(conn, "SELECT count(*) FROM staged") // _SAMPLE_ROWS
        rows += sql.SQL(" TABLESAMPLE BERNOULLI ({}) REPEATABLE (0)").format(sql.Literal(100 / step))
    groups = sql.SQL("SELECT DISTINCT watershed_group_code FROM ({}) l").format(
        located(conn, kind, rows, None)
    )
    return {group for (group,) in conn.execute(groups)}
