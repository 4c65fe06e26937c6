"""A place on the modelled streams, from whichever way a user names it."""

import logging
import re
from collections.abc import Iterable

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.table import Table
from fishway.table_io import read_table

log = logging.getLogger(__name__)

SNAP_M = 500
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
    return found("place_of_crossing", complaint, id=text.lower())


def describe_crossings(conn: db.Connection, cfg: Config, ids: list[str]) -> Table:
    """A row for each of these crossings or own structures that exists, in no particular order."""
    parameters = {"ids": ids, "own_sources": cfg.own_sources("labels")}
    return read_table(conn, db.query("plan/crossings", schema=cfg.schema), parameters)


def as_stored(conn: db.Connection, cfg: Config, ids: Iterable[str]) -> list[str]:
    """Ids typed in any letter case. A crossing's is in lower case; an own structure's is as its owner wrote it."""
    own = {}
    if sources := cfg.own_sources("labels"):
        statement = sql.SQL("SELECT barrier_id FROM {}.barriers WHERE barrier_source = ANY (%s)")
        found = conn.execute(statement.format(sql.Identifier(cfg.schema)), [sources])
        own = {stored.lower(): stored for (stored,) in found}
    return [own.get(typed.lower(), typed.lower()) for typed in ids]
