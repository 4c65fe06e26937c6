"""A sheet's rows as typed records. Every bad row is noted on its sheet, so that all are reported at once."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from fishway.source_tables import THRESHOLD_COLUMNS
from fishway.sources import cells, coordinates
from fishway.sources.files import SourceFile
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, POSITION, PRESENCE, THRESHOLDS, Kind
from fishway.sources.spreadsheet import Row, Sheet, column_name

_STATUSES = ("BARRIER", "POTENTIAL", "PASSABLE", "UNKNOWN")
_CHOICES: dict[str, tuple[Any, ...]] = {
    "user_barrier_status": _STATUSES,
    "barrier_status": _STATUSES,
    "structure": ("CBS", "OBS", "FORD", "NONE"),
    "crossing_type_code": ("CBS", "OBS", "OTHER"),
    "feature_type": ("dams", "waterfalls"),
    "effect": ("closes", "labels"),
    "model": ("cw", "mad"),
    "spawning": (1, -1, -4),
    "rearing": (1, -1, -4),
    "passability_status_code": (1, 2, 3, 4, 5, 6),
}
_UPPER_CASE = (GROUP, "species_code", "barrier_type", "crossing_subtype_code")
_HEXADECIMAL_IDS = ("cabd_id", "observation_key")
_NEVER_BLANK = ("model", "user_barrier_status", "barrier_status", "passability_status_code", "blue_line_key")
_NEVER_NEGATIVE = ("downstream_route_measure", "upstream_route_measure", *THRESHOLD_COLUMNS)
# Rows that differ only in these say the same thing.
_REMARKS = re.compile(rf"review.*|source.*|notes|.*name|{GROUP}|distance_to_stream")
_BITS = {"int4": 31, "int8": 63}


@dataclass(frozen=True)
class Record:
    file: SourceFile
    sheet: Sheet
    line: int
    values: dict[str, Any]
    point: coordinates.Point | None  # where it is to be snapped from, if it has no measure


def read_records(kind: Kind, file: SourceFile, sheet: Sheet, species: Collection[str]) -> list[Record]:
    columns = [column for column in kind.columns if column in sheet.columns]
    if kind == PRESENCE and "bool" not in map(kind.columns.get, columns):
        sheet.fault(1, f"no column is named for a species: {', '.join(species).lower()}.")
    parsed = cache(partial(_value, kind, sheet, species))  # most cells repeat
    records = []
    for row in sheet.rows:
        values, problems = {}, []
        for column in columns:
            try:
                values[column] = parsed(column, row.cells[column])
            except ValueError as error:
                problems.append(f"{column} {error}")
        if "effect" in kind.columns:
            values["effect"] = values.get("effect") or "closes"
        point = None
        try:
            point = _point(kind, sheet, row, values)
            problems = problems or _inconsistencies(kind, values, is_snapped=point is not None)
        except ValueError as error:
            problems.append(str(error))
        if problems:
            sheet.fault(row.line, "; ".join(problems) + ".")
        else:
            records.append(Record(file, sheet, row.line, values, point))
    return records


def _value(kind: Kind, sheet: Sheet, species: Collection[str], column: str, text: str) -> Any:
    postgres_type = kind.columns[column]
    if not text or (
        text.lower() in cells.BLANKS
        and (postgres_type != "text" or not _REMARKS.fullmatch(column) or column == GROUP)
    ):
        return None
    value: Any = text
    if postgres_type in _BITS:
        value = sheet.integer(text)
        if abs(value) >= 2 ** _BITS[postgres_type]:
            raise ValueError(f'"{text}" is too large')
    elif postgres_type == "float8":
        value = sheet.number(
            text.removesuffix("m").rstrip() if column.endswith(("measure", "height")) else text
        )
        if value < 0 and column in _NEVER_NEGATIVE:
            raise ValueError(f'"{text}" is negative')
    elif postgres_type == "bool":
        value = sheet.boolean(text)
    elif postgres_type == "date":
        value = sheet.date(text)
    elif column == "blocks_species":
        return _species_list(text, species)
    elif column == "barrier_source":
        value = column_name(text)
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", value):
            raise ValueError(f'"{text}" is not a short name in plain letters, such as temperature')
    elif column == "review_date":
        # Nothing is computed from it, so one that cannot be understood is kept as typed.
        with suppress(ValueError):
            value = sheet.date(text).isoformat()
    elif column == GROUP and not re.fullmatch("[A-Za-z0-9]{4}", text):
        raise ValueError(f'"{text}" is not a code of four letters, such as BULK')
    elif column in _UPPER_CASE:
        value = text.upper()
    elif column in _HEXADECIMAL_IDS and not re.fullmatch(r"\w[\w:-]*", text):
        raise ValueError(f'"{text}" is not an id')
    elif column in _HEXADECIMAL_IDS and re.fullmatch("[0-9A-F-]+", text):
        value = text.lower()
    choices = species if column == "species_code" and kind is not THRESHOLDS else _CHOICES.get(column)
    if choices is None or not kind.is_fix:
        return value
    for choice in choices:
        if str(choice).lower() == str(value).lower():
            return choice
    raise ValueError(f'"{text}" is not one of {", ".join(map(str, choices))}')


def _species_list(text: str, species: Collection[str]) -> list[str] | None:
    """None stands for every species."""
    codes = sorted(set(re.findall(r"\w+", text.upper())))
    if codes == ["ALL"]:
        return None
    if unknown := [code for code in codes if code not in species]:
        raise ValueError(f'"{unknown[0]}" is not one of {", ".join(species)}')
    return codes or None


def _point(kind: Kind, sheet: Sheet, row: Row, values: dict[str, Any]) -> coordinates.Point | None:
    has_position = all(values.get(column) is not None for column in POSITION.split())
    if has_position or not kind.is_fix or "distance_to_stream" not in kind.columns:
        return None
    return coordinates.read_point(sheet, row)


def _inconsistencies(kind: Kind, values: dict[str, Any], *, is_snapped: bool) -> list[str]:
    needed = [*kind.key, *_NEVER_BLANK, *POSITION.split()] if kind.is_fix else kind.key[:1]
    excused = [
        *(POSITION.split() if is_snapped else ()),
        *(["observation_date"] if kind is CREW_OBSERVATIONS else ()),
    ]
    if kind.name == "cabd_additions":
        needed = [*needed, "feature_type"]
    problems = [
        f"{column} is blank"
        for column in kind.columns
        if column in needed and column not in excused and values.get(column) is None
    ]
    if not problems and "upstream_route_measure" in kind.key:
        lower, upper = values["downstream_route_measure"], values["upstream_route_measure"]
        if upper < lower:
            problems.append(f"upstream_route_measure {upper:g} is below downstream_route_measure {lower:g}")
    if kind is THRESHOLDS:
        for column, value in values.items():
            most = values.get(column.removesuffix("_min") + "_max")
            if column.endswith("gradient_max") and value is not None and value >= 1:
                problems.append(f"{column} {value:g} is not a fraction: write 0.05 for 5%")
            elif None not in (value, most) and value > most:
                problems.append(f"{column} {value:g} is above its maximum")
    return problems


def without_repeats(kind: Kind, records: Iterable[Record]) -> list[Record]:
    """One record for each key. Rows that repeat a key must agree, or both are faults."""
    first: dict[tuple[Any, ...], Record] = {}
    for record in records:
        key = (record.point, *(record.values.get(column) for column in kind.key))
        earlier = first.setdefault(key, record)
        if earlier is record:
            continue
        differing = [
            column
            for column in kind.columns
            if record.values.get(column) != earlier.values.get(column) and not _REMARKS.fullmatch(column)
        ]
        if differing:
            key_cells = [
                f"{name} {record.values[name]}" for name in kind.key if record.values.get(name) is not None
            ]
            clash = (
                f"both are for {', '.join(key_cells) or 'one place'}, but differ in {', '.join(differing)}"
            )
            for one, other in ((earlier, record), (record, earlier)):
                file = "" if one.sheet is other.sheet else f"{other.sheet.label}, "
                one.sheet.fault(one.line, f"conflicts with {file}line {other.line}: {clash}.")
    return list(first.values())
