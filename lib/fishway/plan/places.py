"""A place on the modelled streams, from whichever way a user names it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.errors import UsageError
from fishway.source_tables import MODELLED_IDS_FROM, USER_IDS_FROM
from fishway.table import Table
from fishway.table_io import read_table

log = logging.getLogger(__name__)

SNAP_M = 500
BLOCKING = ("BARRIER", "POTENTIAL")
_DEGREES = r"([+-]?\d{1,3}(?:\.\d*)?)"


def locate(conn: db.Connection, cfg: Config, text: str) -> Table:
    """One row: the position, and the segment at it. See docs/planning.md for the forms of `text`."""
    text = text.strip().replace("−", "-")

    def found(query: str, complaint: str, **parameters: object) -> Table:
        place = read_table(conn, db.query(f"plan/{query}", schema=cfg.schema), parameters)
        if not len(place):
            raise UsageError(f"{complaint} Is its watershed group modelled? `make status` says.")
        return place

    if match := re.fullmatch(rf"\(?{_DEGREES}°?(?:\s*[,;]\s*|\s+){_DEGREES}°?\)?", text):
        # Web maps copy latitude first. In British Columbia only a longitude is past 90 degrees.
        latitude, longitude = sorted(map(float, match.groups()), key=abs)
        if not (-180 <= longitude < -90 and 0 < latitude < 90):
            raise UsageError(f'"{text}" is far from British Columbia. Write it like -126.5,54.4.')
        complaint = f"No modelled stream is within {SNAP_M} m of longitude {longitude}, latitude {latitude}."
        place = found("place_near_point", complaint, longitude=longitude, latitude=latitude, within=SNAP_M)
        log.info("%s is %.0f m from segment %s.", text, place.distance_m[0], place.segmented_stream_id[0])
        return place.drop("distance_m")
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


def describe_crossings(conn: db.Connection, cfg: Config, ids: list[str]) -> Table:
    """A row for each of these crossings or own structures that exists, in no particular order."""
    parameters = {"ids": ids, "built_sources": BUILT_SOURCES, "closing_sources": cfg.sources_that("closes")}
    return read_table(conn, db.query("plan/crossings", schema=cfg.schema), parameters)


def as_stored(conn: db.Connection, cfg: Config, ids: Iterable[str]) -> list[str]:
    """The model's id for each structure, from any id that it is known by, in any letter case.

    An `aggregated_crossings_id` is taken as that before anything else. An id of nothing comes back in lower case.
    """
    typed = [each.lower() for each in ids]
    stored = conn.execute(db.query("plan/stored_ids", schema=cfg.schema), [typed])
    if not (others := set(typed) - {id_ for (id_,) in stored}):
        return typed
    parameters = {
        "numbers": [each for each in others if each.isdecimal()],
        "names": [each for each in others if not each.isdecimal()],
        "modelled_ids_from": MODELLED_IDS_FROM,
        "user_ids_from": USER_IDS_FROM,
        "built_sources": BUILT_SOURCES,
    }
    meanings = defaultdict(list)
    for other, id_ in conn.execute(db.query("plan/other_ids", schema=cfg.schema), parameters):
        meanings[other].append(id_)
    for other, found in meanings.items():
        if len(found) > 1:
            raise UsageError(f"{other} could be {' or '.join(found)}. Give the one that you mean.")
    return [meanings.get(each, [each])[0] for each in typed]


def groups_above(conn: db.Connection, cfg: Config, places: Table) -> list[tuple[int, str]]:
    """Each (row of `places`, group) where the group drains through the place."""
    columns = places.select("watershed_group_code", "blue_line_key", "downstream_route_measure").columns
    statement = db.query("plan/groups_above", schema=cfg.schema)
    return conn.execute(statement, [column.tolist() for column in columns.values()]).fetchall()


def with_groups_above(conn: db.Connection, cfg: Config, places: Table) -> list[str]:
    """The groups of these places, and those that drain through them."""
    return sorted({*places.watershed_group_code, *(wsg for _, wsg in groups_above(conn, cfg, places))})
