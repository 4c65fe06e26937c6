"""What is known of each of the user's lines: the publisher's columns, with those that the user names."""

import logging
from contextlib import suppress

import numpy as np

from fishway.errors import UsageError
from fishway.sources.rivers.elevations import on_earth
from fishway.sources.rivers.import_options import ImportOptions
from fishway.sources.rivers.line_columns import LineColumns
from fishway.sources.rivers.line_files import UserLines
from fishway.table import Column, Table, first_rows, is_null, marked, objects

log = logging.getLogger(__name__)


def describe_reaches(lines: UserLines, options: ImportOptions) -> tuple[Table, str | None]:
    """A row for each line, and the column that its source_id is from: None if that is its row number, from 0.

    The rows have the columns of `Convention.describe`, and source_id, width_m and precipitation_mm.
    """
    columns = lines.columns
    ids, id_column = _ids(lines, options.id)
    reaches = lines.convention.describe(columns).assign(
        source_id=ids, width_m=np.nan, precipitation_mm=_precipitation(columns, options.precipitation)
    )
    if lines.convention.has_unique_ids:
        published = columns.texts(*lines.convention.id_columns)
        reaches.left_out[~marked(len(ids), first_rows(published)) & ~is_null(published)] = "duplicate"
    named = {
        "area_km2": options.area,
        "drainage_km2": options.upstream_area,
        "width_m": options.width,
        "discharge_m3s": options.discharge,
    }
    reaches = reaches.assign(**{role: _amounts(columns, name) for role, name in named.items() if name})
    if options.elevations:
        ends = [columns.required_numbers(name) for name in options.elevations]
        reaches = reaches.assign(top_m=np.maximum(*ends), bottom_m=np.minimum(*ends))
    return reaches.assign(top_m=on_earth(reaches.top_m), bottom_m=on_earth(reaches.bottom_m)), id_column


def _amounts(columns: LineColumns, name: str) -> Column:
    values = columns.required_numbers(name)
    return np.where(values >= 0, values, np.nan)


def _precipitation(columns: LineColumns, given: str | None) -> Column:
    with suppress(ValueError):
        millimetres = float(given or "nan")
        if given and not 10 <= millimetres <= 30_000:
            raise UsageError(f"A precipitation of {given} cannot be right. Give millimetres a year.")
        return np.full(columns.count, millimetres)
    return _amounts(columns, given or "")


def _ids(lines: UserLines, wanted: str | None) -> tuple[Column, str | None]:
    columns, convention = lines.columns, lines.convention
    name = columns.require(wanted) if wanted else columns.find(*convention.id_columns)
    if name:
        ids = columns.texts(name)
        is_publishers = convention.has_unique_ids and name == columns.find(*convention.id_columns)
        is_first = marked(len(ids), first_rows(ids))
        faulty = np.flatnonzero(is_null(ids) | ~(is_first | is_publishers))
        if not len(faulty):
            return ids, name
        fault = f'repeats "{ids[faulty[0]]}"' if ids[faulty[0]] else "is blank"
        message = f"{columns.label}, row {faulty[0]}: {name} {fault}, so it does not identify a line."
        if wanted:
            raise UsageError(f"{message} Name another column, or leave out ID (--id) to number the rows.")
        log.warning("%s The rows are numbered instead.", message)
    return objects(map(str, range(columns.count))), None
