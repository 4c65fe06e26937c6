"""The maps of a watershed's report: the whole area, and the surroundings of each repair."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from markupsafe import Markup
from psycopg import sql
from pyproj import Transformer

from fishway import db
from fishway.plan import reaches
from fishway.plan.facts import ASSESS_FIRST, CONFIRMED
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.plan.status import is_connected
from fishway.report.plan_files import MAY_BE_OPENED, OPENED, REACH_COLOURS, REPAIR_COLOURS, opened_lines
from fishway.report.static_map import Lines, Points, draw_map
from fishway.table import Table
from fishway.table_io import read_table

_AROUND_A_SITE_M = 1500
_DETAIL_M = 8  # lines are simplified by this much for one group, and by more for many
_MOST_LINES = 20_000  # in the background; smaller streams are left out to keep to it
_MOST_MARKS = 300  # more crossings than this would hide the streams
_WATER, _ROAD, _CONNECTED, _CUT_OFF = "#c5d9e6", "#7a6f66", "#0b62c4", "#c9a3c4"
_BACKDROPS = {
    "lakes": ("fwa_lakes_poly",),
    "roads": ("transport_line", "ften_road_section_lines_svw", "gba_railway_tracks_sp"),
}


@dataclass(frozen=True)
class PlanMaps:
    overview: Markup
    by_site: list[Markup]  # in the order of the plan's repairs


def plan_maps(conn: db.Connection, plan: RepairPlan, crossings: pd.DataFrame) -> PlanMaps:
    """Draw the area and each of the plan's repairs, which are numbered from 1.

    Args:
        crossings: The facts of the area's crossings. The barriers among them are marked.
    """
    project = Transformer.from_crs(4326, plan.area.frame.srid, always_xy=True).transform

    def placed(rows: pd.DataFrame) -> pd.DataFrame:
        x, y = project(rows.longitude.to_numpy(float).tolist(), rows.latitude.to_numpy(float).tolist())
        return rows.assign(x=np.array(x, float), y=np.array(y, float))

    repairs = placed(plan.repairs).assign(number=range(1, len(plan.repairs) + 1))
    is_left = ~crossings.aggregated_crossings_id.isin(repairs.aggregated_crossings_id)
    barriers = placed(crossings[is_left & crossings.certainty.notna() & (crossings.upstream_km > 0)])
    sites = shapely.points(repairs.x.to_numpy(), repairs.y.to_numpy())
    near = shapely.buffer(sites, 2 * _AROUND_A_SITE_M, cap_style="square")

    habitat = _habitat(conn, plan)
    streams = _read(conn, plan, "streams", near, min_order=_least_order(conn, plan))
    extent = _extent(plan, habitat, streams, sites)
    lakes = Lines(_backdrop(conn, plan, "lakes", [shapely.box(*extent), *near]), _WATER, 0, is_filled=True)
    roads = Lines(_backdrop(conn, plan, "roads", list(near)), _ROAD, 1, "Road or railway")
    lines = [lakes, Lines(shapely.from_wkb(streams.wkb), _WATER, 0.8, "Other stream"), *habitat]

    marked = barriers if len(barriers) <= _MOST_MARKS else barriers[~_is_unvisited(barriers)]
    points = _points(repairs, marked.nlargest(_MOST_MARKS, "upstream_km"), radius=2.6)
    overview = draw_map(lines, points, extent, size=_size(extent), title=f"The plan for {plan.place}")

    points, lines = _points(repairs, barriers, radius=3.5), [*lines, roads]
    trees = [shapely.STRtree(layer.geometries) for layer in lines]
    by_site = []
    for number, (site, box) in enumerate(zip(sites, near, strict=True), 1):
        nearby = [layer.with_only(tree.query(box)) for layer, tree in zip(lines, trees, strict=True)]
        bounds = site.buffer(_AROUND_A_SITE_M).bounds
        by_site.append(draw_map(nearby, points, bounds, size=(400, 300), title=f"Around site {number}"))
    return PlanMaps(overview, by_site)


def _habitat(conn: db.Connection, plan: RepairPlan) -> list[Lines]:
    """The habitat that the plan counts, in the order that it is drawn."""
    rows = reaches.read_reaches(conn, plan.area, by_position=True)
    rows = rows.take(reaches.habitat_km(rows, plan.area.species, plan.stage) > 0)
    places = {"keys": rows.blue_line_key.tolist(), "measures": rows.downstream_route_measure.tolist()}
    found = _read(conn, plan, "segments", [], **places)
    lines = shapely.from_wkb(found.wkb)
    connected = is_connected(rows, plan.area.natural_barriers)[found.place]
    opened = opened_lines(conn, plan)
    legends = {MAY_BE_OPENED: "Opened in part, or if unvisited crossings pass", OPENED: "Opened by the plan"}
    return [
        Lines(lines[~connected], _CUT_OFF, 1.6, "Habitat behind a known or possible barrier"),
        Lines(lines[connected], _CONNECTED, 1.8, "Habitat connected today"),
        *(
            Lines(opened.geometry[opened.outcome == outcome].to_numpy(), REACH_COLOURS[outcome], 2.8, legend)
            for outcome, legend in legends.items()
        ),
    ]


def _points(repairs: pd.DataFrame, barriers: pd.DataFrame, radius: float) -> list[Points]:
    layers = []
    for rows, colour, legend in (
        (barriers[_is_unvisited(barriers)], "#ffffff", "Unvisited crossing"),
        (barriers[~_is_unvisited(barriers)], "#1c2529", "Other known barrier"),
    ):
        layers.append(Points(rows.x, rows.y, colour, legend, radius=radius))
    for certainty, shape, legend in (
        (ASSESS_FIRST, "diamond", "In the plan: assess first"),
        (CONFIRMED, "circle", "In the plan: confirmed"),
    ):
        rows = repairs[repairs.certainty == certainty]
        labels = [str(number) for number in rows.number]
        layers.append(Points(rows.x, rows.y, REPAIR_COLOURS[certainty], legend, labels, 6.5, shape))
    return layers


def _is_unvisited(barriers: pd.DataFrame) -> pd.Series:
    """One that a list calls data deficient is to be assessed first, though a crew has been there."""
    return (barriers.certainty == ASSESS_FIRST) & ~barriers.assessed


def _least_order(conn: db.Connection, plan: RepairPlan) -> int:
    statement = db.query("report/least_order", schema=plan.area.cfg.schema)
    return db.value(conn, statement, {"wsgs": plan.area.wsgs, "most": _MOST_LINES}) or 0


def _extent(
    plan: RepairPlan, habitat: list[Lines], streams: Table, sites: np.ndarray
) -> tuple[float, float, float, float]:
    """The area's groups; or for the basin above a place, its habitat."""
    shapes = [sites, *(layer.geometries for layer in habitat)]
    if plan.area.outlet is None:
        shapes.append(shapely.from_wkb(streams.wkb))
    west, south, east, north = shapely.total_bounds(np.concatenate(shapes)).tolist()
    return west, south, east, north


