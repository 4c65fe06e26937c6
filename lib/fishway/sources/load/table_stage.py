"""One table's files into `staged`, each row with its origin, and checked against each other."""

import logging
from collections import defaultdict
from collections.abc import Iterable

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.files.sheet import line_list
from fishway.files.spreadsheet import refuse
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, STREAMS, VISITS, Kind
from fishway.sources.ledger import locate, registry, row_keys
from fishway.sources.ledger.origins import Origin
from fishway.sources.load import crossing_numbers, merge, placement, staging, streams
from fishway.sources.load.crossing_numbers import CROSSINGS
from fishway.sources.read.inventory import Supply
from fishway.sources.read.records import Record, without_repeats
from fishway.sources.read.unpacking import SourceFile

log = logging.getLogger(__name__)


def distinct_records(kind: Kind, records: Iterable[Record], *, has_ids: bool = False) -> list[Record]:
    """One record for each key of each file. Rows that disagree, in a file or between files, are faults.

    Crossings are compared between files only once they have ids, since each crew has its own numbers.
    """
    by_file = defaultdict(list)
    for record in records:
        by_file[record.file.origin].append(record)
    distinct = []
    for rows in by_file.values():
        kept = without_repeats(kind, rows)
        if len(kept) < len(rows):
            _warn_of_repeats(kind, rows, kept)
        distinct += kept
    if len(by_file) > 1 and (has_ids or kind != CROSSINGS):
        without_repeats(kind, distinct)
    return distinct


def _warn_of_repeats(kind: Kind, rows: list[Record], kept: list[Record]) -> None:
    first = {id(record) for record in kept}
    lines = defaultdict(list)
    for record in rows:
        if id(record) not in first and not record.file.is_published and not record.sheet.faults:
            lines[record.sheet.label].append(record.line)
    is_fish = kind == CREW_OBSERVATIONS
    key = {CREW_OBSERVATIONS: "species, date and place", VISITS: "visit"}.get(kind, ", ".join(kind.key))
    for label, numbers in lines.items():
        repeat = f"{len(numbers):,} rows repeat" if len(numbers) > 1 else "1 row repeats"
        noun = "observation" if is_fish else "row"
        log.warning(
            f"{label}: {repeat} the {key} of an earlier row, and the repeats count as one {noun} with it: "
            f"{line_list(numbers)}."
        )


def placed_records(conn: db.Connection, kind: Kind, records: list[Record]) -> list[Record]:
    """The records with their coordinates snapped to streams. Two points can snap to one position."""
    if not any(record.point for record in records):
        return records
    return distinct_records(kind, placement.snapped(conn, records))


def stage(
    conn: db.Connection,
    kind: Kind,
    supply: Supply,
    records: list[Record],
    owners: dict[SourceFile, Origin],
    limit: set[str] | None,
    label: str,
) -> int:
    """Fill `staged` and `given`, and define `incoming`. Returns the number of keys given.

    Args:
        owners: The origin of each file.
        limit: If not None, the rows of a source that lie in other groups are left out.
        label: What to call the files in a message.
    """
    merge.create_stage(conn, kind, owners[supply.files[0]])
    for layer in supply.layers:
        from fishway.sources.load.layer_staging import stage_layer

        if layer.rows is None or layer.rows > 10_000:
            log.info("Reading %s", layer.label)
        merge.stage_for(conn, owners[layer.file])
        stage_layer(conn, kind, layer)
    refuse([fault for _, sheet in supply.sheets for fault in sheet.faults], "")
    if records:
        _stage_records(conn, kind, supply, records, owners)
    if supply.layers:
        _check_blank_keys(conn, kind, label)
        _check_polygons(conn, kind, label)
    if not kind.is_fix:
        # Without statistics the planner takes a group's rows to be few, and loops over them.
        known = [column for column in kind.columns if column in (*kind.key, GROUP)]
        conn.execute(sql.SQL("ANALYZE staged ({})").format(sql.SQL(", ").join(map(sql.Identifier, known))))
    if limit is not None and not kind.is_fix:
        _keep_groups(conn, kind, limit)
    count = merge.list_given(conn, kind)
    if not kind.is_fix:
        _drop_repeats(conn, kind, label, has_several_origins=len(set(owners.values())) > 1)
    if kind is STREAMS:
        streams.define_incoming(conn, label)
    else:
        merge.define_incoming(conn, kind)
    return count


