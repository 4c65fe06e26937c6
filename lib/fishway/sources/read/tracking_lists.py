"""The lists of a watershed connectivity restoration plan, as rows of user_tracked_structures."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from fishway.files import cells
from fishway.files.sheet import Row, Sheet
from fishway.files.spreadsheet import column_name
from fishway.frame import Frame
from fishway.sources.kinds import TRACKED
from fishway.sources.read.cell_values import cell_value
from fishway.sources.read.records import Record
from fishway.sources.read.unpacking import SourceFile

_OTHER_HEADINGS = {
    "aggregated_crossings_id": "barrier_id barrier_id_crossing_id",
    "modelled_crossing_id": "modeled_crossing_id",
    "stream_name": "watercourse_name",
    "exclusion_reason": "reason_for_exclusion",
    "estimated_cost": "estimated_cost_dollars",
    "actual_cost": "actual_project_cost actual_project_cost_dollars",
    "habitat_quality": "upstream_habitat_quality",
    "rehabilitation_type": "type_of_rehabilitation",
    "rehabilitated_date": "rehabilitation_date",
    "assessment_type_completed": "assessment_step_completed",
    "method_of_exclusion": "",
    "next_steps": "",
    "tracking_status": "structure_list_status",
}
HEADINGS = {
    heading: column for column, others in _OTHER_HEADINGS.items() for heading in (column, *others.split())
}

# Each list: how its name reads, and the columns that no other has.
_LISTS = {
    "NON-ACTIONABLE": (r"non_?actionable", ()),
    "EXCLUDED": (r"exclu", ("exclusion_reason", "method_of_exclusion")),
    "REHABILITATED": (r"rehabilitated", ("rehabilitation_type", "rehabilitated_date", "actual_cost")),
    "DATA DEFICIENT": (r"data_?deficient|(?<![a-z])dd(?![a-z])", ("assessment_type_completed",)),
    "CONFIRMED": (r"confirmed|priority", ("habitat_quality", "estimated_cost")),
}
_OF_ANY_LIST = ("next_steps", "tracking_status", "exclusion_reason", "rehabilitation_type", "habitat_quality")
_EXCLUSIONS = {
    "NO KEY HABITAT": r"no.*habitat",
    "NO STRUCTURE": r"no_structure|not_exist",
    "PASSABLE": r"^passable",
}
_NO_FIGURE = ("unknown", "tbd", "tbc", "?", "-", "–", "—", "$-", "$ -")


def is_tracking_list(headings: Collection[str]) -> bool:
    """Whether these headings, as `column_name` gives them, are those of one of a plan's lists."""
    columns = {HEADINGS.get(heading) for heading in headings}
    is_ranking = "aggregated_crossings_id" in headings and "crossing_source" in headings
    return "aggregated_crossings_id" in columns and not columns.isdisjoint(_OF_ANY_LIST) and not is_ranking


def tracked_records(file: SourceFile, sheet: Sheet, frame: Frame) -> list[Record]:
    """The structures of a sheet whose columns are named by `HEADINGS`. Bad rows are noted on the sheet."""
    listed = _which_list(file, sheet)
    if not listed and "tracking_status" not in sheet.columns:
        sheet.fault(
            1, "name the file or tab for its list: confirmed, data deficient, rehabilitated or excluded."
        )
        return []
    _refuse_unread_costs(sheet)
    sheet.number_columns = ["modelled_crossing_id", "estimated_cost", "actual_cost", "total_hab_gain_set"]
    sheet.date_columns = ["rehabilitated_date"]
    records = []
    for row in sheet.rows:
        try:
            records.append(Record(file, sheet, row.line, _values(sheet, row, listed, frame), None))
        except ValueError as error:
            sheet.fault(row.line, f"{error}.")
    sheet.warn_of_remarks()
    return records


def _which_list(file: SourceFile, sheet: Sheet) -> str | None:
    """By its columns; but a list of non-actionable barriers has those of the confirmed ones."""
    named = _list_called(sheet.title) or _list_called(file.path.stem)
    by_columns = [
        status for status, (_, telling) in _LISTS.items() if not set(telling).isdisjoint(sheet.columns)
    ]
    return by_columns[0] if len(by_columns) == 1 and named != "NON-ACTIONABLE" else named


def _list_called(name: str) -> str | None:
    return next(
        (status for status, (words, _) in _LISTS.items() if re.search(words, column_name(name))), None
    )


def _refuse_unread_costs(sheet: Sheet) -> None:
    unread = [column for column in sheet.columns if "cost" in column.split("_") and column not in HEADINGS]
    if unread and not {"estimated_cost", "actual_cost"} & set(sheet.columns):
        sheet.fault(
            1, f"the column {unread[0]} would be ignored. Name it Estimated Cost $, and give whole dollars."
        )


def _values(sheet: Sheet, row: Row, listed: str | None, frame: Frame) -> dict[str, Any]:
    values = {}
    for column in TRACKED.columns:
        try:
            values[column] = _value(sheet, row, column, frame)
        except ValueError as error:
            raise ValueError(f"{'Barrier Id' if column == TRACKED.key[0] else column} {error}") from None
    if not values["aggregated_crossings_id"]:
        raise ValueError("Barrier Id is blank")
    status = _list_called(values["tracking_status"] or "") or listed
    if not status:
        raise ValueError(f"its status is not one of {', '.join(_LISTS)}")
    if status == "CONFIRMED" and _list_called(values["next_steps"] or "") == "NON-ACTIONABLE":
        status = "NON-ACTIONABLE"
    why = _exclusion(values["exclusion_reason"] or "") if status == "EXCLUDED" else None
    if why == "OTHER":
        sheet.remark(row.line, "kept out of plans but not counted as passable, for want of a known reason")
    return values | {"tracking_status": status, "exclusion_reason": why}


def _value(sheet: Sheet, row: Row, column: str, frame: Frame) -> Any:
    if column == "cost":
        return _dollars(sheet, row.cells.get("actual_cost") or row.cells.get("estimated_cost", ""))
    text = row.cells.get(column, "")
    if column == "aggregated_crossings_id" and not frame.is_atlas:
        return re.sub(r"^(\d+)\.0$", r"\1", text)  # an imported barrier has the id that its file gave it
    if column == "rehabilitated_date" and re.fullmatch(r"(19|20)\d\d(\.0)?", text):
        text = f"{text[:4]}-01-01"
    return cell_value(TRACKED, sheet, (), column, text)


def _exclusion(reason: str) -> str:
    return next((why for why, words in _EXCLUSIONS.items() if re.search(words, column_name(reason))), "OTHER")


def _dollars(sheet: Sheet, text: str) -> float | None:
    if text.lower() in (*cells.BLANKS, *_NO_FIGURE):
        return None
    figure = text.strip("$ ") or text
    amount = None
    if text.startswith("$"):  # then a comma groups thousands
        with suppress(ValueError):
            amount = cells.number(figure, ".")
    if amount is None:
        amount = sheet.number(figure)
    if amount < 0:
        raise ValueError(f"{cells.quoted(text)} is below zero")
    return amount
