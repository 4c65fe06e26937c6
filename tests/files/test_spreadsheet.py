import datetime
import subprocess
import sys

import openpyxl
import pytest

from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.spreadsheet import read_sheet
from fishway.sources.read.coordinates import Point, read_point


def sheet_of(tmp_path, content, required=("line_id", "measure")):
    path = tmp_path / "notes.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(path, required)


@pytest.mark.parametrize(
    "text",
    [
        "line_id,measure\n7000,1234.5\n",
        "\ufeffline_id,measure\r\n7000,1234.5\r\n,\r\n\r\n",
        "line_id,measure\r7000,1234.5",
        "sep=;\nLine ID;Measure;\n7.000;1.234,5;\n",
        "Survey of 2024, by crew\n\nMEASURE\tlineId\n 1 234.5 \t7000.0\n",
        'line_id, measure\n"7,000", "1,234.50"\nline_id, measure\n',
        "line_id|measure|extra\n7000|1.2345E+3\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    sheet = sheet_of(tmp_path, text)
    values = [(sheet.integer(row.cells["line_id"]), sheet.number(row.cells["measure"])) for row in sheet.rows]
    assert (values, sheet.faults) == ([(7000, 1234.5)], [])


def test_a_workbook_keeps_its_row_numbers_and_its_typed_values(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    tab = book.create_sheet("Data")
    for row in (
        ["Title"],
        [],
        ["Line ID", "Measure", "Seen"],
        [7000.0, 1.234, datetime.datetime(2024, 2, 1)],
    ):
        tab.append(row)
    book.save(tmp_path / "notes.xlsx")
    sheet = read_sheet(tmp_path / "notes.xlsx", ["line_id", "measure"])
    (row,) = sheet.rows
    assert (sheet.label, row.line, row.cells["line_id"]) == ("notes.xlsx [Data]", 4, "7000")
    assert (sheet.number(row.cells["measure"]), row.cells["seen"]) == (1.234, "2024-02-01")


def test_lines_are_counted_past_a_cell_with_a_line_break_and_broken_lines_are_named(tmp_path):
    sheet = sheet_of(tmp_path, 'line_id,measure,notes\n1,2,"a\nb"\n3,4,x5,6,y\n7,8,\n9,10,"unclosed\n')
    assert [row.line for row in sheet.rows] == [2, 5]
    assert [fault[:33] for fault in sheet.faults] == [
        "notes.csv, line 4: 5 cells under ",
        "notes.csv, line 6: a quotation ma",
    ]


def test_a_number_that_could_be_read_two_ways_is_settled_by_its_neighbours_or_refused(tmp_path):
    assert sheet_of(tmp_path, "line_id;measure\n1;1,234\n2;0,5\n").number("1,234") == 1.234
    assert sheet_of(tmp_path, "line_id;measure\n1;1.234\n2;0,5\n").number("1.234") == 1234
    assert sheet_of(tmp_path, 'line_id,measure,notes\n1,1.234,"1,2"\n').number("1.234") == 1.234
    with pytest.raises(ValueError, match=r"could be 1234 or 1\.234"):
        sheet_of(tmp_path, "line_id;measure\n1;1.234\n").number("1.234")


def test_an_id_that_excel_has_rounded_is_refused():
    with pytest.raises(ValueError, match="lost its last digits"):
        cells.integer("3.56E+08", ".")


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-28",
        "2024/5/28",
        "28/05/2024",
        "5/28/2024",
        "28-May-2024",
        "28-May-24",
        "May 28, 2024",
        "45440",
        "20240528",
    ],
)
def test_dates_are_read_in_their_usual_spellings(text):
    assert cells.date(text, None) == datetime.date(2024, 5, 28)


def test_a_two_digit_year_is_never_in_the_future():
    assert cells.date("20-Sep-68", None) == datetime.date(1968, 9, 20)


def test_day_and_month_are_told_apart_by_the_other_dates_or_not_at_all(tmp_path):
    sheet = sheet_of(tmp_path, "seen\n01/02/2024\n05/28/2024\n", ["seen"])
    assert sheet.date("01/02/2024") == datetime.date(2024, 1, 2)
    with pytest.raises(ValueError, match="day first or month first"):
        cells.date("01/02/2024", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_letters_survive_each_encoding_that_excel_saves(tmp_path, encoding):
    sheet = sheet_of(tmp_path, "line_id,measure,notes\r\n1,2,Rivière – 5°\r\n".encode(encoding))
    assert [row.cells["notes"] for row in sheet.rows] == ["Rivière – 5°"]


def test_a_missing_column_is_named_with_those_that_were_found(tmp_path):
    with pytest.raises(UsageError, match=r"no column measure\. Its columns are: line_id, mesure"):
        sheet_of(tmp_path, "line_id,mesure\n1,2\n")


@pytest.mark.parametrize(
    "text", ["-126.5;54.25", "126°30'W;54°15′00″N", "W 126 30.0;N 54 15", "-126,5;54,25"]
)
def test_degrees_are_read_as_crews_write_them(tmp_path, text):
    sheet = sheet_of(tmp_path, f"longitude;latitude\n{text}\n", ["longitude"])
    assert read_point(sheet, sheet.rows[0]) == Point(-126.5, 54.25, 4326)


def test_reading_a_csv_imports_nothing_heavy():
    """Every script reads its bundle's thresholds this way when it starts."""
    heavy = "{'numpy', 'pyarrow', 'openpyxl', 'psycopg'}"
    code = f"import sys, fishway.files.spreadsheet; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_text_that_looks_the_same_is_read_the_same(tmp_path):
    (tmp_path / "a.csv").write_text("name,n\nRivie\u0300re\u00a0Creek,1\n", encoding="utf-8")
    assert read_sheet(tmp_path / "a.csv", ["name"]).rows[0].cells["name"] == "Rivi\u00e8re Creek"
