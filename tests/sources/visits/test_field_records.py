"""Crews' forms and a restoration plan's lists, loaded as they were saved."""

import csv
import datetime
import logging
from itertools import permutations

import geopandas
import openpyxl
import pytest
import xlwt
from PIL import Image

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.publish.bucket.conditions import present_conditions
from fishway.publish.bucket.photo_files import find_photos
from fishway.publish.bucket.photo_ids import photo_ids
from fishway.sources.corrections import update_fates
from fishway.sources.field_records import crossings_by_id, deciding_visits, tracked_structures
from fishway.sources.load import load_sources
from fishway.sources.load.unload import unload_sources
from support import reference_data, scratch_database

REFERENCE, ZONE = "My Crossing Reference", "UTM Zone"
CULVERT = {
    "Date of Assessment (YYYY-MM-DD)": datetime.date(2025, 8, 14),
    "PSCIS Crossing ID": None,
    "Crew Members": "XY",
    "Crossing Type": "Closed Bottom Structure",
    "Diameter or Span (meters)": 1.2,
    "Length or Width  (meters)": 18,
    "Continuous Embeddedment? Yes/No": "No",
    "Average Depth Embededdment  (meters)": None,
    "Outlet Drop  (meters)": 0.25,
    "Culvert Slope (%)": 2.5,
    "Downstream Channel Width  (meters)": 3.1,
    "Final Score": None,
    "Crossing Fix": "Replace with New Open Bottom Structure",
}
CULVERTS = """SELECT modelled_crossing_id, utm_zone, utm_easting, utm_northing FROM fresh.crossings_vw
    WHERE crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL' ORDER BY 1"""
OPEN_CREEK = """SELECT ST_X(p)::int, ST_Y(p)::int
    FROM fresh.streams_vw s, ST_Transform(ST_LineInterpolatePoint(s.geom, 0.5), 26900 + %s::int) p
    WHERE stream_order = 2 AND length_metre > 150
        AND NOT EXISTS (SELECT FROM fresh.crossings c WHERE ST_DWithin(c.geom, s.geom, 300))
    ORDER BY segmented_stream_id"""


@pytest.fixture(scope="module")
def url(modelled_url):
    with scratch_database(modelled_url) as url:
        yield url


@pytest.fixture
def conn(url):
    """Whatever the test does is rolled back."""
    with db.connect(url) as conn, conn.transaction(force_rollback=True):
        yield conn


def row(reference, zone, easting, northing):
    return CULVERT | {REFERENCE: reference, ZONE: zone, "Easting": easting, "Northing": northing}


def saved(path, rows):
    lines = [["PSCIS Assessment Worksheet"], [], list(rows[0]), *(list(each.values()) for each in rows)]
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(lines)
    elif path.suffix == ".xls":
        book, day = xlwt.Workbook(), xlwt.easyxf(num_format_str="D-MMM-YY")
        tab = book.add_sheet("PSCIS Assessment Worksheet")
        for number, line in enumerate(lines):
            for place, value in enumerate(line):
                tab.write(number, place, value, *[day] * isinstance(value, datetime.date))
        book.save(path)
    elif path.suffix == ".gpkg":
        frame = geopandas.GeoDataFrame(rows).astype({next(iter(CULVERT)): str})
        points = geopandas.points_from_xy(
            frame.pop("Easting"), frame.pop("Northing"), crs=26900 + rows[0][ZONE]
        )
        frame.set_geometry(points).to_file(path, layer="form")
    else:
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        for number in range(4, 40):  # as the form's formulas, which run on below the visits
            book.active.cell(number, list(CULVERT).index("Final Score") + 1, "=SUM(1, 2)")
        book.create_sheet("Cover Page").append(["Funding project", "x"])
        book.save(path)
    return path


def test_every_format_of_the_form_gives_the_same_visits(conn, tmp_path):
    rows = [row(*culvert) for culvert in conn.execute(CULVERTS).fetchmany(2)]
    stored = []
    for suffix in (".xlsm", ".xlsx", ".xls", ".csv", ".gpkg"):
        with conn.transaction(force_rollback=True):
            load_sources(conn, [saved(tmp_path / f"season{suffix}", rows)])
            found = conn.execute(
                "SELECT score, result, fix, crew_reference, to_jsonb(v) - 'geom', ST_AsText(geom, 1)"
                " FROM bcfishpass.user_assessments v ORDER BY crew_reference"
            )
            stored.append(found.fetchall())
    assert all(each == stored[0] for each in stored)
    assert [each[:3] for each in stored[0]] == [(29, "BARRIER", "OBS")] * 2


