"""One stage of one group: read its inputs from one snapshot, run its phases in memory, replace its slice."""

import logging
import time
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.model.branches import upstream_lists
from fishway.model.crossing_reports import crossing_reports
from fishway.model.group import Group
from fishway.model.totals import Totals
from fishway.pipeline.completeness import with_unloaded
from fishway.pipeline.declarations import RULE_PHASES, Phase, stage_inputs
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.reading import each_input
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.overlap import Handover, in_background
from fishway.pipeline.rules import RULES
from fishway.pipeline.slices import replace_slice
from fishway.pipeline.state import read_fingerprints
from fishway.store import layout, locks
from fishway.store.packing import stored_segments, stored_totals, without_shared_tail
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


def run_stage(conn: db.Connection, run: Run, stage: str, wsg: str, *, model_follows: bool = False) -> Timings:
    timings, group, started = Timings(), run.group(wsg), time.perf_counter()
    with locks.holding(conn, run.cfg.schema, wsg):
        if stage == "totals":
            with timings.of("totals"):
                totals, digests = _totals(conn, run, wsg)
            with timings.of("persist"):
                replace_slice(conn, run, wsg, stage, totals, digests, started)
            return timings

        read, made = Handover[Table](stage_inputs(stage)), Handover[Table](layout.STAGE_TABLES[stage])

        def read_then_write() -> None:
            digests: Digests = {}
            read.put(
                each_input(
                    conn, run, wsg, list(read), digests, stage_inputs("model") if model_follows else ()
                )
            )
            replace_slice(
                conn, run, wsg, stage, made, fingerprints.with_settings(run, stage, wsg, digests), started
            )

        def compute() -> Iterator[tuple[str, Table]]:
            tables: MutableMapping[str, Table] = ChainMap({}, read)  # type: ignore[arg-type]
            run_phases(group, stage, tables, timings)
            yield from to_store(group, stage, tables)

        with in_background(conn, read_then_write):
            made.put(compute())
    timings["persist"] = time.perf_counter() - started - sum(timings.values())
    return timings


def run_phases(
    group: Group, stage: str, tables: MutableMapping[str, Table], timings: Timings | None = None
) -> None:
    """Add what a stage's phases make to `tables`. Nothing here touches the database."""
    timings = Timings() if timings is None else timings
    for phase in (phase for phase in RULE_PHASES if phase.stage == stage):
        with timings.of("load"):
            given = {name: tables[name] for name in phase.reads}
        with timings.of(phase.name):
            tables.update(apply(phase, group, given))


def apply(phase: Phase, group: Group, tables: Tables) -> Tables:
    """The tables that one phase makes, from those of `tables` that it reads."""
    made = RULES[phase.name](group, **{name: tables[name] for name in phase.reads})
    return {name: made[name] for name in phase.writes}


def to_store(group: Group, stage: str, tables: Mapping[str, Table]) -> Iterator[tuple[str, Table]]:
    """A stage's results as they are stored. The segments come first, since they take longest to write."""
    if stage == "barriers":
        yield from ((name, tables[name]) for name in layout.STAGE_TABLES[stage])
        return
    streams, access, habitat = (tables[name] for name in ("streams", "streams_access", "streams_habitat"))
    segments = stored_segments(group.cfg, streams, access, habitat, tables["streams_mapping_code"])
    lists = segments.pop("downstream_lists")
    yield from segments.items()
    evidence = (tables[name] for name in ("barrier_sets", "observations", "waterbodies", "meeting_codes"))
    reports = crossing_reports(group, streams, access, habitat, *evidence)
    reports |= without_shared_tail(downstream_lists=lists, crossings_context=reports["crossings_context"])
    yield from reports.items()


def _totals(conn: db.Connection, run: Run, wsg: str) -> tuple[Tables, Digests]:
    cfg = run.cfg
    reaches = sql.SQL("".join(f", x.{name}" for name in layout.model_lists(cfg)))
    lists = sql.SQL("".join(f", {name}" for name in upstream_lists(cfg)))

    def read(name: str, *params: Any, **parts: sql.SQL) -> Table:
        return read_table(conn, db.query(f"pipeline/totals_{name}", schema=cfg.schema, **parts), params)

    with db.snapshot(conn):
        stored = read_fingerprints(conn, run)
        above = run.above[wsg]
        modelled = [
            code
            for code in above
            if code in run.methods and {("model", code), ("barriers", code)} <= stored.keys()
        ]
        own = read("crossings", wsg, reaches=reaches).sort("aggregated_crossings_id")
        totals = Totals(run.group(wsg), own, read("branches", modelled, wsg, lists=lists))
        parts = read("parts", totals.needed.aggregated_crossings_id.tolist())
        inflows = read("inflows", [wsg, *modelled], np.unique(totals.needed.blue_line_key).tolist())
    parts = parts.take(is_in(parts.watershed_group_code, [wsg, *modelled]))
    table = totals.table(parts, inflows.take(is_in(inflows.watershed_group_code, above)))
    table = table.assign(totals_missing_groups=with_unloaded(run, wsg, own, table.totals_missing_groups))
    return stored_totals(cfg, table), fingerprints.totals_digests(run, wsg, stored)
