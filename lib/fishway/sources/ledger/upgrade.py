"""Giving origins to the rows of a registry that has none, from what its loads noted."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from psycopg import sql

from fishway import db
from fishway.source_tables import SPECIES_NOTE
from fishway.sources.kinds import GROUP, KINDS, METHOD, OBSERVATIONS, PRESENCE, Kind
from fishway.sources.ledger import locate, origins, ownership, registry, row_keys
from fishway.sources.ledger.origins import Origin

# The names of the implied and derived origins.
CREW_COPIES = "user_observations"
SPECIES = "SPECIES"
RUN_GROUPS = "groups loaded without a method"
DERIVATION = "streams and polygons"


@dataclass(frozen=True)
class _LastLoad:
    origin: str | None
    checksum: str | None
    time: datetime
    transaction: str | None  # only if the table has been written since


def upgrade_registry(conn: db.Connection) -> None:
    """Make the tables of origins if the registry lacks them, and give every loaded row one. No row changes."""
    if not db.table_exists(conn, "fishway", "source_tables") or db.table_exists(conn, "fishway", "origins"):
        return
    with conn.transaction():
        registry.wait_for_other_loads(conn)
        if db.table_exists(conn, "fishway", "origins"):
            return
        conn.execute(db.sql_text("sources/load/origins/tables"))
        for (name,) in conn.execute(
            "SELECT split_part(table_name, '.', 2) FROM fishway.source_tables"
        ).fetchall():
            if (
                name in KINDS
                and registry.exists(conn, KINDS[name])
                and not registry.is_foreign(conn, KINDS[name])
            ):
                _upgrade_table(conn, registry.as_stored(conn, KINDS[name]))
        conn.execute("DELETE FROM fishway.source_notes WHERE starts_with(subject, 'keys of ')")


def _upgrade_table(conn: db.Connection, kind: Kind) -> None:
    conn.execute(row_keys.query("origins/watch", kind))
    registry.remember(conn, kind, "columns", list(kind.columns))
    last = _LastLoad(
        *conn.execute(db.query("sources/load/origins/upgrade_last_load"), [kind.qualified]).fetchall()[0]
    )
    sorted_rows = _sorted_fixes(conn, kind, last) if kind.is_fix else _sorted_sources(conn, kind, last)
    row_keys.temporary(conn, "sorted", sorted_rows)
    found = conn.execute("SELECT DISTINCT kind, origin FROM sorted").fetchall()
    # Edits in SQL come last, and so on top.
    for origin_kind, name in sorted(found, key=lambda pair: (pair[0] == origins.SQL, pair)):
        origin = origins.find_or_add(conn, kind, origin_kind, name)
        _claim(conn, kind, origin)
        conn.execute(
            "UPDATE fishway.origins SET loaded_at = %s, checksum = %s WHERE origin_id = %s",
            [last.time, last.checksum if name == last.origin else None, origin.id],
        )
    if kind.is_fix and last.transaction and _is_url(last.origin):
        _keep_deletions(conn, kind)
    conn.execute("DROP TABLE IF EXISTS pg_temp.sorted, pg_temp.noted")


def _sorted_fixes(conn: db.Connection, kind: Kind, last: _LastLoad) -> sql.Composed:
    noted_key = sql.SQL("item::bigint" if row_keys.is_id(kind) else "hashtextextended(item, 0)")
    row_keys.temporary(conn, "noted", row_keys.query("origins/upgrade_noted_keys", kind, noted_key=noted_key))
    cases = []
    if kind == PRESENCE:
        cases.append((sql.SQL("t.notes = {}").format(SPECIES_NOTE), origins.IMPLIED, sql.Literal(SPECIES)))
    if kind == METHOD:
        cases.append(
            (sql.SQL("n.key IS NULL AND t.model = 'cw'").format(), origins.IMPLIED, sql.Literal(RUN_GROUPS))
        )
    return _sorted(
        kind,
        [
            *cases,
            (sql.SQL("n.key IS NULL OR {}").format(_is_edited(last)), origins.SQL, sql.Literal("SQL")),
            (sql.SQL("strpos(n.origin, '://') > 0"), origins.PUBLISHED, sql.SQL("n.origin")),
            (sql.SQL("true"), origins.FILE, sql.SQL("n.origin")),
        ],
        sql.SQL("LEFT JOIN noted n ON n.key = {}").format(row_keys.key_of(kind)),
    )


def _sorted_sources(conn: db.Connection, kind: Kind, last: _LastLoad) -> sql.Composed:
    """Only a table's last origin was noted, so rows that the user loaded cannot be told apart by file."""
    cases: list[tuple[sql.Composable, str, sql.Composable]] = []
    if kind == OBSERVATIONS:
        cases.append(
            (sql.SQL("t.source = {}").format(CREW_COPIES), origins.IMPLIED, sql.Literal(CREW_COPIES))
        )
    if groups := registry.recall(conn, kind, "derived groups"):
        derived = locate.located(conn, kind, locate.all_rows(kind), groups)
        is_derived = sql.SQL("{} IN (SELECT place FROM noted)").format(row_keys.key_of(kind))
        row_keys.temporary(conn, "noted", derived)
        if not registry.recall(conn, kind, "last load"):
            is_derived = sql.SQL("true").format()
        cases.append((is_derived, origins.DERIVED, sql.Literal(DERIVATION)))
    cases.append((_is_edited(last), origins.SQL, sql.Literal("SQL")))
    if _is_url(last.origin) and GROUP in kind.columns and (fetched := _fetched_groups(conn, kind)):
        is_unfetched = sql.SQL("t.watershed_group_code <> ALL ({}::text[])").format(fetched)
        cases.append((is_unfetched, origins.EARLIER, sql.Literal("a file of yours")))
    rest = origins.PUBLISHED if _is_url(last.origin) else origins.EARLIER
    return _sorted(kind, [*cases, (sql.SQL("true"), rest, sql.Literal(last.origin or ""))], sql.SQL(""))