def test_each_rows_fate_is_said_and_conditions_photos_and_the_model_follow(url, tmp_path, caplog):
    cfg = load_config()
    with db.connect(url) as conn, caplog.at_level(logging.INFO):
        a, b, c, d, e, f, *_, far = conn.execute(CULVERTS).fetchall()
        zone, creek = a[1], conn.execute(OPEN_CREEK, [a[1]]).fetchall()
        rows = [
            row(*a),
            row(None, *b[1:]),
            row("CR-1", zone, *creek[0]),
            row("2025081404", zone, a[2] + 90_000, a[3]),
            row(c[0], zone + 1, *c[2:]),
            row("2025081406", zone + 1, *d[2:]),
            row(far[0], *e[1:]),
            row(f[0], zone, *creek[-1]),
        ]
        path = saved(tmp_path / "season.xlsx", rows)
        load_sources(conn, [path])
        assert (
            "8 visits.\n  1 matched by reference: line 4\n  1 matched by place: line 5\n  1 new: line 6\n"
            "  1 outside the loaded streams: line 7\n  4 doubtful: lines 8-11"
        ) in caplog.text
        present = present_conditions(conn, cfg)

        dispatch(url, cfg, ["all"], jobs=1)
        fates = [fate for fate in update_fates(conn, cfg) if fate.source_table == "user_assessments"]
        assert {fate.line: fate.fate for fate in fates} == {
            **{7: "visit_outside", 8: "zone_corrected", 9: "wrong_zone", 10: "far_from_its_reference"},
            11: "far_from_its_reference_and_any_crossing",
        }
        assert all(str(fate) in caplog.messages for fate in fates if fate.line > 7)
        new = crossings_by_id(conn, "fresh", ["CR-1"])["CR-1"]
        visited = {new, *(str(each[0] + 10**9) for each in (a, b, c, e))}
        assert {
            id for id, visit in deciding_visits(conn, "fresh").items() if visit["visit_source"] == "CREW"
        } == visited
        assert all(present[id] == {"barrier_status": "BARRIER", "pscis_status": "ASSESSED"} for id in visited)
        assert present_conditions(conn, cfg) == present

        for folder in (a[0], "cr-1", "2025081404"):
            (tmp_path / str(folder)).mkdir()
            Image.new("RGB", (4, 4)).save(tmp_path / str(folder) / "IMG_1_inlet.jpg")
        assert {photo.crossing for photo in find_photos(path, photo_ids(conn, "fresh"))} == {
            new,
            str(a[0] + 10**9),
        }
        assert "1 photos of visited sites that are not in the model, in 2025081404" in caplog.text

        unload_sources(conn, [path])
        present = present_conditions(conn, cfg)
        assert present[new]["removed"] and present[str(a[0] + 10**9)]["barrier_status"] == "POTENTIAL"
        dispatch(url, cfg, ["all"], jobs=1)


def test_bad_rows_of_a_form_are_refused_by_line(conn, tmp_path):
    good = row(*conn.execute(CULVERTS).fetchone())
    rows = [
        good | {"Northing": None},
        good | {"Easting": good["Northing"], "Northing": good["Easting"]},
        good | {ZONE: 19},
    ]
    with pytest.raises(
        UsageError, match=r"(?s)line 4: one of its two.*line 5: .* not a place in.*line 6: UTM zone 19"
    ):
        load_sources(conn, [saved(tmp_path / "season.csv", rows)])


def test_another_crews_file_at_the_same_path_asks_but_a_correction_does_not(conn, tmp_path):
    first, *_, last = conn.execute(CULVERTS).fetchall()
    form, own = tmp_path / "season.csv", tmp_path / "user_crossings_misc.csv"

    def save_both(_, zone, easting, northing):
        saved(form, [row("1", zone, easting, northing)])
        header = (
            "user_crossing_misc_id,utm_zone,easting,northing,crossing_type,crossing_subtype,barrier_status"
        )
        own.write_text(f"{header}\n1,{zone},{easting},{northing},OTHER,WEIR,BARRIER\n")

    def counts():
        tables = ("user_assessments", "user_crossings_misc")
        return [db.value(conn, f"SELECT count(*) FROM bcfishpass.{table}") for table in tables]

    save_both(*first)
    load_sources(conn, [form, own])
    before = counts()
    save_both(*first[:3], first[3] + 20)
    load_sources(conn, [form, own])
    assert counts() == before
    save_both(*last)
    for path in (form, own):
        with pytest.raises(UsageError, match="shares no row"):
            load_sources(conn, [path])
    load_sources(conn, [form, own], replace=["none"])
    assert counts() == [count + 1 for count in before]


