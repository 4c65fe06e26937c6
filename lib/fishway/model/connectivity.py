"""Habitat that depends on its neighbours: rearing near spawning, and spawning near lakes."""

from functools import cached_property

import numpy as np

from fishway.config.rules import NearLake, Rearing
from fishway.model import habitat
from fishway.model.access import accessible
from fishway.model.evidence import HABITAT, known_codes
from fishway.model.group import Group
from fishway.model.habitat import Tests
from fishway.network import proximity
from fishway.network.codes import positions
from fishway.network.lines import Lines
from fishway.network.relations import above_confluence, upstream
from fishway.network.traces import Tracer, Traces
from fishway.table import Column, Index, Mask, Table, first_rows, marked

_NOT_HABITAT, _MINED, _MINED_AND_MODELLED = -1, -4, -5


def connect(
    group: Group,
    streams: Table,
    streams_access: Table,
    streams_suitable: Table,
    known_habitat: Table,
    large_lakes: Table,
) -> dict[str, Table]:
    """Keep the suitable habitat that is connected as each species needs, and overlay what is known."""
    network = Connections(group, streams, streams_access, streams_suitable, known_habitat, large_lakes)
    columns = {}
    for code in group.cfg.habitat_species:
        spawning, rearing = network.ways_to_be_habitat(code)
        mined_code = habitat.spawning_rule(group, code).mined_and_modelled_code
        columns[f"spawning_{code}"] = _codes(spawning, network.known[f"spawning_{code}"], mined_code)
        if group.cfg.species[code].rearing:
            columns[f"rearing_{code}"] = _codes(
                rearing, network.known[f"rearing_{code}"], _MINED_AND_MODELLED
            )
    return {"streams_habitat": Table(segmented_stream_id=streams.segmented_stream_id, **columns)}


def _codes(ways: Tests, known: Column, mined_and_modelled: int) -> Column:
    """0 no habitat, 1 modelled, 2 modelled and known, 3 known only; negative where it is known to be none."""
    modelled = np.any([np.zeros(len(known), dtype=bool), *ways.values()], axis=0)
    return np.select(
        [known == HABITAT, known == _NOT_HABITAT, known == _MINED],
        [np.where(modelled, 2, 3), _NOT_HABITAT, np.where(modelled, mined_and_modelled, _MINED)],
        modelled.astype(np.int64),
    )


