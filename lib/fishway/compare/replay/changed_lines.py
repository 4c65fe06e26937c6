"""The phases `break` and `access`, run in full once, and after that only on the lines that can differ.

This is exact while defects reach those phases only by way of `Marks`, as tests/compare/test_replay.py checks.
"""

from typing import NamedTuple

import numpy as np

from fishway.compare.replay.variants import NO_ROWS, on_lines
from fishway.model.access import TOLERANCE_M
from fishway.model.barrier_sets import CROSSINGS
from fishway.model.group import Group
from fishway.model.segments import cut_streams
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.stages import Tables, apply
from fishway.table import Column, Table, concat, is_in, kinds_of


class Marks(NamedTuple):
    """The points that cut, close or label the streams. Equal tables are the very same ones."""

    access_sets: Table
    structure_sets: Table
    fish: Table


class Reworked:
    """Keeps the results for the first `kept` different marks."""

    def __init__(self, inputs: Tables, kept: int) -> None:
        self._inputs, self._kept = inputs, kept
        self._results: dict[Marks, tuple[Table, Table]] = {}

    def streams_and_access(self, group: Group, marks: Marks) -> tuple[Table, Table]:
        if marks in self._results:
            return self._results[marks]
        if self._results:
            streams, access = self._from_the_first(group, marks)
        else:
            streams = self._cut(group, self._inputs["features"], marks)
            access = self._access(group, streams, marks)
        if len(self._results) < self._kept:
            self._results[marks] = streams, access
        return streams, access

    def _from_the_first(self, group: Group, marks: Marks) -> tuple[Table, Table]:
        first_marks, (streams, access) = next(iter(self._results.items()))
        closed, labelled, fish = map(_unmatched, first_marks, marks)
        is_crossing = labelled.barrier_set == CROSSINGS  # the one set of structures that cuts
        to_cut = concat(closed, labelled.take(is_crossing), fish).blue_line_key
        to_judge = np.union1d(to_cut, _lines_above(streams, concat(closed, labelled.take(~is_crossing))))

        if len(features := on_lines(self._inputs["features"], to_cut)):
            streams = _with_lines_of(self._cut(group, features, marks), streams)
        if len(affected := on_lines(streams, to_judge)):
            access = _with_lines_of(self._access(group, affected, marks), access)
        return streams, access

    def _cut(self, group: Group, features: Table, marks: Marks) -> Table:
        names = ("feature_attributes", "waterbodies", "observations", "known_habitat")
        sets = on_lines(concat(marks.structure_sets, marks.access_sets), features.blue_line_key)
        return cut_streams(group, features, sets=sets, **{name: self._inputs[name] for name in names})

    def _access(self, group: Group, streams: Table, marks: Marks) -> Table:
        # Fish turn an access code of 1 into 2, which counts the same. Otherwise they, known habitat and the
        # set of all crossings only fill lists that are not compared.
        no_fish = self._inputs["observations"].take(NO_ROWS)
        structures = marks.structure_sets.take(marks.structure_sets.barrier_set != CROSSINGS)
        given = {
            "streams": streams,
            "barrier_sets": concat(structures, marks.access_sets),
            "observations": no_fish,
            "observations_above": no_fish,
            "known_habitat": self._inputs["known_habitat"].take(NO_ROWS),
        }
        access = apply(PHASES["access"], group, given)["streams_access"]
        return access.assign(blue_line_key=streams.blue_line_key)


def _unmatched(one: Table, other: Table) -> Table:
    """The rows of either table that have no like in the other."""
    if one is other:
        return one.take(NO_ROWS)
    both = concat(one, other)
    example, kind = kinds_of(*both.columns.values())
    in_one, in_other = (np.bincount(part, minlength=len(example)) for part in np.split(kind, [len(one)]))
    return both.take(example[in_one != in_other])


def _lines_above(streams: Table, barriers: Table) -> Column:
    """The lines on which some segment has one of the barriers below it."""
    if not len(barriers):
        return NO_ROWS
    segments, at_barriers = positions(streams, barriers)
    return streams.blue_line_key[downstream(segments, at_barriers, TOLERANCE_M, inclusive=True).any()]


def _with_lines_of(new: Table, old: Table) -> Table:
    """`old`, with the rows of `new` in place of its own on the lines that `new` has. Both go by line."""
    both = concat(old, new)
    is_kept = np.concatenate([~is_in(old.blue_line_key, new.blue_line_key), np.ones(len(new), dtype=bool)])
    rows = np.flatnonzero(is_kept)
    return both.take(rows[np.argsort(both.blue_line_key[rows], kind="stable")])
