"""Matching PSCIS assessments, which are GPS points, to streams and to modelled crossings."""

import re

import numpy as np

from fishway.config.bundle import Config
from fishway.config.rules import Pscis
from fishway.model.effects import is_blocking
from fishway.model.placing import Streams
from fishway.model.statuses import in_capitals
from fishway.network import proximity
from fishway.network.measures import rounded
from fishway.table import (
    Column,
    Index,
    Mask,
    Table,
    coalesce,
    concat,
    first_rows,
    is_in,
    is_null,
    lookup,
    marked,
    matching_pairs,
    ranks,
    sort_order,
    take_or_null,
)

_KIND_OF_STREAM = re.compile(r" (CREEK|RIVER|DITCH|BROOK|STREAM|SLOUGH|CHANNEL)$")


def matched(cfg: Config, streams: Streams, records: Table, modelled: Table) -> tuple[Table, Table]:
    """Match PSCIS records to streams.

    Returns:
        The records that land on a stream, each with its `host` feature, `measure` in metres and any
        `modelled_crossing_id`; and the `stream_crossing_id` of those that repeat one of these, its `other_id`.
    """
    records, proposed, matches = _matching(cfg, streams, records, modelled)
    placed = records.take(matches.record).assign(
        host=matches.host, measure=matches.measure, modelled_crossing_id=matches.modelled_crossing_id
    )
    other_id = _repeated(streams, records, proposed, matches, cfg.pscis.duplicate_m)
    repeats = Table(stream_crossing_id=records.stream_crossing_id, other_id=other_id)
    return placed, repeats.take(~is_null(other_id))


def latest_of_each(records: Table) -> Table:
    """One row for each PSCIS id, in order: that of its latest assessment."""
    return records.sort("stream_crossing_id", -ranks(records.assessment_date)).distinct("stream_crossing_id")


def fates(cfg: Config, streams: Streams, records: Table, modelled: Table) -> Table:
    """What became of each PSCIS record, given the `crossings` phase's inputs.

    Returns:
        `stream_crossing_id`; `fate`, which is placed, linked, broken_link (placed without its link),
        duplicate (of `other_id`), dropped_by_link, culvert_on_river, implausible or no_stream; and the
        `watershed_group_code` of the stream that it was matched to, or else the nearest, with `distance_m` to it.
    """
    records, proposed, matches = _matching(cfg, streams, records, modelled)
    features, every = streams.features, np.arange(len(records))
    record, host, distance = streams.near(proximity.shapes(records.geom), cfg.pscis.snap_m)
    nearby = Table(record=record, host=host, distance=distance).take(distance < cfg.pscis.snap_m)
    on_river = _is_culvert_on_river(cfg.pscis, records, features, nearby.record, nearby.host)
    found = concat(proposed.select("record", "host", "distance"), nearby)
    row = lookup(every, found.record)

    is_placed = marked(len(records), matches.record)
    first_that_holds = {
        "linked": is_placed & records.is_linked,
        "broken_link": is_placed & records.is_manual,
        "placed": is_placed,
        "duplicate": marked(len(records), proposed.record),
        "dropped_by_link": records.is_linked,
        "culvert_on_river": marked(len(records), nearby.record[on_river]),
        "implausible": row >= 0,
    }
    fate = np.select(list(first_that_holds.values()), list(first_that_holds), "no_stream").astype(object)
    return Table(
        stream_crossing_id=records.stream_crossing_id,
        fate=fate,
        watershed_group_code=take_or_null(features.watershed_group_code[found.host], row),
        distance_m=take_or_null(found.distance, row),
        other_id=_repeated(streams, records, proposed, matches, cfg.pscis.snap_m),
    )


def _repeated(streams: Streams, records: Table, proposed: Table, matches: Table, within_m: float) -> Column:
    """For each record that another displaced, the id of the nearest one that was placed."""
    lost = proposed.take(~marked(len(records), matches.record)[proposed.record])
    spots, taken = (proximity.points(streams.lines.at(rows.host, rows.measure)) for rows in (lost, matches))
    nearest, _ = proximity.nearest(spots, taken, within_m)
    other_id = np.full(len(records), np.nan)
    other_id[lost.record] = take_or_null(records.stream_crossing_id[matches.record], nearest)
    return other_id


