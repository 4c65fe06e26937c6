import csv

import openpyxl
import pandas as pd
import pyogrio
import pytest

from fishway.files.writers import columns_as_text, write_table

NAMES = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "#N/A", 'Rivière \x1b[31m, "Est"\n']


@pytest.fixture
def frame():
    return pd.DataFrame({"id": "0012", "road": [*NAMES, None], "longitude": -126.5, "latitude": 54.4})


def test_text_in_a_workbook_is_never_a_formula_and_every_column_has_a_filter(frame, tmp_path):
    write_table(frame, tmp_path / "Ranks.XLSX", "ranking")
    sheet = openpyxl.load_workbook(tmp_path / "Ranks.XLSX")["ranking"]
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:7]] == [(name, "s") for name in NAMES[:6]]
    assert [cell.value for cell in sheet[9]] == ["0012", None, -126.5, 54.4]
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == ("A1:D9", "A2")


def test_csv_guards_text_that_a_spreadsheet_would_run_and_leaves_numbers_alone(frame, tmp_path):
    write_table(frame, tmp_path / "new" / "ranks.csv", "ranking")
    with (tmp_path / "new" / "ranks.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["road"] for row in rows] == [*(f"'{name}" for name in NAMES[:5]), *NAMES[5:], ""]
    assert rows[0]["longitude"] == "-126.5"


@pytest.mark.parametrize("rows", [8, 0])
def test_a_geopackage_replaces_the_old_one_and_holds_points_in_bc_albers(frame, tmp_path, rows):
    for table in (frame[:3], frame[:rows]):
        write_table(table, tmp_path / "ranks.gpkg", "ranking")
    layer = pyogrio.read_dataframe(tmp_path / "ranks.gpkg", layer="ranking")
    assert list(layer.road[:7]) == NAMES[:rows] and layer.crs.to_epsg() == 3005
    assert list(layer.geometry.to_crs(4326).x) == pytest.approx([-126.5] * rows)
    assert [path.name for path in tmp_path.iterdir()] == ["ranks.gpkg"]


def test_a_geopackage_keeps_its_other_layers(frame, tmp_path):
    for name in ("ranking", "repairs"):
        write_table(frame, tmp_path / "project.gpkg", name)
    assert set(pyogrio.list_layers(tmp_path / "project.gpkg")[:, 0]) == {"ranking", "repairs"}


def test_the_terminal_gets_ids_as_text_and_no_control_characters(frame):
    text = columns_as_text(frame, {"id": "crossing", "road": "road"})
    assert "0012" in text and "\x1b" not in text and len(text.splitlines()) == 10
