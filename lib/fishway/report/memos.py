"""What a report says of single sites: the table of those assessed, and a memo for each repair."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup
from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.field import scoring
from fishway.field.form_words import FIX_NAMES, SUBTYPES
from fishway.field.pricing import benefit
from fishway.field.visit import Visit
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.report.area_sites import AreaSites
from fishway.report.site_photos import Photo, site_photos
from fishway.sources.field_records import crossings_by_id, deciding_visits
from fishway.table import objects

Site = dict[str, Any]  # a crossing's facts, with None for what is missing

_ID = "aggregated_crossings_id"
_PRIORITIES = ("HIGH", "MEDIUM", "LOW", None)
_RESULTS = ("BARRIER", "POTENTIAL", "UNKNOWN", "PASSABLE")
_STORED_AS = {"embedded": "is_embedded", "embedment_m": "embedment_depth_m"}
# The stored totals of an access model, without their units.
_TOTALS = {
    "network_km": "stream network (km)",
    "lakereservoir_ha": "lake and reservoir (ha)",
    "wetland_ha": "wetland (ha)",
}


@dataclass(frozen=True)
class Upstream:
    what: str  # with its unit
    in_all: float | None
    gained: float | None  # up to the next barriers


@dataclass(frozen=True)
class Memo:
    site: Site
    map: Markup
    visit: Visit | None  # None unless something was measured
    points: dict[str, int]  # empty unless they add up to the site's score
    width_ratio: float | None
    upstream: list[Upstream]
    photos: list[Photo]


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
    totals, habitat = _stored_totals(conn, plan, ids), _habitat_by_species(plan, area_sites, ids)
    pictures = site_photos(photos, _names(conn, plan, sites)) if photos else {}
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
                totals.get(id_, []) + habitat[id_],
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


def _names(conn: db.Connection, plan: RepairPlan, sites: list[Site]) -> dict[str, list[str]]:
    """For each site, the ids that name it before any other crossing."""

    def names_it(name: str, site: Site) -> bool:
        try:
            return crossings_by_id(conn, plan.area.cfg.schema, [name]).get(name) == site[_ID]
        except UsageError:  # two crews used it
            return False

    return {
        site[_ID]: [
            site[_ID],
            *(name for name in (site["other_ids"] or "").split(";") if names_it(name, site)),
        ]
        for site in sites
    }


def _stored_totals(conn: db.Connection, plan: RepairPlan, ids: list[str]) -> dict[str, list[Upstream]]:
    """Network, lake and wetland, for each set of the species that natural barriers stop alike."""
    cfg = plan.area.cfg
    models: dict[str, list[str]] = {}
    for code in plan.area.species:
        models.setdefault(cfg.species[code].access_model, []).append(cfg.species[code].name)
    # An imported network has no lakes or wetlands to count.
    totals = list(_TOTALS) if plan.area.frame.is_atlas else ["network_km"]
    rows = [(model, total) for model in models for total in totals]
    names = [f"{model}_{part}{total}" for model, total in rows for part in ("", "belowupstrbarriers_")]
    columns = sql.SQL(", ").join(map(sql.Identifier, names))
    found = {}
    for id_, is_complete, *values in conn.execute(
        db.query("report/site_totals", schema=cfg.schema, columns=columns), [ids]
    ):
        at_least = "" if is_complete else ", at least"
        found[id_] = [
            Upstream(f"{', '.join(models[model])}: {_TOTALS[total]}{at_least}", in_all, gained)
            for (model, total), in_all, gained in zip(rows, values[::2], values[1::2], strict=True)
            if in_all
        ]
    return found


def _habitat_by_species(plan: RepairPlan, area_sites: AreaSites, ids: list[str]) -> dict[str, list[Upstream]]:
    area = plan.area
    found: dict[str, list[Upstream]] = {id_: [] for id_ in ids}
    for measure in area_sites.by_species:
        what = f"{area.cfg.species[measure.species[0]].name}: {measure.stage} (km)"
        for id_, gained, in_all in zip(ids, *area_sites.gains.km(measure, objects(ids)), strict=True):
            if in_all:
                found[id_].append(Upstream(what, in_all, gained))
    return found
