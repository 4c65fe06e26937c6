import csv
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely

from fishway.files.writers import Colours, Column, Layer, columns_as_text, write_table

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
def test_a_geopackage_replaces_the_old_one_and_holds_points_in_the_projection_asked(frame, tmp_path, rows):
    for table in (frame[:3], frame[:rows]):
        write_table(table, tmp_path / "ranks.gpkg", "ranking", epsg=3005)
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


REPAIRS = pd.DataFrame(
    {
        "id": ["1", "2"],
        "road": ["<b>Main</b> & ]]> \x00Co", None],
        "cost": [1_200_000.0, 100_000.0],
        "gain_km": [1.234, 2.0],
        "assessed": [True, False],
        "longitude": [146.5, 146.6],
        "latitude": -42.25,
    }
)
LOOK = {
    "columns": {"road": Column("Road"), "cost": Column("Cost (CAD)", "#,##0", total=True)},
    "assumptions": [("Budget", "=2,000,000")],
    "layers": [
        Layer(
            "opened",
            pd.DataFrame({"by": ["1"], "geometry": [shapely.LineString([(146, -42), (147, -42)])]}),
            colours=Colours("by", {"1": "#009e73"}),
        ),
        Layer("status", pd.DataFrame({"total_km": [3.5]})),
    ],
    "label": "id",
    "colours": Colours("id", {"1": "#d55e00"}),
}


def test_a_workbook_has_plain_headings_formats_totals_and_assumptions(tmp_path):
    write_table(REPAIRS, tmp_path / "plan.xlsx", "repairs", **LOOK)
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    assert book.sheetnames == ["repairs", "status", "repairs assumptions"]
    tab = book["repairs"]
    assert [cell.value for cell in tab[1]][:5] == ["ID", "Road", "Cost (CAD)", "Gain (km)", "Assessed"]
    assert [cell.number_format for cell in tab[2]][2:4] == ["#,##0", "#,##0.00"] and tab["E2"].value == "Yes"
    assert [cell.value for cell in tab[5]][:4] == ["Total", None, 1_300_000, None]
    assert tab.auto_filter.ref == "A1:G3"
    assert (book["repairs assumptions"]["B2"].value, book["repairs assumptions"]["B2"].data_type) == (
        "=2,000,000",
        "s",
    )


def test_gpx_and_kml_hold_named_points_whose_text_is_only_text(tmp_path):
    for name, layer in (("sites.gpx", "waypoints"), ("sites.kml", None)):
        write_table(REPAIRS, tmp_path / name, "sites", **LOOK)
        points = pyogrio.read_dataframe(tmp_path / name, layer=layer).rename(columns=str.lower)
        assert list(zip(points.name, points.geometry.x, points.geometry.y, strict=True)) == [
            ("1", 146.5, -42.25),
            ("2", 146.6, -42.25),
        ]
    gpx, kml = (ElementTree.parse(tmp_path / name) for name in ("sites.gpx", "sites.kml"))
    assert gpx.findtext(".//{*}desc") == "Road: <b>Main</b> & ]]>  Co; Cost (CAD): 1,200,000"
    assert kml.findtext(".//{*}description").startswith("Road: &lt;b&gt;Main&lt;/b&gt; &amp;")
    assert kml.findtext(".//{*}color") == "ff005ed5"


def test_a_geopackage_has_styled_layers_and_keeps_a_style_that_the_user_changed(tmp_path):
    path = tmp_path / "plan.gpkg"
    write_table(REPAIRS, path, "repairs", **LOOK)
    with closing(sqlite3.connect(path)) as geopackage, geopackage:
        geopackage.execute("UPDATE layer_styles SET styleQML = '<mine/>' WHERE f_table_name = 'opened'")
    write_table(REPAIRS, path, "repairs", **LOOK | {"colours": Colours("id", {"1": "#123456"})})
    kinds = dict(pyogrio.list_layers(path).tolist())
    assert kinds == {"repairs": "Point", "opened": "LineString", "status": None, "layer_styles": None}
    styles = pyogrio.read_dataframe(path, layer="layer_styles").set_index("f_table_name").styleQML
    assert len(styles) == 2 and styles["opened"] == "<mine/>" and "#123456" in styles["repairs"]
