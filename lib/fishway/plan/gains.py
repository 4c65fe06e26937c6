"""The habitat above each crossing. Every command, file and map takes that figure from `gains`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fishway import db
from fishway.plan import reaches
from fishway.plan.area import Area
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Column, Table, is_in, lookup, objects

_CROSSINGS_BELOW = "crossings_dnstr"
# Lengths are added as whole micrometres, so that sums, and so ranks, are the same in any order.
_UNITS_PER_KM = 1e9


class Measure(NamedTuple):
    """Stream that any of the species uses at a stage: spawning, rearing or either."""

    species: tuple[str, ...]
    stage: str
    weighted: bool = False  # as status and ranks count it
    in_own_unit: bool = False  # by the area's line weights, if it has any


@dataclass(frozen=True)
class Gains:
    """A row for each structure that has habitat above it, and a column for each measure."""

    measures: Sequence[Measure]
    ids: Column
    gain: Column  # up to the next barriers
    upstream: Column

    def km(self, measure: Measure, ids: Column) -> tuple[Column, Column]:
        """For each id, the km up to the next barriers and the km in all. Both are 0 with no habitat above."""
        rows, column = lookup(ids, self.ids), self.measures.index(measure)
        gain, upstream = (np.append(sums[:, column], 0)[rows] for sums in (self.gain, self.upstream))
        return gain / _UNITS_PER_KM, upstream / _UNITS_PER_KM


def gains(area: Area, rows: Table, measures: Sequence[Measure], below: str = BARRIERS_BELOW) -> Gains:
    """The habitat of the reaches `rows` that lies above each structure in their lists `below`."""
    km = np.column_stack([_km(area, rows, measure) for measure in measures])
    is_habitat = km.sum(axis=1) > 0
    tree, ids, fragment = reaches.barrier_tree(rows.take(is_habitat), below=below)
    habitat = _sums(fragment, (km[is_habitat] * _UNITS_PER_KM).round(), len(tree))
    gain, upstream = (
        _sums(tree.barrier[1:], each[1:], len(ids)) for each in (habitat, tree.upstream(habitat))
    )
    return Gains(measures, ids, gain, upstream)


def read_gains(
    conn: db.Connection, area: Area, measures: Sequence[Measure], *, open_crossings: bool = False
) -> Gains:
    """`gains` for the whole of the area's groups, read one at a time so that a province fits in memory.

    With `open_crossings`, those that fish pass have rows too, with a gain of 0. Only on the main flow do
    those mean anything.
    """
    lists = [BARRIERS_BELOW, _CROSSINGS_BELOW] if open_crossings else [BARRIERS_BELOW]
    of_barriers, of_crossings = [], []
    for wsg in filter(area.may_have_habitat, area.wsgs):
        rows = reaches.read_reaches(conn, replace(area, wsgs=[wsg], outlet=None), lists=lists)
        of_barriers.append(gains(area, rows, measures))
        if open_crossings:
            of_crossings.append(gains(area, rows, measures, _CROSSINGS_BELOW))
    barriers, crossings = _added(measures, of_barriers), _added(measures, of_crossings)
    is_open = ~is_in(crossings.ids, barriers.ids)
    upstream = crossings.upstream[is_open]
    return _added(measures, [barriers, Gains(measures, crossings.ids[is_open], 0 * upstream, upstream)])


def _km(area: Area, rows: Table, measure: Measure) -> Column:
    if measure.weighted:
        return reaches.weighted_km(area.cfg, rows, list(measure.species), measure.stage)
    if measure.in_own_unit:
        return reaches.habitat_amount(rows, list(measure.species), measure.stage)
    return reaches.habitat_km(rows, list(measure.species), measure.stage)


def _added(measures: Sequence[Measure], parts: list[Gains]) -> Gains:
    ids = objects(sorted({id_ for part in parts for id_ in part.ids.tolist()}))
    row_of = {id_: row for row, id_ in enumerate(ids.tolist())}
    gain, upstream = np.zeros((2, len(ids), len(measures)))
    for part in parts:
        rows = [row_of[id_] for id_ in part.ids.tolist()]
        gain[rows] += part.gain
        upstream[rows] += part.upstream
    return Gains(measures, ids, gain, upstream)


def _sums(into: Column, values: Column, count: int) -> Column:
    return np.column_stack([np.bincount(into, column, count) for column in values.T]).astype(float)
