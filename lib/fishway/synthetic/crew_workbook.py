"""An invented crew's workbook, in the layout of the PSCIS form, for sites of the synthetic basin."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from openpyxl import Workbook

from fishway.errors import UsageError
from fishway.files.drafts import replacing
from fishway.files.spreadsheet import Row, Sheet, read_sheet

TAB = "PSCIS Assessment Worksheet"
HEADER_ROW = 4
_OF_A_SITE = ("reference", "watershed_group_code", "utm_zone", "utm_easting", "utm_northing")
_SYNTHETIC_GROUP = re.compile("SY[A-Z]{2}")
_FIRST_DAY = datetime.date(2025, 8, 18)
_SITES_A_DAY = 5
# About half of the crossings that crews visit are not barriers.
_FOUND = ("perched", "bridge", "perched", "embedded", "perched", "bridge")
HEADINGS = (
    *("Date of Assessment (YYYY-MM-DD)", "PSCIS Crossing ID", "My Crossing Reference", "Crew Members"),
    *("UTM Zone", "Easting", "Northing", "Stream Name", "Road Name", "Crossing Type", "Crossing Subtype"),
    *("Diameter or Span (meters)", "Length or Width  (meters)", "Continuous Embeddedment? Yes/No"),
    *("Average Depth Embededdment  (meters)", "Fill Depth  (meters)", "Outlet Drop  (meters)"),
    *("Culvert Slope (%)", "Downstream Channel Width  (meters)", "Habitat Value", "Assessment Comment"),
)


def write_crew_workbook(sites: Path, path: Path, *, visits: int = 12, seed: int = 1) -> int:
    """Invent a visit to each of the first sites of a list, and write them as a crew would.

    Args:
        sites: A CSV from `make sites`, of the synthetic basin. Real sites are refused.
        path: The .xlsx to write.
        visits: How many of the sites the crew gets to.

    Returns:
        The number of visits written.
    """
    if visits < 1 or seed < 0:
        raise UsageError("There must be at least one visit, and the seed must be 0 or more.")
    sheet = read_sheet(sites, _OF_A_SITE)
    rows = sheet.rows[:visits]
    if not all(_SYNTHETIC_GROUP.fullmatch(row.cells["watershed_group_code"]) for row in rows):
        raise UsageError(f"{sites.name} has real sites. Visits are invented only for the synthetic basin.")
    book = Workbook()
    tab = book.active
    tab.title = TAB
    tab.cell(2, 1, TAB)
    for line, values in enumerate([HEADINGS, *_visits(sheet, rows, seed)], HEADER_ROW):
        for place, value in enumerate(values, 1):
            cell = tab.cell(line, place, value)
            tab.column_dimensions[cell.column_letter].width = 22
            if isinstance(value, str):
                cell.data_type = "s"
    with replacing(path, TAB) as draft:
        book.save(draft)
    return len(rows)


def _visits(sheet: Sheet, rows: list[Row], seed: int) -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(seed)
    for number, row in enumerate(rows):
        site = row.cells
        try:
            utm = [sheet.number(site[name]) for name in ("utm_zone", "utm_easting", "utm_northing")]
            modelled_m = sheet.number(site.get("channel_width_m") or "1.5")
        except ValueError as error:
            raise UsageError(f"{sheet.label}, line {row.line}: {error}.") from None
        width_m = round(modelled_m * rng.uniform(0.6, 1.2), 1)
        yield (
            _FIRST_DAY + datetime.timedelta(days=number // _SITES_A_DAY),
            None,
            site["reference"],
            "Synthetic crew",
            *utm,
            site.get("stream_name"),
            site.get("road_name"),
            *_structure(_FOUND[number % len(_FOUND)], width_m, rng),
            width_m,
            str(rng.choice(["Low", "Medium", "High"], p=[0.2, 0.4, 0.4])),
            "Synthetic record: nobody visited this site.",
        )


def _structure(found: str, width_m: float, rng: np.random.Generator) -> tuple[object, ...]:
    """The cells from Crossing Type to Culvert Slope."""
    if found == "bridge":
        return "Open Bottom Structure", "Bridge", round(width_m + 6), 5, None, None, None, None, None
    length_m, fill_m = int(rng.integers(9, 24)), round(rng.uniform(0.5, 4), 1)
    culvert = "Closed Bottom Structure", "Round Culvert"
    if found == "embedded":
        return *culvert, round(width_m + 0.4, 1), length_m, "Yes", round(width_m / 3, 1), fill_m, 0, 0.5
    drop_m, slope_pct = round(rng.uniform(0.15, 0.8), 2), round(rng.uniform(1, 5), 1)
    return *culvert, round(0.3 + width_m / 4, 1), length_m, "No", None, fill_m, drop_m, slope_pct
