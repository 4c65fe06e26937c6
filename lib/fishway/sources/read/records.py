"""A sheet's rows as typed records. Every bad row is noted on its sheet, so that all are reported at once."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import Any

from fishway.files.sheet import Row, Sheet
from fishway.frame import Frame
from fishway.source_tables import MODELLED_IDS_FROM, SOURCE_TABLES
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, POSITION, PRESENCE, THRESHOLDS, Kind
from fishway.sources.read import coordinates
from fishway.sources.read.cell_values import REMARKS, OtherSpeciesError, UnknownWordError, cell_value
from fishway.sources.read.unpacking import SourceFile
from fishway.sources.read.vocabulary import vocabulary_of

_NUMBER_TYPES = ("int4", "int8", "float8")
# A fix file's columns that overrule a status. A blank there must not wipe out what an assessment found.
_OVERRULING_COLUMNS = ("user_barrier_status", "passability_status_code")


@dataclass(frozen=True)
class Record:
    file: SourceFile
    sheet: Sheet
    line: int
    values: dict[str, Any]
    point: coordinates.Point | None  # where it is to be snapped from, if it has no measure


def read_records(
    kind: Kind, file: SourceFile, sheet: Sheet, species: Collection[str], frame: Frame
) -> list[Record]:
    """The sheet's good rows. `species` are the codes that a fix file may name, in upper case."""
    columns = [column for column in kind.columns if column in sheet.columns and column != "geom"]
    if kind == PRESENCE and "bool" not in map(kind.columns.get, columns):
        sheet.fault(1, f"no column is named for a species: {', '.join(species).lower()}.")
    if kind.is_fix and not file.is_published:
        _refuse_misspelt_headings(kind, sheet)
    numbers = [column for column in columns if kind.columns[column] in _NUMBER_TYPES]
    sheet.number_columns = [*numbers, *coordinates.NUMBER_COLUMNS]
    sheet.date_columns = [column for column in columns if column.endswith("_date")]
    parsed = lru_cache(50_000)(partial(cell_value, kind, sheet, species))  # most cells repeat
    records = []
    for row in sheet.rows:
        try:
            values, problems = _values(file, sheet, row, columns, parsed)
        except OtherSpeciesError as error:
            sheet.remark(row.line, f"left out, since {error} is not a species that is modelled")
            continue
        blanks = [column for column in _OVERRULING_COLUMNS if values.get(column, "") is None]
        if kind.is_fix and blanks and not problems:
            sheet.remark(row.line, f"left out, since a blank {blanks[0]} corrects nothing")
            continue
        _fill_blanks(kind, sheet, row, values)
        point = None
        try:
            point = _point(kind, sheet, row, values, frame)
            if "geom" in kind.columns:
                values["geom"] = _geometry(kind, sheet, row, frame)
            problems = problems or _inconsistencies(kind, values, is_snapped=point is not None)
        except ValueError as error:
            problems.append(str(error))
        if problems:
            sheet.fault(row.line, "; ".join(problems) + ".")
        else:
            records.append(Record(file, sheet, row.line, values, point))
    sheet.warn_of_remarks()
    return records


def _refuse_misspelt_headings(kind: Kind, sheet: Sheet) -> None:
    """Other columns are ignored, so a slip in an optional one's heading would drop its values unseen."""
    read = SOURCE_TABLES[kind.name].columns if kind.name in SOURCE_TABLES else {}
    absent = [column for column in read if column not in sheet.columns and column not in kind.required]
    for heading in sheet.columns:
        if heading not in kind.columns and (meant := get_close_matches(heading, absent, 1, cutoff=0.85)):
            sheet.fault(
                1, f"the column {heading} would be ignored. Name it {meant[0]}, or something less like it."
            )


def _values(
    file: SourceFile, sheet: Sheet, row: Row, columns: list[str], parsed: Callable[[str, str], Any]
) -> tuple[dict[str, Any], list[str]]:
    values, problems = {}, []
    for column in columns:
        try:
            values[column] = parsed(column, row.cells[column])
        except ValueError as error:
            if not (file.is_published and isinstance(error, UnknownWordError)):
                problems.append(f"{column} {error}")
            elif column == "species_code":
                raise OtherSpeciesError(f'"{row.cells[column]}"') from None
            else:
                values[column] = _unknown(column)
                sheet.remark(row.line, f"counted as unknown, since {column} {error}")
    return values, problems


def _unknown(column: str) -> Any:
    vocabulary = vocabulary_of(column)
    return vocabulary and vocabulary.unknown


def _fill_blanks(kind: Kind, sheet: Sheet, row: Row, values: dict[str, Any]) -> None:
    if "effect" in kind.columns:
        values["effect"] = values.get("effect") or "closes"
    if "long_id" in kind.columns and values.get("modelled_crossing_id") is not None:
        # Kept for the bundles in which only the short id names a crossing.
        typed = sheet.integer(row.cells["modelled_crossing_id"])
        values["long_id"] = typed if typed > MODELLED_IDS_FROM else values.get("long_id")
    if values.get("barrier_status", "") is None:
        values["barrier_status"] = _unknown("barrier_status")
        sheet.remark(row.line, "counted as UNKNOWN, since barrier_status is blank")


def _geometry(kind: Kind, sheet: Sheet, row: Row, frame: Frame) -> bytes | None:
    from fishway.sources.read.projection import wkb_in_frame

    if found := coordinates.read_geometry(sheet, row, frame):
        return wkb_in_frame(*found, frame)
    if "geom" in kind.required:
        sheet.remark(row.line, "without effect, having no coordinates")
    return None


def _point(
    kind: Kind, sheet: Sheet, row: Row, values: dict[str, Any], frame: Frame
) -> coordinates.Point | None:
    has_position = all(values.get(column) is not None for column in POSITION.split())
    if has_position or not kind.is_fix or "distance_to_stream" not in kind.columns:
        return None
    return coordinates.read_point(sheet, row, frame)


def _inconsistencies(kind: Kind, values: dict[str, Any], *, is_snapped: bool) -> list[str]:
    needed = [*kind.key, *POSITION.split()] if kind.is_fix else kind.key[:1]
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
        if earlier.values.get("long_id") and not record.values.get("long_id"):
            first[key] = record
        differing = [
            column
            for column in kind.columns
            if record.values.get(column) != earlier.values.get(column)
            and not (REMARKS.fullmatch(column) or column in (GROUP, "distance_to_stream", "long_id"))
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
