"""One assessment of one crossing, as the crew recorded it."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Visit:
    """A row of the PSCIS form. Whatever the crew left blank is None."""

    row: int  # of the sheet, or the feature's number in a GeoPackage
    date: datetime.date | None = None
    pscis_id: int | None = None
    reference: str | None = None
    crew: str | None = None

    utm_zone: int | None = None
    easting: float | None = None
    northing: float | None = None
    longitude: float | None = None
    latitude: float | None = None
    stream_name: str | None = None
    road_name: str | None = None
    road_km: float | None = None
    road_tenure: str | None = None

    crossing_type: str | None = None  # OBS, CBS or OTHER
    crossing_subtype: str | None = None
    diameter_m: float | None = None
    length_m: float | None = None
    embedded: bool | None = None  # from end to end
    embedment_m: float | None = None
    resembles_channel: bool | None = None
    backwatered: bool | None = None
    backwatered_pct: float | None = None
    fill_depth_m: float | None = None
    outlet_drop_m: float | None = None
    outlet_pool_depth_m: float | None = None
    inlet_drop: bool | None = None
    culvert_slope_pct: float | None = None

    channel_width_m: float | None = None
    stream_slope_pct: float | None = None
    beaver_activity: bool | None = None
    fish_observed: bool | None = None
    valley_fill: str | None = None
    habitat_value: str | None = None  # LOW, MEDIUM or HIGH
    comment: str | None = None

    # What the form itself concludes, which may not follow from its measurements.
    form_score: int | None = None
    form_result: str | None = None  # BARRIER, POTENTIAL, PASSABLE or UNKNOWN
    form_fix: str | None = None  # RM, OBS, SS-CBS, EM or BW
    form_span_m: float | None = None
