"""The table of thresholds in a bundle's folder."""

from collections.abc import Collection
from pathlib import Path

from fishway.errors import UsageError, did_you_mean
from fishway.files import spreadsheet
from fishway.source_tables import THRESHOLD_COLUMNS

Limits = dict[str, dict[str, float]]  # by species, then by threshold

_NAMES = ("thresholds.csv", "thresholds.xlsx")
_SAVED_AS_TEXT = ("thresholds.txt", "thresholds.csv.txt")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")


def thresholds_file(config_file: Path) -> Path | None:
    """The thresholds beside a bundle's YAML file, if any. Raises UsageError if a table there would go unread."""
    folder = config_file.parent
    # A loose YAML file may lie among files that have nothing to do with it.
    owns_folder = config_file.name == "config.yaml"
    files = [*folder.iterdir(), *(folder.glob("overrides/*") if owns_folder else ())]
    tables = [
        file for file in sorted(files) if _is_table(file) and (owns_folder or "thresh" in file.name.lower())
    ]
    read = next((file for file in tables if file.name.lower() in _NAMES and file.parent == folder), None)
    if unread := [str(file.relative_to(folder)) for file in tables if file != read]:
        raise UsageError(
            f"{folder}: {', '.join(unread)} would go unread, since a bundle has one table, "
            f"{read.name if read else ' or '.join(_NAMES)}. Put the thresholds in that, and move other tables "
            "out of the folder. Fixes and other sources go in with `make load`."
        )
    return read


def read_thresholds(file: Path, species: Collection[str]) -> Limits:
    """The cells of the table `file` that are not blank. Each row must be for one of the `species` codes."""
    sheet = _only_sheet(file)
    sheet.number_columns = THRESHOLD_COLUMNS
    for column in sorted(set(sheet.columns) - {"species_code", "notes", *THRESHOLD_COLUMNS}):
        sheet.fault(1, f'"{column}" is not a threshold.{did_you_mean(column, THRESHOLD_COLUMNS)}')
    thresholds: Limits = {}
    for row in sheet.rows:
        code = row.cells["species_code"].lower()
        if code not in species:
            sheet.fault(row.line, f'the bundle has no species "{code.upper()}".')
        if code in thresholds:
            sheet.fault(row.line, f"{code.upper()} has a row already.")
        limits = thresholds[code] = {}
        for column in filter(row.cells.get, THRESHOLD_COLUMNS):
            try:
                limits[column] = sheet.number(row.cells[column])
            except ValueError as error:
                sheet.fault(row.line, f"{column}: {error}")
    spreadsheet.refuse(sheet.faults, "Nothing was run.")
    return thresholds


def _is_table(file: Path) -> bool:
    name = file.name.lower()
    is_lock_file = name.startswith((".", "~$"))
    return not is_lock_file and (name.endswith(_TABLE_SUFFIXES) or name in _SAVED_AS_TEXT)


def _only_sheet(file: Path) -> spreadsheet.Sheet:
    known = ["species_code", *THRESHOLD_COLUMNS]
    sheets = [sheet for sheet in spreadsheet.read_sheets(file, known) if set(sheet.columns) & set(known)]
    if len(sheets) > 1:
        titles = " and ".join(sheet.title for sheet in sheets)
        raise UsageError(f"{file}: the tabs {titles} all hold thresholds. Keep them in one.")
    if not sheets or "species_code" not in sheets[0].columns:
        raise UsageError(f"{file} has no column species_code.")
    return sheets[0]
