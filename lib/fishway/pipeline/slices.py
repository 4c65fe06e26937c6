"""Replace one group's rows of one stage, with the record of what made them, in one transaction."""

import json
import time
from collections.abc import Mapping

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.store import layout, locks
from fishway.store.output_schema import check_owner
from fishway.table import Table, is_in
from fishway.table_io import write_table

_PROVINCE_WIDE_KEYS = {
    "barriers": "barrier_id",
    "crossings": "aggregated_crossings_id",
    "streams": "segmented_stream_id",
}
_ATTEMPTS = 3


def replace_slice(
    conn: db.Connection,
    run: Run,
    wsg: str,
    stage: str,
    tables: Mapping[str, Table],
    digests: Digests,
    started: float,
) -> None:
    """`tables` may still be in the making: the old rows are deleted before any is asked for."""
    schema = run.cfg.schema
    state = {
        "wsg": wsg,
        "stage": stage,
        "fingerprint": fingerprints.fingerprint(digests),
        "inputs": Jsonb(digests),
        "bundle": run.cfg.name,
        "bundle_digest": run.cfg.digest,
        "model_version": fingerprints.MODEL_VERSION,
        "sources": Jsonb(run.catalogue.origins),
    }
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            with conn.transaction():
                _delete_rows(conn, schema, wsg, stage)
                check_owner(conn, run.cfg)  # the schema may have been handed over since this run began
                for name in layout.STAGE_TABLES[stage]:
                    if attempt > 1:
                        _claim(conn, schema, name, tables[name])
                    write_table(conn, schema, name, tables[name].assign(watershed_group_code=wsg))
                counts = {name: _built_rows(name, tables[name]) for name in layout.STAGE_TABLES[stage]}
                state |= {"row_counts": Jsonb(counts), "seconds": time.perf_counter() - started}
                conn.execute(db.query("pipeline/state_upsert", schema=schema), state)
            return
        except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
            if attempt == _ATTEMPTS:
                raise


def remove_slice(conn: db.Connection, schema: str, wsg: str, stage: str) -> None:
    with locks.holding(conn, schema, wsg), conn.transaction():
        _delete_rows(conn, schema, wsg, stage)
        statement = sql.SQL("DELETE FROM {}.wsg_state WHERE watershed_group_code = %s AND stage = %s")
        conn.execute(statement.format(sql.Identifier(schema)), [wsg, stage])


def _delete_rows(conn: db.Connection, schema: str, wsg: str, stage: str) -> None:
    conn.execute("SET LOCAL fishway.writing = on")  # or it would count as an edit by hand
    for name in layout.STAGE_TABLES[stage]:
        statement = sql.SQL("DELETE FROM {} WHERE watershed_group_code = %s AND {}")
        conn.execute(statement.format(sql.Identifier(schema, name), layout.slice_filter(name)), [wsg])


def _claim(conn: db.Connection, schema: str, name: str, table: Table) -> None:
    """Take over rows that have moved here from a neighbour, which then counts as missing."""
    if key := _PROVINCE_WIDE_KEYS.get(name):
        statement = sql.SQL("DELETE FROM {} WHERE {} = ANY (%s)")
        conn.execute(
            statement.format(sql.Identifier(schema, name), sql.Identifier(key)), [table[key].tolist()]
        )


def _built_rows(name: str, table: Table) -> int:
    if name != "barriers":
        return len(table)
    own = table.attributes[~is_in(table.barrier_source, BUILT_SOURCES)]
    return len(table) - sum("source_table" not in json.loads(text or "{}") for text in own.tolist())
