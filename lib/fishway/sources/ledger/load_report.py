"""What is loaded, and what a load changed, for people to read."""

from dataclasses import dataclass
from datetime import datetime

from tabulate import tabulate

from fishway import db
from fishway.sources.ledger import origins, ownership, registry
from fishway.sources.ledger.registry import Loaded
from fishway.sources.ledger.upgrade import upgrade_registry

_WORDING = {
    origins.FORMER: "{} (an earlier file at that path)",
    origins.EARLIER: "earlier loads, the last from {}",
    origins.SQL: "edits in SQL",
    origins.IMPLIED: "implied by {}",
    origins.DERIVED: "derived from {}",
}


@dataclass(frozen=True)
class Listed:
    """What one origin has supplied to one table. Counts are of keys."""

    table: str
    kind: str
    origin: str
    loaded_at: datetime
    rows: int
    covered: int  # of those rows, by others with their keys
    removed: int  # other origins' rows that it keeps out of the table


def list_sources(conn: db.Connection) -> list[Listed]:
    """Every origin of every loaded table, the lowest first. Changes nothing."""
    if not db.table_exists(conn, "fishway", "source_tables"):
        return []
    with conn.transaction(force_rollback=True):
        upgrade_registry(conn)
        if edited := registry.edited_in_sql(conn):
            registry.wait_for_other_loads(conn)
        for kind in edited:
            ownership.gather_sql_edits(conn, kind)
        return [Listed(*row) for row in conn.execute(db.query("sources/load/origins/list"))]


def sources_text(listed: list[Listed], changed: list[str]) -> str:
    """The origins as a table, in local time. `changed` has the paths of files that differ on disk."""
    if not listed:
        return "Nothing is loaded. `make load SRC=...` or `make fetch WSGS=...` loads sources."
    rows = []
    for each in listed:
        origin = _WORDING.get(each.kind, "{}").format(each.origin)
        if each.kind == origins.FILE and any(origins.is_within(each.origin, path) for path in changed):
            origin += " (changed on disk since)"
        loaded = f"{each.loaded_at.astimezone():%Y-%m-%d %H:%M}"
        table = each.table.partition(".")[2]
        rows.append((table, each.rows, each.covered or None, each.removed or None, loaded, origin))
    return tabulate(rows, ["table", "rows", "covered", "removes", "loaded", "from"], intfmt=",")


def changes_text(results: list[Loaded], *, dry_run: bool = False) -> str:
    """The tables that a load or an unload changed, or would change in a dry run."""
    rows = [
        (each.table, each.rows, each.added, each.removed) for each in results if each.added or each.removed
    ]
    if not rows:
        return "No table would change." if dry_run else "No table changed."
    table = tabulate(rows, ["table", "rows", "added", "removed"], intfmt=",")
    return f"{table}\nThis was a dry run: nothing was changed." if dry_run else table
