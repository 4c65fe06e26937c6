"""Loading files into PostGIS under the real table names, all or nothing."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from psycopg import sql

from fishway import cli, db
from fishway.errors import UsageError
from fishway.files.sheet import Sheet
from fishway.files.spreadsheet import refuse
from fishway.frame import Frame, read_frame
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.extensions import require_current_ltree
from fishway.sources.kinds import (
    CREW_OBSERVATIONS,
    GROUP,
    KINDS,
    METHOD,
    OBSERVATIONS,
    PRESENCE,
    STREAMS,
    TRACKED,
    VISITS,
    Kind,
)
from fishway.sources.ledger import locate, origins, ownership, registry
from fishway.sources.ledger.origins import Origin
from fishway.sources.ledger.registry import Loaded
from fishway.sources.ledger.upgrade import upgrade_registry
from fishway.sources.load import implied, merge, rekeyed_exclusions, replacing
from fishway.sources.load.derive import derive_tables
from fishway.sources.load.merge import Change
from fishway.sources.load.rekeyed_exclusions import EXCLUSIONS
from fishway.sources.load.replacing import Consent
from fishway.sources.load.species import known_species
from fishway.sources.load.table_load import Setting, load_table
from fishway.sources.load.table_stage import distinct_records
from fishway.sources.plausibility import implausible
from fishway.sources.read.forms import visit_records
from fishway.sources.read.inventory import Supply, take_inventory
from fishway.sources.read.records import Record, read_records
from fishway.sources.read.tracking_lists import tracked_records
from fishway.sources.read.unpacking import SourceFile
from fishway.store import source_changes

__all__ = ["Loaded", "SourceFile", "load_sources"]

log = logging.getLogger(__name__)

_FILES_NAMED = 5


def load_sources(
    conn: db.Connection,
    paths: Sequence[Path | str | SourceFile],
    species: list[str] | None = None,
    *,
    replace: Sequence[str] | None = None,
    dry_run: bool = False,
) -> list[Loaded]:
    """Load files, folders and zips in one transaction. Each file's rows take the place of those it had.

    Args:
        paths: Files, folders and zips, in any of the formats that docs/formats.md lists.
        species: Taken to be present in every loaded group that has no row in wsg_species_presence.
        replace: Whose rows may be removed where the load would otherwise stop and ask: group codes,
            `["all"]` or `["none"]`.
        dry_run: Undo it all at the end.

    Returns:
        What was done to each table that the load touched, changed or not.
    """
    try:
        sources = [path if isinstance(path, SourceFile) else SourceFile(cli.path(path)) for path in paths]
        consent = Consent.of(replace)
        with tempfile.TemporaryDirectory(prefix="fishway-") as workspace:
            supplies, missing_columns = take_inventory(sources, Path(workspace))
            codes = [word.lower() for word in species or []]
            known = known_species(conn, supplies, codes)
            kinds = [known.presence if kind == PRESENCE else kind for kind in KINDS.values()]
            kinds = [kind for kind in kinds if kind.name in supplies]
            records = _checked_records(kinds, supplies, known.codes, missing_columns, read_frame(conn))
            with conn.transaction(force_rollback=dry_run):
                _prepare(
                    conn, kinds + [PRESENCE] * bool(codes) + [OBSERVATIONS] * (CREW_OBSERVATIONS in kinds)
                )
                results = _load(conn, kinds, supplies, records, known.presence, codes, consent)
                if records.get(VISITS.name):
                    from fishway.sources.corrections.arrivals import report_visits

                    report_visits(conn, records[VISITS.name])
                _warn_of_files_gone(conn, sources, supplies)
                source_changes.watch_loaded_tables(conn)
                return results
    except UsageError as error:
        raise UsageError(f"{str(error).strip()} Nothing was loaded.") from None


def with_consequences(
    conn: db.Connection, results: list[Loaded], groups: dict[str, set[str]]
) -> list[Loaded]:
    """Bring up to date the rows that follow from those tables' `results`, and return one result for each table.

    `groups` has, by table, the groups that files have just supplied.
    """
    changed = _changed(results)
    results = [*results, *derive_tables(conn, groups, changed)]
    if changed & {STREAMS.name, CREW_OBSERVATIONS.name, OBSERVATIONS.name}:
        results += implied.copy_crew_observations(conn)
    if groups.keys() & {OBSERVATIONS.name, EXCLUSIONS.name}:
        results += rekeyed_exclusions.follow_records(conn)
    return _one_for_each_table(results)


def forget_origins(conn: db.Connection, kind: Kind, gone: list[Origin], change: Change) -> Loaded:
    """Close a table after the `change` that withdrew all the rows of these origins."""
    conn.execute("DELETE FROM fishway.origins WHERE origin_id = ANY (%s)", [[origin.id for origin in gone]])
    registry.remember(conn, kind, "last load", [])
    latest = "SELECT origin, coalesce(checksum, '') FROM fishway.origins WHERE table_name = %s ORDER BY load_order DESC"
    origin, version = conn.execute(latest, [kind.qualified]).fetchone() or ("", "")
    return merge.close_table(conn, kind, change, origin, version)


def _checked_records(
    kinds: list[Kind],
    supplies: dict[str, Supply],
    species: list[str],
    missing_columns: list[str],
    frame: Frame,
) -> dict[str, list[Record]]:
    """The rows of every sheet, or else one error with all that is wrong in any of them."""
    records = {}
    for kind in kinds:
        rows = (
            row
            for file, sheet in supplies[kind.name].sheets
            for row in _records(kind, file, sheet, species, frame)
        )
        records[kind.name] = distinct_records(kind, rows)
    faults = [fault for supply in supplies.values() for _, sheet in supply.sheets for fault in sheet.faults]
    if missing_columns and not faults:
        raise UsageError("\n".join(missing_columns))
    refuse(missing_columns + faults, "")
    return records


def _records(kind: Kind, file: SourceFile, sheet: Sheet, species: list[str], frame: Frame) -> list[Record]:
    if kind is VISITS:
        return visit_records(file, sheet, frame)
    if kind is TRACKED:
        return tracked_records(file, sheet, frame)
    return read_records(kind, file, sheet, species, frame)


def _prepare(conn: db.Connection, kinds: list[Kind]) -> None:
    require_current_ltree(conn)
    registry.prepare(conn, kinds)
    if STREAMS in kinds and not (frame := read_frame(conn)).is_atlas:
        raise UsageError(
            f"This database holds the imported network {frame.name}, and a database holds one network. "
            "Load Atlas streams into another (DATABASE_URL), or use make import for other lines."
        )
    upgrade_registry(conn)
    registry.adopt_barrier_points(conn)
    if OBSERVATIONS in kinds:
        rekeyed_exclusions.remember_records(conn)


def _load(
    conn: db.Connection,
    kinds: list[Kind],
    supplies: dict[str, Supply],
    records: dict[str, list[Record]],
    presence: Kind,
    species: list[str],
    consent: Consent,
) -> list[Loaded]:
    is_published = all(file.is_published for supply in supplies.values() for file in supply.files)
    earlier_groups = registry.loaded_groups(conn)
    had_methods = registry.has_rows(conn, METHOD)
    results = list(_withdraw_tables_gone(conn, supplies, consent))
    groups: dict[str, set[str]] = {result.table.partition(".")[2]: set() for result in results}
    for kind in kinds:
        setting = Setting(consent, groups.get(STREAMS.name, set()))
        result, groups[kind.name] = load_table(conn, kind, supplies[kind.name], records[kind.name], setting)
        results.append(result)
    consent.check(earlier_groups | registry.loaded_groups(conn))
    changed = _changed(results)
    stream_groups = groups.get(STREAMS.name, set())

    results = with_consequences(conn, results, groups)
    new_groups = (
        set() if is_published else (stream_groups - earlier_groups) | _end_context(conn, stream_groups)
    )
    if species:
        results += implied.add_presence(conn, presence, species, stream_groups or earlier_groups)
    if METHOD not in kinds:
        results += implied.add_run_groups(conn, new_groups)
    elif not had_methods:
        results += implied.keep_run_groups(conn, earlier_groups - stream_groups)

    if CREW_OBSERVATIONS in kinds:
        implied.warn_of_unflagged_observations(conn)
    for finding in implausible(conn, changed):
        log.warning("%s", finding)
    if STREAMS.name in changed:
        _warn_of_absent(conn, {result.table for result in results}, stream_groups)
    return _one_for_each_table(results)


def _withdraw_tables_gone(
    conn: db.Connection, supplies: dict[str, Supply], consent: Consent
) -> Iterator[Loaded]:
    """The rows of a tab or layer that a file has lost. If it has none of its tables left, it is another file."""
    tables = defaultdict(set)
    for name, supply in supplies.items():
        for file in supply.files:
            tables[str(file.origin)].add(KINDS[name].qualified)
    before = [each for each in origins.recorded(conn) if each.kind == origins.FILE and each.name in tables]
    same_files = {origin.name for origin in before if origin.table in tables[origin.name]}
    for origin in before:
        kind = KINDS[origin.table.partition(".")[2]]
        if origin.table in tables[origin.name] or registry.is_foreign(conn, kind):
            continue
        kind = registry.as_stored(conn, kind)
        merge.open_table(conn, kind)
        if origin.name in same_files:
            log.warning("%s has no %s any more, so its rows there are withdrawn.", origin.name, kind.name)
            change = merge.withdraw(conn, kind, ownership.claims_of([origin]))
        else:
            merge.create_stage(conn, kind, origin)
            merge.list_given(conn, kind)
            change = replacing.set_aside_another_file(conn, kind, origin, consent)
            change += merge.withdraw(conn, kind, ownership.claims_of([origin]))
        yield forget_origins(conn, kind, [origin], change)


def _end_context(conn: db.Connection, groups: set[str]) -> set[str]:
    """Groups that were fetched only as neighbours are meant to be modelled once the user loads their streams."""
    if not groups or not db.table_exists(conn, "fishway", "context_groups"):
        return set()
    statement = "DELETE FROM fishway.context_groups WHERE watershed_group_code = ANY (%s) RETURNING *"
    return {row[0] for row in conn.execute(statement, [sorted(groups)])}


def _warn_of_files_gone(conn: db.Connection, sources: list[SourceFile], supplies: dict[str, Supply]) -> None:
    """A file that is missing from its folder may have been moved or left out, so its rows stay."""
    present = {str(file.origin) for supply in supplies.values() for file in supply.files}
    folders = [str(source.path.resolve()) for source in sources if not source.is_published]
    loaded = {origin.name for origin in origins.recorded(conn) if origin.kind == origins.FILE}
    gone = sorted(name for name in loaded - present if any(origins.is_within(name, each) for each in folders))
    for name in gone[:_FILES_NAMED]:
        log.warning(
            "%s was not in this load, and its rows stay. To withdraw them: make unload SRC=%s",
            Path(name).name,
            name,
        )
    if len(gone) > _FILES_NAMED:
        log.warning("So do those of %d more files, which `make sources` lists.", len(gone) - _FILES_NAMED)


def _warn_of_absent(conn: db.Connection, loaded: set[str], groups: set[str]) -> None:
    absent = defaultdict(list)
    for table in SOURCE_TABLES.values():
        if (
            table.is_expected
            and table.qualified not in loaded
            and not _covers(conn, KINDS[table.name], groups)
        ):
            absent[table.cost_if_absent].append(table.name)
    for cost, names in absent.items():
        log.warning("No %s: %s.", ", ".join(names), cost)


def _covers(conn: db.Connection, kind: Kind, groups: set[str]) -> bool:
    if not registry.has_rows(conn, kind):
        return False
    if kind.is_fix or not (kind.located_by or GROUP in kind.columns):
        return kind is not PRESENCE or groups <= implied.groups_with_rows(conn, kind)
    rows = sql.SQL("SELECT NULL::bigint AS place, * FROM {}").format(registry.identifier(kind))
    return db.value(conn, sql.SQL("SELECT EXISTS ({})").format(locate.located(conn, kind, rows, groups)))


def _changed(results: list[Loaded]) -> set[str]:
    return {result.table.partition(".")[2] for result in results if result.added or result.removed}


def _one_for_each_table(results: list[Loaded]) -> list[Loaded]:
    tables: dict[str, Loaded] = {}
    for result in results:
        before = tables.get(result.table, Loaded(result.table, 0))
        tables[result.table] = Loaded(
            result.table, result.rows, before.added + result.added, before.removed + result.removed
        )
    return list(tables.values())
