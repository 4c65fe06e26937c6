"""The visits in a crew's PSCIS form, as rows of user_assessments."""

import hashlib
import logging
from collections import Counter
from functools import cache
from math import hypot
from typing import Any

from fishway.errors import UsageError
from fishway.field import scoring
from fishway.field.form import form_of
from fishway.field.visit import Visit
from fishway.files.sheet import Sheet
from fishway.frame import Frame
from fishway.source_tables import MODELLED_IDS_FROM, SITE_IDS_FROM
from fishway.sources.read.records import Record
from fishway.sources.read.unpacking import SourceFile
from fishway.sources.read.vocabulary import vocabulary_of

log = logging.getLogger(__name__)

# Each column, and the field of a visit that it takes as it stands.
_FIELDS = {
    "assessment_date": "date",
    "crew_members": "crew",
    "crossing_type_code": "crossing_type",
    "is_embedded": "embedded",
    "embedment_depth_m": "embedment_m",
    "is_backwatered": "backwatered",
    "is_fish_observed": "fish_observed",
    "fix": "form_fix",
    "span_m": "form_span_m",
    "assessment_comment": "comment",
} | {
    name: name
    for name in (
        *("stream_name", "road_name", "road_km", "road_tenure", "diameter_m", "length_m", "backwatered_pct"),
        *("fill_depth_m", "outlet_drop_m", "outlet_pool_depth_m", "culvert_slope_pct", "channel_width_m"),
        *("stream_slope_pct", "valley_fill", "habitat_value"),
    )
}
_WGS84 = 4326
_SITE_NUMBERS = 800_000_000  # so that a site's number fits the integer columns of fix files
_NEIGHBOURHOOD_M = 25_000
_MOST_POINTS = 1000


def visit_records(file: SourceFile, sheet: Sheet, frame: Frame) -> list[Record]:
    """The visits of a sheet whose columns are named by the form's `HEADINGS`. Bad rows are noted on the sheet."""
    try:
        visits = form_of(sheet).visits
    except UsageError:
        if not sheet.problems:
            raise
        return []
    zones = Counter(visit.utm_zone for visit in visits if visit.utm_zone)
    only_zone = next(iter(zones)) if len(zones) == 1 else None
    strays = _in_a_stray_zone(visits, zones)
    records = []
    variants: dict[str, list[dict[str, Any]]] = {}
    for visit in visits:
        if not visit.crossing_type and visit.form_result in (None, "UNKNOWN"):
            sheet.remark(visit.row, "left out, having neither a crossing type nor a result")
            continue
        try:
            place = _place(visit, only_zone, frame)
            values = _values(visit) | {"is_far_from_the_rest": visit.row in strays}
            values["geom"] = _geometry(place, frame)
        except ValueError as error:
            sheet.fault(visit.row, f"{error}.")
            continue
        if not (place or values["stream_crossing_id"] or values["crew_reference"]):
            sheet.fault(visit.row, "this crossing has no coordinates, no PSCIS id and no reference.")
            continue
        for disagreement in scoring.disagreements(visit):
            log.warning("%s, line %d: %s. The form's is kept.", sheet.label, visit.row, disagreement)
        records.append(Record(file, sheet, visit.row, values | _numbers(values, place, variants), None))
    sheet.warn_of_remarks()
    return records


def _values(visit: Visit) -> dict[str, Any]:
    pscis_id, reference = visit.pscis_id or None, visit.reference
    if pscis_id and pscis_id >= MODELLED_IDS_FROM:  # copied from Fishway's results
        pscis_id, reference = None, reference or str(pscis_id)
    if pscis_id and pscis_id < 0:
        raise ValueError(f"{pscis_id} is not a PSCIS id")
    if visit.form_score is not None and not 0 <= visit.form_score < _MOST_POINTS:
        raise ValueError(f"{visit.form_score} is not a score")
    subtypes = vocabulary_of("crossing_subtype_code")
    return {column: getattr(visit, name) for column, name in _FIELDS.items()} | {
        "stream_crossing_id": pscis_id,
        "crew_reference": reference,
        "crossing_subtype_code": subtypes and subtypes.code(visit.crossing_subtype or ""),
        "score": scoring.score(visit) if visit.form_score is None else visit.form_score,
        "result": visit.form_result or scoring.result(visit),
    }


