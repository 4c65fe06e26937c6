"""Loading files into PostGIS under the real table names, all or nothing."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from psycopg import sql

from fishway import cli, db
from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.sources import implied, locate, registry
from fishway.sources.audit import implausible
from fishway.sources.derive import derive_tables
from fishway.sources.files import SourceFile
from fishway.sources.inventory import Supply, take_inventory
from fishway.sources.kinds import (
    CREW_OBSERVATIONS,
    GROUP,
    KINDS,
    METHOD,
    OBSERVATIONS,
    PRESENCE,
    STREAMS,
    Kind,
)
from fishway.sources.records import Record, read_records, without_repeats
from fishway.sources.registry import Loaded
from fishway.sources.species import known_species
from fishway.sources.spreadsheet import refuse
from fishway.sources.table_load import Setting, load_table

__all__ = ["Loaded", "SourceFile", "load_sources"]

log = logging.getLogger(__name__)


def load_sources(
    conn: db.Connection, paths: Sequence[Path | str | SourceFile], species: list[str] | None = None
) -> list[Loaded]:
    """Load files, folders and zips in one transaction, leaving the groups that they do not hold as they are.

    `species` are taken to be present in every loaded group that has no row in wsg_species_presence.
    """
    sources = [path if isinstance(path, SourceFile) else SourceFile(cli.path(str(path))) for path in paths]
    try:
        with tempfile.TemporaryDirectory(prefix="fishway-") as workspace:
            supplies, missing_columns = take_inventory(sources, Path(workspace))
            codes = [word.lower() for word in species or []]
            known = known_species(conn, supplies, codes)
            kinds = [known.presence if kind == PRESENCE else kind for kind in KINDS.values()]
            kinds = [kind for kind in kinds if kind.name in supplies]
            records = _checked_records(kinds, supplies, known.codes, missing_columns)
            with conn.transaction():
                return _load(conn, kinds, supplies, records, known.presence, codes)
    except UsageError as error:
        raise UsageError(f"{str(error).strip()} Nothing was loaded.") from None


def _checked_records(
    kinds: list[Kind], supplies: dict[str, Supply], species: list[str], missing_columns: list[str]
) -> dict[str, list[Record]]:
    """The rows of every sheet, or else one error with all that is wrong in any of them."""
    records = {}
    for kind in kinds:
        rows = (
            row
            for file, sheet in supplies[kind.name].sheets
            for row in read_records(kind, file, sheet, species)
        )
        records[kind.name] = without_repeats(kind, rows)
    faults = [fault for supply in supplies.values() for _, sheet in supply.sheets for fault in sheet.faults]
    if missing_columns and not faults:
        raise UsageError("\n".join(missing_columns))
    refuse(missing_columns + faults, "")
    return records


def _load(
    conn: db.Connection,
    kinds: list[Kind],
    supplies: dict[str, Supply],
    records: dict[str, list[Record]],
    presence: Kind,
    species: list[str],
) -> list[Loaded]:
    registry.prepare(conn, kinds + [PRESENCE] * bool(species) + [OBSERVATIONS] * (CREW_OBSERVATIONS in kinds))
    earlier_groups = registry.loaded_groups(conn)
    had_methods = registry.has_rows(conn, METHOD)
    given = [row for rows in records.values() for row in rows]
    fix_groups = {row.values[GROUP] for row in given if row.values.get(GROUP)} if given else earlier_groups
    groups: dict[str, set[str]] = {}
    results = []
    for kind in kinds:
        setting = Setting(groups.get(STREAMS.name, set()), fix_groups)
        result, groups[kind.name] = load_table(conn, kind, supplies[kind.name], records[kind.name], setting)
        results.append(result)
    changed = {result.table.partition(".")[2] for result in results if result.added or result.removed}
    stream_groups = groups.get(STREAMS.name, set())

    results += derive_tables(conn, groups, changed)
    if changed & {STREAMS.name, CREW_OBSERVATIONS.name, OBSERVATIONS.name}:
        results += implied.copy_crew_observations(conn)
    if species:
        results += implied.add_presence(conn, presence, species, stream_groups or earlier_groups)
    if METHOD not in kinds:
        results += implied.add_run_groups(conn, stream_groups - earlier_groups)
    elif not had_methods:
        results += implied.keep_run_groups(conn, earlier_groups - stream_groups)
    conn.execute("DROP TABLE IF EXISTS pg_temp.staged CASCADE")

    if CREW_OBSERVATIONS in kinds:
        implied.warn_of_unflagged_observations(conn)
    for finding in implausible(conn, changed):
        log.warning("%s", finding)
    if stream_groups:
        _warn_of_absent(conn, {result.table for result in results}, stream_groups)
    return _one_for_each_table(results)


def _warn_of_absent(conn: db.Connection, loaded: set[str], groups: set[str]) -> None:
    absent = defaultdict(list)
    for table in SOURCE_TABLES.values():
        if table.qualified not in loaded and not _covers(conn, KINDS[table.name], groups):
            absent[table.cost_if_absent].append(table.name)
    for cost, names in absent.items():
        log.warning("No %s: %s.", ", ".join(names), cost)


def _covers(conn: db.Connection, kind: Kind, groups: set[str]) -> bool:
    if not registry.has_rows(conn, kind):
        return False
    if kind.is_fix or not (kind.located_by or GROUP in kind.columns):
        return kind is not PRESENCE or groups <= implied.groups_with_rows(conn, kind)
    rows = locate.located(conn, kind, locate.all_rows(registry.identifier(kind)), groups)
    return db.value(conn, sql.SQL("SELECT EXISTS ({})").format(rows))


def _one_for_each_table(results: list[Loaded]) -> list[Loaded]:
    tables: dict[str, Loaded] = {}
    for result in results:
        before = tables.get(result.table, Loaded(result.table, 0))
        tables[result.table] = Loaded(
            result.table, result.rows, before.added + result.added, before.removed + result.removed
        )
    return list(tables.values())
