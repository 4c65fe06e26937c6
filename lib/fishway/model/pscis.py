"""Matching PSCIS assessments, which are GPS points, to streams and to modelled crossings."""

import re

import numpy as np

from fishway.config.rules import Pscis
from fishway.model.placing import Streams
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
)

_KIND_OF_STREAM = re.compile(r" (CREEK|RIVER|DITCH|BROOK|STREAM|SLOUGH|CHANNEL)$")


def matched(rule: Pscis, streams: Streams, records: Table, modelled: Table) -> Table:
    """The records that land on a stream, each with its `host` feature, measure and any modelled crossing."""
    records = records.sort("stream_crossing_id").distinct("stream_crossing_id")
    points = proximity.shapes(records.geom)
    automatic = _best_candidates(rule, streams, records, points, modelled)
    automatic = _one_for_each_spot(
        rule, streams, records, automatic.take(~records.is_manual[automatic.record])
    )
    matches = concat(_manual(streams, records, points, modelled), automatic.sort("record"))
    matches = matches.distinct("record")
    matches = matches.distinct(streams.features.blue_line_key[matches.host], "measure").sort("record")
    return records.take(matches.record).assign(
        host=matches.host, measure=matches.measure, modelled_crossing_id=matches.modelled_crossing_id
    )


def _whole_measures(streams: Streams, host: Index, points: Column) -> Column:
    """The whole metre at or below the closest point, moved up if that falls off the feature."""
    features = streams.features
    start, end = features.downstream_route_measure[host], features.upstream_route_measure[host]
    along = proximity.fractions_along(streams.shapes[host], points) if len(host) else start
    return np.ceil(np.maximum(start, np.floor(np.minimum(end, start + along * features.length_metre[host]))))


def _manual(streams: Streams, records: Table, points: Column, modelled: Table) -> Table:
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
        distance=proximity.distances(points[record], streams.shapes[host]) if len(host) else np.empty(0),
        modelled_crossing_id=records.named_modelled_crossing_id[record],
    )
    matches = matches.take(streams.holds(matches.host, matches.measure))
    return matches.sort(streams.features.linear_feature_id[matches.host], "measure", "distance")


def _best_candidates(rule: Pscis, streams: Streams, records: Table, points: Column, modelled: Table) -> Table:
    """For each record, the plausible stream with the best name, and then the nearest."""
    features = streams.features
    record, host, distance = streams.near(points, rule.snap_m)
    place_in_line = np.arange(len(record)) - np.searchsorted(record, record)
    near = Table(record=record, host=host, distance=distance, blue_line_key=features.blue_line_key[host])
    near = near.take((place_in_line < rule.nearest_features) & (distance < rule.snap_m))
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


def status(records: Table) -> Column:
    is_further_on = is_in(records.current_pscis_status, ("REMEDIATED", "DESIGN", None))
    return np.where(
        records.is_confirmed & ~is_further_on, "HABITAT CONFIRMATION", records.current_pscis_status
    )
