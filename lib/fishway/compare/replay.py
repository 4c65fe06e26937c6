"""Modelling a group again in memory with some of bcfishpass's defects switched on. Nothing is written."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from types import MethodType
from typing import Any, NamedTuple, cast

import numpy as np
from pydantic import BaseModel

from fishway import db
from fishway.compare.sides import POSITION, Segments, is_mapping_code
from fishway.config import Config, defect_switches
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.declarations import RULE_PHASES, Phase, stage_inputs
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.phase_rules import RULES
from fishway.pipeline.stages import Tables, apply
from fishway.table import Table, coalesce, concat, is_in, matching_pairs

Defects = frozenset[str]  # the labels of the corrections that are undone

_RESULTS = ("streams_access", "streams_habitat", "streams_mapping_code")
_FISH = ("observations", "observations_above", "known_habitat")
_NO_ROWS = np.zeros(0, dtype=np.int64)
_KEPT = 2  # results of each phase: with no defect and with all, one of which most other runs match
# Every group above a river's mouth needs the same barriers from it, so a process keeps them while the sources
# stay as they are: {state of the sources: {(group, the sets of defects): a table for each set}}.
_barriers_passed_on: dict[str, dict[tuple[str, tuple[Defects, ...]], list[Table]]] = {}


class _Watched:
    """Stands in for a bundle, or a part of one, and notes each setting that is read through it."""

    def __init__(self, part: BaseModel, read: dict[str, Any], prefix: str = "") -> None:
        self._part, self._read, self._prefix = part, read, prefix

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._part, name)
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self)  # so that what the method reads is noted
        if isinstance(value, BaseModel):
            self._read[f"{self._prefix}{name}.__class__"] = type(value)  # another bundle may have none
            return _Watched(value, self._read, f"{self._prefix}{name}.")
        self._read[self._prefix + name] = value
        return value


class _Result(NamedTuple):
    """What a phase made, and from what."""

    settings: dict[str, Any]
    given: Tables
    made: Tables


class _Phases:
    """One group's phases. A phase runs again only if a setting or a table that it reads differs."""

    def __init__(self, conn: db.Connection, run: Run, wsg: str, stages: Sequence[str]) -> None:
        self.run, self.wsg = run, wsg
        self.phases = [phase for phase in RULE_PHASES if phase.stage in stages]
        made = {name for phase in self.phases for name in phase.writes}
        names = dict.fromkeys(name for stage in stages for name in stage_inputs(stage) if name not in made)
        self.inputs, _ = read_inputs(conn, run, wsg, names)
        self._results: dict[str, list[_Result]] = defaultdict(list)
        self._versions: dict[str, list[Table]] = defaultdict(list)

    def tables(self, defects: Defects, **given: Table) -> Tables:
        """The inputs, with `given` in place of some, and all that is made of them."""
        cfg = defect_switches.undone(
            self.run.cfg, [each.name for each in defect_switches.every() if each.label in defects]
        )
        tables = self.inputs | self._shared(given)
        for phase in self.phases:
            tables |= self._made(phase, cfg, self._needed(phase, tables))
        return tables

    def _needed(self, phase: Phase, tables: Tables) -> Tables:
        """What a phase reads, less what cannot change a compared value and so need not make it run again."""
        given = {name: tables[name] for name in phase.reads}
        if phase.name == "access":  # fish only turn an access code of 1 into 2, and fill lists
            return given | self._shared({name: given[name].take(_NO_ROWS) for name in _FISH}, "no ")
        if phase.name in ("classify", "connect"):
            codes = [name for name in given["streams_access"].columns if name.startswith("access_")]
            return given | self._shared({"streams_access": given["streams_access"].select(*codes)}, "codes ")
        return given

    def _made(self, phase: Phase, cfg: Config, given: Tables) -> Tables:
        results = self._results[phase.name]
        for earlier in results:
            if all(given[name] is earlier.given[name] for name in given) and all(
                attrgetter(key)(cfg) == value for key, value in earlier.settings.items()
            ):
                return earlier.made
        is_kept = len(results) < _KEPT
        settings: dict[str, Any] = {}
        watched = cast(Config, _Watched(cfg, settings)) if is_kept else cfg
        with _quiet(phase):
            made = self._shared(apply(phase, replace(self.run.group(self.wsg), cfg=watched), given))
        if is_kept:
            results.append(_Result(settings, given, made))
        return made

    def _shared(self, tables: Tables, use: str = "") -> Tables:
        """A table that came out as it did before, for the same use, is replaced by that very table."""
        shared = {}
        for name, table in tables.items():
            versions = self._versions[use + name]
            same = [each for each in versions if _are_equal(table, each)]
            shared[name] = same[0] if same else table
            if not same and len(versions) < _KEPT:
                versions.append(table)
        return shared