class Connections:
    """Everything here works within one group."""

    def __init__(
        self,
        group: Group,
        streams: Table,
        streams_access: Table,
        streams_suitable: Table,
        known_habitat: Table,
        large_lakes: Table,
    ) -> None:
        self.group, self.streams, self.access = group, streams, streams_access
        self.suitable, self.large_lakes = streams_suitable, large_lakes
        self.known = known_codes(group, known_habitat, streams)
        (self.segments,) = positions(streams)
        self.upward = self.segments.upward_order()

    def ways_to_be_habitat(self, code: str) -> tuple[Tests, Tests]:
        """For spawning and for rearing, the segments that each named rule makes habitat. Any one is enough."""
        if not self.group.models_habitat:
            return {}, {}
        near_lake, rule = (
            habitat.spawning_rule(self.group, code).near_lake,
            self.group.cfg.species[code].rearing,
        )
        reachable, suits_spawning = accessible(self.access, code), self.suitable[f"spawning_{code}"]
        if near_lake and self.group.wsg in near_lake.except_in_groups:
            return ({"suitable": suits_spawning} if self.group.by_discharge else {}), {}
        spawning, rearing = {"suitable": suits_spawning}, {}
        if rule and rule.needs_spawning:
            rearing = self._rearing_near_spawning(code, rule, reachable)
        elif rule:
            rearing = {
                "suitable": self.suitable[f"rearing_{code}"] & reachable & self.group.has_species(code)
            }
        if near_lake:
            spawning = self._spawning_near_lakes(code, near_lake, reachable, rearing["suitable"])
        if rule and rule.known_counts_as_modelled:
            rearing["known"] = self.known[f"rearing_{code}"] == HABITAT
        return spawning, rearing

    def _rearing_near_spawning(self, code: str, rule: Rearing, reachable: Mask) -> Tests:
        limits, segments, gradient = self.group.cfg.habitat, self.segments, self.streams.gradient
        suitable, modelled = self.suitable[f"rearing_{code}"], self.suitable[f"spawning_{code}"]
        spawning = modelled | (self.known[f"spawning_{code}"] == HABITAT)
        on_spawning = suitable
        if rule.on_spawning_rules:
            on_spawning = habitat.suits_rearing(self.group, code, self.streams, rule.on_spawning_rules)

        members = suitable & reachable
        cluster = self.clusters(members)
        anchors = self.lowest(members, cluster)
        at_anchors, at_spawning = (
            segments[anchors],
            segments[spawning if rule.below_known_spawning else modelled],
        )
        at_a_mouth = at_anchors.measure < limits.confluence_m
        is_below = upstream(at_anchors, at_spawning).any() | (
            at_a_mouth & above_confluence(at_anchors, at_spawning)
        )

        exceeds = np.greater_equal if self.group.cfg.quirks.rearing_gap_limit_is_exclusive else np.greater
        way_down = self.trace(anchors[~is_below], limits.gap_m).before_any(
            exceeds(gradient, limits.gap_gradient_max)
        )
        return {
            "on_spawning": on_spawning & spawning,
            "spawning_above": members & marked(len(members), cluster[anchors[is_below]])[cluster],
            "spawning_below": members
            & marked(len(members), cluster[way_down.origin[spawning[way_down.segment]]])[cluster],
        }

    def _spawning_near_lakes(self, code: str, rule: NearLake, reachable: Mask, lakes: Mask) -> Tests:
        group, streams = self.group, self.streams
        outlets = self.lowest(lakes, streams.waterbody_key)
        way_down = self.trace(outlets, rule.below_m).before_any(streams.gradient > rule.below_gradient_max)
        discharge = "open" if rule.below_is_lenient else habitat.spawning_rule(group, code).discharge
        below = (
            marked(len(streams), way_down.segment)
            & (reachable | (rule.below_is_lenient and not group.by_discharge))
            & habitat.passes(habitat.spawning_limits(group, code, streams, discharge))
        )
        above = (
            self.suitable[f"spawning_{code}"] & upstream(self.segments[lakes], self.segments).reversed().any()
        )
        if rule.above_touches_lake_m is not None and above.any():
            cluster, rows = self.clusters(above), np.flatnonzero(above)
            large = self.large_lakes.take(
                self.large_lakes.area_ha >= (group.smallest_nursery_lake(code) or 0)
            )
            shores = proximity.shapes(large.geom)
            touches = proximity.is_within(
                proximity.shapes(streams.geom[rows]), shores, rule.above_touches_lake_m
            )
            above &= marked(len(streams), cluster[rows[touches]])[cluster]
        return {"lake_above": below, "lake_below": above}

    def lowest(self, members: Mask, label: Column) -> Index:
        """The member of each label that comes first by watershed code, local code and measure."""
        rows = self.upward[members[self.upward]]
        return rows[first_rows(label[rows])]

    def trace(self, origins: Index, distance: float) -> Traces:
        return self._tracer.trace(origins, distance)

    def clusters(self, members: Mask) -> Index:
        """Segments are joined by nearness in plan, not by topology."""
        return proximity.clusters(members, *self._touching)

    @cached_property
    def _tracer(self) -> Tracer:
        main_flow = self.streams.blue_line_key == self.streams.watershed_key
        return Tracer(self.segments, main_flow, self.streams.length_metre)

    @cached_property
    def _touching(self) -> tuple[Index, Index]:
        wanted = np.zeros(len(self.streams), dtype=bool)
        for column in self.group.cfg.habitat_columns:
            wanted |= self.suitable[column] & accessible(self.access, column.partition("_")[2])
        rows = np.flatnonzero(wanted)
        if not len(rows):
            return rows, rows
        this, that = proximity.touching(
            Lines.from_ewkb(self.streams.geom[rows]), self.group.cfg.habitat.cluster_m
        )
        return rows[this], rows[that]
