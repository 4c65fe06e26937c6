"""Loading one table from its files."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.kinds import STREAMS, WATERBODY_POLYGONS, Kind
from fishway.sources.ledger import locate, origins, ownership, registry
from fishway.sources.ledger.origins import Origin
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import merge, other_file, replacing, table_stage
from fishway.sources.load.derive import DERIVED
from fishway.sources.load.merge import Change
from fishway.sources.load.replacing import Consent
from fishway.sources.read.inventory import Supply
from fishway.sources.read.records import Record
from fishway.sources.read.unpacking import SourceFile

log = logging.getLogger(__name__)

# Raise this when the same files would be stored differently, so that they are read again.
_LOADER_VERSION = 3
_GROUPS_MATTER = {
    STREAMS.name,
    *DERIVED,
    *(kind.name for kind in WATERBODY_POLYGONS.values()),
    "fwa_watersheds_poly",
}


@dataclass(frozen=True)
class Setting:
    """What the rest of a load says about one table."""

    consent: Consent
    stream_groups: set[str] = field(default_factory=set)  # those whose streams came in the same load


def load_table(
    conn: db.Connection, kind: Kind, supply: Supply, records: list[Record], setting: Setting
) -> tuple[Loaded, set[str]]:
    """Returns what was done, and the groups that the files supplied where other tables depend on that."""
    files = supply.files
    checksums = {file: file.checksum() for file in files}
    source_version = checksums[files[0]] if len(files) == 1 else _digest(list(checksums.values()))
    common_origin = _common_origin(files)
    label = files[0].path.name if len(files) == 1 else common_origin
    limit = _limit(files)
    signature = _digest(
        [
            _LOADER_VERSION,
            source_version,
            sorted(setting.stream_groups),
            [(file.origin, file.groups, file.whole) for file in files],
            limit and kind is not STREAMS and registry.version(conn, STREAMS),
        ]
    )
    is_new = not registry.exists(conn, kind)
    merge.open_table(conn, kind)
    owners = {file: _origin_of(conn, kind, file, common_origin) for file in files}
    # Sheets are small, and what becomes of their rows depends on the other tables.
    is_as_before = registry.recall(conn, kind, "last load") == [signature, registry.version(conn, kind)]
    if is_as_before and not supply.sheets and not setting.consent.is_given:
        if not any(layer.rows != 0 for layer in supply.layers):
            _warn_of_empty(kind, label)
        _note_loaded(conn, owners, checksums)
        rows = registry.record(conn, kind, common_origin, source_version, recount=False)
        return Loaded(kind.qualified, rows), set(registry.recall(conn, kind, "last groups"))

    records = table_stage.placed_records(conn, kind, records)
    change = Change()
    if kind in other_file.KINDS_TOLD_BY_PLACE and not is_new:
        change = _set_aside_other_files(conn, kind, records, owners, setting.consent)
    if not table_stage.stage(conn, kind, supply, records, owners, limit, label) and not kind.is_fix:
        if kind is STREAMS:
            raise UsageError(f"{label} holds no streams.")
        _warn_of_empty(kind, label)
    supplied = set(setting.stream_groups if limit is None or kind is STREAMS else limit)
    if kind is STREAMS or (kind.name in _GROUPS_MATTER and registry.loaded_groups(conn) - supplied):
        supplied |= locate.staged_groups(conn, kind)

    suppliers = list(dict.fromkeys(owners.values()))
    if is_new:
        change = merge.store(conn, kind, suppliers)
    elif files[0].is_published:
        change += _store_published(conn, kind, suppliers, _fetched_groups(conn, kind, files), setting, label)
    else:
        with_rows = {owners[record.file].id for record in records}
        with_rows |= {origin_id for (origin_id,) in conn.execute("SELECT DISTINCT origin_id FROM given")}
        for origin in suppliers:
            if origin.id in with_rows and kind not in other_file.KINDS_TOLD_BY_PLACE:
                change += replacing.set_aside_another_file(conn, kind, origin, setting.consent)
        change += merge.store(conn, kind, suppliers, label=label)
        if not kind.is_fix:
            change += replacing.replace_others(conn, kind, suppliers, setting.consent, label)
            change += _supersede_earlier(conn, kind, suppliers)
    _note_loaded(conn, owners, checksums)
    if version := registry.version(conn, kind):
        registry.remember(conn, kind, "last load", [signature, version])
    registry.remember(conn, kind, "last groups", sorted(supplied))
    return merge.close_table(conn, kind, change, common_origin, source_version), supplied


def _set_aside_other_files(
    conn: db.Connection, kind: Kind, records: list[Record], owners: dict[SourceFile, Origin], consent: Consent
) -> Change:
    """This comes before the rows are staged, so that a new crew's crossings do not take the last one's ids."""
    change = Change()
    for origin in dict.fromkeys(owners.values()):
        given = [record for record in records if owners[record.file] == origin]
        if origin.is_users and other_file.is_another_file(conn, kind, origin, given):
            change += replacing.set_aside(conn, kind, origin, consent)
    return change


def _origin_of(conn: db.Connection, kind: Kind, file: SourceFile, common_origin: str) -> Origin:
    if file.is_published:
        return origins.find_or_add(conn, kind, origins.PUBLISHED, common_origin)
    return origins.find_or_add(conn, kind, origins.FILE, str(file.origin))


def _note_loaded(
    conn: db.Connection, owners: dict[SourceFile, Origin], checksums: dict[SourceFile, str]
) -> None:
    for file, origin in owners.items():
        origins.note_loaded(conn, origin, file, checksums[file])


def _limit(files: list[SourceFile]) -> set[str] | None:
    """The only groups whose rows are to be loaded, if the files' provider named them."""
    if any(file.groups is None for file in files):
        return None
    return {group for file in files for group in file.groups or ()}


