"""Loading one table from its files."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.sources import locate, merge, placement, registry, staging, streams
from fishway.sources.derive import DERIVED
from fishway.sources.files import SourceFile
from fishway.sources.inventory import Supply
from fishway.sources.kinds import GROUP, STREAMS, THRESHOLDS, WATERBODY_POLYGONS, Kind
from fishway.sources.records import Record, without_repeats
from fishway.sources.registry import Loaded
from fishway.sources.spreadsheet import refuse

log = logging.getLogger(__name__)

# Raise this when the same files would be stored differently, so that they are read again.
_LOADER_VERSION = 1
_GROUPS_MATTER = {
    STREAMS.name,
    *DERIVED,
    *(kind.name for kind in WATERBODY_POLYGONS.values()),
    "fwa_watersheds_poly",
}


@dataclass(frozen=True)
class Setting:
    """What the rest of a load says about the groups that a file stands for."""

    stream_groups: set[str]  # those whose streams came with it
    fix_groups: set[str]  # those that an empty fix file empties, if no streams came with it


def load_table(
    conn: db.Connection, kind: Kind, supply: Supply, records: list[Record], setting: Setting
) -> tuple[Loaded, set[str]]:
    """Returns what was done, and the groups that the files supplied where other tables depend on that."""
    files = supply.files
    checksums = [file.checksum() for file in files]
    source_version = checksums[0] if len(files) == 1 else _digest(checksums)
    origin = _common_origin(files)
    label = files[0].path.name if len(files) == 1 else origin
    limit = (
        None
        if any(file.groups is None for file in files)
        else {g for file in files for g in file.groups or ()}
    )
    signature = _digest(
        [
            _LOADER_VERSION,
            source_version,
            sorted(setting.stream_groups),
            [(file.groups, file.whole) for file in files],
            limit and kind is not STREAMS and registry.version(conn, STREAMS),
        ]
    )
    # Sheets are small, and what becomes of their rows depends on the other tables.
    if not supply.sheets and registry.recall(conn, kind, "last load") == [
        signature,
        registry.version(conn, kind),
    ]:
        if not any(layer.rows != 0 for layer in supply.layers):
            _warn_of_empty(kind, label)
        rows = registry.record(conn, kind, origin, source_version, recount=False)
        return Loaded(kind.qualified, rows), set(registry.recall(conn, kind, "last groups"))

    has_records = bool(records)
    records = _stage(conn, kind, supply, records, label)
    if limit is not None and not kind.is_fix:
        _keep_groups(conn, kind, limit)
    groups = set(setting.stream_groups if limit is None or kind is STREAMS else limit)
    is_empty = not db.value(conn, "SELECT EXISTS (SELECT FROM staged)")
    if is_empty and kind is STREAMS:
        raise UsageError(f"{label} holds no streams.")
    if is_empty and not kind.is_fix:
        _warn_of_empty(kind, label)
    supplied = set(groups)
    if kind is STREAMS or (kind.name in _GROUPS_MATTER and registry.loaded_groups(conn) - groups):
        supplied |= merge.staged_groups(conn, kind).keys()
    notes = [f"keys of {file.origin}" for file in files]
    earlier_keys = [key for note in notes for key in registry.recall(conn, kind, note)]
    is_bare_fix = kind.is_fix and not (has_records or groups)
    if is_bare_fix and not any(registry.has_note(conn, kind, note) for note in notes):
        groups = setting.fix_groups
    scope = merge.Scope(
        groups=supplied if kind is STREAMS else groups,
        keys=earlier_keys,
        staged_groups=limit is None and kind is not STREAMS,
        everything=(kind is THRESHOLDS and not is_empty)
        or (limit is None and all(file.whole for file in files)),
    )
    added, removed = merge.merge(conn, kind, scope, label)
    if kind.is_fix:
        _remember_keys(conn, kind, files, records)
        if not earlier_keys:
            _warn_of_rows_left(conn, kind, label)
    if version := registry.version(conn, kind):
        registry.remember(conn, kind, "last load", [signature, version])
    registry.remember(conn, kind, "last groups", sorted(supplied))
    return Loaded(
        kind.qualified, registry.record(conn, kind, origin, source_version), added, removed
    ), supplied


def _stage(
    conn: db.Connection, kind: Kind, supply: Supply, records: list[Record], label: str
) -> list[Record]:
    """Fill `staged` and define `incoming`. Returns the records that were staged."""
    staging.create_stage(conn, kind)
    for layer in supply.layers:
        if layer.rows is None or layer.rows > 10_000:
            log.info("Reading %s", layer.label)
        staging.stage_layer(conn, kind, layer)
    if records:
        # Two points can snap to one position.
        records = without_repeats(kind, placement.snapped(conn, records))
        refuse([fault for _, sheet in supply.sheets for fault in sheet.faults], "")
        placement.warn_of_unmatched(conn, kind, records, registry.loaded_groups(conn))
        staging.stage_records(conn, kind, [record.values for record in records])
    if supply.layers:
        _check_keys(conn, kind, label)
        _check_polygons(conn, kind, label)
    if kind is STREAMS:
        streams.define_incoming(conn, label)
    else:
        merge.define_incoming(conn, kind)
    return records


def _check_keys(conn: db.Connection, kind: Kind, label: str) -> None:
    key = merge.key_of(kind)
    if blank := db.value(conn, sql.SQL("SELECT count(*) FROM staged t WHERE {} IS NULL").format(key)):
        raise UsageError(f"{label}: {blank:,} rows have no {kind.key[0]}.")
    repeated = db.query("sources/repeated_keys", key=key)
    if kind.is_unique and db.value(conn, repeated) is not None:
        conn.execute(db.query("sources/drop_repeats"))
        if keys := [str(value) for (value,) in conn.execute(repeated)]:
            raise UsageError(
                f"{label}: rows that differ have the same {kind.key[0]}, such as {', '.join(keys)}."
            )


def _check_polygons(conn: db.Connection, kind: Kind, label: str) -> None:
    others = "SELECT count(*) FROM staged WHERE ST_Dimension(geom) < 2 AND NOT ST_IsEmpty(geom)"
    if kind.name.endswith("_poly") and "geom" in kind.columns and (count := db.value(conn, others)):
        raise UsageError(f"{label} is taken for {kind.name}, but {count:,} of its rows are not polygons.")


def _keep_groups(conn: db.Connection, kind: Kind, groups: set[str]) -> None:
    """Rows with a group code were left out as they were read; this is for the rest."""
    if kind.located_by == "nearest":
        nearby = db.query("sources/near_groups", groups=sql.Literal(sorted(groups)))
        conn.execute(
            sql.SQL(
                "DELETE FROM staged s WHERE NOT (SELECT {} FROM (SELECT ST_SetSRID(s.geom, 3005) AS geom) t)"
            ).format(nearby)
        )
    elif kind.located_by or GROUP in kind.columns:
        inside = locate.located(conn, kind, locate.all_rows(merge.STAGED), groups)
        conn.execute(
            sql.SQL(
                "DELETE FROM staged s WHERE NOT EXISTS (SELECT FROM ({}) i WHERE i.place = s.ctid)"
            ).format(inside)
        )


def _remember_keys(conn: db.Connection, kind: Kind, files: list[SourceFile], records: list[Record]) -> None:
    """A row that is later deleted from its file must go too, even if it was the last of its group."""
    statement = sql.SQL("SELECT {}::text FROM staged t ORDER BY ctid").format(merge.key_of(kind))
    keys: dict[str | None, list[str]] = {file.origin: [] for file in files}
    for record, (key,) in zip(records, conn.execute(statement), strict=True):
        keys[record.file.origin].append(key)
    for origin, supplied in keys.items():
        registry.remember(conn, kind, f"keys of {origin}", supplied)


def _warn_of_rows_left(conn: db.Connection, kind: Kind, label: str) -> None:
    """A copy that lacks a group's last row may be an edit, or an extract of the other groups."""
    parts = {"table": registry.identifier(kind), "qualified": sql.Literal(kind.qualified)}
    for origin, count in conn.execute(db.query("sources/left_by_copies", **parts, key=merge.key_of(kind))):
        log.warning(
            f"{label} looks like a copy of {origin}, of whose rows it lacks {count:,} in other groups. Those "
            "are kept. To remove them, delete them from that file and load it, or load the copy with the streams."
        )


def _warn_of_empty(kind: Kind, label: str) -> None:
    cost = f": {SOURCE_TABLES[kind.name].cost_if_absent}" if kind.name in SOURCE_TABLES else ""
    log.warning("%s is empty%s.", label, cost)


def _common_origin(files: list[SourceFile]) -> str:
    """The one file, or the folder that holds them all."""
    origins = sorted({str(file.origin) for file in files})
    levels = zip(*(origin.split("/") for origin in origins), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1, levels)
    return "/".join(names[0] for names in shared) or ", ".join(origins)


def _digest(items: Sequence[object]) -> str:
    return hashlib.sha256(repr(items).encode()).hexdigest()