def _sorted(
    kind: Kind, cases: list[tuple[sql.Composable, str, sql.Composable]], join: sql.Composable
) -> sql.Composed:
    """A query for each key with the kind and name of its origin: those of the first case that holds."""
    kinds = sql.SQL(" ").join(sql.SQL("WHEN {} THEN {}").format(test, word) for test, word, _ in cases)
    names = sql.SQL(" ").join(sql.SQL("WHEN {} THEN {}").format(test, name) for test, _, name in cases)
    return sql.SQL(
        "SELECT DISTINCT {key}::bigint AS key, CASE {kinds} END AS kind, CASE {names} END AS origin"
        " FROM {table} t {join} WHERE {key} IS NOT NULL"
    ).format(key=row_keys.key_of(kind), kinds=kinds, names=names, table=registry.identifier(kind), join=join)


def _claim(conn: db.Connection, kind: Kind, origin: Origin) -> None:
    keys = sql.SQL("SELECT key FROM sorted WHERE kind = {} AND origin = {}").format(origin.kind, origin.name)
    ownership.claim(
        conn, [origin], sql.SQL("SELECT {} AS origin_id, key FROM ({}) k").format(origin.id, keys)
    )
    if kind.is_fix or origin.kind == origins.SQL:
        conn.execute(
            sql.SQL(
                "INSERT INTO fishway.origin_rows (origin_id, key, cells, sheet)"
                " SELECT {0}, {1}, fishway.cells(t), {2} FROM {3} t WHERE {1} IN ({4})"
            ).format(
                origin.id, row_keys.key_of(kind), PurePath(origin.name).name, registry.identifier(kind), keys
            )
        )


def _keep_deletions(conn: db.Connection, kind: Kind) -> None:
    """Published fixes that went missing after the last fetch were deleted in SQL."""
    origin = origins.find_or_add(conn, kind, origins.SQL, "SQL")
    conn.execute(
        "INSERT INTO fishway.origin_rows (origin_id, key)"
        " SELECT %s, key FROM noted WHERE strpos(origin, '://') > 0 EXCEPT SELECT %s, key FROM sorted",
        [origin.id, origin.id],
    )
    ownership.claim_kept_rows(conn, origin)
    conn.execute(db.query("sources/load/origins/drop_empty"), [kind.qualified])


def _fetched_groups(conn: db.Connection, kind: Kind) -> list[str]:
    """Empty if the table was fetched whole."""
    if not db.table_exists(conn, "fishway", "downloads"):
        return []
    statement = "SELECT watershed_group_code FROM fishway.downloads WHERE table_name = %s"
    groups = [group for (group,) in conn.execute(statement, [kind.qualified])]
    return [] if "" in groups else groups


def _is_edited(last: _LastLoad) -> sql.Composable:
    return (
        sql.SQL("age(t.xmin) < age({}::xid)").format(last.transaction)
        if last.transaction
        else sql.SQL("false")
    )


def _is_url(origin: str | None) -> bool:
    return "://" in (origin or "")
