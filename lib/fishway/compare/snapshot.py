"""Loading a snapshot of bcfishpass's results, to compare with when there is no live database."""

import io
import logging
from pathlib import Path

import psycopg
import pyarrow.compute
import pyarrow.csv
from psycopg import sql

from fishway import db, waits
from fishway.compare.references.bcfishpass import SNAPSHOT_SCHEMA
from fishway.compare.sides import GROUP, POSITION, VIEW, StreamsView, is_mapping_code
from fishway.compare.snapshot_files import SnapshotFile, open_snapshot
from fishway.errors import UsageError

log = logging.getLogger(__name__)


def load_reference(
    conn: db.Connection, path: Path | str, wsgs: list[str] | None = None, *, dry_run: bool = False
) -> dict[str, int]:
    """Replace the groups that `path` holds, or those of them in `wsgs`. Returns the segments in each.

    Other groups stay. Nothing changes unless the whole file is sound, nor with `dry_run`, which only checks it.
    """
    try:
        file = open_snapshot(Path(path))
        with conn.transaction():
            conn.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [SNAPSHOT_SCHEMA])
            counts = _stage(conn, file, wsgs)
            _replace_groups(conn, file, counts, dry_run)
    except UsageError as error:
        raise UsageError(f"{error} Nothing was loaded.") from None
    return counts


def loaded_groups(conn: db.Connection) -> list[str]:
    if not db.table_exists(conn, SNAPSHOT_SCHEMA, "groups"):
        return []
    statement = sql.SQL("SELECT watershed_group_code FROM {}.groups ORDER BY 1")
    return [wsg for (wsg,) in conn.execute(statement.format(sql.Identifier(SNAPSHOT_SCHEMA)))]


def _stage(conn: db.Connection, file: SnapshotFile, wsgs: list[str] | None) -> dict[str, int]:
    """Copy the file into the temporary table `staged`, and check it there."""
    codes = [
        sql.SQL("{} text" if is_mapping_code(name) else "{} int2").format(sql.Identifier(name))
        for name in file.columns
    ]
    conn.execute(db.query("compare/snapshot_stage", codes=sql.SQL(", ").join(codes)))
    rows = 0
    try:
        with conn.cursor().copy("COPY staged FROM STDIN (FORMAT csv)") as copy:
            for batch in file.batches:
                rows += len(batch)
                if wsgs is not None:
                    batch = batch.filter(pyarrow.compute.field(GROUP).isin(wsgs))
                text = io.BytesIO()
                options = pyarrow.csv.WriteOptions(include_header=False)
                pyarrow.csv.write_csv(batch.select([GROUP, *POSITION, *file.columns]), text, options)
                copy.write(text.getvalue())
    except (psycopg.DataError, psycopg.IntegrityError) as error:
        raise UsageError(f"{file.origin} has a bad value: {error.diag.message_primary}.") from None
    if rows != file.declared_rows:
        raise UsageError(f"{file.origin} declares {file.declared_rows:,} rows, but {rows:,} could be read.")

    groups = conn.execute(db.query("compare/snapshot_counts")).fetchall()
    if repeated := [wsg for wsg, segments, distinct in groups if segments != distinct]:
        raise UsageError(f"{file.origin} has the same segment twice in {', '.join(repeated)}.")
    counts = {wsg: segments for wsg, segments, _ in groups}
    if not counts:
        raise UsageError(f"{file.origin} has no segments{' in ' + ', '.join(wsgs) if wsgs else ''}.")
    if absent := sorted(set(wsgs or ()) - set(counts)):
        log.warning("%s has no segments in %s.", file.origin, ", ".join(absent))
    return counts


def _replace_groups(conn: db.Connection, file: SnapshotFile, counts: dict[str, int], dry_run: bool) -> None:
    exists = db.table_exists(conn, SNAPSHOT_SCHEMA, VIEW)
    is_new = not exists or StreamsView.find(conn, SNAPSHOT_SCHEMA).columns != file.columns
    if is_new and (others := sorted(set(loaded_groups(conn)) - set(counts))):
        raise UsageError(
            f"{file.origin} has other species columns than the loaded snapshot of {', '.join(others)}. "
            f"To start afresh: DROP SCHEMA {SNAPSHOT_SCHEMA} CASCADE."
        )
    if dry_run:
        return
    if is_new:
        waits.lock_out_readers(conn, SNAPSHOT_SCHEMA, [VIEW, "groups"])
        conn.execute(db.query("compare/snapshot_create", schema=SNAPSHOT_SCHEMA))
    conn.execute(db.query("compare/snapshot_replace", schema=SNAPSHOT_SCHEMA))
    view = StreamsView.find(conn, SNAPSHOT_SCHEMA)
    for wsg, segments in counts.items():
        record = [wsg, segments, view.version(conn, wsg), str(file.origin.resolve())]
        conn.execute(db.query("compare/snapshot_record", schema=SNAPSHOT_SCHEMA), record)