def test_a_plans_lists_load_from_the_tabs_of_an_excel_copy(conn, tmp_path):
    book = openpyxl.Workbook()
    tabs = {
        "Priority": [
            ("Estimated Cost ($)", "Next Steps"),
            (11, "$1,250", ""),
            (12, 7e5, "Non-actionable"),
            (13, "TBD", ""),
        ],
        "Sheet2": [("Reason for Exclusion",), (14, "No key upstream habitat"), (15, "No structure")],
        "Done": [
            ("Type of Rehabilitation", "Rehabilitated Date", "Actual Project Cost $"),
            (16, "Removal", 2022, 7500),
        ],
    }
    for title, (headings, *rows) in tabs.items():
        tab = book.create_sheet(title)
        for line in [("Barrier ID (Crossing ID)", *headings), *rows]:
            tab.append(line)
    book.save(tmp_path / "plan.xlsx")
    load_sources(conn, [tmp_path / "plan.xlsx"])
    assert {
        each.barrier_id: (each.status, each.exclusion_reason or each.cost)
        for each in tracked_structures(conn, "fresh")
    } == {
        **{"11": ("CONFIRMED", 1250), "12": ("NON-ACTIONABLE", 7e5), "13": ("CONFIRMED", None)},
        **{
            "14": ("EXCLUDED", "NO KEY HABITAT"),
            "15": ("EXCLUDED", "NO STRUCTURE"),
            "16": ("REHABILITATED", 7500),
        },
    }


def test_the_bulkleys_season_gives_one_crossing_for_each_site_in_any_order(reference_url, new_database):
    url = new_database(reference_url("bulkley"))
    files = [reference_data("field", name) for name in ("phase1_2021.xlsx", "phase2_2021.xlsx", "province")]
    tables = (
        "bcfishpass.user_assessments",
        "bcfishpass.modelled_stream_crossings",
        "whse_fish.pscis_assessment_svw",
    )
    everything = " UNION ALL ".join(f"SELECT t::text FROM {table} t" for table in tables)
    with db.connect(url) as conn:
        # The model follows from the source rows alone, so it is enough that these agree.
        forwards, *_, backwards = permutations(files)
        with conn.transaction(force_rollback=True):
            for path in backwards:
                load_sources(conn, [path], replace=["all"])
            expected = sorted(conn.execute(everything))
        for path in forwards:
            load_sources(conn, [path], replace=["all"])
        assert sorted(conn.execute(everything)) == expected

        load_sources(conn, [reference_data("field", "tracking")])
        dispatch(url, load_config(), ["BULK"], jobs=1)
        same = {
            1800355: 197976,
            1801122: 197975,
            1800048: 198048,
            1800193: 198049,
            1802106: 197912,
            1090000103: 197976,
        }
        assert crossings_by_id(conn, "fresh", map(str, same)) == {
            str(old): str(now) for old, now in same.items()
        }
        visited = """SELECT count(*), count(DISTINCT aggregated_crossings_id)
            FROM fresh.crossing_visits WHERE visit_source = 'CREW'"""
        assert conn.execute(visited).fetchone() == (17 + 7, 18)
        beside = """SELECT count(*) FROM fresh.crossings a
            JOIN fresh.crossings b ON a < b AND ST_DWithin(a.geom, b.geom, 20)
            WHERE (SELECT bool_or(visit_source = 'CREW') FROM fresh.crossing_visits
                WHERE aggregated_crossings_id IN (a.aggregated_crossings_id, b.aggregated_crossings_id))"""
        assert db.value(conn, beside) == 0
        above_the_highway = """SELECT array_agg(DISTINCT mapping_code_co) FROM fresh.streams_vw
            WHERE gnis_name = 'Ailport Creek' AND spawning_co > 0 AND downstream_route_measure > 4190"""
        assert db.value(conn, above_the_highway) == ["SPAWN;ASSESSED"]
        tracked = {each.barrier_id: each for each in tracked_structures(conn, "fresh")}
        assert (len(tracked), tracked["197975"].cost, tracked["197912"].status) == (
            88,
            500_000,
            "REHABILITATED",
        )
        assert (tracked["197974"].crossing_id, tracked["123770"].crossing_id) == ("1090000076", None)
