"""What a group's model says about crossings: its own, and those that it drains through."""

import numpy as np

from fishway.model.access import TOLERANCE_M, own_observations
from fishway.model.barrier_sets import CROSSINGS, first_ids
from fishway.model.branches import branches
from fishway.model.group import Group
from fishway.model.placing import POSITION
from fishway.model.upstream_parts import ALL, OPEN, upstream_parts
from fishway.network.codes import Positions, positions
from fishway.network.measures import last_starting_by
from fishway.network.ranges import Relation
from fishway.network.relations import downstream, upstream
from fishway.table import Index, Mask, Table, concat, is_in, null_if_blank

_OF_THE_SEGMENT = (
    *("gradient", "upstream_area_ha", "stream_order_parent", "stream_order_max"),
    *("map_upstream", "channel_width", "mad_m3s"),
)


def crossing_reports(
    group: Group,
    streams: Table,
    streams_access: Table,
    streams_habitat: Table,
    barrier_sets: Table,
    observations: Table,
    waterbodies: Table,
    meeting_codes: Table,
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
    is_own = crossings.watershed_group_code == group.wsg
    above = _segments_above(group, segments, at_crossings[main_flow], (is_own & is_barrier)[main_flow])
    reported = crossings.assign(aggregated_crossings_id=crossings.id).take(main_flow)
    parts = upstream_parts(group, reported, above, streams, streams_access, streams_habitat, waterbodies)

    barriers = context.assign(**crossings.select(*POSITION).columns).take(is_own & is_barrier)
    barrier_branches, their_parts = branches(group, barriers, parts, set(meeting_codes.wscode.tolist()))
    return {
        "crossings_context": context.take(is_own),
        "upstream_parts": concat(parts, their_parts),
        "barrier_branches": barrier_branches,
    }


def _segments_above(
    group: Group, segments: Positions, crossings: Positions, is_own_barrier: Mask
) -> dict[str, Relation]:
    if group.cfg.quirks.below_barriers_is_a_difference:
        return {ALL: upstream(crossings, segments, TOLERANCE_M, inclusive=True)}
    # By the segments' own lists, which plans go by too. On malformed codes `upstream` would disagree with them.
    below = downstream(segments, crossings, TOLERANCE_M, inclusive=True)
    return {
        ALL: below.reversed(),
        OPEN: below.until(crossings.upward_order()[::-1], is_own_barrier).reversed(),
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
