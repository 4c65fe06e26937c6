"""What a report says of single sites: the table of those assessed, and a memo for each repair."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup
from psycopg import sql

from fishway import db
from fishway.field import scoring
from fishway.field.form_words import FIX_NAMES, SUBTYPES
from fishway.field.pricing import benefit
from fishway.field.visit import Visit
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.report.area_sites import AreaSites
from fishway.report.site_photos import Photo, site_photos
from fishway.sources.field_records import deciding_visits
from fishway.table import objects

Site = dict[str, Any]  # a crossing's facts, with None for what is missing
# By species and then by heading: all that lies upstream, and the part of it up to the next barriers.
Upstream = dict[str, dict[str, tuple[float, float]]]
_Figure = tuple[str, str, str, float, float]  # crossing, species, heading, in all, gained

_ID = "aggregated_crossings_id"
_PRIORITIES = ("HIGH", "MEDIUM", "LOW", None)
_RESULTS = ("BARRIER", "POTENTIAL", "UNKNOWN", "PASSABLE")
_STORED_AS = {"embedded": "is_embedded", "embedment_m": "embedment_depth_m"}
# The stored totals of an access model, and the stages of habitat, with their headings.
_TOTALS = {"network_km": "Network (km)", "lakereservoir_ha": "Lake (ha)", "wetland_ha": "Wetland (ha)"}
_STAGES = {"spawning": "Spawning (km)", "rearing": "Rearing (km)"}


@dataclass(frozen=True)
class Memo:
    site: Site
    map: Markup
    visit: Visit | None  # None unless something was measured
    points: dict[str, int]  # empty unless they add up to the site's score
    width_ratio: float | None
    upstream: Upstream
    photos: list[Photo]

    @property
    def headings(self) -> list[str]:
        """Those of `upstream` that some species has a figure under."""
        used = {heading for figures in self.upstream.values() for heading in figures}
        return [heading for heading in (*_TOTALS.values(), *_STAGES.values()) if heading in used]


def sites_of(rows: pd.DataFrame) -> list[Site]:
    """Rows of facts, each with its `priority`, its two benefits, and its structure and repair in words."""
    sites: list[Any] = rows.astype(object).where(rows.notna(), None).to_dict("records")
    for site in sites:
        site["priority"] = scoring.priority(site["barrier_status"], site["habitat_value"])
        site["benefit_m"], site["benefit_m2"] = benefit(
            site["upstream_km"], site["cost"], site["channel_width_m"]
        )
        site["fix_name"] = FIX_NAMES.get(site["fix"])
        subtype = SUBTYPES.get(site["crossing_subtype_code"])
        site["structure"] = subtype[0] if subtype else _kind(site)
    return sites


def assessed_sites(crossings: pd.DataFrame) -> list[Site]:
    """The assessed ones among these facts: barriers first, by priority and then by habitat above."""

    def order(site: Site) -> tuple[object, ...]:
        status = site["barrier_status"] if site["barrier_status"] in _RESULTS else "UNKNOWN"
        return (
            _RESULTS.index(status),
            _PRIORITIES.index(site["priority"]),
            -(site["upstream_km"] or 0),
            site[_ID],
        )

    return sorted(sites_of(crossings[crossings.assessed]), key=order)


def memos(
    conn: db.Connection, plan: RepairPlan, area_sites: AreaSites, maps: list[Markup], photos: Path | None
) -> list[Memo]:
    """A memo for each of the plan's repairs, with its map from `maps` and any pictures from the folder `photos`."""
    sites = sites_of(plan.repairs)
    ids = [site[_ID] for site in sites]
    visits = deciding_visits(conn, plan.area.cfg.schema, ids)
    upstream: dict[str, Upstream] = {id_: {} for id_ in ids}
    for id_, code, heading, in_all, gained in chain(
        _stored_totals(conn, plan, ids), _habitat(area_sites, ids)
    ):
        if in_all:
            upstream[id_].setdefault(plan.area.cfg.species[code].name, {})[heading] = in_all, gained
    pictures = _photos(conn, plan, ids, photos) if photos else {}
    found = []
    for site, id_, site_map in zip(sites, ids, maps, strict=True):
        visit = _measured(visits.get(id_, {}))
        is_scored = visit is not None and scoring.score(visit) == site["score"]
        found.append(
            Memo(
                site,
                site_map,
                visit,
                scoring.points(visit) if visit and is_scored else {},
                scoring.width_ratio(visit) if visit else None,
                upstream[id_],
                pictures.get(id_, []),
            )
        )
    return found


def _kind(site: Site) -> str:
    kind = site["crossing_feature_type"] or "barrier"
    return "Crossing" if kind.startswith(("ROAD", "RAIL", "TRAIL")) else kind.capitalize()


def _measured(stored: dict[str, Any]) -> Visit | None:
    names = [field.name for field in fields(Visit) if field.name.endswith(("_m", "_pct"))] + ["embedded"]
    values = {name: stored.get(_STORED_AS.get(name, name)) for name in names}
    return Visit(0, **values) if any(value is not None for value in values.values()) else None


def _photos(conn: db.Connection, plan: RepairPlan, ids: list[str], folder: Path) -> dict[str, list[Photo]]:
    from fishway.publish.bucket.photo_ids import photo_ids

    names: dict[str, list[str]] = {id_: [] for id_ in ids}
    for name, crossings in photo_ids(conn, plan.area.cfg.schema).items():
        if len(crossings) == 1 and crossings[0] in names:
            names[crossings[0]].append(name)
    return site_photos(folder, names)


def _stored_totals(conn: db.Connection, plan: RepairPlan, ids: list[str]) -> Iterator[_Figure]:
    """The network, lake and wetland that each species could reach, if it is in the crossing's group."""
    area, cfg = plan.area, plan.area.cfg
    cells = [(code, total) for code in area.species for total in _TOTALS]
    columns = [
        sql.Identifier(f"{cfg.species[code].access_model}_{part}{total}")
        for code, total in cells
        for part in ("", "belowupstrbarriers_")
    ]
    statement = db.query("report/site_totals", schema=cfg.schema, columns=sql.SQL(", ").join(columns))
    for id_, wsg, *values in conn.execute(statement, [ids]).fetchall():
        for (code, total), in_all, gained in zip(cells, values[::2], values[1::2], strict=True):
            if area.run.group(wsg).has_species(code):
                yield id_, code, _TOTALS[total], in_all, gained


def _habitat(area_sites: AreaSites, ids: list[str]) -> Iterator[_Figure]:
    for measure in area_sites.by_species:
        for id_, gained, in_all in zip(ids, *area_sites.gains.km(measure, objects(ids)), strict=True):
            yield id_, measure.species[0], _STAGES[measure.stage], in_all, gained
