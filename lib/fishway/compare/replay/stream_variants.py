"""One group's segments and their codes, under bundles that differ in a few settings."""

from typing import NamedTuple

from fishway.compare.replay.changed_lines import Marks, Reworked
from fishway.compare.replay.reuse import Reuse
from fishway.model.barrier_sets import barrier_sets
from fishway.model.effects import has_effect
from fishway.model.evidence import kept_observations
from fishway.model.group import Group
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.stages import Tables, apply
from fishway.table import Table, concat

_KEPT = 2  # results of each rule: with no defect and with all, one of which most other runs match


class Modelled(NamedTuple):
    """Tables with a row for each segment."""

    streams: Table
    access: Table
    habitat: Table
    mapping_codes: Table


class StreamVariants:
    def __init__(self, inputs: Tables) -> None:
        self._inputs = inputs
        self._reuse = Reuse(_KEPT)
        self._reworked = Reworked(inputs, _KEPT)

    def modelled(self, group: Group, own_barriers: Table, other_barriers: Table) -> Modelled:
        """The segments under the group's bundle, which gave these barriers."""
        reuse = self._reuse
        barriers = {"own": own_barriers, "other": reuse.shared("other barriers", other_barriers)}
        closing = reuse.result(_closing, group, **barriers)
        labelling = reuse.result(_labelling, group, **barriers)
        marks = Marks(
            access_sets=reuse.result(_access_sets, group, closing=closing),
            structure_sets=reuse.result(_structure_sets, group, labelling=labelling),
            fish=reuse.result(self._fish, group),
        )
        streams, access = self._reworked.streams_and_access(group, marks)
        streams, access = reuse.shared("streams", streams), reuse.shared("access", access)

        # Habitat asks only whether a segment can be reached, and not what structures lie below it.
        codes = [name for name in access.columns if name.startswith("access_")]
        tables = {"streams": streams, "streams_access": reuse.shared("access codes", access.select(*codes))}
        suitable = reuse.result(_suitable, group, **tables)
        habitat = reuse.result(self._habitat, group, streams_suitable=suitable, **tables)
        mapping_codes = reuse.result(
            _mapping_codes, group, streams=streams, streams_access=access, streams_habitat=habitat
        )
        return Modelled(streams, access, habitat, mapping_codes)

    def _fish(self, group: Group) -> Table:
        fish = kept_observations(group, self._inputs["observations"])
        return fish.select("blue_line_key", "downstream_route_measure", "watershed_group_code")

    def _habitat(self, group: Group, **tables: Table) -> Table:
        return apply(PHASES["connect"], group, self._inputs | tables)["streams_habitat"]


def _closing(group: Group, own: Table, other: Table) -> Table:
    barriers = concat(own, other)
    return barriers.take(has_effect(group.cfg, barriers, "closes"))


def _labelling(group: Group, own: Table, other: Table) -> Table:
    barriers = concat(own, other)
    return barriers.take(has_effect(group.cfg, barriers, "labels"))


def _access_sets(group: Group, closing: Table) -> Table:
    return barrier_sets(group, closing)


def _structure_sets(group: Group, labelling: Table) -> Table:
    return barrier_sets(group, labelling)


def _suitable(group: Group, **tables: Table) -> Table:
    return apply(PHASES["classify"], group, tables)["streams_suitable"]


def _mapping_codes(group: Group, **tables: Table) -> Table:
    return apply(PHASES["mapping_code"], group, tables)["streams_mapping_code"]
