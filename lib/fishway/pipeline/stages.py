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
from fishway.pipeline.inputs.queries import RESULTS
from fishway.pipeline.inputs.reading import Inputs, digests_of, each_input
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.overlap import Handover, in_background
from fishway.pipeline.rules import RULES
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
    read = Inputs()
    timings = {stage: Timings() for stage in stages}
    with locks.holding(conn, run.cfg.schema, wsg):
        for number, stage in enumerate(stages):
            target = Slice(conn, run, wsg, stage)
            if stage == "totals":
                with timings[stage].of("totals"):
                    replace_totals(target)
            else:
                later = [name for each in stages[number + 1 :] for name in stage_inputs(each)]
                _run_rules(target, read, [name for name in later if name not in RESULTS], timings[stage])
    return timings


def _run_rules(target: Slice, read: Inputs, read_ahead: list[str], timings: Timings) -> None:
    """One thread reads and then writes, while this one applies the rules to what has arrived."""
    conn, run, wsg, stage = target.conn, target.run, target.wsg, target.stage
    group, names = run.group(wsg), stage_inputs(stage)
    given, made = Handover[Table](names), Handover[Table]([*layout.STAGE_TABLES[stage], "barrier_sets"])

    def read_then_write() -> None:
        given.put(each_input(conn, run, wsg, list(dict.fromkeys([*names, *read_ahead])), read))
        target.replace(made, fingerprints.with_settings(run, stage, wsg, digests_of(read, names)))

    def compute() -> Iterator[tuple[str, Table]]:
        tables: MutableMapping[str, Table] = ChainMap({}, given)  # type: ignore[arg-type]
        run_phases(group, stage, tables, timings)
        yield from to_store(group, stage, tables)

    with in_background(conn, read_then_write):
        made.put(compute())
    timings["persist"] = time.perf_counter() - target.started - sum(timings.values())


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
