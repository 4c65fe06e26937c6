"""Which crossing each crew's visit is of: by PSCIS id, then by reference, then by place."""

from collections import defaultdict
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from fishway.config.bundle import Config
from fishway.model import pscis
from fishway.model.placing import Streams
from fishway.network import proximity
from fishway.table import Table, is_null, lookup

Row = SimpleNamespace


class Spot(NamedTuple):
    host: int  # a row of the streams' features
    line: int
    measure: float


@dataclass(eq=False)
class Site:
    """A crossing that somebody has visited."""

    spot: Spot
    modelled_crossing_id: int | None
    record: Row | None = None  # the province's
    visits: list[Row] = field(default_factory=list)  # crews', each with its `row` and `tied_by`

    @property
    def pscis_ids(self) -> set[int]:
        return {row.stream_crossing_id for row in self._rows() if row.stream_crossing_id is not None}

    @property
    def references(self) -> set[str]:
        return {row.crew_reference.upper() for row in self._rows() if row.crew_reference}

    @property
    def is_new(self) -> bool:
        """Whether only crews know of it."""
        return self.record is None and self.modelled_crossing_id is None

    def _rows(self) -> list[Row]:
        return [self.record, *self.visits] if self.record else self.visits


def visited_sites(
    cfg: Config, streams: Streams, assessed: Table, repeats: Table, modelled: Table, visits: Table
) -> list[Site]:
    """The province's sites in the order of `assessed`, and then those that only crews have visited.

    Args:
        assessed: The province's records that are placed, and `repeats` the others, as `pscis.matched` gives them.
        modelled: The modelled crossings, those that a fix removes included.
        visits: The input `crew_visits`. One that cannot be placed is at no site.
    """
    sites = _Sites(cfg, streams, assessed, repeats, modelled, visits)
    for visit in sorted(sites.visits, key=sites.firmest_first):
        sites.add(visit)
    return sites.all


def _rows_of(table: Table, *ids: str) -> list[Row]:
    """The table's rows, each with its `row`, and with whole numbers or None in the columns `ids`."""
    rows = list(table.assign(row=np.arange(len(table))).rows())
    for name in ids:
        for row, value, is_blank in zip(
            rows, table[name].tolist(), is_null(table[name]).tolist(), strict=True
        ):
            setattr(row, name, None if is_blank else int(value))
    return rows


