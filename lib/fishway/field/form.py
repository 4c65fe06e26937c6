"""Reading the PSCIS form: the crew's workbook, or the same fields in a CSV or a GeoPackage."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fishway.errors import UsageError
from fishway.field.form_words import CHOICES, HEADINGS, SUBTYPES, YES_OR_NO, code_of
from fishway.field.visit import Visit
from fishway.files import cells
from fishway.files.spreadsheet import Row, Sheet, read_sheets, refuse

__all__ = ["COMPUTED", "HEADINGS", "Form", "form_of", "is_form", "read_form"]

# A missing column would score nothing, and make a barrier look passable.
_NEEDED = {
    "date": "Date of Assessment",
    "crossing_type": "Crossing Type",
    "diameter_m": "Diameter or Span (meters)",
    "length_m": "Length or Width (meters)",
    "embedded": "Continuous Embeddedment? Yes/No",
    "embedment_m": "Average Depth Embededdment (meters)",
    "outlet_drop_m": "Outlet Drop (meters)",
    "culvert_slope_pct": "Culvert Slope (%)",
    "channel_width_m": "Downstream Channel Width (meters)",
}
# The form fills these by formula, and they are worked out again here, so they need no saved value.
COMPUTED = (
    *("stream_width_ratio", "culvert_length_score", "embed_score", "outlet_drop_score"),
    *("culvert_slope_score", "stream_width_ratio_score"),
    *("form_score", "form_result", "form_fix", "form_span_m"),
)
_FIELDS = tuple(dict.fromkeys(HEADINGS.values()))
_COORDINATES = ("easting", "northing", "longitude", "latitude")
_MEASURES = tuple(field for field in _FIELDS if field.endswith(("_m", "_pct")))
_MAY_BE_NEGATIVE = ("culvert_slope_pct", "stream_slope_pct", "outlet_drop_m")
_OF_A_SITE = ("pscis_id", "reference", "crossing_type", *_COORDINATES)
_BLANKS = (*cells.BLANKS, "-", "–", "—")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_UTM_ZONES = range(1, 61)


@dataclass(frozen=True)
class Form:
    label: str  # the file, and its tab or layer, for messages
    visits: list[Visit]


def read_form(path: Path) -> Form:
    """Read the visits in a PSCIS form.

    Args:
        path: An .xlsm, .xlsx or .xls workbook, a CSV, or a GeoPackage with the same fields.

    Returns:
        The visits in the file's order. Lengths are in metres and slopes in percent.

    Raises:
        UsageError: The file holds no such form, or has faulty cells. Every one is listed by its row.
    """
    if path.suffix.lower() == ".gpkg":
        from fishway.field.phone_form import layers_as_sheets

        sheets = layers_as_sheets(path)
    else:
        sheets = read_sheets(path, (), HEADINGS, COMPUTED)
    forms = [sheet for sheet in sheets if is_form(sheet.columns)]
    if not forms:
        raise UsageError(
            f"{path.name} is not a PSCIS form: nothing in it has columns such as "
            f"{_NEEDED['date']}, {_NEEDED['crossing_type']} and {_NEEDED['outlet_drop_m']}."
        )
    filled = [sheet for sheet in forms if any(_text(row, "date") for row in sheet.rows)]
    if len(filled) > 1:
        labels = " and ".join(sheet.label for sheet in filled)
        raise UsageError(f"{labels} each hold visits. Keep one, or save each in a file of its own.")
    return form_of((filled or forms)[0])


def is_form(columns: Collection[str]) -> bool:
    """Whether these column names are the form's, and not those of the province's published assessments."""
    fields = {HEADINGS.get(column) for column in columns}
    is_published = "crossing_type_code" in columns and "crossing_type" not in fields
    return not is_published and len(fields & _NEEDED.keys()) > len(_NEEDED) // 2


def form_of(sheet: Sheet) -> Form:
    """The visits in a sheet that was read with `HEADINGS` as its aliases. See `read_form`."""
    if missing := [heading for field, heading in _NEEDED.items() if field not in sheet.columns]:
        raise UsageError(
            f"{sheet.label} has no column {', '.join(missing)}. Give it the heading that the PSCIS form has."
        )
    sheet.number_columns, sheet.date_columns = (*_MEASURES, *_COORDINATES), ("date",)
    visits = []
    for row in sheet.rows:
        if _text(row, "date"):
            visits.append(_visit(sheet, row))
        elif any(_text(row, field) for field in _OF_A_SITE):
            _undated(sheet, row)
    refuse(sheet.faults, "Nothing was read.")
    sheet.warn_of_remarks()
    return Form(sheet.label, visits)


def _undated(sheet: Sheet, row: Row) -> None:
    if any(_text(row, field) for field in _NEEDED):
        sheet.fault(row.line, "this crossing was assessed, but has no date.")
    else:
        sheet.remark(row.line, "left out, having no date and no measurements")


def _visit(sheet: Sheet, row: Row) -> Visit:
    values: dict[str, Any] = {}
    for field in _FIELDS:
        if text := _text(row, field):
            try:
                values[field] = _value(sheet, field, text)
            except ValueError as error:
                sheet.fault(row.line, f"{_NEEDED.get(field, field.removeprefix('form_'))} {error}.")
    if subtype := values.get("crossing_subtype"):
        values.setdefault("crossing_type", SUBTYPES[subtype][1])
    return Visit(row.line, **values)


def _text(row: Row, field: str) -> str:
    text = row.cells.get(field, "")
    is_failed_formula = field.startswith("form_") and _SPREADSHEET_ERROR.fullmatch(text)
    return "" if is_failed_formula or text.lower() in _BLANKS else text


def _value(sheet: Sheet, field: str, text: str) -> object:
    if field == "date":
        return sheet.date(text)
    if field in CHOICES:
        return _choice(field, text)
    if field in YES_OR_NO:
        return _answer(sheet, text)
    if field in _MEASURES:
        return _measure(sheet, field, text)
    if field in _COORDINATES:
        return sheet.number(text)
    if field in ("pscis_id", "form_score"):
        return sheet.integer(text)
    if field == "utm_zone":
        return _zone(sheet, text)
    if field == "road_km":
        return _road_km(sheet, text)
    if field == "reference":
        return re.sub(r"^(\d+)\.0+$", r"\1", text)  # R and pandas add decimals to a column with blanks
    return text


def _choice(field: str, text: str) -> str:
    if code := code_of(field, text):
        return code
    raise ValueError(f"{cells.quoted(text)} is not one of {', '.join(CHOICES[field])}, or its name in full")


def _answer(sheet: Sheet, text: str) -> bool:
    try:
        return sheet.boolean(text)
    except ValueError:
        raise ValueError(f"{cells.quoted(text)} is not Yes or No") from None


def _measure(sheet: Sheet, field: str, text: str) -> float:
    unit = "%" if field.endswith("_pct") else "m"
    value = sheet.number(re.sub(rf"(?<=\d) ?{unit}$", "", text))
    if value < 0 and field not in _MAY_BE_NEGATIVE:
        raise ValueError(f"{cells.quoted(text)} is below zero")
    return value


def _zone(sheet: Sheet, text: str) -> int:
    zone = sheet.integer(re.sub(r"(?<=\d) ?[A-Za-z]$", "", text))  # a GPS shows 9U
    if zone not in _UTM_ZONES:
        raise ValueError(f"{cells.quoted(text)} is not a UTM zone")
    return zone


def _road_km(sheet: Sheet, text: str) -> float | None:
    """Nothing is worked out from the kilometre mark, so a remark in its place is no fault."""
    try:
        return sheet.number(text.lower().removeprefix("km").removesuffix("km").strip())
    except ValueError:
        return None
