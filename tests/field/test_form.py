import csv
import datetime
from dataclasses import replace

import geopandas
import openpyxl
import pandas as pd
import pytest
import xlwt

from fishway.errors import UsageError
from fishway.field.form import is_form, read_form
from fishway.field.visit import Visit
from fishway.files.spreadsheet import column_name

ROW = {
    "Date of Assessment (YYYY-MM-DD)": datetime.date(2025, 8, 14),
    "My Crossing Reference": 1800355,
    "UTM Zone": 9,
    "Easting": 680832.125,
    "Crossing Type": "Closed Bottom Structure",
    "Crossing Subtype": "Round Culvert",
    "Diameter or Span (meters)": 1.2,
    "Length or Width  (meters)": 18,
    "Continuous Embeddedment? Yes/No": "No",
    "Average Depth Embededdment  (meters)": None,
    "Outlet Drop  (meters)": 0.25,
    "Culvert Slope (%)": 2.5,
    "Downstream Channel Width  (meters)": 3.1,
    "Habitat Value": "High",
    "Final Score": 29,
    "Crossing Fix": "Replace with New Open Bottom Structure",
}
VISIT = Visit(
    5,
    datetime.date(2025, 8, 14),
    reference="1800355",
    utm_zone=9,
    easting=680832.125,
    crossing_type="CBS",
    crossing_subtype="ROUND",
    diameter_m=1.2,
    length_m=18,
    embedded=False,
    outlet_drop_m=0.25,
    culvert_slope_pct=2.5,
    channel_width_m=3.1,
    habitat_value="HIGH",
    form_score=29,
    form_fix="OBS",
)
DATE = next(iter(ROW))


def saved(path, *rows):
    """The rows under a header in row 4, in the format of the path."""
    lines = [[], ["PSCIS Assessment Worksheet"], [], list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=";").writerows(lines)
    elif path.suffix == ".xls":
        book = xlwt.Workbook()
        tab = book.add_sheet("PSCIS Assessment Worksheet")
        for number, line in enumerate(lines):
            for place, value in enumerate(line):
                tab.write(
                    number, place, value, xlwt.easyxf(num_format_str="General" if place else "D-MMM-YY")
                )
        book.save(path)
    else:
        book = openpyxl.Workbook()
        book.active["A1"] = "Instructions"
        tab = book.create_sheet("PSCIS Assessment Worksheet")
        for line in lines:
            tab.append(line)
        book.save(path)
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsm", ".xls", ".csv"])
def test_every_format_gives_the_same_visit_and_rows_of_formulas_are_no_visits(tmp_path, suffix):
    unused = dict.fromkeys(ROW) | {"Final Score": 0}
    form = read_form(saved(tmp_path / f"crew{suffix}", ROW, unused, ROW, unused))
    assert form.visits == [VISIT, replace(VISIT, row=7)]


def test_cells_as_people_type_them_read_as_clean_ones(tmp_path):
    typed = {
        DATE: "14 Aug 2025",
        "My Crossing Reference": "1800355.0",
        "UTM Zone": "9U",
        "Crossing Type": None,
        "Crossing Subtype": " round  culvert",
        "Length or Width  (meters)": "18 m",
        "Continuous Embeddedment? Yes/No": "NO",
        "Average Depth Embededdment  (meters)": "n/a",
        "Culvert Slope (%)": "2.5%",
        "Crossing Fix": "obs",
    }
    assert read_form(saved(tmp_path / "crew.xlsx", ROW | typed)).visits == [VISIT]


@pytest.mark.parametrize("score", ["=SUM(G5:H5)", "#DIV/0!"])
def test_a_score_that_the_form_did_not_work_out_is_blank(tmp_path, score):
    form = read_form(saved(tmp_path / "crew.xlsx", ROW | {"Final Score": score}))
    assert form.visits == [replace(VISIT, form_score=None)]


def test_a_phone_form_gives_its_place_and_the_local_day(tmp_path):
    fields = {column_name(heading): [value] for heading, value in ROW.items() if heading != DATE}
    fields["date_time_start"] = [pd.Timestamp("2025-08-15 01:30", tz="UTC")]
    place = geopandas.points_from_xy([-126.2], [54.5], crs=4326).to_crs(3005)
    geopandas.GeoDataFrame({"name": ["road"]}, geometry=place).to_file(tmp_path / "form.gpkg", layer="roads")
    geopandas.GeoDataFrame(fields, geometry=place).to_file(tmp_path / "form.gpkg", layer="form_pscis")
    assert read_form(tmp_path / "form.gpkg").visits == [
        replace(VISIT, row=1, longitude=-126.2, latitude=54.5)
    ]


def test_every_faulty_cell_is_named_by_its_row(tmp_path):
    faults = [{"Outlet Drop  (meters)": "25 cm"}, {"Crossing Type": "Pipe"}, {DATE: None}, {"UTM Zone": 99}]
    with pytest.raises(UsageError) as error:
        read_form(saved(tmp_path / "crew.xlsx", *(ROW | fault for fault in faults)))
    for words in (
        'line 5: Outlet Drop (meters) "25 cm" is not a number',
        'line 6: Crossing Type "Pipe" is not one of',
        "line 7: this crossing was assessed, but has no date",
        'line 8: utm_zone "99" is not a UTM zone',
    ):
        assert words in str(error.value)


def test_a_renamed_measurement_or_another_kind_of_file_is_refused(tmp_path):
    renamed = {heading.replace("Drop  (meters)", "Drop (cm)"): value for heading, value in ROW.items()}
    with pytest.raises(UsageError, match=r"no column Outlet Drop \(meters\)"):
        read_form(saved(tmp_path / "crew.xlsx", renamed))
    with pytest.raises(UsageError, match="not a PSCIS form"):
        read_form(saved(tmp_path / "costs.csv", {"id": 1, "cost": 2}))
    (tmp_path / "cut.gpkg").write_text("half a file")
    with pytest.raises(UsageError, match="cannot be read as a GeoPackage"):
        read_form(tmp_path / "cut.gpkg")
    published = (
        "assessment_date crossing_type_code diameter_or_span length_or_width outlet_drop culvert_slope"
    )
    assert not is_form(published.split())
