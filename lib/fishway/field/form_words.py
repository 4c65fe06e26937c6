"""The form's headings and the words in its lists, as the workbook and the phone forms spell them."""

import re
from collections.abc import Mapping

# Each field of a visit, with its other headings as `column_name` gives them. The workbook's comes first.
_OTHER_HEADINGS = {
    "date": "date_of_assessment_yyyy_mm_dd date_of_assessment assessment_date",
    "pscis_id": "pscis_crossing_id",
    "reference": "my_crossing_reference crossing_reference",
    "crew": "crew_members",
    "utm_zone": "zone",
    "easting": "utm_easting",
    "northing": "utm_northing",
    "longitude": "lon long",
    "latitude": "lat",
    "stream_name": "",
    "road_name": "",
    "road_km": "road_km_mark",
    "road_tenure": "",
    "crossing_type": "",
    "crossing_subtype": "crossing_sub_type",
    "diameter_m": "diameter_or_span",
    "length_m": "length_or_width",
    "embedded": "continuous_embeddedment continuous_embedment",
    "embedment_m": "average_depth_embededdment average_depth_embeddedment average_depth_embedment",
    "resembles_channel": "resemble_channel",
    "backwatered": "",
    "backwatered_pct": "percentage_backwatered",
    "fill_depth_m": "fill_depth",
    "outlet_drop_m": "outlet_drop",
    "outlet_pool_depth_m": "outlet_pool_depth outlet_pool_depth_0_01m",
    "inlet_drop": "",
    "culvert_slope_pct": "culvert_slope",
    "channel_width_m": "downstream_channel_width",
    "stream_slope_pct": "stream_slope",
    "beaver_activity": "",
    "fish_observed": "",
    "valley_fill": "",
    "habitat_value": "",
    "comment": "assessment_comment assessment_comments",
    "form_score": "final_score",
    "form_result": "barrier_result",
    "form_fix": "crossing_fix",
    "form_span_m": "recommended_diameter_or_span",
}
YES_OR_NO = ("embedded", "resembles_channel", "backwatered", "inlet_drop", "beaver_activity", "fish_observed")


def _endings(field: str) -> tuple[str, ...]:
    """The units that may follow a heading. Another unit, such as centimetres, makes it another heading."""
    if field.endswith("_m"):
        return "", "_m", "_meters", "_metres"
    if field.endswith("_pct"):
        return "", "_pct", "_percent"
    return ("", "_yes_no") if field in YES_OR_NO else ("",)


HEADINGS = {
    heading + ending: field
    for field, others in _OTHER_HEADINGS.items()
    for heading in (field, *others.split())
    for ending in _endings(field)
}

FIX_NAMES = {
    "RM": "Removal",
    "OBS": "New open-bottom structure",
    "SS-CBS": "Streambed-simulation culvert",
    "EM": "Added substrate",
    "BW": "Backwatering weirs",
}
TYPE_NAMES = {"OBS": "Open Bottom Structure", "CBS": "Closed Bottom Structure", "OTHER": "Other"}
# Each subtype's name, and the type that it belongs to.
SUBTYPES = {
    "BRIDGE": ("Bridge", "OBS"),
    "PIPEARCH": ("Pipe Arch", "OBS"),
    "WOODBOX": ("Wood Box Culvert", "OBS"),
    "ROUND": ("Round Culvert", "CBS"),
    "OVAL": ("Oval Culvert", "CBS"),
    "CONCRETEBOX": ("Concrete Box", "CBS"),
    "FORD": ("Ford", "OTHER"),
    "WEIR": ("Weir", "OTHER"),
    "CROSSDITCH": ("Cross Ditch", "OTHER"),
}

# For each field that is chosen from a list: its codes, and a pattern for each that the letters must match.
CHOICES: Mapping[str, Mapping[str, str]] = {
    "crossing_type": {
        "OBS": "obs|openbottom(structure)?",
        "CBS": "cbs|closedbottom(structure)?",
        "OTHER": "other",
    },
    "crossing_subtype": {
        "BRIDGE": "bridge",
        "PIPEARCH": "pipearch",
        "WOODBOX": "woodbox(culvert)?",
        "ROUND": "round(culvert)?",
        "OVAL": "oval(culvert)?",
        "CONCRETEBOX": "concretebox(culvert)?",
        "FORD": "ford",
        "WEIR": "weir|wier",
        "CROSSDITCH": "crossditch",
    },
    "habitat_value": {"LOW": "low", "MEDIUM": "med|medium|moderate", "HIGH": "high"},
    "form_result": {
        "BARRIER": "barrier",
        "POTENTIAL": "potential(barrier)?",
        "PASSABLE": "passable",
        "UNKNOWN": "unknown",
    },
    "form_fix": {
        "RM": "rm|remov.*",
        "OBS": "obs|bridge|.*openbottom.*",
        "SS-CBS": "sscbs|.*streambedsimulation.*",
        "EM": "em|.*substrate.*",
        "BW": "bw|.*backwater.*",
    },
}


def code_of(field: str, text: str) -> str | None:
    """The code that the text stands for in one of `CHOICES`, whatever its case and spacing; or None."""
    letters = re.sub(r"[^a-z]", "", text[:200].lower())
    return next((code for code, pattern in CHOICES[field].items() if re.fullmatch(pattern, letters)), None)
