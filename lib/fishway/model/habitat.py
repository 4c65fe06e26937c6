"""Which segments are gentle enough, large enough and of the right kind, each judged by itself."""

from functools import lru_cache

import numpy as np

from fishway.config.rules import RearingRule, Spawning
from fishway.model.access import accessible
from fishway.model.group import Group
from fishway.table import Column, Mask, Table, is_in

Tests = dict[str, Mask]  # each named test, and the segments that pass it


def classify(group: Group, streams: Table, streams_access: Table) -> dict[str, Table]:
    """Test each segment's channel, gradient and size against every species' rules."""
    columns = {}
    for code in group.cfg.habitat_species:
        columns[f"spawning_{code}"] = passes(
            spawning_tests(group, code, streams, accessible(streams_access, code))
        )
        if rearing := group.cfg.species[code].rearing:
            columns[f"rearing_{code}"] = suits_rearing(group, code, streams, rearing.rules)
    return {"streams_suitable": Table(segmented_stream_id=streams.segmented_stream_id, **columns)}


def passes(tests: Tests) -> Mask:
    """The segments that pass every test."""
    return np.all(list(tests.values()), axis=0)


def spawning_rule(group: Group, code: str) -> Spawning:
    """The rule of a species that is known to have one."""
    rule = group.cfg.species[code].spawning
    assert rule, f"{code} has no habitat rules"
    return rule


def spawning_tests(group: Group, code: str, streams: Table, reachable: Mask) -> Tests:
    """Reachable stream that is gentle enough and large enough to spawn in."""
    rule = spawning_rule(group, code)
    tests = _method_test(group, streams) | {
        "presence": np.full(len(streams), group.has_species(code)),
        "access": reachable | (rule.ignores_barriers_by_discharge and group.by_discharge),
        "channel": channel(group, rule.channel, streams),
    }
    return tests | spawning_limits(group, code, streams, rule.discharge)


def spawning_limits(group: Group, code: str, streams: Table, discharge: str) -> Tests:
    """The tests of gradient and size, of those that the species' rule asks for."""
    rule, tests = spawning_rule(group, code), {}
    if rule.gradient:
        tests["gradient"] = gentle(group, streams, group.thresholds[code].spawn_gradient_max)
    if rule.size:
        tests["size"] = _spawning_size(group, code, streams, discharge)
    return tests


def _method_test(group: Group, streams: Table) -> Tests:
    """In a group that is run for access only, nothing is modelled as habitat."""
    return {} if group.models_habitat else {"method": np.zeros(len(streams), dtype=bool)}


def _spawning_size(group: Group, code: str, streams: Table, discharge: str) -> Mask:
    limits, rule = group.thresholds[code], spawning_rule(group, code)
    reaches = np.greater if group.cfg.quirks.spawning_minimum_is_exclusive else np.greater_equal
    if uses_discharge(group, limits.spawn_mad_min):
        enough = reaches(streams.mad_m3s, _limit(limits.spawn_mad_min))
        if discharge == "open":  # discharge is not modelled on the largest rivers
            return enough | (streams.stream_order >= group.cfg.habitat.open_discharge_order)
        return enough & (streams.mad_m3s <= size_max(group, limits.spawn_mad_max))
    enough = reaches(streams.channel_width, _limit(limits.spawn_channel_width_min))
    enough |= streams.is_river_polygon & rule.river_skips_min_width
    return enough & (streams.channel_width <= size_max(group, limits.spawn_channel_width_max))


def suits_rearing(group: Group, code: str, streams: Table, rules: list[RearingRule]) -> Mask:
    """The segments that pass any of the rules."""
    return np.any([passes(rearing_tests(group, code, streams, rule)) for rule in rules], axis=0)


def rearing_tests(group: Group, code: str, streams: Table, rule: RearingRule) -> Tests:
    """The tests that one rule asks for: of channel, gradient, size, and the area of the lake or wetland."""
    tests = _method_test(group, streams) | {"channel": channel(group, rule.channel, streams)}
    if rule.gradient:
        tests["gradient"] = gentle(group, streams, group.thresholds[code].rear_gradient_max)
    if rule.size:
        tests["size"] = _rearing_size(group, code, streams, rule)
    if rule.lake_ha_min is not None:
        tests["lake"] = streams.lake_ha >= _limit(group.lake_ha_min(code, rule))
    if rule.wetland_ha_min is not None:
        tests["wetland"] = streams.wetland_ha >= rule.wetland_ha_min
    return tests


def _rearing_size(group: Group, code: str, streams: Table, rule: RearingRule) -> Mask:
    limits = group.thresholds[code]
    if uses_discharge(group, limits.rear_mad_min):
        return (streams.mad_m3s > _limit(limits.rear_mad_min)) & (
            streams.mad_m3s <= size_max(group, limits.rear_mad_max)
        )
    joins_a_large_river = (streams.stream_order == 1) & (
        streams.stream_order_parent >= group.cfg.habitat.first_order_parent_min
    )
    enough = (streams.channel_width >= _limit(limits.rear_channel_width_min)) | joins_a_large_river
    enough |= streams.is_river_polygon & rule.river_skips_min_width
    return enough & (streams.channel_width <= size_max(group, limits.rear_channel_width_max))


def size_max(group: Group, threshold: float | None) -> float:
    """The greatest width or discharge that passes. Where the threshold is blank, any does."""
    if threshold is None and not group.cfg.quirks.blank_maximum_fails:
        return np.inf
    return _limit(threshold)


def uses_discharge(group: Group, discharge_min: float | None) -> bool:
    """Whether size is judged by discharge here, for a species with this minimum in m³/s; or else by width."""
    return group.by_discharge and (discharge_min is not None or group.cfg.quirks.blank_discharge_limits_fail)


def gentle(group: Group, streams: Table, gradient_max: float | None) -> Mask:
    """The segments no steeper than `gradient_max`, a fraction, and no flatter than the bundle allows."""
    floor = group.cfg.habitat.gradient_min
    return (streams.gradient <= _limit(gradient_max)) & (floor is None or streams.gradient >= floor)


def channel(group: Group, name: str, streams: Table) -> Mask:
    """Segments of any of the kinds of channel that the bundle lists under this name."""
    admitted = np.zeros(len(streams), dtype=bool)
    for kind in group.cfg.channels[name]:
        fits = np.ones(len(streams), dtype=bool)
        if kind.waterbody is not None:
            fits &= np.any([_waterbody_types(streams)[letter] for letter in kind.waterbody], axis=0)
        if kind.edge_types is not None:
            fits &= is_in(streams.edge_type, kind.edge_types)
        admitted |= fits
    return admitted


@lru_cache(maxsize=1)
def _waterbody_types(streams: Table) -> dict[str, Column]:
    return {letter or "none": is_in(streams.waterbody_type, [letter]) for letter in (*"LRWX", None)}


def _limit(threshold: float | None) -> float:
    """A blank threshold fails every comparison."""
    return np.nan if threshold is None else threshold