@contextmanager
def _quiet(phase: Phase) -> Iterator[None]:
    """What a phase has to say was said when the group was modelled. Other threads may still be modelling."""
    logger, thread = logging.getLogger(RULES[phase.name].__module__), threading.get_ident()

    def is_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(is_another_thread)
    try:
        yield
    finally:
        logger.removeFilter(is_another_thread)


def _are_equal(one: Table, other: Table) -> bool:
    return one.columns.keys() == other.columns.keys() and all(
        np.array_equal(column, other[name], equal_nan=column.dtype.kind == other[name].dtype.kind == "f")
        for name, column in one.columns.items()
    )


def replay(
    conn: db.Connection, run: Run, wsg: str, columns: list[str], variants: Sequence[Defects], lines: set[int]
) -> Iterator[Segments]:
    """Yield the group's segments as its bundle makes them, and then as each set of defects would.

    The barriers of the groups below are made again too, since a defect there closes or labels stream here.

    Args:
        columns: The compared columns to give.
        variants: The sets of defects to switch on.
        lines: The blue line keys whose segments are wanted.
    """
    every = (frozenset[str](), *variants)
    phases = _Phases(conn, run, wsg, ("barriers", "model"))
    stored = phases.inputs["other_barriers"]
    users_own = stored.take(~is_in(stored.barrier_source, BUILT_SOURCES))
    below = _barriers_below(conn, run, wsg, every)
    plain: Tables = {}
    for number, defects in enumerate(every):
        built = [barriers[number].select(*stored.columns) for barriers in below]
        tables = phases.tables(defects, other_barriers=concat(users_own, *built))
        if not plain:
            plain, plain_segments = tables, _segments(tables, columns, lines)
        is_plain = all(tables[name] is plain[name] for name in ("streams", *_RESULTS))
        yield plain_segments if is_plain else _segments(tables, columns, lines)


def _barriers_below(
    conn: db.Connection, run: Run, wsg: str, variants: tuple[Defects, ...]
) -> list[list[Table]]:
    """For each group below and each set of defects, the barriers that lie on this group's way down."""
    sources = f"{run.cfg.digest} {run.assumed_species} {run.catalogue.signals}"
    if sources not in _barriers_passed_on:
        _barriers_passed_on.clear()
    kept = _barriers_passed_on.setdefault(sources, {})
    below = []
    drainage = conn.execute(db.query("compare/ways_down", schema=run.cfg.schema), [wsg]).fetchall()
    for lower, lines, tops, lines_of_any_group in drainage:
        if (lower, variants) not in kept:
            phases = _Phases(conn, run, lower, ("barriers",))
            made = (phases.tables(defects)["barriers"] for defects in variants)
            kept[lower, variants] = [
                each.take(is_in(each.blue_line_key, lines_of_any_group)) for each in made
            ]
        below.append([_up_to(barriers, lines, tops) for barriers in kept[lower, variants]])
    return below


def _up_to(barriers: Table, lines: list[int], tops: list[float]) -> Table:
    row, line = matching_pairs(barriers.blue_line_key, np.array(lines))
    return barriers.take(row[barriers.downstream_route_measure[row] <= np.array(tops)[line]])


def _segments(tables: Tables, columns: list[str], lines: set[int]) -> Segments:
    wanted = is_in(tables["streams"].blue_line_key, lines)
    results = {name: column for table in _RESULTS for name, column in tables[table].columns.items()}
    codes = [coalesce(results[name][wanted], "" if is_mapping_code(name) else 0).tolist() for name in columns]
    positions = [tables["streams"][name][wanted].tolist() for name in POSITION]
    return Segments(columns, list(zip(*positions, zip(*codes, strict=True), strict=True)), "")
