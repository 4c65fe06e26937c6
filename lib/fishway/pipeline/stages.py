"""One stage of one group: read its inputs from one snapshot, run its phases in memory, replace its slice."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np
from psycopg import sql

from fishway import db
from fishway.model.branches import upstream_lists
from fishway.model.crossing_reports import crossing_reports
from fishway.model.group import Group
from fishway.model.totals import Totals
from fishway.pipeline import fingerprints, inputs, layout, locks
from fishway.pipeline.declarations import RULE_PHASES, Phase, stage_inputs
from fishway.pipeline.inputs import Digests
from fishway.pipeline.run import Run
from fishway.pipeline.slices import replace_slice, stored_segments
from fishway.pipeline.state import read_fingerprints
from fishway.table import Table, is_in
from fishway.table_io import read_table

log = logging.getLogger(__name__)
Tables = dict[str, Table]


class Timings(dict[str, float]):
    """Seconds by phase."""

    @contextmanager
    def of(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[phase] = self.get(phase, 0) + time.perf_counter() - start


def run_stage(conn: db.Connection, run: Run, stage: str, wsg: str) -> Timings:
    timings = Timings()
    with locks.holding(conn, run.cfg.schema, wsg):
        if stage == "totals":
            tables, digests = _totals(conn, run, wsg, timings)
        else:
            with timings.of("load"):
                tables, digests = read_inputs(conn, run, wsg, stage_inputs(stage))
            digests = fingerprints.with_settings(run, stage, wsg, digests)
            run_phases(run.group(wsg), stage, tables, timings)
        with timings.of("persist"):
            store(conn, run, stage, wsg, tables, digests, sum(timings.values()))
    return timings


def run_phases(group: Group, stage: str, tables: Tables, timings: Timings | None = None) -> None:
    """Add what a stage's phases make to `tables`. Nothing here touches the database."""
    for phase in RULE_PHASES:
        if phase.stage == stage:
            with (Timings() if timings is None else timings).of(phase.name):
                tables |= apply(phase, group, tables)


def apply(phase: Phase, group: Group, tables: Tables) -> Tables:
    module, _, function = phase.rule.partition(".")
    rule = getattr(import_module(f"fishway.model.{module}"), function)
    made = rule(group, **{name: tables[name] for name in phase.reads})
    return {name: made[name] for name in phase.writes}


def store(
    conn: db.Connection, run: Run, stage: str, wsg: str, tables: Tables, digests: Digests, seconds: float
) -> None:
    if stage == "model":
        streams, access, habitat = (tables[name] for name in ("streams", "streams_access", "streams_habitat"))
        evidence = (tables[name] for name in ("barrier_sets", "observations", "waterbodies", "meeting_codes"))
        tables = crossing_reports(run.group(wsg), streams, access, habitat, *evidence) | stored_segments(
            run.cfg, streams, access, habitat, tables["streams_mapping_code"]
        )
    replace_slice(conn, run, wsg, stage, tables, digests, seconds)


# The streams last read. A group's model often follows its barriers in the same process.
_last_features: dict[tuple[str, str], tuple[Table, Digests]] = {}


def read_inputs(conn: db.Connection, run: Run, wsg: str, names: Iterable[str]) -> tuple[Tables, Digests]:
    """The inputs, and the digests of exactly the rows that were read."""
    global _last_features
    key = (wsg, inputs.signal(run, "features"))
    found = {"features": features} if (features := _last_features.get(key)) else {}
    _last_features = {}
    with db.snapshot(conn):
        found = {name: found.get(name) or _read_input(conn, run, wsg, name) for name in names}
    if "features" in found:
        _last_features = {key: found["features"]}
    inputs.remember(conn, run, {(wsg, name): digests for name, (_, digests) in found.items()})
    digests = {key: digest for _, its_digests in found.values() for key, digest in its_digests.items()}
    return {name: table for name, (table, _) in found.items()}, digests


def _read_input(conn: db.Connection, run: Run, wsg: str, name: str) -> tuple[Table, Digests]:
    table = read_table(conn, inputs.hashed_rows(run, name), inputs.parameters(run) | {"wsgs": [wsg]})
    hashes: dict[str | None, list[int]] = {}
    origins = table.origin.tolist() if name in inputs.BY_ORIGIN else [None] * len(table)
    for origin, row_hash in zip(origins, table.row_hash.tolist(), strict=True):
        hashes.setdefault(origin, []).append(row_hash)
    digests = {
        inputs.digest_key(name, origin): inputs.digest_of(len(of), sum(of)) for origin, of in hashes.items()
    }
    # In order of their hashes, rows come the same way however the source table happens to store them.
    if name != "features":
        table = table.take(np.argsort(table.row_hash))
    return table.drop("row_hash", "wsg", "origin"), digests


def _totals(conn: db.Connection, run: Run, wsg: str, timings: Timings) -> tuple[Tables, Digests]:
    cfg, schema = run.cfg, sql.Identifier(run.cfg.schema)
    reaches = "".join(f", x.{name}" for name in layout.model_lists(cfg))
    lists = "".join(f", {name}" for name in upstream_lists(cfg))
    with db.snapshot(conn), timings.of("totals"):
        stored = read_fingerprints(conn, run)
        modelled = [code for code in run.above[wsg] if code in run.methods and ("model", code) in stored]
        own = read_table(
            conn, db.query("pipeline/totals_crossings", schema=cfg.schema, reaches=sql.SQL(reaches)), [wsg]
        )
        own = own.sort("aggregated_crossings_id")
        inflows = read_table(
            conn, sql.SQL("SELECT * FROM {}.wsg_drainage WHERE below_group_code = %s").format(schema), [wsg]
        )
        inflows = inflows.take(is_in(inflows.watershed_group_code, run.methods))
        is_reached = np.isin(own.blue_line_key, inflows.blue_line_key).any()
        branches = db.query("pipeline/totals_branches", schema=cfg.schema, lists=sql.SQL(lists))
        totals = Totals(run.group(wsg), own, read_table(conn, branches, [modelled if is_reached else []]))
        parts = read_table(
            conn,
            sql.SQL("SELECT * FROM {}.upstream_parts WHERE aggregated_crossings_id = ANY (%b)").format(
                schema
            ),
            [totals.ids_needed()],
        )
        table = totals.table(parts.take(is_in(parts.watershed_group_code, [wsg, *modelled])), inflows)
    return {"crossings_totals": table}, fingerprints.totals_digests(run, wsg, stored)