def _fetched_groups(conn: db.Connection, kind: Kind, files: list[SourceFile]) -> set[str] | None:
    """The groups for which published files are the whole truth. None if they are so for the province."""
    limit = _limit(files)
    if kind.is_fix or (limit is None and all(file.whole for file in files)):
        return None
    return locate.staged_groups(conn, kind) if limit is None or kind is STREAMS else limit


def _store_published(
    conn: db.Connection,
    kind: Kind,
    suppliers: list[Origin],
    groups: set[str] | None,
    setting: Setting,
    label: str,
) -> Change:
    change = Change()
    if setting.consent.is_given and not kind.is_fix:
        change = replacing.give_way_to_published(conn, kind, groups, setting.consent)
    return change + merge.store(conn, kind, suppliers, groups, label)


def _supersede_earlier(conn: db.Connection, kind: Kind, files: list[Origin]) -> Change:
    """Rows that were loaded from this very path before origins were recorded are the file's own."""
    earlier = [
        origin
        for origin in origins.recorded(conn, kind)
        if origin.kind == origins.EARLIER and any(origins.is_within(file.name, origin.name) for file in files)
    ]
    if not earlier:
        return Change()
    return merge.withdraw(
        conn, kind, ownership.claims_of(earlier) + sql.SQL(" AND key IN (SELECT key FROM given)")
    )


def _warn_of_empty(kind: Kind, label: str) -> None:
    cost = f": {SOURCE_TABLES[kind.name].cost_if_absent}" if kind.name in SOURCE_TABLES else ""
    log.warning("%s is empty%s.", label, cost)


def _common_origin(files: list[SourceFile]) -> str:
    """The one file, or the folder that holds them all."""
    names = sorted({str(file.origin) for file in files})
    levels = zip(*(name.split("/") for name in names), strict=False)
    shared = takewhile(lambda parts: len(set(parts)) == 1, levels)
    return "/".join(parts[0] for parts in shared) or ", ".join(names)


def _digest(items: Sequence[object]) -> str:
    return hashlib.sha256(repr(items).encode()).hexdigest()