def _matching(cfg: Config, streams: Streams, records: Table, modelled: Table) -> tuple[Table, Table, Table]:
    """The records with `is_linked`; where each would go; and those matches that no other displaces."""
    rule, records = cfg.pscis, latest_of_each(records)
    points = proximity.shapes(records.geom)
    manual = places_by_link(streams, records, points, modelled).distinct("record")
    is_linked = records.is_manual
    if not cfg.quirks.broken_link_drops_assessment:
        names_nothing = is_null(records.named_modelled_crossing_id) & is_null(records.named_linear_feature_id)
        is_linked = is_linked & (names_nothing | marked(len(records), manual.record))
    automatic = best_candidates(rule, streams, records, points, modelled)
    automatic = automatic.take(~is_linked[automatic.record])
    matches = concat(manual, _one_for_each_spot(rule, streams, records, automatic).sort("record"))
    if not cfg.quirks.link_hides_later_assessment:
        matches = matches.sort(-ranks(records.assessment_date)[matches.record])
    matches = matches.distinct(streams.features.blue_line_key[matches.host], "measure").sort("record")
    return records.assign(is_linked=is_linked), concat(manual, automatic), matches


def _whole_measures(streams: Streams, host: Index, points: Column) -> Column:
    """The whole metre at or below the closest point, moved up if that falls off the feature."""
    features = streams.features
    start, end = features.downstream_route_measure[host], features.upstream_route_measure[host]
    along = proximity.fractions_along(streams.shapes(host), points) if len(host) else start
    return np.ceil(np.maximum(start, np.floor(np.minimum(end, start + along * features.length_metre[host]))))


def places_by_link(streams: Streams, records: Table, points: Column, modelled: Table) -> Table:
    """Where the link table puts records: `record` (its row), `host`, `measure` and `modelled_crossing_id`."""
    named = modelled.select("linear_feature_id").take_or_null(
        lookup(records.named_modelled_crossing_id, modelled.modelled_crossing_id)
    )
    feature_ids = np.concatenate([named.linear_feature_id, records.named_linear_feature_id])
    host = lookup(feature_ids, streams.features.linear_feature_id)
    record, host = np.tile(np.arange(len(records)), 2)[host >= 0], host[host >= 0]
    matches = Table(
        record=record,
        host=host,
        measure=_whole_measures(streams, host, points[record]),
        distance=proximity.distances(points[record], streams.shapes(host)) if len(host) else np.empty(0),
        modelled_crossing_id=records.named_modelled_crossing_id[record],
    )
    matches = matches.take(streams.holds(matches.host, matches.measure))
    return matches.sort(streams.features.linear_feature_id[matches.host], "measure", "distance")


def best_candidates(rule: Pscis, streams: Streams, records: Table, points: Column, modelled: Table) -> Table:
    """For each `record` (its row) that has one, the plausible stream with the best name, and then the nearest."""
    features = streams.features
    record, host, distance = streams.near(points, rule.snap_m)
    place_in_line = np.arange(len(record)) - np.searchsorted(record, record)
    near = Table(record=record, host=host, distance=distance, blue_line_key=features.blue_line_key[host])
    near = near.take((place_in_line < rule.nearest_features) & (distance < rule.snap_m))
    near = near.take(~_is_culvert_on_river(rule, records, features, near.record, near.host))
    near = near.distinct("record", "blue_line_key")
    near = near.assign(measure=_whole_measures(streams, near.host, points[near.record]))

    link, lost_its_links = _links(rule, near, points, modelled)
    same_name, names_a_tributary = _name_tests(
        records.stream_name[near.record], features.gnis_name[near.host]
    )
    rejected = (
        (lost_its_links & (near.distance >= rule.loser_m))
        | (names_a_tributary & (near.distance > rule.tributary_name_m))
        | _wrong_width(rule, near, records.downstream_channel_width[near.record], features)
    )
    near = near.assign(modelled_crossing_id=link)
    weighted = near.distance * np.where(is_null(link), 1, rule.linked_weight)
    order = sort_order(near.record, ~same_name, weighted)
    return near.take(order[~rejected[order]]).distinct("record")


