"""Two editions side by side, with what each group's settings were on either side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fishway.compare import ComparisonError
from fishway.compare.changes.editions import Edition
from fishway.plan.start_points import StartPoints
from fishway.publish.basis import START_POINT_COLUMNS, Basis, GroupBasis, SpeciesBasis
from fishway.table import Table, objects


@dataclass(frozen=True)
class Pair:
    """`rules` describes the species, and stands in for the basis of a side that has none."""

    before: Edition
    after: Edition
    rules: Basis
    asked: list[str]

    @cached_property
    def species(self) -> list[str]:
        """Those asked for that both sides model."""
        shared = set(self.before.columns("streams")) & set(self.after.columns("streams"))
        if not (found := [code for code in self.asked if f"access_{code}" in shared]):
            raise ComparisonError(f"{self.after.name} and {self.before.name} have no species in common.")
        return found

    def name_of(self, code: str) -> str:
        return self.rules.species[code].name

    def basis(self, side: Edition) -> Basis:
        return side.basis or self.after.basis or self.before.basis or self.rules

    def access_list(self, side: Edition, code: str) -> str:
        """The column that lists the natural barriers below a segment, for a species."""
        species = self.basis(side).species.get(code) or self.rules.species[code]
        return f"barriers_{species.access_model}_dnstr"

    def presence(self, side: Edition, wsg: str) -> list[str]:
        """The species flagged in a group. A side that does not say is taken to agree with the other."""
        for edition in (side, self.after, self.before):
            if (group := _group(edition, wsg)) and "presence" in group.inputs:
                return group.inputs["presence"].split(",")
        return self.species

    def start_points(self, side: Edition) -> StartPoints:
        basis = self.basis(side)
        return StartPoints(_table(basis.side_channel_barriers), _table(basis.start_points), [], Table())

    def below(self, wsg: str) -> list[str]:
        """The groups that a group drains through, or may."""
        groups = [group for side in (self.before, self.after) if (group := _group(side, wsg))]
        if not groups:
            return sorted({*self.before.groups, *self.after.groups} - {wsg})
        return sorted({lower for group in groups for lower in group.below})

    def inputs(self, wsg: str, name: str) -> tuple[str, str] | None:
        """An input of a group's model on each side, as a word or a digest, if both sides record it."""
        before, after = _group(self.before, wsg), _group(self.after, wsg)
        if before and after and name in before.inputs and name in after.inputs:
            return before.inputs[name], after.inputs[name]
        return None

    def differs(self, wsg: str, name: str) -> bool:
        """Whether that input is known to have changed."""
        both = self.inputs(wsg, name)
        return both is not None and both[0] != both[1]

    def may_differ(self, wsg: str, name: str) -> bool:
        return self.inputs(wsg, name) is None or self.differs(wsg, name)

    def species_rules(self, wsg: str, code: str) -> tuple[SpeciesBasis, SpeciesBasis] | None:
        """The rules and thresholds that made a group on each side, if both are known."""
        found = []
        for side in (self.before, self.after):
            group = _group(side, wsg)
            if not (side.basis and group and group.is_current and code in side.basis.species):
                return None
            found.append(side.basis.species[code])
        return found[0], found[1]

    @property
    def is_another_bundle(self) -> bool:
        return bool(self.before.bundle and self.after.bundle and self.before.bundle != self.after.bundle)


def _group(side: Edition, wsg: str) -> GroupBasis | None:
    return side.basis.groups.get(wsg) if side.basis else None


def _table(rows: list[dict]) -> Table:
    numbers = ("watershed_key", "blue_line_key", "downstream_route_measure")
    values = {name: [row[name] for row in rows] for name in START_POINT_COLUMNS}
    return Table(
        **{name: np.array(each) if name in numbers else objects(each) for name, each in values.items()}
    )
