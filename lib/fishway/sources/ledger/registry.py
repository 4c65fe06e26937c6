"""The tables that the loader owns, and its record of what it has put in them."""

from dataclasses import dataclass, replace

import psycopg
from psycopg import sql

from fishway import db, waits
from fishway.errors import UsageError
from fishway.frame import read_frame
from fishway.sources.kinds import KINDS, PRESENCE, STREAMS, Kind
from fishway.sources.ledger import row_keys

_BARRIER_POINTS = KINDS["user_barrier_points"]


@dataclass(frozen=True)
class Loaded:
    """What a load did to one table."""

    table: str
    rows: int
    added: int = 0
    removed: int = 0


def column_definitions(columns: dict[str, str]) -> sql.Composable:
    """Names and PostgreSQL types as they stand in CREATE TABLE."""
    return sql.SQL(", ").join(sql.Identifier(name) + sql.SQL(f" {kind}") for name, kind in columns.items())


def identifier(kind: Kind) -> sql.Identifier:
    """The kind's table, for a query."""
    return sql.Identifier(kind.schema, kind.name)


def exists(conn: db.Connection, kind: Kind) -> bool:
    """Whether the database has the kind's table, whoever made it."""
    return db.table_exists(conn, kind.schema, kind.name)


def has_rows(conn: db.Connection, kind: Kind) -> bool:
    """Whether the kind's table exists and is not empty."""
    statement = sql.SQL("SELECT EXISTS (SELECT FROM {})").format(identifier(kind))
    return exists(conn, kind) and db.value(conn, statement)


def is_foreign(conn: db.Connection, kind: Kind) -> bool:
    """Whether the table exists without the loader having made it."""
    return exists(conn, kind) and not db.value(
        conn, db.query("sources/load/is_owned"), [kind.schema, kind.name]
    )


def loaded_groups(conn: db.Connection) -> set[str]:
    """The codes of the watershed groups that have streams."""
    if not exists(conn, STREAMS):
        return set()
    return {group for (group,) in conn.execute(db.query("sources/load/loaded_groups"))}


def wait_for_other_loads(conn: db.Connection) -> None:
    """Loads take turns. This one's lasts until its transaction ends."""
    waits.take_lock(conn, "SELECT pg_advisory_xact_lock(hashtext('fishway.source_tables'))")


def prepare(conn: db.Connection, kinds: list[Kind]) -> None:
    """Wait for any other load, create what a first load needs, and refuse to touch others' tables."""
    wait_for_other_loads(conn)
    for extension in ("postgis", "ltree"):
        try:
            conn.execute(sql.SQL("CREATE EXTENSION IF NOT EXISTS {}").format(sql.Identifier(extension)))
        except (
            psycopg.errors.InsufficientPrivilege,
            psycopg.NotSupportedError,
            psycopg.errors.UndefinedFile,
        ) as error:
            raise UsageError(
                f"The database lacks the {extension} extension: {error.diag.message_primary}. "
                f"Ask its administrator to run CREATE EXTENSION {extension}."
            ) from None
    if not db.table_exists(conn, "fishway", "source_tables"):
        _create_schema(conn, "fishway")
        conn.execute(db.query("sources/load/registry"))
    if foreign := [kind.qualified for kind in kinds if kind != _BARRIER_POINTS and is_foreign(conn, kind)]:
        raise UsageError(
            f"Fishway did not create {', '.join(foreign)}, and never replaces another's table. "
            "Leave those files out and the tables are read in place, or load into another database."
        )


def adopt_barrier_points(conn: db.Connection) -> None:
    """Only Fishway has a table of this name, and a schema's migration may have made it. Its rows count as typed."""
    kind = _BARRIER_POINTS
    if is_foreign(conn, kind):
        forget(conn, kind)
        _register(conn, kind)
        typed = sql.SQL(
            "INSERT INTO fishway.sql_edits (table_name, after) SELECT {}, fishway.cells(t) FROM {} t"
        )
        conn.execute(typed.format(kind.qualified, identifier(kind)))
        remember(conn, kind, "columns", list(kind.columns))
        record(conn, kind)


def forget(conn: db.Connection, kind: Kind) -> None:
    """What was recorded of a table that has since been dropped must not vouch for its successor."""
    conn.execute(row_keys.query("forget", kind))


def _register(conn: db.Connection, kind: Kind) -> None:
    conn.execute(row_keys.query("register", kind) + row_keys.query("origins/watch", kind))


