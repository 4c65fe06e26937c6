"""Staged rows into their table: they replace the rows of their groups, and only what differs is written."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from textwrap import shorten

from psycopg import sql

from fishway import db
from fishway.sources import locate, registry
from fishway.sources.kinds import GROUP, OBSERVATIONS, STREAMS, Kind

log = logging.getLogger(__name__)

STAGED = sql.Identifier("staged")
CREW_KEY_PREFIX = "user_"
_POINT_TABLES = ("observations", "dams", "waterfalls", "modelled_stream_crossings")
_SAMPLE_ROWS = 50_000
_SHRUNKEN_FROM = 5  # the loss of a row or two from a handful is an edit


@dataclass(frozen=True)
class Scope:
    """The stored rows that the staged ones replace, besides those with the same key."""

    groups: Collection[str] = ()
    keys: Collection[str] = ()
    staged_groups: bool = False  # also the groups that the staged rows lie in
    everything: bool = False


def key_of(kind: Kind, alias: str = "t") -> sql.Composable:
    """One value that can be joined on, even where part of the key is null."""
    columns = [sql.Identifier(alias, column) for column in kind.key]
    return columns[0] if len(columns) == 1 else sql.SQL("ROW({})::text").format(sql.SQL(", ").join(columns))


def _columns(kind: Kind) -> sql.Composable:
    return sql.SQL(", ").join(map(sql.Identifier, kind.columns))


def define_incoming(conn: db.Connection, kind: Kind) -> None:
    """The view `incoming`: the staged rows as they are to be stored."""
    geom = (
        "ST_SetSRID(ST_GeometryN(geom, 1), 3005)" if kind.name in _POINT_TABLES else "ST_SetSRID(geom, 3005)"
    )
    completed = {"geom": f"{geom} AS geom"}
    if "waterbody_poly_id" in kind.columns:
        completed["area_ha"] = "coalesce(area_ha, ST_Area(geom) / 10000) AS area_ha"
    values = (
        sql.SQL(completed[name]) if name in completed else sql.Identifier(name) for name in kind.columns
    )
    conn.execute(
        sql.SQL("CREATE TEMP VIEW incoming AS SELECT {} FROM staged").format(sql.SQL(", ").join(values))
    )


def merge(conn: db.Connection, kind: Kind, scope: Scope, label: str | None = None) -> tuple[int, int]:
    """Bring the table into line with `incoming`; returns the numbers of rows added and removed.

    With the `label` of a source, a sharp fall in its rows is called out.
    """
    table = registry.identifier(kind)
    if not registry.exists(conn, kind):
        added, removed = registry.create(conn, kind), 0
    else:
        # Rows are matched by their place on disk, which another writer would move.
        conn.execute(sql.SQL("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE").format(table))
        registry.add_missing_columns(conn, kind)
        conn.execute(sql.SQL("ANALYZE staged ({})").format(sql.SQL(", ").join(map(sql.Identifier, kind.key))))
        parts = {"table": table, "columns": _columns(kind), "key": key_of(kind)}
        _find_dropped(conn, kind, scope)
        conn.execute(db.query("sources/compare", **parts, staged_key=key_of(kind, "s")))
        if label:
            _warn_of_losses(conn, kind, label)
            _warn_of_taken_numbers(conn, kind, scope, label)
        added, removed = conn.execute(db.query("sources/differences")).fetchall()[0]
        # A statement that touches no row would still move the table's version.
        if removed:
            conn.execute(db.query("sources/delete_stale", table=table))
        if added:
            conn.execute(db.query("sources/insert_fresh", **parts, order=registry.storage_order(kind)))
        conn.execute("DROP TABLE dropped, replaced, fresh, stale")
    if added or removed:
        conn.execute(sql.SQL("ANALYZE {}").format(table))
    return added, removed


def _find_dropped(conn: db.Connection, kind: Kind, scope: Scope) -> None:
    """The table `dropped`: stored rows in the scope whose key is not staged."""
    parts = {"table": registry.identifier(kind), "key": key_of(kind), "staged_key": key_of(kind, "s")}
    absent = db.query("sources/absent_fixes" if kind.is_fix else "sources/absent", **parts)
    if kind is OBSERVATIONS and not scope.keys:
        absent += sql.SQL(" AND NOT starts_with(observation_key, {})").format(sql.Literal(CREW_KEY_PREFIX))
    conn.execute("CREATE TEMP TABLE dropped (place tid, watershed_group_code text)")
    insert_absent = sql.SQL("INSERT INTO dropped SELECT place FROM ({}) t").format(absent)
    if scope.everything:
        conn.execute(insert_absent)
    # Placing rows by a spatial search is slow, and needless if none is absent.
    elif kind.located_by != "nearest" or db.value(
        conn, sql.SQL("SELECT count(*) FROM ({}) t").format(absent)
    ):
        staged = staged_groups(conn, kind) if scope.staged_groups else {}
        if groups := {*scope.groups, *staged}:
            conn.execute(sql.SQL("INSERT INTO dropped ") + locate.located(conn, kind, absent, groups))
        if not kind.is_fix:
            _spare_neighbours(
                conn, kind, {group: staged[group] for group in staged.keys() - set(scope.groups)}
            )
        if scope.keys:
            keys = sql.Literal(list(scope.keys))
            conn.execute(insert_absent + sql.SQL(" WHERE {}::text = ANY ({})").format(key_of(kind), keys))


def staged_groups(conn: db.Connection, kind: Kind) -> dict[str, int]:
    """The number of staged rows in each group; estimated where each takes a spatial search."""
    rows, step = locate.all_rows(STAGED), 1
    if kind.located_by == "nearest":
        step += db.value(conn, "SELECT count(*) FROM staged") // _SAMPLE_ROWS
        rows += sql.SQL(" TABLESAMPLE BERNOULLI ({}) REPEATABLE (0)").format(sql.Literal(100 / step))
    counts = sql.SQL("SELECT watershed_group_code, count(DISTINCT place) FROM ({}) l GROUP BY 1")
    found = conn.execute(counts.format(locate.located(conn, kind, rows, None)))
    return {group: count * step for group, count in found}


def _spare_neighbours(conn: db.Connection, kind: Kind, staged: dict[str, int]) -> None:
    """A download for one group spills a few rows over its border. Those must not wipe out the neighbour."""
    total = db.value(conn, "SELECT count(*) FROM staged")
    losses = conn.execute(
        "SELECT watershed_group_code, count(*) FROM dropped GROUP BY 1 ORDER BY 1"
    ).fetchall()
    spared = [group for group, lost in losses if group in staged and staged[group] < min(total, lost) / 10]
    if spared:
        log.warning(
            "%s: so few rows lie in %s that the rows loaded there before are kept as well.",
            kind.name,
            ", ".join(spared),
        )
        conn.execute("DELETE FROM dropped WHERE watershed_group_code = ANY (%s)", [spared])


def _warn_of_losses(conn: db.Connection, kind: Kind, label: str) -> None:
    group = sql.Identifier(GROUP) if kind in (STREAMS, OBSERVATIONS) else sql.SQL("NULL::text")
    counts = conn.execute(db.query("sources/row_counts", group=group, table=registry.identifier(kind)))
    for code, before, now in counts:
        if now <= before / 2 and (before >= _SHRUNKEN_FROM or (now == 0 and not kind.is_fix)):
            where = f" in {code}" if code else ""
            log.warning(
                f"{kind.name} has shrunk sharply{where}: rows fell from {before:,} to {now:,}. "
                f"Is {label} complete?"
            )
    if kind.is_fix:
        count, groups = conn.execute(db.query("sources/dropped_from_other_files")).fetchall()[0]
        if count:
            log.warning(
                f"{label} replaces the {kind.name} of {', '.join(groups)}, which removes {count:,} loaded "
                "from another file. To keep the rows of both, load them together."
            )


def _warn_of_taken_numbers(conn: db.Connection, kind: Kind, scope: Scope, label: str) -> None:
    """Every other key names something real, but each crew numbers its own crossings from 1."""
    if kind.name != "user_crossings_misc":
        return
    found = conn.execute(db.query("sources/renumbered_crossings"), [list(scope.keys)])
    if numbers := [str(number) for (number,) in found]:
        log.warning(
            "%s replaces crossings on other streams that have the same user_crossing_misc_id: %s. "
            "To keep both, renumber one file and load them together.",
            label,
            shorten(", ".join(numbers), 80, placeholder=" ..."),
        )
