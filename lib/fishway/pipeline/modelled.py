"""Which groups have a stored model, current or not."""

from fishway import db


def modelled_groups(conn: db.Connection, schema: str) -> list[str]:
    if not db.table_exists(conn, schema, "wsg_state"):
        return []
    return [wsg for (wsg,) in conn.execute(db.query("pipeline/modelled_groups", schema=schema))]
