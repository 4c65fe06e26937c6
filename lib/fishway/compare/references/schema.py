"""`schema:NAME`: another schema of the model's database, such as another bundle's or a saved run."""

from dataclasses import dataclass

from psycopg import sql

from fishway import db
from fishway.compare.sides import VIEW, Segments, StreamsView
from fishway.config import Config

USAGE = "schema:NAME"


@dataclass(frozen=True)
class SchemaReference:
    name: str
    schema: str
    cfg: Config | None = None  # the bundle that made it, if that was named

    def check(self, conn: db.Connection) -> None:
        StreamsView.find(conn, self.schema)

    def version(self, conn: db.Connection, wsg: str) -> str:
        return StreamsView.find(conn, self.schema).version(conn, wsg)

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        return StreamsView.find(conn, self.schema).read(conn, wsg)

    def bundles(self, conn: db.Connection) -> list[str]:
        """The bundles that made the schema's groups. A copy of a view has none."""
        if not db.table_exists(conn, self.schema, "wsg_state"):
            return []
        statement = sql.SQL("SELECT DISTINCT bundle FROM {}.wsg_state").format(sql.Identifier(self.schema))
        return [bundle for (bundle,) in conn.execute(statement)]


def open_reference(conn: db.Connection, argument: str) -> SchemaReference:
    # As in SQL, a name is lower case unless it was made with quotes.
    schema = argument if db.table_exists(conn, argument, VIEW) else argument.lower()
    return SchemaReference(f"schema:{schema}", schema)
