"""Replace one group's rows of one stage, with the record of what made them, in one transaction."""

import numpy as np
import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline import fingerprints, layout
from fishway.pipeline.inputs import Digests
from fishway.pipeline.run import Run
from fishway.pipeline.state import slice_filter
from fishway.table import Table, first_like, is_in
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
    tables: dict[str, Table],
    digests: Digests,
    seconds: float,
) -> None:
    rows = {name: tables[name].assign(watershed_group_code=wsg) for name in layout.STAGE_TABLES[stage]}
    counts = {name: len(table) for name, table in rows.items()}
    if "barriers" in rows:
        counts["barriers"] = int(is_in(rows["barriers"].barrier_source, BUILT_SOURCES).sum())
    state = {
        "wsg": wsg,
        "stage": stage,
        "fingerprint": fingerprints.fingerprint(digests),
        "inputs": Jsonb(digests),
        "row_counts": Jsonb(counts),
        "bundle": run.cfg.name,
        "bundle_digest": run.cfg.digest,
        "model_version": fingerprints.MODEL_VERSION,
        "sources": Jsonb(run.catalogue.origins),
        "seconds": seconds,
    }
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            with conn.transaction():
                for name, table in rows.items():
                    _delete(conn, run.cfg.schema, name, wsg, table if attempt > 1 else None)
                    write_table(conn, run.cfg.schema, name, table)
                conn.execute(db.query("pipeline/state_upsert", schema=run.cfg.schema), state)
            return
        except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
            if attempt == _ATTEMPTS:
                raise


def _delete(conn: db.Connection, schema: str, name: str, wsg: str, claimed: Table | None) -> None:
    """A row that has moved here from a neighbour is `claimed` from it; the neighbour then counts as missing."""
    table = sql.Identifier(schema, name)
    statement = sql.SQL("DELETE FROM {} WHERE watershed_group_code = %s AND {}").format(
        table, slice_filter(name)
    )
    conn.execute(statement, [wsg])
    if claimed is not None and (key := _PROVINCE_WIDE_KEYS.get(name)):
        statement = sql.SQL("DELETE FROM {} WHERE {} = ANY (%s)").format(table, sql.Identifier(key))
        conn.execute(statement, [claimed[key].tolist()])


def stored_segments(cfg: Config, streams: Table, *results: Table) -> dict[str, Table]:
    """The segments, each pointing at the one stored copy of its codes and of its lists."""
    columns = Table(**{name: column for table in results for name, column in table.columns.items()})
    outcome = [*layout.FLAGS, *layout.access_columns(cfg), *cfg.habitat_columns, *layout.mapping_columns(cfg)]
    tables = {}
    for name, key, names in (
        ("segment_outcomes", "outcome_id", outcome),
        ("downstream_lists", "downstream_id", layout.downstream_lists(cfg)),
        ("upstream_lists", "upstream_id", layout.UPSTREAM_LISTS),
    ):
        first = first_like(zip(*(columns[name].tolist() for name in names), strict=True), len(columns))
        examples = np.flatnonzero(first == np.arange(len(first)))
        tables[name] = columns.select(*names).take(examples).assign(**{key: examples})
        streams = streams.assign(**{key: first})
    return tables | {"streams": streams}
