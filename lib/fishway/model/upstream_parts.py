"""What one group adds to the totals above each crossing, its own and those that it drains through.

Working this out while the group's segments are at hand means that no total ever reads segments again.
"""

import json
from collections import defaultdict

import numpy as np

from fishway.config.totals import access_totals, habitat_totals
from fishway.model import habitat
from fishway.model.access import TOLERANCE_M, own_observations
from fishway.model.barrier_sets import CROSSINGS, first_ids
from fishway.model.group import Group
from fishway.model.mapping_codes import is_habitat
from fishway.model.segments import LAKES, WETLANDS
from fishway.network.codes import Positions, positions
from fishway.network.measures import last_starting_by
from fishway.network.ranges import Relation
from fishway.network.relations import downstream, upstream
from fishway.table import Column, Index, Mask, Table, is_in, is_null, lookup, null_if_blank, objects

# Areas are summed as whole numbers, so that they are the same in any order.
_UNITS_PER_HA = 10**9
_OF_THE_SEGMENT = (
    *("gradient", "upstream_area_ha", "stream_order_parent", "stream_order_max"),
    *("map_upstream", "channel_width", "mad_m3s"),
)


def sum_names(group: Group) -> list[str]:
    """The order of the numbers in a part's `sums`."""
    return ["segments", *access_totals(group.cfg), *habitat_totals(group.cfg)]


def crossing_reports(
    group: Group,
    streams: Table,
    streams_access: Table,
    streams_habitat: Table,
    barrier_sets: Table,
    observations: Table,
    waterbodies: Table,
) -> dict[str, Table]:
    """What is at and below each of the group's crossings, and the group's part of every total."""
    crossings = barrier_sets.take(barrier_sets.barrier_set == CROSSINGS).sort("id")
    is_barrier = is_in(crossings.id, barrier_sets.id[barrier_sets.barrier_set == "anthropogenic"])
    fish = own_observations(group, observations)
    segments, at_crossings, at_fish = positions(streams, crossings, fish)
    context = _context(group, crossings, at_crossings, is_barrier, streams, streams_access).assign(
        observedspp_dnstr=downstream(at_crossings, at_fish).labels(fish.species_code),
        observedspp_upstr=null_if_blank(upstream(at_crossings, at_fish).labels(fish.species_code)),
    )

    main_flow = crossings.blue_line_key == crossings.watershed_key
    above = upstream(at_crossings[main_flow], segments, TOLERANCE_M, inclusive=True)
    reachable = {"total": np.ones(len(streams), dtype=bool)}
    reachable |= {name: streams_access[f"barriers_{name}_dnstr"] == "" for name in group.cfg.access_models}
    counted = _counted_lengths(group, streams, reachable, streams_habitat)
    metres = above.lengths(streams.length_metre, list(counted.values()))
    sums: dict[str, Column] = {name: total / 1000 for name, total in zip(counted, metres, strict=True)}
    areas = _Areas(above, streams, waterbodies, int(main_flow.sum()))
    areas.add_reachable(reachable)
    if not group.cfg.quirks.some_totals_are_unfilled:
        areas.add_rearing(group, streams_habitat)
    sums |= areas.sums | {"segments": above.count()}

    nothing = np.zeros(int(main_flow.sum()))
    matrix = np.column_stack([sums.get(name, nothing) for name in sum_names(group)]).astype("<f8")
    parts = Table(
        aggregated_crossings_id=crossings.id[main_flow],
        sums=objects(row.tobytes() for row in matrix),
        shared_areas=objects(
            json.dumps(shared, sort_keys=True) if shared else None for shared in areas.shared
        ),
    )
    return {
        "crossings_context": context.take(crossings.watershed_group_code == group.wsg),
        "upstream_parts": parts,
    }


def _context(
    group: Group,
    crossings: Table,
    at_crossings: Positions,
    is_barrier: Mask,
    streams: Table,
    streams_access: Table,
) -> Table:
    below = downstream(at_crossings, at_crossings, TOLERANCE_M)
    nearest_first = at_crossings.upward_order()[::-1]
    barriers_below = null_if_blank(below.among(is_barrier).lists(crossings.id, nearest_first))
    segment = _segment_at(crossings, streams)
    access_columns = [f"access_{subject}" for subject in group.cfg.access_subjects]
    access_columns += [f"barriers_{name}_dnstr" for name in group.cfg.access_models]
    return Table(
        aggregated_crossings_id=crossings.id,
        is_barrier=is_barrier,
        parent_id=first_ids(barriers_below),
        crossings_dnstr=null_if_blank(below.lists(crossings.id, nearest_first)),
        barriers_anthropogenic_dnstr=barriers_below,
        **streams.select(*_OF_THE_SEGMENT).take_or_null(segment).columns,
        **streams_access.select(*access_columns).take_or_null(segment).columns,
    )


