"""One group's barriers under bundles that differ in a few settings."""

from math import inf

from fishway.compare.replay.reuse import Reuse
from fishway.compare.replay.variants import NO_ROWS, on_lines
from fishway.model.barriers import structures
from fishway.model.effects import has_effect
from fishway.model.group import Group
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.stages import Tables, apply
from fishway.table import Table, concat


class BarrierVariants:
    """Structures and natural barriers do not depend on each other, so a defect in one leaves the other be."""

    def __init__(self, inputs: Tables, lines: list[int] | None = None) -> None:
        """With `lines`, only the barriers on those blue lines are wanted."""
        self._inputs, self._lines = inputs, lines
        self._reuse = Reuse(kept=inf)  # barriers take little memory
        self._no_crossings = Table()

    def barriers(self, group: Group) -> Table:
        """The barriers that close or label some stream under the group's bundle."""
        built = self._reuse.result(self._structures, group)
        natural = self._reuse.result(self._natural_barriers, group)
        standing = self._reuse.result(self._standing, group, natural_barriers=natural)
        return self._reuse.result(_together, group, standing=standing, built=built)

    def _structures(self, group: Group) -> Table:
        no_roads = self._inputs["nearby_roads"].take(NO_ROWS)  # they only describe a crossing
        crossings = apply(PHASES["crossings"], group, self._inputs | {"nearby_roads": no_roads})["crossings"]
        self._no_crossings = crossings.take(NO_ROWS)
        return structures(group, self._wanted(crossings)).drop("geom")

    def _natural_barriers(self, group: Group) -> Table:
        return self._wanted(apply(PHASES["prepare"], group, self._inputs)["natural_barriers"])

    def _standing(self, group: Group, natural_barriers: Table) -> Table:
        """All but the structures, less those that stop no fish and label nothing."""
        tables = self._inputs | {"natural_barriers": natural_barriers, "crossings": self._no_crossings}
        barriers = apply(PHASES["barriers_unify"], group, tables)["barriers"]
        matters = barriers.blocks_species.astype(bool) | has_effect(group.cfg, barriers, "labels")
        return self._wanted(barriers.drop("geom").take(matters))

    def _wanted(self, points: Table) -> Table:
        return points if self._lines is None else on_lines(points, self._lines)


def _together(_group: Group, standing: Table, built: Table) -> Table:
    return concat(standing, built)
