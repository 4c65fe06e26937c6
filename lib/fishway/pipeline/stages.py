"""A group's stages in full: read their inputs, run their phases in memory, and replace their slices."""

import time
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager

from fishway import db
from fishway.model.crossing_reports import crossing_reports
from fishway.model.group import Group
from fishway.pipeline.declarations import RULE_PHASES, Phase, stage_inputs
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.digest_cache import current_digests
from fishway.pipeline.inputs.reading import Inputs, digests_of, each_input
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.overlap import Handover, in_background
from fishway.pipeline.phase_rules import RULES
from fishway.pipeline.slices import Slice
from fishway.pipeline.upstream_totals import replace_totals
from fishway.store import layout, locks, sparse_sums
from fishway.store.packing import stored_segments, without_shared_tail
from fishway.table import Table

Tables = dict[str, Table]


class Timings(dict[str, float]):
    """Seconds by phase."""

    @contextmanager
    def of(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[phase] = self.get(phase, 0) + time.perf_counter() - start


def run_stage(conn: db.Connection, run: Run, stage: str, wsg: str) -> Timings:
    """Run one stage (barriers, model or totals) of one group, and return its seconds by phase."""
    return run_stages(conn, run, [stage], wsg)[stage]


def run_stages(conn: db.Connection, run: Run, stages: Sequence[str], wsg: str) -> dict[str, Timings]:
    """Run stages of one group in turn, reading each source once, and return each stage's seconds by phase."""
    timings = {stage: Timings() for stage in stages}
    with locks.holding(conn, run.cfg.schema, wsg):
        if with_rules := {stage: each for stage, each in timings.items() if stage != "totals"}:
            _run_rules(conn, run, wsg, with_rules)
        if "totals" in timings:
            with timings["totals"].of("totals"):
                replace_totals(Slice(conn, run, wsg, "totals"))
    return timings


def _run_rules(conn: db.Connection, run: Run, wsg: str, timings: dict[str, Timings]) -> None:
    """One thread reads and then writes, while this one applies the rules to what has arrived.

    A model that follows its barriers starts from those in memory, while they are being stored.
    """
    group, stages, started = run.group(wsg), list(timings), time.perf_counter()
    results = [name for stage in stages for name in layout.STAGE_TABLES[stage]]
    inputs = dict.fromkeys(name for stage in stages for name in stage_inputs(stage))
    to_read = [name for name in inputs if name not in results]
    given, made = Handover[Table](to_read), Handover[Table]([*results, "barrier_sets"])

    def read_then_write() -> None:
        read, since = Inputs(), started
        given.put(each_input(conn, run, wsg, to_read, read))
        for stage in stages:
            digests = digests_of(read, [name for name in stage_inputs(stage) if name in read])
            if just_stored := [name for name in stage_inputs(stage) if name not in read]:
                digests |= current_digests(conn, run, just_stored, [wsg])[wsg]
            digests = fingerprints.with_settings(run, stage, wsg, digests)
            Slice(conn, run, wsg, stage, since).replace(made, digests)
            since = time.perf_counter()

    def compute() -> Iterator[tuple[str, Table]]:
        tables: MutableMapping[str, Table] = ChainMap({}, given)  # type: ignore[arg-type]
        for stage in stages:
            run_phases(group, stage, tables, timings[stage])
            yield from to_store(group, stage, tables)

    with in_background(conn, read_then_write):
        made.put(compute())
    in_phases = sum(seconds for by_phase in timings.values() for seconds in by_phase.values())
    timings[stages[-1]]["persist"] = time.perf_counter() - started - in_phases


def run_phases(
    group: Group, stage: str, tables: MutableMapping[str, Table], timings: Timings | None = None
) -> None:
    """Add what a stage's phases make to `tables`. Nothing here touches the database."""
    timings = Timings() if timings is None else timings
    for phase in RULE_PHASES:
        if phase.stage == stage:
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
    results = [tables[name] for name in ("streams_access", "streams_habitat", "streams_mapping_code")]
    segments = stored_segments(group.cfg, tables["streams"], *results)
    lists = segments.pop("downstream_lists")
    yield from segments.items()
    yield "barrier_sets", tables["barrier_sets"]
    yield from stored_reports(group, tables, lists).items()


def stored_reports(group: Group, tables: Mapping[str, Table], downstream_lists: Table) -> Tables:
    """What the model says about crossings, as it is stored, with the lists that share its way to the sea."""
    results = [tables[name] for name in ("streams", "streams_access", "streams_habitat")]
    evidence = [tables[name] for name in ("barrier_sets", "observations", "waterbodies", "meeting_codes")]
    reports = crossing_reports(group, *results, *evidence)
    parts = reports["upstream_parts"]
    reports["upstream_parts"] = parts.assign(sums=sparse_sums.packed(parts.sums))
    context = reports["crossings_context"]
    return reports | without_shared_tail(downstream_lists=downstream_lists, crossings_context=context)
