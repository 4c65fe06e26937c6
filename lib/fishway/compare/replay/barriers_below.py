"""The barriers on a group's way down, under each set of defects, since those close or label its streams."""

from dataclasses import replace

import numpy as np

from fishway import db
from fishway.compare.replay.barrier_variants import BarrierVariants
from fishway.compare.replay.variants import Defects, inputs_of, on_lines
from fishway.config import Config
from fishway.pipeline.inputs.run import Run
from fishway.table import Table, matching_pairs

# Every group above a river's mouth needs the same barriers from it, so a process keeps them while the sources
# stay as they are: {state of the sources: {(group, defects): its barriers on lines that others drain by}}.
_passed_on: dict[str, dict[tuple[str, Defects], Table]] = {}


class BarriersBelow:
    def __init__(self, conn: db.Connection, run: Run, wsg: str) -> None:
        self._conn, self._run, self._wsg = conn, run, wsg
        sources = f"{run.cfg.digest} {run.assumed_species} {run.catalogue.signals}"
        if sources not in _passed_on:
            _passed_on.clear()
        self._kept = _passed_on.setdefault(sources, {})
        self._ways_down = conn.execute(db.query("compare/ways_down", schema=run.cfg.schema), [wsg]).fetchall()
        self._own_lines = self._lines_drained_by(wsg)

    def make(self, bundles: dict[Defects, Config]) -> None:
        """Make those that are not kept yet, with one group's inputs in memory at a time."""
        for lower, _, _ in self._ways_down:
            if missing := [defects for defects in bundles if (lower, defects) not in self._kept]:
                inputs = inputs_of(self._conn, self._run, lower, "barriers")
                variants = BarrierVariants(inputs, self._lines_drained_by(lower))
                for defects in missing:
                    group = replace(self._run.group(lower), cfg=bundles[defects])
                    self._kept[lower, defects] = variants.barriers(group)

    def of(self, defects: Defects) -> list[Table]:
        """A table for each group below, once they are made."""
        return [_up_to(self._kept[lower, defects], lines, tops) for lower, lines, tops in self._ways_down]

    def pass_on(self, defects: Defects, own_barriers: Table) -> None:
        """Keep what the groups above will need of this one's barriers."""
        if self._own_lines:
            self._kept[self._wsg, defects] = on_lines(own_barriers, self._own_lines)

    def _lines_drained_by(self, wsg: str) -> list[int]:
        return db.value(self._conn, db.query("compare/lines_drained_by", schema=self._run.cfg.schema), [wsg])


def _up_to(barriers: Table, lines: list[int], tops: list[float]) -> Table:
    row, line = matching_pairs(barriers.blue_line_key, np.array(lines))
    return barriers.take(row[barriers.downstream_route_measure[row] <= np.array(tops)[line]])