def _size(extent: tuple[float, float, float, float]) -> tuple[int, int]:
    """As tall as the area's shape asks, within what fits on a page."""
    west, south, east, north = extent
    return 760, int(np.clip(760 * (north - south) / max(east - west, 1), 380, 680))


def _backdrop(conn: db.Connection, plan: RepairPlan, kind: str, boxes: list[shapely.Geometry]) -> np.ndarray:
    tables = [name for name in _BACKDROPS[kind] if db.table_exists(conn, "whse_basemapping", name)]
    found = [_read(conn, plan, "backdrop", boxes, sql.Identifier(name)).wkb for name in tables]
    return shapely.from_wkb(np.concatenate([np.empty(0, object), *found]))


def _read(
    conn: db.Connection,
    plan: RepairPlan,
    name: str,
    boxes: "np.ndarray | list[shapely.Geometry]",
    table: sql.Identifier | None = None,
    **parameters: object,
) -> Table:
    area = plan.area
    statement = db.query(f"report/{name}", schema=area.cfg.schema, table=table or sql.SQL(""))
    shared = {
        "wsgs": area.wsgs,
        "srid": area.frame.srid,
        "boxes": [box.wkb for box in boxes if not box.is_empty],
        "detail_m": _DETAIL_M * math.sqrt(len(area.wsgs)),
    }
    return read_table(conn, statement, shared | parameters)
