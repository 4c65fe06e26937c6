"""The temporary table `staged`, and a sheet's rows into it. A load of sheets alone imports no array library."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.sources.kinds import Kind
from fishway.sources.ledger.registry import column_definitions


def create_stage(conn: db.Connection, kind: Kind) -> None:
    """Make `staged` afresh, with the kind's columns."""
    conn.execute("DROP TABLE IF EXISTS pg_temp.staged CASCADE")
    conn.execute(
        sql.SQL("CREATE TEMP TABLE staged ({}) ON COMMIT DROP").format(column_definitions(kind.columns))
    )


def stage_records(conn: db.Connection, kind: Kind, records: list[dict[str, Any]]) -> None:
    """Add rows to `staged`. Each gives its values by column, and geometry as WKB."""
    # Most of a wide table's columns are in no record.
    present = {name for record in records for name in record}
    names = [name for name in kind.columns if name in present]
    if not names:
        return
    with copying(conn, names, "text", kind.name) as copy:
        for record in records:
            copy.write_row([_as_text(record.get(name), kind.columns[name]) for name in names])


def _as_text(value: Any, postgres_type: str) -> Any:
    if value is None or value == "":
        return None
    if postgres_type == "geometry":
        return value.hex()
    if postgres_type == "ltree":
        return value.replace("-000000", "").replace("-", ".")
    if postgres_type == "text[]" and isinstance(value, str):
        return words_of(value)
    return value


def words_of(text: str) -> list[str]:
    """The items of a list, from the text that formats without lists make of one: `A; B`, `{A,B}` or `(2:A,B)`."""
    return re.findall(r"[A-Za-z][\w ]*", text)


@contextmanager
def copying(conn: db.Connection, names: list[str], form: str, label: str) -> Iterator[psycopg.Copy]:
    """A COPY into these columns of `staged`, in the `form` text or binary. A value that it refuses is a UsageError."""
    statement = sql.SQL("COPY staged ({}) FROM STDIN (FORMAT {})").format(
        sql.SQL(", ").join(map(sql.Identifier, names)), sql.SQL(form)
    )
    try:
        with conn.cursor().copy(statement) as copy:
            yield copy
    except (psycopg.DataError, psycopg.InternalError, psycopg.errors.SyntaxError) as error:
        place = re.search(r"line (\d+), column (\w+)", error.diag.context or "")
        where = f", row {place[1]}, column {place[2]}" if place else ""
        raise UsageError(f"{label}{where}: {error.diag.message_primary or error}.") from None
