"""Withdrawing what was loaded."""

from collections.abc import Sequence
from pathlib import Path

from fishway import cli, db
from fishway.errors import UsageError, did_you_mean
from fishway.sources import load
from fishway.sources.kinds import KINDS, Kind
from fishway.sources.ledger import origins, ownership, registry
from fishway.sources.ledger.origins import Origin
from fishway.sources.ledger.registry import Loaded
from fishway.sources.ledger.upgrade import upgrade_registry
from fishway.sources.load import merge, rekeyed_exclusions
from fishway.sources.load.derive import mark_bare_groups


def unload_sources(
    conn: db.Connection, paths: Sequence[Path | str], *, dry_run: bool = False
) -> list[Loaded]:
    """Withdraw the rows of loaded files in one transaction. What they covered or replaced comes back.

    Args:
        paths: Files, folders or zips, on disk or not. `SQL` stands for all edits in SQL, and `earlier` for
            the source rows that were loaded before origins were recorded.
        dry_run: Undo it all at the end.

    Returns:
        What was done to each table.
    """
    if not db.table_exists(conn, "fishway", "source_tables"):
        raise UsageError("Nothing has been loaded into this database.")
    with conn.transaction(force_rollback=dry_run):
        registry.wait_for_other_loads(conn)
        upgrade_registry(conn)
        for kind in registry.edited_in_sql(conn):
            merge.open_table(conn, kind)
        recorded = origins.recorded(conn)
        leaving = [origin for path in paths for origin in _named(path, recorded)]
        rekeyed_exclusions.remember_records(conn)
        results = []
        groups: dict[str, set[str]] = {}
        for kind in KINDS.values():
            if own := [origin for origin in leaving if origin.table == kind.qualified]:
                registry.prepare(conn, [kind])
                results.append(withdraw_origins(conn, registry.as_stored(conn, kind), own))
                groups[kind.name] = set()
                mark_bare_groups(conn, kind)
        return load.with_consequences(conn, results, groups)


def withdraw_origins(conn: db.Connection, kind: Kind, leaving: list[Origin]) -> Loaded:
    """Withdraw all that these origins claim in a table, and forget them."""
    merge.open_table(conn, kind)
    change = merge.withdraw(conn, kind, ownership.claims_of(leaving))
    return load.forget_origins(conn, kind, leaving, change)


def _named(path: Path | str, recorded: list[Origin]) -> list[Origin]:
    given = cli.path(path)
    # A file in a folder is recorded under the folder's real path, even if the file is a link.
    forms = {str(given.resolve()), str(given.parent.resolve() / given.name)}
    forms.add(str(path))  # rows that a command made are recorded under a name, such as "crossings from roads"
    files = [origin for origin in recorded if origin.kind in (origins.FILE, origins.FORMER)]
    found = [origin for origin in files if any(origins.is_within(origin.name, form) for form in forms)]
    if not found and str(path).lower() in (origins.SQL, origins.EARLIER):
        found = [origin for origin in recorded if origin.kind == str(path).lower()]
    if found:
        return found
    earlier = [origin.name for origin in recorded if origin.kind == origins.EARLIER]
    if any(origins.is_within(name, form) for name in earlier for form in forms):
        raise UsageError(
            f"{path} was loaded before Fishway recorded each row's file. Load it again first, "
            "or withdraw all such rows with SRC=earlier."
        )
    namesakes = [origin.name for origin in files if Path(origin.name).name == given.name]
    hint = did_you_mean(str(given.resolve()), namesakes)
    raise UsageError(f"Nothing is loaded from {path}.{hint} `make sources` lists what is.")
