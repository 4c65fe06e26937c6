"""Replace one group's rows of one stage, with the record of what made them, in one transaction."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db, waits
from fishway.config.bundle import BUILT_SOURCES, STRUCTURE_SETS
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.state import Stored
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


@dataclass(frozen=True)
class Slice:
    """One group's rows of one stage, from the moment that work on them began."""

    conn: db.Connection
    run: Run
    wsg: str
    stage: str
    started: float = field(default_factory=time.perf_counter)

    @property
    def schema(self) -> str:
        return self.run.cfg.schema

    @property
    def in_the_group(self) -> sql.Composed:
        return sql.SQL("watershed_group_code = {}").format(self.wsg)

    def replace(self, tables: Mapping[str, Table], digests: Digests) -> None:
        """Replace every row. `tables` may still be in the making: the old rows go before any is asked for."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return waits.in_turn(partial(self._replace, tables, digests, claims=attempt > 1))
            except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
                if attempt == _ATTEMPTS:
                    raise

    def _replace(self, tables: Mapping[str, Table], digests: Digests, *, claims: bool) -> None:
        conn, names = self.conn, layout.STAGE_TABLES[self.stage]
        with conn.transaction():
            _delete_rows(conn, self.schema, self.wsg, self.stage)
            check_owner(conn, self.run.cfg)  # the schema may have been handed over since this run began
            for name in names:
                if claims:
                    _claim(conn, self.schema, name, tables[name])
                write_table(conn, self.schema, name, tables[name].assign(watershed_group_code=self.wsg))
            counts = {name: _built_rows(name, tables[name]) for name in names}
            cuts = cuts_digest(tables["barrier_sets"]) if self.stage == "model" else None
            self.record(digests, counts, cuts, is_whole=True)

    def record(self, digests: Digests, counts: dict[str, int], cuts: str | None, *, is_whole: bool) -> None:
        """Say what the rows were made from, in the transaction that writes them."""
        state = {
            "wsg": self.wsg,
            "stage": self.stage,
            "fingerprint": fingerprints.fingerprint(digests),
            "inputs": Jsonb(digests),
            "row_counts": Jsonb(counts),
            "bundle": self.run.cfg.name,
            "bundle_digest": self.run.cfg.digest,
            "model_version": fingerprints.MODEL_VERSION,
            "sources": Jsonb(self.run.catalogue.origins),
            "seconds": time.perf_counter() - self.started,
            "cuts": cuts,
            "is_whole": is_whole,
        }
        self.conn.execute(db.query("pipeline/state_upsert", schema=self.schema), state)


class Amendment(NamedTuple):
    target: Slice
    stored: Stored
    digests: Digests  # what the slice rests on afterwards


def amend_slices(amendments: list[Amendment], write: Callable[[], dict[str, int]]) -> None:
    """Change some rows of slices and keep the rest. `write` returns how many rows each slice gained, by table."""
    conn, run = amendments[0].target.conn, amendments[0].target.run

    def attempt() -> None:
        with conn.transaction():
            _set_writing(conn, "on")
            gained = write()
            check_owner(conn, run.cfg)
            for target, stored, digests in amendments:
                counts = {name: count + gained.get(name, 0) for name, count in stored.row_counts.items()}
                target.record(digests, counts, stored.cuts, is_whole=False)

    waits.in_turn(attempt)


def cuts_digest(barrier_sets: Table) -> str:
    """Of the barriers that close streams, and of where the structures are whatever their statuses."""
    cutting = barrier_sets.take(~is_in(barrier_sets.barrier_set, (*STRUCTURE_SETS, "remediations")))
    digest = hashlib.sha256()
    for _, column in sorted(cutting.columns.items()):
        is_text = column.dtype == object
        digest.update(json.dumps(column.tolist()).encode() if is_text else column.astype(float).tobytes())
    return digest.hexdigest()[:16]


def remove_slice(conn: db.Connection, schema: str, wsg: str, stage: str) -> None:
    """Delete a group's rows of one stage, and the record of them."""
    with locks.holding(conn, schema, wsg), conn.transaction():
        _delete_rows(conn, schema, wsg, stage)
        statement = sql.SQL("DELETE FROM {}.wsg_state WHERE watershed_group_code = %s AND stage = %s")
        conn.execute(statement.format(sql.Identifier(schema)), [wsg, stage])


def _set_writing(conn: db.Connection, value: str) -> None:
    """While it is on, what this transaction writes does not count as an edit by hand."""
    conn.execute("SELECT set_config('fishway.writing', %s, true)", [value])


def _delete_rows(conn: db.Connection, schema: str, wsg: str, stage: str) -> None:
    _set_writing(conn, "on")
    for name in layout.STAGE_TABLES[stage]:
        statement = sql.SQL("DELETE FROM {} WHERE watershed_group_code = %s AND {}")
        conn.execute(statement.format(sql.Identifier(schema, name), layout.slice_filter(name)), [wsg])


def _claim(conn: db.Connection, schema: str, name: str, table: Table) -> None:
    """Take over rows that have moved here from a neighbour, which then counts as missing."""
    if key := _PROVINCE_WIDE_KEYS.get(name):
        statement = sql.SQL("DELETE FROM {} WHERE {} = ANY (%s)")
        _set_writing(conn, "off")
        conn.execute(
            statement.format(sql.Identifier(schema, name), sql.Identifier(key)), [table[key].tolist()]
        )
        _set_writing(conn, "on")


def _built_rows(name: str, table: Table) -> int:
    if name != "barriers":
        return len(table)
    own = table.attributes[~is_in(table.barrier_source, BUILT_SOURCES)]
    return len(table) - sum("source_table" not in json.loads(text or "{}") for text in own.tolist())