class _Sites:
    def __init__(
        self, cfg: Config, streams: Streams, assessed: Table, repeats: Table, modelled: Table, visits: Table
    ) -> None:
        self.rule, self.streams = cfg.pscis, streams
        self.same_crossing_m = cfg.structures.same_crossing_m or self.rule.duplicate_m
        self.all: list[Site] = []
        self.on_line: dict[int, list[Site]] = defaultdict(list)
        self.by_pscis_id: dict[int, Site] = {}
        self.by_modelled_id: dict[int, Site] = {}
        self.by_visit: dict[int, Site] = {}
        for record in _rows_of(assessed, "stream_crossing_id", "modelled_crossing_id"):
            site = self._new(self._spot(record.host, record.measure), record.modelled_crossing_id)
            site.record = record
            self.by_pscis_id[record.stream_crossing_id] = site
        for repeat in _rows_of(repeats, "stream_crossing_id", "other_id"):
            if repeat.other_id in self.by_pscis_id:
                self.by_pscis_id[repeat.stream_crossing_id] = self.by_pscis_id[repeat.other_id]
        self.visits = _rows_of(visits, "stream_crossing_id", "referenced_crossing_id")
        if self.visits:
            self._look_around(assessed, modelled, visits)

    def _look_around(self, assessed: Table, modelled: Table, visits: Table) -> None:
        """Give each visit what is near it, nearest first, and the spots that its link and its point suggest."""
        points, reach_m = proximity.shapes(visits.geom), self.rule.snap_m + self.rule.link_m
        for name, others in (
            ("near_records", assessed),
            ("near_visits", visits),
            ("near_modelled", modelled),
        ):
            found = defaultdict(list)
            pairs = proximity.within(points, proximity.shapes(others.geom), reach_m)
            for row, other, distance in zip(*(column.tolist() for column in pairs), strict=True):
                found[row].append((other, distance))
            for visit in self.visits:
                setattr(visit, name, found[visit.row])

        self.modelled_ids = modelled.modelled_crossing_id.tolist()
        hosts = lookup(modelled.linear_feature_id, self.streams.features.linear_feature_id)
        self.modelled_spots = {
            self.modelled_ids[row]: self._spot(hosts[row], modelled.downstream_route_measure[row])
            for row in np.flatnonzero(self.streams.holds(hosts, modelled.downstream_route_measure))
        }
        as_records = visits.assign(
            current_crossing_type_code=visits.crossing_type_code,
            current_crossing_subtype_code=visits.crossing_subtype_code,
            current_barrier_result_code=visits.result,
            downstream_channel_width=visits.channel_width_m,
        )
        linked = pscis.places_by_link(self.streams, visits, points, modelled).distinct("record")
        self.links = {link.record: link for link in _rows_of(linked, "modelled_crossing_id")}
        snapped = pscis.best_candidates(self.rule, self.streams, as_records, points, modelled)
        snapped = snapped.take(self.streams.holds(snapped.host, snapped.measure))
        self.snapped = {match.record: self._spot(match.host, match.measure) for match in snapped.rows()}

    def firmest_first(self, visit: Row) -> tuple[object, ...]:
        """Visits that name their crossing claim it before those that only lie near it, and the nearest next."""
        return (
            visit.stream_crossing_id not in self.by_pscis_id,
            visit.row not in self.links,
            visit.referenced_crossing_id is None,
            visit.is_doubtful,
            visit.row not in self.snapped,
            visit.near_modelled[0][1] if visit.near_modelled else np.inf,
            visit.visit_id,
        )

    def add(self, visit: Row) -> None:
        if (
            visit.is_manual
            and np.isnan([visit.named_modelled_crossing_id, visit.named_linear_feature_id]).all()
        ):
            return  # a link to nothing leaves it out on purpose
        ways = {
            "PSCIS ID": self._by_pscis_id,
            "LINK": self._by_link,
            "REFERENCE": self._by_reference,
            "PLACE": self._by_place,
        }
        for way, find in ways.items():
            if site := find(visit):
                visit.tied_by = way
                site.visits.append(visit)
                self.by_visit[visit.row] = site
                if visit.stream_crossing_id is not None:
                    self.by_pscis_id.setdefault(visit.stream_crossing_id, site)
                self._link(site, visit.referenced_crossing_id)
                return

    def _by_pscis_id(self, visit: Row) -> Site | None:
        return self.by_pscis_id.get(visit.stream_crossing_id)

    def _by_link(self, visit: Row) -> Site | None:
        if not (link := self.links.get(visit.row)):
            return None
        if link.modelled_crossing_id in self.modelled_spots:
            return self._of_modelled(link.modelled_crossing_id)
        return self._at(self._spot(link.host, link.measure))

    def _by_reference(self, visit: Row) -> Site | None:
        named = visit.referenced_crossing_id
        if not visit.crew_reference:
            return None
        # A reference is unique only within a project, so it counts only nearby.
        for site, _ in self._sites_near(visit):
            if visit.crew_reference.upper() in site.references:
                return site
        if named not in self.modelled_spots:
            return None
        if named not in self.by_modelled_id:
            for site, distance in self._sites_near(visit):
                if site.modelled_crossing_id is None and self._could_be(site, visit, distance):
                    return site
        return self._of_modelled(named)

    def _by_place(self, visit: Row) -> Site | None:
        visited = (pair for pair in self._sites_near(visit) if self._could_be(pair[0], visit, pair[1]))
        site, to_site = next(visited, (None, np.inf))
        if to_site <= self.rule.duplicate_m or not (spot := self.snapped.get(visit.row)):
            return site
        modelled_id, to_modelled = self._modelled_beside(visit, spot)
        # Where its id says otherwise, a point must be right at a crossing to be believed.
        is_believed = not visit.is_doubtful or to_modelled <= self.same_crossing_m
        if modelled_id is not None and modelled_id not in self.by_modelled_id and to_modelled < to_site:
            return self._of_modelled(modelled_id) if is_believed else None
        return site or (None if visit.is_doubtful else self._at(spot))

    def _sites_near(self, visit: Row) -> list[tuple[Site, float]]:
        """Sites with the metres to their record, to a visit of theirs or to their modelled crossing; nearest first."""
        near = [(self.all[row], distance) for row, distance in visit.near_records]
        near += [
            (self.by_visit[row], distance) for row, distance in visit.near_visits if row in self.by_visit
        ]
        for row, distance in visit.near_modelled:
            if site := self.by_modelled_id.get(self.modelled_ids[row]):
                near.append((site, distance))
        return sorted(near, key=lambda pair: pair[1])

    def _modelled_beside(self, visit: Row, spot: Spot) -> tuple[int | None, float]:
        """The nearest modelled crossing that is close along the same stream, and the metres to it."""
        for row, distance in visit.near_modelled:
            other = self.modelled_spots.get(self.modelled_ids[row])
            if other and other.line == spot.line and abs(other.measure - spot.measure) < self.rule.link_m:
                return self.modelled_ids[row], distance
        return None, np.inf

    def _could_be(self, site: Site, visit: Row, distance: float) -> bool:
        """Whether a visit so many metres from a site is of that site."""
        if visit.stream_crossing_id is not None and site.pscis_ids:
            return False  # it would have been found by the id
        if any(self._are_two_stops(visit, other, distance) for other in site.visits):
            return False
        spot = self.snapped.get(visit.row)
        if visit.is_doubtful or not spot or spot.line != site.spot.line:
            return distance <= self.same_crossing_m
        # A reference that names nothing here is how a crew marks a site that was not on its list.
        return distance <= (self.rule.loser_m if visit.crew_reference else self.rule.link_m)

    def _are_two_stops(self, visit: Row, other: Row, distance: float) -> bool:
        """Two records of one day are of two structures if they are labelled differently, or not at all."""
        if visit.assessment_date != other.assessment_date:
            return False
        if visit.crew_reference and other.crew_reference:
            return visit.crew_reference.upper() != other.crew_reference.upper()
        is_labelled = any(row.crew_reference or row.stream_crossing_id for row in (visit, other))
        return not is_labelled and distance > self.rule.duplicate_m

    def _of_modelled(self, modelled_id: int) -> Site:
        site = self.by_modelled_id.get(modelled_id) or self._at(self.modelled_spots[modelled_id])
        self._link(site, modelled_id)
        return site

    def _at(self, spot: Spot) -> Site:
        """The site that is at this spot already, such as the other barrel of one culvert, or else a new one."""
        for site in self.on_line[spot.line]:
            if abs(site.spot.measure - spot.measure) <= self.rule.duplicate_m:
                return site
        return self._new(spot, None)

    def _new(self, spot: Spot, modelled_id: int | None) -> Site:
        site = Site(spot, None)
        self.all.append(site)
        self.on_line[spot.line].append(site)
        self._link(site, modelled_id)
        return site

    def _link(self, site: Site, modelled_id: int | None) -> None:
        if (
            modelled_id is not None
            and site.modelled_crossing_id is None
            and modelled_id not in self.by_modelled_id
        ):
            site.modelled_crossing_id = modelled_id
            self.by_modelled_id[modelled_id] = site

    def _spot(self, host: int, measure: float) -> Spot:
        return Spot(int(host), int(self.streams.features.blue_line_key[host]), float(measure))
