"""The crossings table: assessments, dams, users' own crossings and modelled culverts, one for each place."""

import numpy as np

from fishway.model import pscis, roads
from fishway.model.group import Group
from fishway.model.placing import Streams, streams_of
from fishway.network.measures import position_ids
from fishway.table import Column, Table, coalesce, concat, first_rows, is_in, is_null, lookup, marked, objects

BARRIER_SOURCES = {
    "PSCIS": "PSCIS",
    "CABD": "CABD",
    "USER_CROSSINGS_MISC": "USER_CROSSING",
    "MODELLED CROSSINGS": "MODELLED",
}
_MODELLED_IDS_FROM = 1_000_000_000
_USER_IDS_FROM = 1_200_000_000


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
) -> dict[str, Table]:
    """Snap assessments and dams to streams, and merge them with the modelled crossings."""
    streams = streams_of(features, neighbour_features)
    modelled = _with_fixes(modelled_crossings, crossing_fixes)
    assessed = pscis.matched(group.cfg.pscis, streams, pscis_records, modelled)
    unassessed = modelled.take(~is_in(modelled.modelled_crossing_id, assessed.modelled_crossing_id))
    merged = concat(
        _assessed(group, streams, assessed, modelled, nearby_roads),
        _dams(group, streams, dams, cabd_additions),
        _users_own(streams, user_crossings),
        _modelled(group, streams, unassessed),
    )
    merged = merged.take(streams.holds(merged.host, merged.measure))
    merged = merged.assign(**streams.place(merged.host, merged.measure).columns)
    merged = merged.distinct("aggregated_crossings_id").distinct("blue_line_key", "measure")
    merged = merged.take(merged.watershed_group_code == group.wsg)
    host = streams.features.select("gnis_name", "stream_order", "stream_magnitude").take(merged.host)
    merged = merged.drop("host", "measure").assign(
        gnis_stream_name=host.gnis_name,
        stream_order=host.stream_order,
        stream_magnitude=host.stream_magnitude,
        crossing_feature_type=roads.feature_types(group.cfg.structures, merged, nearby_roads),
    )
    return {"crossings": merged.sort("aggregated_crossings_id")}


def _as_text(ids: Column) -> Column:
    return objects(map(str, ids.astype(np.int64).tolist()))


def _with_fixes(modelled: Table, fixes: Table) -> Table:
    modelled = modelled.sort("modelled_crossing_id").left_join(
        fixes.sort("structure"), "modelled_crossing_id"
    )
    type_source = modelled.modelled_crossing_type_source.copy()
    type_source[modelled.structure == "OBS"] = objects([("MANUAL FIX",)])
    return modelled.assign(modelled_crossing_type_source=type_source)


def _assessed(group: Group, streams: Streams, records: Table, modelled: Table, nearby_roads: Table) -> Table:
    records = records.take(streams.holds(records.host, records.measure))
    link = records.modelled_crossing_id
    has_own_link = marked(len(records), first_rows(link)) & ~is_null(link)
    if group.cfg.quirks.shared_link_drops_assessment:
        records = records.take(has_own_link | is_null(link))
    else:
        records = records.assign(modelled_crossing_id=np.where(has_own_link, link, np.nan))

    rows = Table(
        aggregated_crossings_id=_as_text(records.stream_crossing_id),
        stream_crossing_id=records.stream_crossing_id,
        modelled_crossing_id=records.modelled_crossing_id,
        crossing_source="PSCIS",
        pscis_status=pscis.status(records),
        crossing_type_code=records.current_crossing_type_code,
        crossing_subtype_code=records.current_crossing_subtype_code,
        barrier_status=coalesce(records.user_barrier_status, records.current_barrier_result_code),
        pscis_road_name=records.road_name,
        pscis_stream_name=records.stream_name,
        pscis_assessment_comment=records.assessment_comment,
        pscis_assessment_date=records.assessment_date,
        pscis_final_score=np.rint(records.final_score),
        host=records.host,
        measure=records.measure,
    )
    linked, unlinked = (
        rows.take(~is_null(rows.modelled_crossing_id)),
        rows.take(is_null(rows.modelled_crossing_id)),
    )
    from_model = modelled.select("modelled_crossing_id", "modelled_crossing_type_source", *roads.ALL_LABELS)
    from_map = roads.nearest_labels(
        group.cfg.structures, streams.place(unlinked.host, unlinked.measure), nearby_roads
    )
    return concat(linked.left_join(from_model, "modelled_crossing_id"), unlinked.assign(**from_map))


def _dams(group: Group, streams: Streams, dams: Table, additions: Table) -> Table:
    rule, takes_fixes = group.cfg.structures, not group.cfg.quirks.dams_ignore_fixes
    dams, host, measure = streams.snap(dams.sort("cabd_id"), rule.cabd_snap_m)
    codes = dams.passability_status_code
    if takes_fixes:
        codes = coalesce(dams.updated_passability_code, codes)
    mapped = Table(
        dam_id=dams.cabd_id,
        barrier_status=objects(map(rule.cabd_passability.get, codes.tolist())),
        dam_name=dams.name,
        dam_height=dams.height_m,
        dam_owner=dams.owner,
        dam_use=dams.dam_use,
        dam_operating_status=dams.operating_status,
        host=host,
        measure=measure,
    )
    added = additions.take((additions.feature_type == "dams") & takes_fixes)
    added = added.sort(~added.is_barrier, "downstream_route_measure", "name")
    added = Table(
        dam_id=_as_text(position_ids(added)),
        barrier_status=np.where(added.is_barrier, "BARRIER", "PASSABLE").astype(object),
        dam_name=added.name,
        dam_height=added.height_m,
        host=streams.host_of(added),
        measure=added.downstream_route_measure,
    )
    both = concat(mapped, added)
    return both.assign(
        aggregated_crossings_id=both.dam_id,
        crossing_source="CABD",
        crossing_type_code="OTHER",
        crossing_subtype_code="DAM",
    )


def _users_own(streams: Streams, given: Table) -> Table:
    given = given.sort("user_crossing_misc_id")
    return given.drop("blue_line_key", "downstream_route_measure").assign(
        aggregated_crossings_id=_as_text(given.user_crossing_misc_id + _USER_IDS_FROM),
        crossing_source="USER_CROSSINGS_MISC",
        host=streams.host_of(given),
        measure=given.downstream_route_measure,
    )


def _modelled(group: Group, streams: Streams, modelled: Table) -> Table:
    """A fix that says there is no structure, or only a ford, removes the crossing."""
    structures = [None, "OBS"] if group.cfg.quirks.culvert_fix_deletes_crossing else [None, "OBS", "CBS"]
    modelled = modelled.take(is_in(modelled.structure, structures))
    kind = coalesce(modelled.structure, modelled.modelled_crossing_type)
    return modelled.select("modelled_crossing_id", "modelled_crossing_type_source", *roads.ALL_LABELS).assign(
        aggregated_crossings_id=_as_text(modelled.modelled_crossing_id + _MODELLED_IDS_FROM),
        crossing_source="MODELLED CROSSINGS",
        crossing_type_code=kind,
        barrier_status=np.where(kind == "OBS", "PASSABLE", "POTENTIAL").astype(object),
        host=lookup(modelled.linear_feature_id, streams.features.linear_feature_id),
        measure=modelled.downstream_route_measure,
    )
