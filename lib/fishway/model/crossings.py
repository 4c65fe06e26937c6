"""The crossings table: assessments, dams, users' own crossings and modelled culverts, one for each place."""

import numpy as np

from fishway.model import roads, statuses
from fishway.model.group import Group
from fishway.model.placing import Streams, streams_of
from fishway.model.rulings import with_rulings
from fishway.model.visits import assessed_crossings
from fishway.table import (
    Index,
    Table,
    coalesce,
    concat,
    is_in,
    is_null,
    lookup,
    marked,
    matching_pairs,
    objects,
    take_or_null,
)

BARRIER_SOURCES = {
    "PSCIS": "PSCIS",
    "CABD": "CABD",
    "USER_CROSSINGS_MISC": "USER_CROSSING",
    "MODELLED CROSSINGS": "MODELLED",
}
_CARRY_NO_ROAD = ("WEIR", "DAM")
# An imported network's barriers are stored as dams, with their kind as the use. No dam of CABD's has such a use.
IMPORTED_KINDS = {
    "culvert": ("CBS", "CULVERT"),
    "road crossing": ("CBS", "CULVERT"),
    "bridge": ("OBS", "BRIDGE"),
    "ford": ("OTHER", "FORD"),
    "weir": ("OTHER", "WEIR"),
}
_FROM_THE_MODEL = ("modelled_crossing_id", "modelled_crossing_type_source", *roads.ALL_LABELS)


def crossings(
    group: Group,
    features: Table,
    neighbour_features: Table,
    pscis_records: Table,
    dams: Table,
    cabd_additions: Table,
    user_crossings: Table,
    modelled_crossings: Table,
    crossing_fixes: Table,
    nearby_roads: Table,
    crew_visits: Table,
    crossing_rulings: Table,
) -> dict[str, Table]:
    """Snap assessments, visits and dams to streams, and merge them with the modelled crossings.

    The arguments are the group's inputs of those names. Returns its `crossings` and `crossing_visits`.
    """
    streams = streams_of(features, neighbour_features)
    modelled = _with_fixes(group, modelled_crossings, crossing_fixes)
    assessed, visits, replaced = assessed_crossings(group.cfg, streams, pscis_records, crew_visits, modelled)
    unassessed = modelled.take(~is_in(modelled.modelled_crossing_id, replaced))
    merged = concat(
        _with_roads(group, streams, assessed, modelled, nearby_roads),
        _dams(group, streams, dams, cabd_additions),
        _users_own(group, streams, user_crossings),
        _modelled(group, streams, unassessed),
    )
    merged = merged.take(streams.holds(merged.host, merged.measure))
    merged = merged.assign(**streams.place(merged.host, merged.measure).columns)
    merged = _with_crews_points(group, merged.distinct("aggregated_crossings_id"))
    merged, visits = _with_visited_dams(group, merged, visits)
    merged = merged.distinct("blue_line_key", "measure")
    merged = with_rulings(merged, visits, crossing_rulings)
    merged = merged.take(merged.watershed_group_code == group.wsg)
    host = streams.features.select("gnis_name", "stream_order", "stream_magnitude").take(merged.host)
    merged = merged.drop("host", "measure", "status_fix").assign(
        gnis_stream_name=host.gnis_name,
        stream_order=host.stream_order,
        stream_magnitude=host.stream_magnitude,
        crossing_feature_type=roads.feature_types(group.cfg.structures, merged, nearby_roads),
    )
    visits = visits.take(is_in(visits.aggregated_crossings_id, merged.aggregated_crossings_id))
    return {
        "crossings": merged.sort("aggregated_crossings_id"),
        "crossing_visits": visits.sort("aggregated_crossings_id"),
    }


def _with_fixes(group: Group, modelled: Table, fixes: Table) -> Table:
    modelled = modelled.sort("modelled_crossing_id").left_join(
        fixes.sort("structure"), "modelled_crossing_id"
    )
    type_source = modelled.modelled_crossing_type_source.copy()
    type_source[is_in(modelled.structure, ("OBS", "CBS")) & statuses.is_kept(group.cfg, modelled)] = objects(
        [("MANUAL FIX",)]
    )
    return modelled.assign(modelled_crossing_type_source=type_source)


def _with_roads(
    group: Group, streams: Streams, assessed: Table, modelled: Table, nearby_roads: Table
) -> Table:
    """An assessed crossing has the road of its modelled crossing, or else the nearest."""
    is_linked = ~is_null(assessed.modelled_crossing_id)
    linked, unlinked = assessed.take(is_linked), assessed.take(~is_linked)
    from_model = modelled.select(*_FROM_THE_MODEL)
    from_map = roads.nearest_labels(
        group.cfg.structures, streams.place(unlinked.host, unlinked.measure), nearby_roads
    )
    return concat(linked.left_join(from_model, "modelled_crossing_id"), unlinked.assign(**from_map))


def _dams(group: Group, streams: Streams, dams: Table, additions: Table) -> Table:
    dams, host, measure = streams.snap(dams.sort("cabd_id"), group.cfg.structures.cabd_snap_m)
    mapped = Table(
        dam_id=dams.cabd_id,
        barrier_status=statuses.dam_status(group.cfg, dams),
        dam_name=dams.name,
        dam_height=dams.height_m,
        dam_owner=dams.owner,
        dam_use=dams.dam_use,
        dam_operating_status=dams.operating_status,
        host=host,
        measure=measure,
    )
    added = statuses.added_dams(group.cfg, additions)
    added = Table(
        dam_id=added.dam_id,
        barrier_status=added.barrier_status,
        dam_name=added.name,
        dam_height=added.height_m,
        host=streams.host_of(added),
        measure=added.downstream_route_measure,
    )
    both = concat(mapped, added)
    kinds = [IMPORTED_KINDS.get(use, ("OTHER", "DAM")) for use in both.dam_use.tolist()]
    return both.assign(
        aggregated_crossings_id=both.dam_id,
        crossing_source="CABD",
        crossing_type_code=objects(kind for kind, _ in kinds),
        crossing_subtype_code=objects(subtype for _, subtype in kinds),
    )


