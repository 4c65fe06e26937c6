"""`schema:NAME`: another schema of the model's database, such as another bundle's or a saved run."""

from dataclasses import dataclass

from fishway import db
from fishway.compare.segments import VIEW, Segments, StreamsView

USAGE = "schema:NAME"


@dataclass(frozen=True)
class SchemaReference:
    name: str
    schema: str

    def check(self, conn: db.Connection) -> None:
        StreamsView.find(conn, self.schema)

    def version(self, conn: db.Connection, wsg: str) -> str:
        return StreamsView.find(conn, self.schema).version(conn, wsg)

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        return StreamsView.find(conn, self.schema).read(conn, wsg)


def open_reference(conn: db.Connection, argument: str) -> SchemaReference:
    # As in SQL, a name is lower case unless it was made with quotes.
    schema = argument if db.table_exists(conn, argument, VIEW) else argument.lower()
    return SchemaReference(f"schema:{schema}", schema)
