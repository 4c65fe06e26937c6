"""Which rows have been judged, so that one is judged again only when it, or its group, has changed."""

from psycopg import sql

from fishway import db
from fishway.sources.kinds import Kind
from fishway.sources.ledger.row_keys import key_of

# By source table and group, the marks of the keys whose rows were found there.
JudgedRows = dict[tuple[str, str], set[int]]
# In place of a group: for keys that have no row of the user's, and for rows whose fates rest on no one group.
NOT_OWN, NOWHERE = "not yours", "nowhere"


def row_key(kind: Kind) -> sql.Composed:
    """The key of the row `t`. Those typed in SQL without an id share one."""
    return sql.SQL("coalesce({}, 0)::bigint").format(key_of(kind))


def current_marks(conn: db.Connection, kind: Kind) -> dict[int, int]:
    """For each key of a source table, a number that moves when its rows do, or where they came from."""
    statement = db.query(
        "sources/corrections/marks", table=sql.Identifier(kind.schema, kind.name), key=row_key(kind)
    )
    return dict(conn.execute(statement, [kind.qualified], binary=True).fetchall())


def still_judged(before: JudgedRows, table: str, marks: set[int], settled: set[str]) -> JudgedRows:
    """What holds of one table: each of the `settled` groups that has lost no row, and the keys that are no user's."""
    kept = {
        (name, wsg): found
        for (name, wsg), found in before.items()
        if name == table and wsg in settled and found <= marks
    }
    return kept | {(table, NOT_OWN): before.get((table, NOT_OWN), set()) & marks}


def read_judged_rows(conn: db.Connection, schema: str) -> JudgedRows:
    """As they were when the fates in `schema` were listed."""
    statement = sql.SQL("SELECT * FROM {}.judged_rows").format(sql.Identifier(schema))
    return {(table, wsg): set(marks) for table, wsg, marks in conn.execute(statement, binary=True)}


def write_judged_rows(conn: db.Connection, schema: str, before: JudgedRows, now: JudgedRows) -> None:
    """Make the stored ones, which are `before`, into `now`."""
    table, cursor = sql.Identifier(schema, "judged_rows"), conn.cursor()
    cursor.executemany(
        sql.SQL("DELETE FROM {} WHERE source_table = %s AND watershed_group_code = %s").format(table),
        [place for place, marks in before.items() if now.get(place) != marks],
    )
    cursor.executemany(
        sql.SQL("INSERT INTO {} VALUES (%s, %s, %b::bigint[])").format(table),
        [[*place, list(marks)] for place, marks in now.items() if before.get(place) != marks],
    )
