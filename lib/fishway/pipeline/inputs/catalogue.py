"""Which source tables the database has, how to read each, and a cheap signal that moves when one changes."""

import hashlib
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES, STREAMS, SourceTable

# Types that read the same as the declared one. Casting them would keep an index from being used.
_AS_GOOD = {"int4": ("int2", "int8"), "int8": ("int2", "int4"), "text[]": ("_text",)}
# These are only joined on, and are numeric in a bcfishpass database.
_ROAD_IDS = ("objectid", "railway_track_id", "og_road_segment_permit_id", "og_petrlm_dev_rd_pre06_pub_id")
_HAVE_STAND_INS = ("parameters_habitat_thresholds", "wsg_species_presence")
_LOGGED = "loaded:"
_MAY_BE_EMPTY = ("user_", "cabd_", "pscis_modelled", "observation_", "parameters_", "og_")


@dataclass(frozen=True)
class Catalogue:
    columns: dict[str, dict[str, str]]  # of the tables that exist
    signals: dict[str, str]  # each moves at any change to its table
    origins: dict[str, dict[str, Any]]  # what the loader recorded
    _subqueries: dict[str, str] = field(default_factory=dict, compare=False)

    def relation(self, name: str) -> sql.Composed:
        """A subquery with the declared columns and types; with no rows if the table is absent."""
        if name not in self._subqueries:
            self._subqueries[name] = self._subquery(name)
        return sql.Composed([sql.SQL(self._subqueries[name])])

    def _subquery(self, name: str) -> str:
        table, found = SOURCE_TABLES[name], self.columns.get(name)
        fields = []
        for column, kind in table.columns.items():
            stored = (found or {}).get(column)
            value = sql.Identifier(column).as_string() if stored else "NULL"
            is_road_id = column in _ROAD_IDS and name != "modelled_stream_crossings"
            is_fit = stored and (is_road_id or stored in (kind, *_AS_GOOD.get(kind, ())))
            fields.append(value if is_fit else f'{value}::{kind} AS "{column}"')
        source = f"FROM {table.qualified}" if found else "WHERE false"
        return f"(SELECT {', '.join(fields)} {source})"

    def shortfalls(self, conn: db.Connection) -> list[str]:
        """A line for each cost of the sources that are absent or empty."""
        tests = [sql.SQL("EXISTS {}").format(self.relation(name)) for name in SOURCE_TABLES]
        has_rows = db.value(conn, sql.SQL("SELECT ARRAY[{}]").format(sql.SQL(", ").join(tests)))
        by_cost = defaultdict(list)
        for table, filled in zip(SOURCE_TABLES.values(), has_rows, strict=True):
            is_fine = table.name in self.columns and table.name.startswith(_MAY_BE_EMPTY)
            if not filled and not is_fine and table.is_expected and table.name not in _HAVE_STAND_INS:
                by_cost[table.cost_if_absent].append(table.qualified)
        return [f"No rows in {', '.join(names)}: {cost}." for cost, names in by_cost.items()]


def read_catalogue(conn: db.Connection, *, with_signals: bool = True) -> Catalogue:
    """Raises UsageError, naming every fault, if the sources cannot be read."""
    tables = list(SOURCE_TABLES.values())
    wanted = [[table.schema for table in tables], [table.name for table in tables]]
    found = {name: rest for name, *rest in conn.execute(db.query("pipeline/source_columns"), wanted)}
    loaded = _loaded(conn)
    faults = []
    for table in tables:
        if table.name in found:
            _, _, may_read, _, columns = found[table.name]
            if not may_read:
                faults.append(f"This role may not read {table.qualified}. Grant it USAGE and SELECT.")
            if missing := [column for column in table.columns if column not in (*columns, *table.may_lack)]:
                faults.append(f"{table.qualified} has no column {', '.join(missing)}. Load it again.")
        elif table is STREAMS or table.qualified in loaded:
            faults.append(f"The source table {table.qualified} is missing. Load it with `make load SRC=...`.")
    if faults:
        raise UsageError("\n".join(faults))

    signals = {}
    for name, (is_stored, identity, _, is_watched, columns) in found.items() if with_signals else ():
        table = SOURCE_TABLES[name]
        if is_watched and table.qualified in loaded:
            version = _LOGGED + loaded[table.qualified]["version"]
        else:
            # Nothing cheap says when a view or a foreign table changes, so those are always read again.
            version = row_signal(conn, table.schema, table.name) if is_stored else secrets.token_hex(8)
        shape = hashlib.sha256(f"{identity} {columns}".encode()).hexdigest()[:16]
        signals[name] = f"{shape} {version}"
    origins = {SOURCE_TABLES[name].qualified: _origin(SOURCE_TABLES[name], loaded) for name in sorted(found)}
    return Catalogue({name: details[-1] for name, details in found.items()}, signals, origins)


def earlier_version(before: str | None, now: str | None) -> str | None:
    """The loader's version in the signal `before`, if nothing but writes to the table's rows led from it to `now`."""
    shape, _, version = (before or "").partition(f" {_LOGGED}")
    return version if version and (now or "").startswith(f"{shape} {_LOGGED}") else None


def row_signal(conn: db.Connection, schema: str, table: str) -> str:
    """Any insert, update or delete changes the count of rows or the transactions that wrote them."""
    statement = sql.SQL("SELECT concat(count(*), ':', sum(hashint8(xmin::text::bigint))) FROM {}")
    return db.value(conn, statement.format(sql.Identifier(schema, table)))


def _loaded(conn: db.Connection) -> dict[str, dict[str, Any]]:
    if not db.may_read(conn, "fishway", "source_tables"):
        return {}
    return dict(conn.execute("SELECT table_name, to_jsonb(t) FROM fishway.source_tables t").fetchall())


def _origin(table: SourceTable, loaded: dict[str, dict[str, Any]]) -> dict[str, Any]:
    record = loaded.get(table.qualified, {"origin": "read in place"})
    return {key: record.get(key) for key in ("origin", "source_version")}
