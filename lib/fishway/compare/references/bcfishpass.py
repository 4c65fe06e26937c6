"""`bcfishpass`: a live database if REFERENCE_DATABASE_URL is set, or else the loaded snapshot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fishway import db, settings
from fishway.compare import ComparisonError
from fishway.compare.references import Reference
from fishway.compare.references.schema import SchemaReference
from fishway.compare.sides import VIEW, Segments, StreamsView
from fishway.errors import UsageError

log = logging.getLogger(__name__)

USAGE = NAME = LIVE_SCHEMA = "bcfishpass"
SNAPSHOT_SCHEMA = "fishway_reference"
SETTING = "REFERENCE_DATABASE_URL"


@dataclass(frozen=True)
class LiveReference:
    url: str = field(repr=False)
    name: str = NAME

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A worker gets no secret. It has the setting itself, or a password file."""
        return LiveReference, (db.without_password(self.url),)

    def check(self, conn: db.Connection) -> None:
        with self._connect() as live:
            StreamsView.find(live, LIVE_SCHEMA)

    def version(self, conn: db.Connection, wsg: str) -> str:
        with self._connect() as live:
            return StreamsView.find(live, LIVE_SCHEMA).version(live, wsg)

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        with self._connect() as live:
            return StreamsView.find(live, LIVE_SCHEMA).read(live, wsg)

    @contextmanager
    def _connect(self) -> Iterator[db.Connection]:
        try:
            # A worker on another host may have a tunnel of its own to the reference.
            live = db.connect(settings.get(SETTING) or self.url, allow_pooler=True)
        except UsageError as error:
            raise ComparisonError(f"{SETTING}: {error}") from None
        with live, db.snapshot(live):
            # A reference that is being rebuilt holds its locks for hours; models must not wait for it.
            live.execute("SET LOCAL lock_timeout = '5s'; SET LOCAL statement_timeout = '5min'")
            yield live


class Snapshot(SchemaReference):
    def version(self, conn: db.Connection, wsg: str) -> str:
        """The digest that was taken at loading, unless the snapshot has been edited since."""
        statement = db.query("compare/snapshot_digest", schema=self.schema)
        return db.value(conn, statement, [wsg]) or super().version(conn, wsg)


def open_reference(conn: db.Connection, argument: str) -> Reference | None:
    if url := settings.get(SETTING):
        return LiveReference(url)
    if db.table_exists(conn, SNAPSHOT_SCHEMA, VIEW):
        return Snapshot(NAME, SNAPSHOT_SCHEMA)
    log.info("Comparison skipped: no reference is set up (make reference SRC=PATH, or %s).", SETTING)
    return None
