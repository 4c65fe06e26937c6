"""Which groups have a stored model, current or not, and which lie above others."""

from psycopg import sql

from fishway import db


def modelled_groups(conn: db.Connection, schema: str) -> list[str]:
    """The codes of the groups with a model in `schema`, sorted."""
    if not db.table_exists(conn, schema, "wsg_state"):
        return []
    return [wsg for (wsg,) in conn.execute(db.query("pipeline/modelled_groups", schema=schema))]


def groups_draining_through(conn: db.Connection, schema: str, wsgs: list[str]) -> set[str]:
    """The groups above any of `wsgs`."""
    if not db.table_exists(conn, schema, "wsg_drainage"):
        return set()
    statement = sql.SQL("SELECT watershed_group_code FROM {}.wsg_drainage WHERE below_group_code = ANY (%s)")
    return {wsg for (wsg,) in conn.execute(statement.format(sql.Identifier(schema)), [wsgs])}
