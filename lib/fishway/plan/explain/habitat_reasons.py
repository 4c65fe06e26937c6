"""Why a segment is habitat or not. Every verdict is the model's own; only the words are made here."""

from types import SimpleNamespace

import numpy as np

from fishway.config.rules import ChannelKind, NearLake, Rearing, RearingRule
from fishway.model import habitat
from fishway.model.access import accessible
from fishway.model.connectivity import Connections
from fishway.model.mapping_codes import is_habitat
from fishway.plan.explain.wording import counted, either, indented, judged, measured, metres
from fishway.table import Index, Table

_VERDICTS = {
    0: "not habitat",
    1: "modelled habitat",
    2: "modelled habitat, and known to be habitat",
    3: "known habitat (user_habitat_classification), although the rules do not find it",
    -1: "known not to be habitat (user_habitat_classification), whatever the rules find",
    -4: "altered by mining (user_habitat_classification), whatever the rules find",
    -5: "modelled habitat, but altered by mining (user_habitat_classification)",
}
_WATERBODIES = {"L": "a lake", "R": "a river", "W": "a wetland", "X": "a reservoir", "none": "no waterbody"}


class HabitatReasons:
    """The lines on one species' habitat in the segment at `row` of the group's streams."""

    def __init__(self, network: Connections, streams_habitat: Table, row: int, code: str) -> None:
        self.network, self.codes, self.row, self.code = network, streams_habitat, row, code
        self.group, self.limits = network.group, network.group.thresholds[code]
        self.one = network.streams.take(np.array([row]))
        self.segment: SimpleNamespace = next(self.one.rows())
        self.reachable = accessible(network.access, code)
        self.streams, self.found = network.streams, network.findings(code)

    def lines(self) -> list[str]:
        """The verdict at each stage, with every test and whether the segment passes it."""
        if self.group.models_habitat:
            return [*self._spawning(), *self._rearing(), *self._uncounted()]
        why = judged(
            False, f"parameters_habitat_method gives {self.group.wsg} no model, so it is run for access only"
        )
        stages = [stage for stage in ("spawning", "rearing") if f"{stage}_{self.code}" in self.codes.columns]
        return [
            *(line for stage in stages for line in (self._heading(stage), *indented([why]))),
            *self._uncounted(),
        ]

    def _spawning(self) -> list[str]:
        rule = habitat.spawning_rule(self.group, self.code)
        tests = habitat.spawning_tests(self.group, self.code, self.one, self.reachable[[self.row]])
        overlooked = tests["access"][0] and not self.reachable[self.row]
        words = {
            "presence": self._presence(),
            "access": self._access() + (", which this rule overlooks" if overlooked else ""),
            "channel": self._channel(rule.channel),
            "gradient": self._gradient(self.limits.spawn_gradient_max),
            "size": self._spawning_size(),
        }
        lines = [judged(passes[0], words[name]) for name, passes in tests.items()]
        if rule.near_lake:
            lines += self._near_lake(rule.near_lake)
        return [self._heading("spawning"), *indented(lines)]

    def _rearing(self) -> list[str]:
        rule = self.group.cfg.species[self.code].rearing
        if not rule:
            return ["Rearing: the bundle has no rearing rules for this species."]
        lines = [] if rule.needs_spawning else [judged(self.group.has_species(self.code), self._presence())]
        lines.append(judged(self.reachable[self.row], self._access()))
        for number, each in enumerate(rule.rules, 1):
            if len(rule.rules) > 1:
                lines.append(f"Rule {number} of {len(rule.rules)} (one is enough):")
            lines += self._rearing_tests(each)
        suitable = self.network.suitable[f"rearing_{self.code}"][self.row]
        if not self.found.rearing:
            lines.append(judged(False, f"the bundle allows it no modelled rearing in {self.group.wsg}"))
        elif rule.needs_spawning and (suitable or self.found.rearing["on_spawning"][self.row]):
            lines += [
                "It must also be connected to spawning in one of these ways:",
                *self._near_spawning(rule),
            ]
        if "known" in self.found.rearing and self.found.rearing["known"][self.row]:
            lines.append(judged(True, "known rearing (user_habitat_classification) counts as modelled"))
        return [self._heading("rearing"), *indented(lines)]

    def _uncounted(self) -> list[str]:
        """Why plans leave out a segment that the model calls habitat, if they do."""
        is_mapped = is_habitat(self.codes, ["spawning", "rearing"], [self.code])[self.row]
        if not is_mapped or self.group.cfg.quirks.totals_count_unreachable_habitat:
            return []
        if not self.group.has_species(self.code):
            return [f"Plans do not count it, since the species is not listed for {self.group.wsg}."]
        return [] if self.reachable[self.row] else ["Plans do not count it, since the fish cannot get here."]

    def _heading(self, stage: str) -> str:
        code = self.codes[f"{stage}_{self.code}"][self.row]
        return f"{stage.title()}: {_VERDICTS[code]} ({stage}_{self.code} = {code})."

    def _presence(self) -> str:
        if not self.group.cfg.needs_presence and self.group.has_species(self.code):
            return "the bundle takes the species to be present everywhere"
        listed = "listed" if self.group.has_species(self.code) else "not listed"
        return f"the species is {listed} for {self.group.wsg} in wsg_species_presence"

    def _access(self) -> str:
        return f"this species {'can' if self.reachable[self.row] else 'cannot'} reach it"

    def _channel(self, name: str) -> str:
        def described(kind: ChannelKind) -> str:
            edges = f"edge type {either(kind.edge_types)}" if kind.edge_types else "any edge type"
            return f"{edges} in {either(map(_WATERBODIES.get, kind.waterbody))}" if kind.waterbody else edges

        kinds = ", or ".join(map(described, self.group.cfg.channels[name]))
        waterbody = _WATERBODIES[self.segment.waterbody_type or "none"]
        return f"channel is edge type {self.segment.edge_type:g} in {waterbody}; the rule takes {kinds}"

    def _gradient(self, most: float | None) -> str:
        floor = self.group.cfg.habitat.gradient_min
        at_least = "" if floor is None else f"at least {measured(floor, '%')} and "
        limit = f"it must be {at_least}at most {measured(most, '%')}" if most is not None else _BLANK
        return f"gradient is {measured(self.segment.gradient, '%')}; {limit}"

    def _spawning_size(self) -> str:
        limits, rule = self.limits, habitat.spawning_rule(self.group, self.code)
        over = "over" if self.group.cfg.quirks.spawning_minimum_is_exclusive else "at least"
        if not habitat.uses_discharge(self.group, limits.spawn_mad_min):
            waiver = ["in a mapped river"] if rule.river_skips_min_width else []
            return self._width(over, limits.spawn_channel_width_min, limits.spawn_channel_width_max, waiver)
        if rule.discharge == "range":
            return self._discharge(over, limits.spawn_mad_min, limits.spawn_mad_max)
        discharge, least = (measured(value, "m³/s") for value in (self.segment.mad_m3s, limits.spawn_mad_min))
        return (
            f"mean annual discharge is {discharge} and order is {self.segment.stream_order:g}; discharge "
            f"must be {over} {least}, or order at least {self.group.cfg.habitat.open_discharge_order}"
        )

    def _rearing_tests(self, rule: RearingRule) -> list[str]:
        limits, order = self.limits, self.group.cfg.habitat.first_order_parent_min
        if habitat.uses_discharge(self.group, limits.rear_mad_min):
            size = self._discharge("over", limits.rear_mad_min, limits.rear_mad_max)
        else:
            waivers = [f"on a first-order stream that joins one of order {order} or more"]
            waivers += ["in a mapped river"] if rule.river_skips_min_width else []
            size = self._width(
                "at least", limits.rear_channel_width_min, limits.rear_channel_width_max, waivers
            )
        words = {
            "channel": self._channel(rule.channel),
            "gradient": self._gradient(limits.rear_gradient_max),
            "size": size,
            "lake": _area("lake", self.segment.lake_ha, self.group.lake_ha_min(self.code, rule)),
            "wetland": _area("wetland", self.segment.wetland_ha, rule.wetland_ha_min),
        }
        tests = habitat.rearing_tests(self.group, self.code, self.one, rule)
        return [judged(passes[0], words[name]) for name, passes in tests.items()]

    def _width(self, over: str, least: float | None, most: float | None, waivers: list[str]) -> str:
        waived = f" (no minimum {either(waivers)})" if waivers else ""
        most = habitat.size_max(self.group, most)
        return _size("channel width", self.segment.channel_width, "m", over, least, most) + waived

    def _discharge(self, over: str, least: float | None, most: float | None) -> str:
        most = habitat.size_max(self.group, most)
        return _size("mean annual discharge", self.segment.mad_m3s, "m³/s", over, least, most)

    def _near_spawning(self, rule: Rearing) -> list[str]:
        limits = self.group.cfg.habitat
        passes = {name: way[self.row] for name, way in self.found.rearing.items()}
        channels = either(each.channel for each in rule.on_spawning_rules or rule.rules)
        narrower = f", in a {channels} channel" if rule.on_spawning_rules else ""
        on_spawning = judged(passes["on_spawning"], f"it is spawning habitat itself{narrower}")
        patch = self.found.patches.around(self.row) if self.found.patches else None
        if not patch:
            return [f"{on_spawning} (the one way that does not need access)"]
        size = f"{counted(len(patch.segments), 'segment')}, {metres(self.streams.length_metre[patch.segments].sum())}"
        above = (
            f"spawning lies upstream of {self.streams.segmented_stream_id[patch.lowest]}"
            f"{' or of the confluence there' if patch.is_at_a_mouth else ''}, where its patch of suitable stream "
            f"({size}) begins"
        )
        lines = [on_spawning, judged(passes["spawning_above"], above)]
        if passes["spawning_above"]:
            return lines
        way = patch.way_to_spawning
        outcome = f"the nearest is {self._way(way)}" if len(way) else "there is none so near"
        below = (
            f"spawning lies within {metres(limits.gap_m)} below the patch, in this group, before the "
            f"gradient reaches {measured(limits.gap_gradient_max, '%')}: {outcome}"
        )
        return [*lines, judged(passes["spawning_below"], below)]

    def _near_lake(self, rule: NearLake) -> list[str]:
        outflows = self.found.outflows
        if not outflows:
            if self.found.spawning:
                return [f"In {self.group.wsg} the bundle does not ask for a lake nearby."]
            return [judged(False, f"the bundle allows it no modelled spawning in {self.group.wsg}")]
        lake = f"a rearing lake of at least {measured(self.group.smallest_nursery_lake(self.code), 'ha')}"
        way = outflows.way_to(self.row)
        outcome = f"it is {self._way(way)}" if len(way) else "there is none so near"
        below = (
            f"it passes the gradient and size tests within {metres(rule.below_m)} below {lake}, with nothing "
            f"steeper than {measured(rule.below_gradient_max, '%')} on the way: {outcome}"
        )
        above = (
            f"it passes every test above and lies upstream of {lake} (the group has {len(outflows.outlets)})"
        )
        if rule.above_touches_lake_m is not None:
            above += f", in a patch that comes within {metres(rule.above_touches_lake_m)} of one"
        return [
            "It must be near a lake in one of these ways:",
            judged(self.found.spawning["below_a_lake"][self.row], below),
            judged(self.found.spawning["above_a_lake"][self.row], above),
        ]

    def _way(self, steps: Index) -> str:
        streams = self.streams
        steepest = steps[np.argmax(np.nan_to_num(streams.gradient[steps]))]
        return (
            f"{metres(streams.length_metre[steps[:-1]].sum())} down, and the steepest segment on the way "
            f"is {streams.segmented_stream_id[steepest]} at {measured(streams.gradient[steepest], '%')}"
        )


_BLANK = "its threshold is blank, which nothing passes"


def _size(name: str, value: float, unit: str, over: str, least: float | None, most: float) -> str:
    if least is None or np.isnan(most):
        return f"{name} is {measured(value, unit)}; {_BLANK}"
    limits = f"{over} {measured(least, unit)}"
    if np.isfinite(most):
        limits += f" and at most {measured(most, unit)}"
    return f"{name} is {measured(value, unit)}; it must be {limits}"


def _area(kind: str, area_ha: float, least: float | None) -> str:
    place = f"in no {kind}" if np.isnan(area_ha) else f"in a {kind} of {measured(area_ha, 'ha')}"
    return f"it is {place}; " + (
        _BLANK if least is None else f"it must be in one of at least {measured(least, 'ha')}"
    )
