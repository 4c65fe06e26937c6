"""A place on the modelled streams, from whichever way a user names it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.errors import UsageError
from fishway.frame import Frame, read_frame, utm_zone
from fishway.sources.field_records import crossings_by_id
from fishway.table import Column, Table, objects
from fishway.table_io import read_table

log = logging.getLogger(__name__)

SNAP_M = 500
_IS_IT_MODELLED = "Is its watershed group modelled? `make status` says."
_DEGREES = r"([+-]?\d{1,3}(?:\.\d*)?)"


def locate(conn: db.Connection, cfg: Config, text: str) -> Table:
    """One row: the position, and the segment at it. See docs/planning.md for the forms of `text`."""
    text = text.strip().replace("−", "-")

    def found(query: str, complaint: str, **parameters: object) -> Table:
        place = read_table(conn, db.query(f"plan/{query}", schema=cfg.schema), parameters)
        if not len(place):
            raise UsageError(f"{complaint} {_IS_IT_MODELLED}")
        return place

    if match := re.fullmatch(rf"\(?{_DEGREES}°?(?:\s*[,;]\s*|\s+){_DEGREES}°?\)?", text):
        return _near_point(conn, cfg, float(match[1]), float(match[2]))
    if match := re.fullmatch(r"(\d{1,10}):(\d+(?:\.\d*)?)", text):
        line, measure = int(match[1]), float(match[2])
        complaint = f"Blue line {line} has no modelled segment at measure {match[2]}."
        return found("place_on_segment", complaint, line=line, measure=measure, id=None)
    if match := re.fullmatch(r"(\d{1,10})\.\d+", text):
        return found(
            "place_on_segment", f"There is no segment {text}.", line=int(match[1]), measure=None, id=text
        )
    complaint = f'"{text}" is not the id of a crossing or a segment, nor LONGITUDE,LATITUDE or KEY:MEASURE.'
    return found("place_of_crossing", complaint, id=as_stored(conn, cfg, [text])[0])


def _near_point(conn: db.Connection, cfg: Config, first: float, second: float) -> Table:
    """Longitude comes first, unless only the other way round is on a stream: web maps copy latitude first."""
    frame = read_frame(conn)
    readings = [point for point in ((first, second), (second, first)) if frame.contains(*point)]
    if not readings:
        longitude, latitude = frame.centre
        raise UsageError(
            f'"{first},{second}" is far from {frame.name}. Write it like {longitude:.1f},{latitude:.1f}.'
        )
    for longitude, latitude in readings:
        parameters = {"longitude": longitude, "latitude": latitude, "within": SNAP_M, "srid": frame.srid}
        place = read_table(conn, db.query("plan/place_near_point", schema=cfg.schema), parameters)
        if len(place):
            distance, segment = place.distance_m[0], place.segmented_stream_id[0]
            log.info("%s,%s is %.0f m from segment %s.", longitude, latitude, distance, segment)
            return place.drop("distance_m")
    longitude, latitude = readings[0]
    raise UsageError(
        f"No modelled stream is within {SNAP_M} m of longitude {longitude}, latitude {latitude}. {_IS_IT_MODELLED}"
    )


def utm_columns(frame: Frame, longitude: Column, latitude: Column) -> dict[str, Column]:
    """Zone, hemisphere (N or S), easting and northing in whole metres, for points in degrees. NaN gives nulls."""
    from pyproj import Proj

    is_known, is_south = ~np.isnan(longitude), latitude < 0
    zone, easting, northing = np.full((3, len(longitude)), np.nan)
    zone[is_known] = [utm_zone(each) for each in longitude[is_known].tolist()]
    for number, south in set(zip(zone[is_known].tolist(), is_south[is_known].tolist(), strict=True)):
        here = (zone == number) & (is_south == south)
        projection = Proj(f"EPSG:{frame.utm_srid(int(number), south)}")
        easting[here], northing[here] = projection(longitude[here].tolist(), latitude[here].tolist())
    return {
        "utm_zone": zone,
        "utm_hemisphere": objects(np.where(is_south, "S", "N").tolist()),
        "utm_easting": easting.round(),
        "utm_northing": northing.round(),
    }


def describe_crossings(conn: db.Connection, cfg: Config, ids: list[str]) -> Table:
    """A row for each of these crossings or own structures that exists, in no particular order."""
    parameters = {"ids": ids, "built_sources": BUILT_SOURCES, "closing_sources": cfg.sources_that("closes")}
    return read_table(conn, db.query("plan/crossings", schema=cfg.schema), parameters)


def as_stored(conn: db.Connection, cfg: Config, ids: Iterable[str]) -> list[str]:
    """The model's id for each structure, from any id that it is known by, in any letter case.

    An `aggregated_crossings_id` is taken as that before anything else. An id of nothing comes back as it is.
    """
    typed = list(ids)
    if not typed:
        return []
    stored = crossings_by_id(conn, cfg.schema, typed)
    names = [each.lower() for each in typed if each not in stored and not each.isdecimal()]
    meanings = defaultdict(list)
    if names:
        parameters = {"names": names, "built_sources": BUILT_SOURCES}
        for name, id_ in conn.execute(db.query("plan/names_in_any_case", schema=cfg.schema), parameters):
            meanings[name].append(id_)
    for each in set(typed) - stored.keys():
        found = meanings[each.lower()]
        if len(found) > 1 and each not in found:
            raise UsageError(f"{each} could be {' or '.join(found)}. Give the one that you mean.")
        stored[each] = found[0] if len(found) == 1 else each
    return [stored[each] for each in typed]


def groups_above(conn: db.Connection, cfg: Config, places: Table) -> list[tuple[int, str]]:
    """Each (row of `places`, group) where the group drains through the place."""
    columns = places.select("watershed_group_code", "blue_line_key", "downstream_route_measure").columns
    statement = db.query("plan/groups_above", schema=cfg.schema)
    return conn.execute(statement, [column.tolist() for column in columns.values()]).fetchall()


def with_groups_above(conn: db.Connection, cfg: Config, places: Table) -> list[str]:
    """The groups of these places, and those that drain through them."""
    return sorted({*places.watershed_group_code, *(wsg for _, wsg in groups_above(conn, cfg, places))})
