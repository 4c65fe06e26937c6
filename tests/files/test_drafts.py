import resource
import signal
import sqlite3
import zipfile
from contextlib import closing, contextmanager

import openpyxl
import pandas as pd
import pyogrio
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, PatternFill

from fishway.errors import FishwayError, UsageError
from fishway.files.drafts import check_replaceable
from fishway.files.writers import write_table

FRAME = pd.DataFrame({"id": ["1", "2"], "gain_km": [0.1 + 0.2, 0], "longitude": -126.5, "latitude": 54.4})
SUFFIXES = [".csv", ".xlsx", ".gpkg"]


def write(path, frame=FRAME, name="ranking", **options):
    check_replaceable(path, name, **options)
    write_table(frame, path, name)


@contextmanager
def edited_workbook(path):
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


def edit(path):
    if path.suffix == ".csv":
        path.write_text(path.read_text() + "visited\n")
    elif path.suffix == ".xlsx":
        with edited_workbook(path) as book:
            book["ranking"]["F2"] = "visited"
    else:
        with closing(sqlite3.connect(path)) as geopackage:
            geopackage.execute("ALTER TABLE ranking ADD notes text")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_own_file_is_replaced_until_it_is_edited(tmp_path, suffix):
    path = tmp_path / f"ranks{suffix}"
    write(path)
    write(path, FRAME[:1])
    edit(path)
    before = path.read_bytes()
    with pytest.raises(UsageError, match=r"edited since.*REPLACE=all"):
        write(path)
    assert path.read_bytes() == before
    write(path, replace=True)
    write(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_that_we_did_not_make_is_kept_and_an_input_is_kept_whatever_is_asked(tmp_path, suffix):
    path = tmp_path / f"notes{suffix}"
    path.write_text("a season's notes")
    with pytest.raises(UsageError, match="not written by Fishway"):
        write(path)
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(UsageError, match="also an input"):
        write(path, inputs=[None, tmp_path / "link"], replace=True)
    assert path.read_text() == "a season's notes"
    write(path, replace=True)
    assert b"notes" not in path.read_bytes()


def test_a_tab_that_the_user_added_is_kept_and_a_highlight_counts_as_an_edit(tmp_path):
    path = tmp_path / "ranks.xlsx"
    write(path)
    with edited_workbook(path) as book:
        book.create_sheet("visits")["A1"] = "=ranking!A2"
    write(path, FRAME[:1])
    with edited_workbook(path) as book:
        assert (book.sheetnames, book["visits"]["A1"].value) == (["ranking", "visits"], "=ranking!A2")
        assert book["ranking"].max_row == 2
        book["ranking"]["A2"].fill = PatternFill("solid", fgColor="FFFF00")
    write(path, name="repairs", replace=True)
    with pytest.raises(UsageError, match='tab "ranking"'):
        write(path)


def test_a_workbook_that_rewriting_could_damage_is_left_alone(tmp_path):
    openpyxl.Workbook().save(tmp_path / "theirs.xlsx")
    with pytest.raises(UsageError, match="not written by Fishway"):
        write(tmp_path / "theirs.xlsx")
    write(tmp_path / "ranks.xlsx")
    with edited_workbook(tmp_path / "ranks.xlsx") as book:
        chart = BarChart()
        chart.add_data(Reference(book["ranking"], min_col=2, min_row=2, max_row=3))
        book.create_sheet("picture").add_chart(chart)
    with pytest.raises(UsageError, match="charts"):
        write(tmp_path / "ranks.xlsx")


def test_a_layer_that_the_user_added_is_kept(tmp_path):
    write(tmp_path / "project.gpkg")
    pyogrio.write_dataframe(pd.DataFrame({"note": ["visited"]}), tmp_path / "project.gpkg", layer="visits")
    write(tmp_path / "project.gpkg")
    assert list(pyogrio.read_dataframe(tmp_path / "project.gpkg", layer="visits").note) == ["visited"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_gives_a_message_and_leaves_the_old_file(tmp_path, suffix):
    path = tmp_path / f"ranks{suffix}"
    write(path)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    large = pd.concat([FRAME.assign(id="long name " * 30)] * 1000)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, limits[1]))
    try:
        with pytest.raises(FishwayError, match="Cannot write"):
            write(path, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("font", [Font(color="FF0000"), Font(bold=True), Font(italic=True)])
def test_marking_a_row_by_its_type_counts_as_an_edit(tmp_path, font):
    write(tmp_path / "ranks.xlsx")
    with edited_workbook(tmp_path / "ranks.xlsx") as book:
        book["ranking"]["A2"].font = font
    with pytest.raises(UsageError, match="edited since"):
        write(tmp_path / "ranks.xlsx")


def test_a_damaged_workbook_is_the_users_and_a_private_file_stays_private(tmp_path):
    path = tmp_path / "ranks.xlsx"
    with zipfile.ZipFile(path, "w") as parts:
        parts.writestr("xl/workbook.xml", "<cut")
    path.chmod(0o600)
    with pytest.raises(UsageError, match="not written by Fishway"):
        write(path)
    write(path, replace=True)
    assert openpyxl.load_workbook(path).sheetnames == ["ranking"] and path.stat().st_mode & 0o777 == 0o600


def test_the_empty_drawing_that_libreoffice_saves_is_no_chart(tmp_path):
    write(tmp_path / "ranks.xlsx")
    with zipfile.ZipFile(tmp_path / "ranks.xlsx", "a") as parts:
        parts.writestr("xl/drawings/drawing1.xml", "<xdr:wsDr/>")
    write(tmp_path / "ranks.xlsx", FRAME[:1])
    assert openpyxl.load_workbook(tmp_path / "ranks.xlsx")["ranking"].max_row == 2