def _numbers(
    values: dict[str, Any], place: tuple[float, float] | None, variants: dict[str, list[dict[str, Any]]]
) -> dict[str, int]:
    """The visit's id and its site's number. They follow from the row, so they are the same in every database.

    A site's number outlasts a small correction of its coordinates, and the arrival of its PSCIS id.
    """
    day, pscis_id, reference = (
        values[name] for name in ("assessment_date", "stream_crossing_id", "crew_reference")
    )
    exactly, roughly = ([f"{degrees:.{digits}f}" for degrees in place or ()] for digits in (5, 2))
    identity = f"{day} {pscis_id} {reference} {exactly}"
    # Two barrels of one culvert may each have a row.
    alike = variants.setdefault(identity, [])
    if values not in alike:
        alike.append(values)
    site = f"{day} {reference} {roughly if reference else exactly}"
    return {
        "visit_id": _hashed(f"{identity} {alike.index(values)}"),
        "site_number": SITE_IDS_FROM + _hashed(site) % _SITE_NUMBERS,
    }


def _hashed(text: str) -> int:
    """52 bits, which a float holds exactly."""
    return int(hashlib.sha256(text.encode()).hexdigest()[:13], 16)


def _place(visit: Visit, only_zone: int | None, frame: Frame) -> tuple[float, float] | None:
    """Longitude and latitude. A blank zone is that of the other rows, if they have only one."""
    if visit.longitude is not None and visit.latitude is not None:
        place, typed = (visit.longitude, visit.latitude), "longitude and latitude"
    elif visit.easting and visit.northing:
        if not (zone := visit.utm_zone or only_zone):
            raise ValueError("the UTM zone is blank")
        place, typed = _from_utm(zone, visit.easting, visit.northing, frame), "UTM zone, easting and northing"
    elif any((visit.easting, visit.northing, visit.longitude, visit.latitude)):
        raise ValueError("one of its two coordinates is blank")
    else:
        return None
    is_on_earth = abs(place[0]) <= 180 and abs(place[1]) <= 90
    if not is_on_earth or (frame.is_atlas and not frame.contains(*place)):
        raise ValueError(f"its {typed} are not a place in {frame.name}")
    return place


def _from_utm(zone: int, easting: float, northing: float, frame: Frame) -> tuple[float, float]:
    if frame.is_atlas and not frame.contains(zone * 6 - 183, frame.south, margin_degrees=3):
        raise ValueError(f"UTM zone {zone} is not in {frame.name}")
    places = [
        _from(frame.utm_srid(zone, is_south)).transform(easting, northing) for is_south in (False, True)
    ]
    return min(places, key=lambda place: abs(place[1] - frame.centre[1]))


@cache
def _from(srid: int) -> Any:
    import pyproj

    return pyproj.Transformer.from_crs(srid, _WGS84, always_xy=True)


def _geometry(place: tuple[float, float] | None, frame: Frame) -> bytes | None:
    import shapely

    from fishway.sources.read.projection import wkb_in_frame

    return wkb_in_frame(shapely.Point(place), _WGS84, frame) if place else None


def _in_a_stray_zone(visits: list[Visit], zones: Counter[int]) -> set[int]:
    """The rows that would lie among the others if they had the zone that most of the sheet has."""
    if len(zones) < 2:
        return set()
    (usual, most), (_, next_most) = zones.most_common(2)
    by_utm = [
        (visit.row, visit.utm_zone, visit.easting, visit.northing)
        for visit in visits
        if visit.utm_zone and visit.easting and visit.northing and visit.longitude is None
    ]
    rest = {(round(x, -3), round(y, -3)) for _, zone, x, y in by_utm if zone == usual and most > next_most}
    return {
        row
        for row, zone, x, y in by_utm
        if zone != usual and any(hypot(x - east, y - north) < _NEIGHBOURHOOD_M for east, north in rest)
    }
