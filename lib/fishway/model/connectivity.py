"""Habitat that depends on its neighbours: rearing near spawning, and spawning near lakes."""

from functools import cached_property

import numpy as np

from fishway.config.rules import NearLake, Rearing
from fishway.model import habitat
from fishway.model.access import accessible
from fishway.model.evidence import HABITAT, known_codes
from fishway.model.group import Group
from fishway.model.habitat import Tests
from fishway.model.habitat_findings import Findings, Outflows, Patches
from fishway.network import proximity
from fishway.network.codes import positions
from fishway.network.lines import Lines
from fishway.network.relations import above_confluence, upstream
from fishway.network.traces import Tracer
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
        found = network.findings(code)
        mined_code = habitat.spawning_rule(group, code).mined_and_modelled_code
        columns[f"spawning_{code}"] = _codes(found.spawning, network.known[f"spawning_{code}"], mined_code)
        if group.cfg.species[code].rearing:
            columns[f"rearing_{code}"] = _codes(
                found.rearing, network.known[f"rearing_{code}"], _MINED_AND_MODELLED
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
        self._found: dict[str, Findings] = {}

    def findings(self, code: str) -> Findings:
        """Which segments are habitat for the species `code`, by which rules, and on what evidence."""
        if code not in self._found:
            self._found[code] = self._find(code)
        return self._found[code]

    def _find(self, code: str) -> Findings:
        if not self.group.models_habitat:
            return Findings()
        near_lake = habitat.spawning_rule(self.group, code).near_lake
        rearing = self.group.cfg.species[code].rearing
        reachable = accessible(self.access, code)
        found = Findings(spawning={"suitable": self.suitable[f"spawning_{code}"]})
        if near_lake and self.group.wsg in near_lake.except_in_groups:
            return found if self.group.by_discharge else Findings()
        if rearing and rearing.needs_spawning:
            found.rearing, found.patches = self._rearing_near_spawning(code, rearing, reachable)
        elif rearing:
            suitable = self.suitable[f"rearing_{code}"]
            found.rearing = {"suitable": suitable & reachable & self.group.has_species(code)}
        if near_lake:
            lakes = found.rearing["suitable"]
            found.spawning, found.outflows = self._spawning_near_lakes(code, near_lake, reachable, lakes)
        if rearing and rearing.known_counts_as_modelled:
            found.rearing["known"] = self.known[f"rearing_{code}"] == HABITAT
        return found

    def _rearing_near_spawning(self, code: str, rule: Rearing, reachable: Mask) -> tuple[Tests, Patches]:
        limits = self.group.cfg.habitat
        suitable, modelled = self.suitable[f"rearing_{code}"], self.suitable[f"spawning_{code}"]
        spawning = modelled | (self.known[f"spawning_{code}"] == HABITAT)
        on_spawning = suitable
        if rule.on_spawning_rules:
            on_spawning = habitat.suits_rearing(self.group, code, self.streams, rule.on_spawning_rules)

        members = suitable & reachable
        patch = self._clusters(members)
        lowest = self._lowest(members, patch)
        at_lowest = self.segments[lowest]
        at_spawning = self.segments[spawning if rule.below_known_spawning else modelled]
        is_at_a_mouth = at_lowest.measure < limits.confluence_m
        has_spawning_above = upstream(at_lowest, at_spawning).any()
        has_spawning_above |= is_at_a_mouth & above_confluence(at_lowest, at_spawning)

        ways_down = self._tracer.trace(lowest[~has_spawning_above], limits.gap_m)
        exceeds = np.greater_equal if self.group.cfg.quirks.rearing_gap_limit_is_exclusive else np.greater
        gentle_ways = ways_down.before_any(exceeds(self.streams.gradient, limits.gap_gradient_max))

        patches = Patches(members, patch, lowest, is_at_a_mouth, ways_down, spawning)
        tests = {
            "on_spawning": on_spawning & spawning,
            "spawning_above": patches.holding(lowest[has_spawning_above]),
            "spawning_below": patches.holding(gentle_ways.origin[spawning[gentle_ways.segment]]),
        }
        return tests, patches

    def _spawning_near_lakes(
        self, code: str, rule: NearLake, reachable: Mask, lakes: Mask
    ) -> tuple[Tests, Outflows]:
        group, streams = self.group, self.streams
        outlets = self._lowest(lakes, streams.waterbody_key)
        ways_down = self._tracer.trace(outlets, rule.below_m)
        gentle_ways = ways_down.before_any(streams.gradient > rule.below_gradient_max)
        discharge = "open" if rule.below_is_lenient else habitat.spawning_rule(group, code).discharge
        below_a_lake = (
            marked(len(streams), gentle_ways.segment)
            & (reachable | (rule.below_is_lenient and not group.by_discharge))
            & habitat.passes(habitat.spawning_limits(group, code, streams, discharge))
        )
        is_upstream = upstream(self.segments[lakes], self.segments).reversed().any()
        above_a_lake = self.suitable[f"spawning_{code}"] & is_upstream
        if rule.above_touches_lake_m is not None and above_a_lake.any():
            above_a_lake &= self._touch_a_lake(code, above_a_lake, rule.above_touches_lake_m)
        return {"below_a_lake": below_a_lake, "above_a_lake": above_a_lake}, Outflows(outlets, ways_down)

    def _touch_a_lake(self, code: str, members: Mask, distance: float) -> Mask:
        """The clusters of `members` that come within `distance` of a lake large enough to rear in."""
        cluster, rows = self._clusters(members), np.flatnonzero(members)
        is_large = self.large_lakes.area_ha >= (self.group.smallest_nursery_lake(code) or 0)
        shores = proximity.shapes(self.large_lakes.geom[is_large])
        touches = proximity.is_within(proximity.shapes(self.streams.geom[rows]), shores, distance)
        return np.isin(cluster, cluster[rows[touches]])

    def _lowest(self, members: Mask, label: Column) -> Index:
        """The member of each label that comes first by watershed code, local code and measure."""
        rows = self.upward[members[self.upward]]
        return rows[first_rows(label[rows])]

    def _clusters(self, members: Mask) -> Index:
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
