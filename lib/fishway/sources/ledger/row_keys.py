"""One number for the key of any table's row, and the other parts that queries on a source table share."""

from collections.abc import Iterable

from psycopg import sql

from fishway import db
from fishway.sources.kinds import Kind


def is_id(kind: Kind) -> bool:
    """Whether the table's key is one integer column."""
    return len(kind.key) == 1 and kind.columns[kind.key[0]] in ("int4", "int8")


def key_of(kind: Kind) -> sql.Composable:
    """The key of the row `t`: its id, or else a 64-bit hash of its key columns, null or not."""
    columns = sql.SQL(", ").join(sql.Identifier("t", column) for column in kind.key)
    if is_id(kind):
        return columns
    text = "coalesce({}::text, '')" if len(kind.key) == 1 else "ROW({})::text"
    return sql.SQL("hashtextextended({}, 0)").format(sql.SQL(text).format(columns))


def id_array(ids: Iterable[int]) -> sql.Composed:
    """The ids as an SQL array."""
    return sql.SQL("{}::int[]").format(sql.Literal(list(ids)))


def query(name: str, kind: Kind, **parts: str | sql.Composable) -> sql.Composed:
    """sql/sources/load/<name>.sql, with `table`, `qualified`, `key` and `columns` filled in for the row `t`."""
    return db.query(
        f"sources/load/{name}",
        table=sql.Identifier(kind.schema, kind.name),
        qualified=sql.Literal(kind.qualified),
        key=key_of(kind),
        columns=sql.SQL(", ").join(sql.Identifier("t", column) for column in kind.columns),
        **parts,
    )


def temporary(conn: db.Connection, name: str, rows: sql.SQL | sql.Composed) -> int:
    """Keep a query's rows in the temporary table `name`, in place of any earlier ones. Returns their count."""
    table = sql.Identifier("pg_temp", name)
    conn.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(table))
    count = conn.execute(sql.SQL("CREATE TABLE {} AS {}").format(table, rows)).rowcount
    conn.execute(sql.SQL("ANALYZE {}").format(table))
    return count
