"""Crews' visits beside the province's records: one crossing for each site, as its latest visit found it."""

from typing import NamedTuple

import numpy as np

from fishway.config.bundle import Config
from fishway.model import pscis, statuses
from fishway.model.placing import Streams
from fishway.model.visit_sites import Site, visited_sites
from fishway.source_tables import MODELLED_IDS_FROM
from fishway.table import (
    Column,
    Table,
    coalesce,
    concat,
    first_rows,
    is_in,
    is_null,
    lookup,
    marked,
    null_unless,
    objects,
    ranks,
)

_MEASURED = (
    *("diameter_m", "length_m", "is_embedded", "embedment_depth_m", "is_backwatered", "fill_depth_m"),
    *("outlet_drop_m", "outlet_pool_depth_m", "culvert_slope_pct", "stream_slope_pct", "is_fish_observed"),
    *("fix", "span_m", "crew_members", "assessment_comment"),
)
_OF_THE_STRUCTURE = (*_MEASURED, "crossing_type_code", "crossing_subtype_code", "score")
# These outlast a structure, so an earlier visit can supply them.
_OF_THE_SITE = (
    "stream_crossing_id",
    "crew_reference",
    "stream_name",
    "road_name",
    "channel_width_m",
    "habitat_value",
)
_COLUMNS = ("assessment_date", "result", *_OF_THE_STRUCTURE, *_OF_THE_SITE)
_FIXES = {"RM", "OBS", "SS-CBS", "EM", "BW"}


class Assessed(NamedTuple):
    crossings: Table  # with a `host` feature and a `measure` in place of a position
    visits: Table  # as `crossing_visits`
    replaced: Column  # the modelled crossings whose place they take


def assessed_crossings(
    cfg: Config, streams: Streams, records: Table, crew_visits: Table, modelled: Table
) -> Assessed:
    """The crossings that the province or a crew has assessed, and every record of a visit to them.

    Args:
        records: The input `pscis_records`.
        modelled: The modelled crossings, those that a fix removes included.
    """
    placed, repeats = pscis.matched(cfg, streams, records, modelled)
    is_on_its_feature = streams.holds(placed.host, placed.measure)
    taken = placed.modelled_crossing_id[~is_on_its_feature]
    placed = placed.take(is_on_its_feature)
    link = placed.modelled_crossing_id
    if cfg.quirks.shared_link_drops_assessment:
        placed = placed.take(marked(len(placed), first_rows(link)) | is_null(link))
    sites = visited_sites(cfg, streams, placed, repeats, modelled, crew_visits)

    of_province = _published(pscis.latest_of_each(records), repeats, sites)
    visits = _latest_first(concat(_as_visits(of_province), _of_crews(crew_visits, sites)))
    ids = objects(map(_crossing_id, sites))
    visits = _with_blanks_filled(visits).assign(aggregated_crossings_id=ids[visits.site])
    crossings = _crossings(cfg, sites, visits.take(visits.is_deciding), of_province)
    replaced = np.concatenate([taken, crossings.modelled_crossing_id])
    return Assessed(crossings, visits.drop("site", "decided_on", "is_repeat"), replaced)


def _crossing_id(site: Site) -> str:
    """Its PSCIS id, or else that of its modelled crossing, or else the number of its first visit."""
    if site.record:
        return str(site.record.stream_crossing_id)
    if site.pscis_ids:
        return str(min(site.pscis_ids))
    if site.modelled_crossing_id is not None:
        return str(site.modelled_crossing_id + MODELLED_IDS_FROM)
    return str(
        int(min(site.visits, key=lambda visit: (visit.assessment_date or "", visit.visit_id)).site_number)
    )


def _published(records: Table, repeats: Table, sites: list[Site]) -> Table:
    """The province's records with their `site`: those placed, their repeats, and those that only a crew places."""
    site_of = {pscis_id: number for number, site in enumerate(sites) for pscis_id in site.pscis_ids}
    for repeat in repeats.rows():
        if repeat.other_id in site_of:
            site_of[repeat.stream_crossing_id] = site_of[repeat.other_id]
    site = np.array(
        [site_of.get(pscis_id, -1) for pscis_id in records.stream_crossing_id.tolist()], dtype=int
    )
    records = records.assign(
        site=site, is_repeat=is_in(records.stream_crossing_id, repeats.stream_crossing_id)
    )
    return records.take(site >= 0).sort("site", "is_repeat")