def _segment_at(crossings: Table, streams: Table) -> Index:
    """Where two segments meet at a crossing: that of the lower feature id, or else the one above."""
    measure = crossings.downstream_route_measure
    ends, feature_ids = (
        np.append(streams.upstream_route_measure, -np.inf),
        np.append(streams.linear_feature_id, 0),
    )
    upper, lower = (
        last_starting_by(
            crossings.blue_line_key, measure + side, streams.blue_line_key, streams.downstream_route_measure
        )
        for side in (0.001, -0.001)
    )
    upper, lower = (np.where(measure < ends[segment] + 0.001, segment, -1) for segment in (upper, lower))
    return np.where((lower >= 0) & (feature_ids[lower] < feature_ids[upper]), lower, upper)


def _counted_lengths(
    group: Group, streams: Table, reachable: dict[str, Mask], streams_habitat: Table
) -> dict[str, Mask]:
    """For each total in km, the segments that count towards it."""
    cfg, gradient = group.cfg, streams.gradient
    is_stream = habitat.channel(group, cfg.totals.stream_channel, streams)
    is_waterbody = ~is_null(streams.waterbody_type) & (
        (streams.waterbody_type != "R") | ~is_in(streams.edge_type, cfg.totals.single_line_edge_types)
    )
    kinds = {"network": reachable["total"], "stream": is_stream}
    for low, high in zip([0, *cfg.totals.slope_classes], cfg.totals.slope_classes, strict=False):
        in_class = (low / 100 <= gradient) & (gradient < high / 100)
        kinds[f"slopeclass{high:02}"] = in_class if low else in_class & is_stream
        if not low:
            kinds[f"slopeclass{high:02}_waterbodies"] = in_class & is_waterbody
    counted = {
        f"{prefix}_{kind}_km": reachable[prefix] & kinds[kind] for prefix in reachable for kind in kinds
    }

    stages = {"spawning": ["spawning"], "rearing": ["rearing"], "spawningrearing": ["spawning", "rearing"]}
    wanted = set(habitat_totals(cfg))
    for subject, species in (
        {code: [code] for code in cfg.habitat_species} | cfg.totals.species_groups
    ).items():
        for word, its_stages in stages.items():
            if (name := f"{subject}_{word}_km") in wanted:
                counted[name] = is_habitat(streams_habitat, its_stages, species)
    return counted


class _Areas:
    """Whole waterbodies above each crossing. One that spans groups is listed apart, to be counted once."""

    def __init__(self, above: Relation, streams: Table, waterbodies: Table, crossing_count: int) -> None:
        self.above, self.sums = above, dict[str, Column]()
        self.shared: list[dict[str, dict[str, float]]] = [defaultdict(dict) for _ in range(crossing_count)]
        polygons = waterbodies.take(~is_null(waterbodies.mapped_ha)).distinct(
            "waterbody_key", "polygon_type", "mapped_ha"
        )
        self.keys, key = np.unique(polygons.waterbody_key, return_inverse=True)
        area = np.rint(polygons.mapped_ha * _UNITS_PER_HA)
        self.area = {
            name: np.bincount(key, area * is_in(polygons.polygon_type, kinds), len(self.keys)).astype(
                np.int64
            )
            for name, kinds in (("lakes", LAKES), ("wetlands", WETLANDS))
        }
        self.is_shared = is_in(self.keys, polygons.waterbody_key[polygons.is_shared])
        self.waterbody = lookup(streams.waterbody_key, self.keys)

    def add_reachable(self, reachable: dict[str, Mask]) -> None:
        """A waterbody counts once for each different set of models that can reach some of it."""
        models = sum(mask.astype(np.int64) << bit for bit, mask in enumerate(reachable.values()))
        wanted = {
            f"{prefix}_{suffix}_ha": (kind, mask)
            for prefix, mask in reachable.items()
            for suffix, kind in (("lakereservoir", "lakes"), ("wetland", "wetlands"))
        }
        self._add(np.asarray(models), wanted)

    def add_rearing(self, group: Group, streams_habitat: Table) -> None:
        for code, species in group.cfg.species.items():
            if species.rearing and species.rearing.area_of:
                rears = streams_habitat[f"rearing_{code}"] > 0
                self._add(rears.astype(np.int64), {f"{code}_rearing_ha": (species.rearing.area_of, rears)})

    def _add(self, variant: Index, wanted: dict[str, tuple[str, Mask]]) -> None:
        rows = np.flatnonzero(self.waterbody >= 0)
        _, first, which = np.unique(
            self.waterbody[rows] << 20 | variant[rows], return_index=True, return_inverse=True
        )
        example, item = rows[first], np.full(len(variant), -1)
        item[rows] = which
        waterbody = self.waterbody[example]
        weights = {name: self.area[kind][waterbody] * mask[example] for name, (kind, mask) in wanted.items()}
        is_shared = np.append(self.is_shared[waterbody], False)[item]
        totals = self.above.distinct_totals(np.where(is_shared, -1, item), list(weights.values()))
        self.sums |= {name: total / _UNITS_PER_HA for name, total in zip(weights, totals, strict=True)}
        crossing, segment = self.above.among(is_shared).pairs()
        for row, each in set(zip(crossing.tolist(), item[segment].tolist(), strict=True)):
            label = f"{int(self.keys[waterbody[each]])}/{variant[example[each]]}"
            self.shared[row][label] |= {
                name: area[each] / _UNITS_PER_HA for name, area in weights.items() if area[each]
            }