def _stage_records(
    conn: db.Connection, kind: Kind, supply: Supply, records: list[Record], owners: dict[SourceFile, Origin]
) -> None:
    if kind == CROSSINGS:
        supplied = defaultdict(list)
        for record in records:
            supplied[owners[record.file]].append(record)
        numbered = crossing_numbers.with_ids(conn, supplied).values()
        records = distinct_records(kind, (record for rows in numbered for record in rows), has_ids=True)
        refuse([fault for _, sheet in supply.sheets for fault in sheet.faults], "")
    own = [record for record in records if not record.file.is_published]
    if own and kind is not VISITS:
        placement.warn_of_unmatched(conn, kind, own, registry.loaded_groups(conn))
    rows = [
        record.values
        | {"origin_id": owners[record.file].id, "sheet": record.sheet.label, "line": record.line}
        for record in records
    ]
    staging.stage_records(conn, merge.staged_kind(kind), rows)
    if kind.is_fix and "geom" in kind.columns:  # a fix is kept exactly as it is staged
        conn.execute(sql.SQL("UPDATE staged SET geom = ST_SetSRID(geom, {})").format(locate.srid(conn)))


def _check_blank_keys(conn: db.Connection, kind: Kind, label: str) -> None:
    if len(kind.key) == 1:
        blanks = sql.SQL("SELECT count(*) FROM staged WHERE {} IS NULL").format(sql.Identifier(kind.key[0]))
        if count := db.value(conn, blanks):
            raise UsageError(f"{label}: {count:,} rows have no {kind.key[0]}.")


def _drop_repeats(conn: db.Connection, kind: Kind, label: str, *, has_several_origins: bool) -> None:
    """Where a key may have several rows, one file's are all kept, and only another file's copies go."""
    column = sql.Identifier(kind.key[0])
    if kind.is_unique:
        repeated = db.query("sources/load/repeated_keys", column=column, counted=sql.SQL("*"))
        if db.value(conn, repeated) is None:
            return
        keys = sql.SQL("SELECT {} FROM staged GROUP BY 1 HAVING count(*) > 1").format(column)
        conn.execute(row_keys.query("drop_repeats", kind, keys=keys, copy="ctid"))
    elif has_several_origins:
        shared = sql.SQL("SELECT key FROM given GROUP BY 1 HAVING count(*) > 1")
        conn.execute(row_keys.query("drop_repeats", kind, keys=shared, copy="origin_id"))
        # Two downloads may each hold a piece of one road or lake, but not of one point.
        if kind.name not in merge.POINT_TABLES and not kind.name.startswith("pscis_"):
            return
        repeated = db.query(
            "sources/load/repeated_keys", column=column, counted=sql.SQL("DISTINCT origin_id")
        )
    else:
        return
    if found := [str(value) for (value,) in conn.execute(repeated)]:
        raise UsageError(
            f"{label}: rows that differ have the same {kind.key[0]}, such as {', '.join(found)}."
        )


def _check_polygons(conn: db.Connection, kind: Kind, label: str) -> None:
    others = "SELECT count(*) FROM staged WHERE ST_Dimension(geom) < 2 AND NOT ST_IsEmpty(geom)"
    if kind.name.endswith("_poly") and "geom" in kind.columns and (count := db.value(conn, others)):
        raise UsageError(f"{label} is taken for {kind.name}, but {count:,} of its rows are not polygons.")


def _keep_groups(conn: db.Connection, kind: Kind, groups: set[str]) -> None:
    """Rows with a group code were left out as they were read; this is for the rest."""
    if kind.located_by == "nearest":
        conn.execute(
            sql.SQL(
                "DELETE FROM staged s WHERE NOT (SELECT {} FROM (SELECT ST_SetSRID(s.geom, {}) AS geom) t)"
            ).format(locate.is_near(conn, groups), locate.srid(conn))
        )
    elif kind.located_by or GROUP in kind.columns:
        inside = locate.located(conn, kind, locate.staged_rows(kind), groups)
        row_keys.temporary(conn, "others", inside)
        outside = sql.SQL("DELETE FROM staged t WHERE NOT EXISTS (SELECT FROM others i WHERE i.place = {})")
        conn.execute(outside.format(row_keys.key_of(kind)))