def _as_visits(records: Table) -> Table:
    fix = statuses.in_capitals(records.fix)
    renamed = records.assign(
        crossing_type_code=records.current_crossing_type_code,
        crossing_subtype_code=records.current_crossing_subtype_code,
        result=records.current_barrier_result_code,
        channel_width_m=records.downstream_channel_width,
        score=np.rint(records.final_score),
        habitat_value=statuses.in_capitals(records.habitat_value),
        fix=null_unless(is_in(fix, _FIXES), fix),
    )
    # A record's status is that of the repair, if there was one after its assessment.
    days = zip(records.assessment_date.tolist(), records.completion_date.tolist(), strict=True)
    decided_on = objects(max(assessed or "", repaired or "") for assessed, repaired in days)
    return renamed.select(*_COLUMNS, "site", "is_repeat").assign(
        visit_source="PROVINCE", decided_on=decided_on, tied_by=None
    )


def _of_crews(crew_visits: Table, sites: list[Site]) -> Table:
    tied = [(number, visit) for number, site in enumerate(sites) for visit in site.visits]
    rows = crew_visits.take(np.array([visit.row for _, visit in tied], dtype=int))
    return rows.select(*_COLUMNS, "visit_id", "site_number").assign(
        site=np.array([number for number, _ in tied], dtype=int),
        is_repeat=False,
        visit_source="CREW",
        decided_on=rows.assessment_date,
        tied_by=objects("NEW" if sites[number].is_new else visit.tied_by for number, visit in tied),
    )


def _latest_first(visits: Table) -> Table:
    """Of one day's records, the province's comes first, then one with a PSCIS id, then the worst."""
    severity = lookup(visits.result, objects(statuses.STATUSES))
    visits = visits.sort(
        "site",
        "is_repeat",
        -ranks(visits.decided_on),
        visits.visit_source == "CREW",
        is_null(visits.stream_crossing_id),
        severity,
        coalesce(visits.visit_id, 0),
    )
    days = visits.distinct("site", "assessment_date")
    return visits.assign(
        is_deciding=marked(len(visits), first_rows(visits.site)),
        visit_count=np.bincount(days.site)[visits.site],
    )


def _with_blanks_filled(visits: Table) -> Table:
    """Records of one day are one visit, so the deciding one takes what it lacks from the others."""
    deciding = np.flatnonzero(visits.is_deciding)  # one for each site, in order
    is_same_visit = ranks(visits.decided_on) == ranks(visits.decided_on)[deciding][visits.site]
    filled = {}
    for name in (*_OF_THE_STRUCTURE, *_OF_THE_SITE):
        givers = np.flatnonzero(~is_null(visits[name]) & (is_same_visit | (name in _OF_THE_SITE)))
        givers = givers[first_rows(visits.site[givers])]
        filled[name] = visits[name].copy()
        filled[name][deciding[visits.site[givers]]] = visits[name][givers]
    return visits.assign(**filled)


def _crossings(cfg: Config, sites: list[Site], latest: Table, of_province: Table) -> Table:
    """`latest` has the deciding visit of each site, in order."""
    records = of_province.assign(pscis_status=statuses.pscis_status(of_province))
    records = records.select(
        *("pscis_status", "user_barrier_status", "assessment_comment"),
        *(
            "current_crossing_type_code",
            "current_crossing_subtype_code",
            "stream_name",
            "road_name",
            "final_score",
        ),
    ).take_or_null(lookup(latest.site, of_province.site))
    has_crew = np.array([bool(site.visits) for site in sites], dtype=bool)
    is_crews = latest.visit_source == "CREW"
    is_published = is_in(latest.site, of_province.site)
    ids = latest.aggregated_crossings_id
    number = np.array([int(crossing_id) for crossing_id in ids.tolist()], dtype=float)
    return Table(
        aggregated_crossings_id=ids,
        stream_crossing_id=np.where(is_null(latest.stream_crossing_id), np.nan, number),
        modelled_crossing_id=np.array([site.modelled_crossing_id for site in sites], dtype=float),
        crossing_source="PSCIS",
        pscis_status=np.where(is_published, records.pscis_status, "ASSESSED"),
        crossing_type_code=np.where(has_crew, latest.crossing_type_code, records.current_crossing_type_code),
        crossing_subtype_code=np.where(
            has_crew, latest.crossing_subtype_code, records.current_crossing_subtype_code
        ),
        barrier_status=statuses.assessed_status(
            cfg, records.assign(current_barrier_result_code=latest.result)
        ),
        status_fix=statuses.in_capitals(records.user_barrier_status),
        pscis_road_name=np.where(has_crew, latest.road_name, records.road_name),
        pscis_stream_name=np.where(has_crew, latest.stream_name, records.stream_name),
        # This column is published, and a crew's comment is not.
        pscis_assessment_comment=null_unless(~is_crews, records.assessment_comment),
        pscis_assessment_date=latest.assessment_date,
        pscis_final_score=np.where(has_crew, latest.score, np.rint(records.final_score)),
        host=np.array([site.spot.host for site in sites], dtype=int),
        measure=np.array([site.spot.measure for site in sites], dtype=float),
    )