def _users_own(group: Group, streams: Streams, given: Table) -> Table:
    given = given.sort("user_crossing_misc_id")
    return given.drop("blue_line_key", "downstream_route_measure").assign(
        aggregated_crossings_id=statuses.user_ids(given.user_crossing_misc_id),
        crossing_source="USER_CROSSINGS_MISC",
        barrier_status=statuses.known_status(group.cfg, given.barrier_status),
        host=streams.host_of(given),
        measure=given.downstream_route_measure,
    )


def _modelled(group: Group, streams: Streams, modelled: Table) -> Table:
    modelled = modelled.take(statuses.is_kept(group.cfg, modelled))
    return modelled.select(*_FROM_THE_MODEL).assign(
        aggregated_crossings_id=statuses.modelled_ids(modelled.modelled_crossing_id),
        crossing_source="MODELLED CROSSINGS",
        crossing_type_code=statuses.modelled_type(modelled),
        barrier_status=statuses.modelled_status(modelled),
        host=lookup(modelled.linear_feature_id, streams.features.linear_feature_id),
        measure=modelled.downstream_route_measure,
    )


def _with_crews_points(group: Group, rows: Table) -> Table:
    """A crew's point takes the place of the modelled crossing beside it, or gives an assessment its status."""
    crew, mapped = _same_crossings(group, rows)
    if not len(crew):
        return rows
    is_assessed = rows.crossing_source[mapped] == "PSCIS"
    kept, dropped = np.where(is_assessed, mapped, crew), np.where(is_assessed, crew, mapped)
    changed = {}
    for name in ("user_crossing_misc_id", *_FROM_THE_MODEL):
        changed[name] = rows[name].astype(object if rows[name].dtype == object else float)
        changed[name][kept] = coalesce(rows[name][kept], rows[name][dropped])
    overrules = statuses.crew_overrules(rows.status_fix[kept], rows.barrier_status[crew])
    changed["barrier_status"] = rows.barrier_status.copy()
    changed["barrier_status"][kept[overrules]] = rows.barrier_status[crew[overrules]]
    return rows.assign(**changed).take(~marked(len(rows), dropped))


def _same_crossings(group: Group, rows: Table) -> tuple[Index, Index]:
    """Pairs of a user's own road crossing and the nearest assessed or modelled one on its stream, if that is near."""
    limit = group.cfg.structures.same_crossing_m
    can_pair = (rows.watershed_group_code == group.wsg) & (limit is not None)
    can_pair &= ~is_in(statuses.in_capitals(rows.crossing_subtype_code), _CARRY_NO_ROAD)
    is_crews = rows.crossing_source == "USER_CROSSINGS_MISC"
    crews, others = np.flatnonzero(can_pair & is_crews), np.flatnonzero(can_pair & ~is_crews)
    crew, other = matching_pairs(rows.blue_line_key[crews], rows.blue_line_key[others])
    pairs = Table(crew=crews[crew], mapped=others[other])
    pairs = pairs.assign(apart=np.abs(rows.measure[pairs.crew] - rows.measure[pairs.mapped]))
    pairs = pairs.take(pairs.apart <= (limit or 0)).sort("apart").distinct("crew").distinct("mapped")
    return pairs.crew, pairs.mapped


def _with_visited_dams(group: Group, rows: Table, visits: Table) -> tuple[Table, Table]:
    """A crew's new site at a mapped weir or dam, or at an imported barrier, is that structure if it is of its kind."""
    new_ids = visits.aggregated_crossings_id[visits.tied_by == "NEW"]
    sites = np.flatnonzero(is_in(rows.aggregated_crossings_id, new_ids))
    dams = np.flatnonzero(rows.crossing_source == "CABD")
    site, dam = matching_pairs(rows.blue_line_key[sites], rows.blue_line_key[dams])
    pairs = Table(site=sites[site], dam=dams[dam])
    pairs = pairs.assign(apart=np.abs(rows.measure[pairs.site] - rows.measure[pairs.dam]))
    holds_water = is_in(rows.crossing_subtype_code, _CARRY_NO_ROAD)
    is_alike = holds_water[pairs.site] == holds_water[pairs.dam]
    pairs = pairs.take(is_alike & (pairs.apart <= (group.cfg.structures.same_crossing_m or 0)))
    pairs = pairs.sort("apart").distinct("site").distinct("dam")
    if not len(pairs):
        return rows, visits

    status = rows.barrier_status.copy()
    is_judged = status[pairs.site] != "UNKNOWN"  # the form scores only culverts
    status[pairs.dam[is_judged]] = status[pairs.site[is_judged]]
    pair = lookup(visits.aggregated_crossings_id, rows.aggregated_crossings_id[pairs.site])
    dam_ids = take_or_null(rows.aggregated_crossings_id[pairs.dam], pair)
    visits = visits.assign(
        aggregated_crossings_id=coalesce(dam_ids, visits.aggregated_crossings_id),
        tied_by=np.where(pair >= 0, "PLACE", visits.tied_by),
    )
    return rows.assign(barrier_status=status).take(~marked(len(rows), pairs.site)), visits