def _create_schema(conn: db.Connection, schema: str) -> None:
    # IF NOT EXISTS would still demand the right to create schemas.
    if not db.value(conn, "SELECT to_regnamespace(%s)::text", [schema]):
        conn.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))


def create(conn: db.Connection, kind: Kind, *, is_empty: bool = False) -> int:
    """Make the table, with the rows of the view `incoming` unless `is_empty`, and return its row count."""
    table = identifier(kind)
    columns = dict(kind.columns)
    if kind is STREAMS:
        columns["geom"] = f"geometry(LineStringZM, {read_frame(conn).srid})"
    _create_schema(conn, kind.schema)
    conn.execute(sql.SQL("CREATE TABLE {} ({})").format(table, column_definitions(columns)))
    fill = sql.SQL("INSERT INTO {} SELECT * FROM incoming {}").format(table, storage_order(kind))
    rows = 0 if is_empty else conn.execute(fill).rowcount
    for index in kind.indexes:
        method = sql.SQL("gist" if index == "geom" else "btree")
        indexed = sql.SQL(", ").join(map(sql.Identifier, index.split(",")))
        conn.execute(sql.SQL("CREATE INDEX ON {} USING {} ({})").format(table, method, indexed))
    _register(conn, kind)
    return rows


def stored_columns(conn: db.Connection, kind: Kind) -> dict[str, str]:
    """The PostgreSQL type of each column that the table has."""
    return dict(conn.execute(db.query("sources/load/stored_columns"), [kind.schema, kind.name]).fetchall())


def as_stored(conn: db.Connection, kind: Kind) -> Kind:
    """The kind, with a column for each species that its table has been given."""
    if kind != PRESENCE:
        return kind
    species = {name: stored for name, stored in stored_columns(conn, kind).items() if stored == "bool"}
    return replace(kind, columns=kind.columns | species)


def add_missing_columns(conn: db.Connection, kind: Kind) -> None:
    """For a new species, or a column that someone dropped."""
    stored = stored_columns(conn, kind)
    missing = [name for name in kind.columns if name not in stored]
    if missing:
        waits.lock_out_readers(conn, kind.schema, [kind.name])
    for name in missing:
        definition = column_definitions({name: kind.columns[name]})
        conn.execute(sql.SQL("ALTER TABLE {} ADD COLUMN {}").format(identifier(kind), definition))


def storage_order(kind: Kind) -> sql.SQL:
    """The model reads streams a group at a time."""
    return sql.SQL("ORDER BY watershed_group_code" if kind is STREAMS else "")


def record(
    conn: db.Connection,
    kind: Kind,
    origin: str | None = None,
    version: str | None = None,
    *,
    recount: bool = True,
) -> int:
    """Note where the table's latest rows came from, and return its row count."""
    given = {"table": kind.qualified, "origin": origin, "version": version, "recount": recount}
    return db.value(conn, db.query("sources/load/record", table=identifier(kind)), given)


def recall(conn: db.Connection, kind: Kind, subject: str) -> list[str]:
    """A list that an earlier load left for later ones; see sql/sources/load/registry.sql."""
    statement = "SELECT items FROM fishway.source_notes WHERE table_name = %s AND subject = %s"
    return db.value(conn, statement, [kind.qualified, subject]) or []


def remember(conn: db.Connection, kind: Kind, subject: str, items: list[str]) -> None:
    """Leave a list for later loads to `recall`."""
    conn.execute(
        "INSERT INTO fishway.source_notes VALUES (%s, %s, %s)"
        " ON CONFLICT (table_name, subject) DO UPDATE SET items = excluded.items",
        [kind.qualified, subject, items],
    )


def version(conn: db.Connection, kind: Kind) -> str | None:
    """Moves at every write to the table. None if the table, or the trigger that moves it, is gone."""
    return db.value(conn, db.query("sources/load/version"), [kind.qualified])


def edited_in_sql(conn: db.Connection) -> list[Kind]:
    """The loader's tables that have been written in SQL since their last load."""
    edited = {name for (name,) in conn.execute("SELECT DISTINCT table_name FROM fishway.sql_edits")}
    kinds = [kind for kind in KINDS.values() if kind.qualified in edited]
    return [as_stored(conn, kind) for kind in kinds if exists(conn, kind) and not is_foreign(conn, kind)]