def _is_culvert_on_river(rule: Pscis, records: Table, features: Table, record: Index, host: Index) -> Mask:
    """No culvert carries a large river. Such a record is of a creek that the Atlas does not show."""
    if not (large := rule.no_culverts_on):
        return np.zeros(len(record), dtype=bool)
    kind, shape = map(
        in_capitals, (records.current_crossing_type_code, records.current_crossing_subtype_code)
    )
    # Only a culvert is scored, so a barrier of no stated kind is one.
    is_scored = is_blocking(in_capitals(records.current_barrier_result_code))
    is_culvert = (
        (kind == "CBS") | is_in(shape, ("ROUND", "OVAL")) | (is_null(kind) & is_null(shape) & is_scored)
    )
    return is_culvert[record] & (
        features.is_river_polygon[host]
        | is_in(features.edge_type[host], large.edge_types)
        | (features.stream_order[host] >= large.order_min)
    )


def _links(rule: Pscis, near: Table, points: Column, modelled: Table) -> tuple[Column, Mask]:
    """Each candidate's modelled crossing, and whether its record contested some and won none."""
    row, crossing = matching_pairs(near.blue_line_key, modelled.blue_line_key)
    apart = np.abs(near.measure[row] - modelled.downstream_route_measure[crossing])
    claims = Table(row=row, crossing=crossing, apart=rounded(apart, 1), record=near.record[row])
    claims = claims.take(apart < rule.link_m)
    contested = claims.take(np.bincount(claims.crossing)[claims.crossing] > 1)
    in_plan = proximity.distances(
        points[contested.record], proximity.shapes(modelled.geom[contested.crossing])
    )
    winners = contested.sort("crossing", in_plan, "record").distinct("crossing").record
    is_loser = marked(len(points), contested.record) & ~marked(len(points), winners)

    claims = claims.take(~is_loser[claims.record])
    claims = claims.sort("row", "apart", modelled.modelled_crossing_id[claims.crossing]).distinct("row")
    link = np.full(len(near), np.nan)
    link[claims.row] = modelled.modelled_crossing_id[claims.crossing]
    return link, is_loser[near.record]


def _name_tests(assessed: Column, gazetted: Column) -> tuple[Mask, Mask]:
    """Whether the crew named this very stream, and whether they named a tributary of it."""
    same, tributary = np.zeros((2, len(assessed)), dtype=bool)
    for row in np.flatnonzero(~is_null(assessed) & ~is_null(gazetted)):
        typed, name = assessed[row].upper(), gazetted[row].upper()
        same[row] = typed.replace(" CR.", " CREEK") == name
        tributary[row] = typed != name and "TRIB" in typed and _KIND_OF_STREAM.sub("", name) in typed
    return same, tributary & ~same


def _wrong_width(rule: Pscis, near: Table, width: Column, features: Table) -> Mask:
    """The measured channel is far too wide or narrow for a stream that the point is not right on."""
    order = features.stream_order[near.host]
    wrong = features.is_river_polygon[near.host] & (width < rule.river_width_min)
    for row in reversed(rule.widths):
        applies = (row.orders[0] <= order) & (order <= row.orders[1])
        applies &= (width >= (row.at_least or -np.inf)) & (width < (row.under or np.inf))
        wrong = np.where(applies, row.rejects, wrong)
    return wrong & (width != 0) & (near.distance > rule.width_test_m)


def _one_for_each_spot(rule: Pscis, streams: Streams, records: Table, matches: Table) -> Table:
    """Of repeated assessments, keep the one nearest the stream, and then the latest."""
    spots = proximity.points(streams.lines.at(matches.host, matches.measure))
    this, that, _ = proximity.within(spots, spots, rule.duplicate_m)
    cluster = proximity.clusters(np.ones(len(matches), dtype=bool), this, that)
    recency = ranks(coalesce(records.assessment_date[matches.record], "undated"))
    order = sort_order(matches.distance, -recency, matches.modelled_crossing_id, matches.record)
    return matches.take(order[first_rows(cluster[order])])
