"""Fix files, as biologists and field crews write them."""

import re
import shutil

import geopandas
import openpyxl
import pytest
import shapely

from fishway.errors import UsageError
from fishway.source_tables import THRESHOLD_COLUMNS
from fishway.sources.kinds import STREAMS
from fishway.sources.load import load_sources
from sources.load import kit
from support import reference_data

BARRIERS = "user_barriers_definite"
HABITAT = "blue_line_key,downstream_route_measure,upstream_route_measure,species_code,spawning,rearing"


@pytest.fixture
def place(loaded):
    """The middle of a long feature in SYAB, and a point 12 m from it."""
    found = loaded.execute(
        f"""SELECT blue_line_key AS line, ST_M(middle) AS measure, ST_X(lon_lat) AS lon, ST_Y(lon_lat) AS lat,
            ST_X(utm) AS easting, ST_Y(utm) AS northing
        FROM {STREAMS.qualified}, ST_LineInterpolatePoint(geom, 0.5) middle,
            ST_LineInterpolatePoint(ST_OffsetCurve(geom, 12), 0.5) beside,
            ST_Transform(beside, 4326) lon_lat, ST_Transform(beside, 26910) utm
        WHERE watershed_group_code = 'SYAB' AND blue_line_key = watershed_key
        ORDER BY length_metre DESC LIMIT 1"""
    )
    return dict(zip((column.name for column in found.description), found.fetchone(), strict=True))


def test_every_bad_row_of_every_file_is_reported_at_once_and_the_old_tables_stay(loaded, tmp_path):
    before = kit.versions(loaded)
    kit.write(
        tmp_path / "user_pscis_barrier_status.csv",
        "stream_crossing_id,user_barrier_status,notes",
        "1,PASSABLE,",
        "2,PASABLE,",
        "1,BARRIER,",
        "3,BARRIER,seen in May4,PASSABLE,a lost line break",
        "5,barrier,fine",
        "5,BARRIER,a repeat that agrees",
    )
    kit.write(
        tmp_path / "user_habitat_classification.csv",
        HABITAT,
        "1,0,10,XX,1,",
        "1,about 5,10,CO,1,",
        "1,20,10,CO,1,",
        ",0,10,CO,1,",
        "1,0,10,CO,2,",
        "99999999999,0,10,CO,1,",
    )
    with pytest.raises(UsageError) as error:
        load_sources(loaded, [tmp_path])
    expected = [
        'classification.csv, line 2: species_code "XX" is not one of BT, CH',
        'classification.csv, line 3: downstream_route_measure "about 5" is not a number',
        "classification.csv, line 4: upstream_route_measure 10 is below",
        "classification.csv, line 5: blue_line_key is blank",
        'classification.csv, line 6: spawning "2" is not one of 1, -1, -4',
        'classification.csv, line 7: blue_line_key "99999999999" is too large',
        "status.csv, line 2: conflicts with line 4",
        'status.csv, line 3: user_barrier_status "PASABLE" is not one of BARRIER, POTENTIAL, PASSABLE',
        "status.csv, line 4: conflicts with line 2",
        "status.csv, line 5: 5 cells under 3 headings",
        "Nothing was loaded",
    ]
    for words, line in zip(expected, str(error.value).splitlines(), strict=True):
        assert words in line
    assert kit.versions(loaded) == before


def test_a_workbook_with_a_tab_for_each_table_loads_like_the_csv_files(loaded, small_basin, tmp_path):
    before = kit.versions(loaded)
    book = openpyxl.Workbook()
    book.active.append(["Notes on this season"])
    for title, name in [(BARRIERS, BARRIERS), ("Sheet3", "user_habitat_classification")]:
        tab = book.create_sheet(title)
        tab.append(["Field fixes"])
        heading, *lines = (small_basin / "overrides" / f"{name}.csv").read_text().splitlines()
        tab.append(heading.replace("_", " ").title().split(","))
        for line in lines:
            tab.append([float(cell) if cell[:1].isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "fixes.xlsx")
    kit.write(tmp_path / "~$fixes.xlsx", "Excel's lock file")
    assert len(load_sources(loaded, [tmp_path])) == 2
    assert kit.versions(loaded) == before


def test_changing_one_row_writes_one_table(loaded, small_basin, tmp_path):
    folder, before = shutil.copytree(small_basin, tmp_path / "inputs"), kit.versions(loaded)
    path = folder / "overrides" / "user_modelled_crossing_fixes.csv"
    path.write_text(path.read_text().replace("NONE", "FORD", 1))
    results = load_sources(loaded, [folder])
    assert [(result.added, result.removed) for result in results if result.added or result.removed] == [
        (1, 1)
    ]
    assert kit.written_since(loaded, before) == {"user_modelled_crossing_fixes"}


def test_a_row_removed_from_its_file_goes_even_if_it_was_its_groups_last(loaded, tmp_path):
    others = kit.rows(loaded, BARRIERS)
    header = "barrier_type,blue_line_key,downstream_route_measure,watershed_group_code"
    path = tmp_path / f"{BARRIERS}.csv"
    for lines in (["MISC,1,5,SYAB", "MISC,2,5,ELSE"], ["MISC,1,5,SYAB"], [], []):
        load_sources(loaded, [kit.write(path, header, *lines)])
        assert kit.count(loaded, BARRIERS) == len(others) + len(lines)
    assert kit.rows(loaded, BARRIERS) == others


def test_tab_separated_text_is_loaded_and_notes_are_not(loaded, tmp_path):
    kit.write(tmp_path / "readme.txt", "Surveyed in May.")
    kit.write(tmp_path / "metadata.json", "{}")
    with pytest.raises(UsageError, match="holds nothing that can be loaded"):
        load_sources(loaded, [tmp_path])
    kit.write(
        tmp_path / f"{BARRIERS}.txt", "barrier_type\tblue_line_key\tdownstream_route_measure", "MISC\t1\t5"
    )
    assert [result.added for result in load_sources(loaded, [tmp_path])] == [1]


def test_a_groups_name_in_place_of_its_code_is_a_bad_row(loaded, tmp_path):
    path = kit.write(tmp_path / "wsg_species_presence.csv", "watershed_group_code,co", "Bulkley River,t")
    with pytest.raises(UsageError, match='line 2: watershed_group_code "Bulkley River" is not a code'):
        load_sources(loaded, [path])


def test_a_missing_path_that_begins_with_a_tilde_is_named(loaded):
    with pytest.raises(UsageError, match="There is no file or folder ~no such user"):
        load_sources(loaded, ["~no such user"])


def test_rows_that_match_nothing_are_stored_and_listed_by_line(loaded, place, tmp_path, caplog):
    line = place["line"]
    kit.write(
        tmp_path / "user_habitat_classification.csv",
        f"{HABITAT},watershed_group_code",
        f"{line},{place['measure']},{place['measure'] + 5},CO,1,,SYAB",
        f"{line},{place['measure']},9000000,CO,1,,SYAB",
        f"{line},8000000,9000000,CO,1,,SYAB",
        "1,0,10,CO,1,,ELSE",
        "2,0,10,CO,1,,ELSE",
        "3,0,10,CO,1,,SYAB",
    )
    kit.write(
        tmp_path / "user_modelled_crossing_fixes.csv", "modelled_crossing_id,structure", "123456789,OBS"
    )
    before = kit.count(loaded, "user_habitat_classification")
    load_sources(loaded, [tmp_path])
    for words in [
        "1 row is applied only as far as the loaded line goes: line 3.",
        "1 row is without effect, being off the loaded part of the line: line 4.",
        "2 rows are outside the loaded groups: lines 5-6.",
        "nothing loaded has that blue_line_key: line 7.",
        "nothing loaded has that modelled_crossing_id: line 2.",
    ]:
        assert words in caplog.text
    assert kit.count(loaded, "user_habitat_classification") == before + 6


def test_bcfishpass_province_wide_files_load_unchanged(empty, caplog):
    results = {result.table: result.rows for result in load_sources(empty, [reference_data("fixes")])}
    assert (len(results), sum(results.values())) == (13, 44_556)
    assert kit.count(empty, "user_modelled_crossing_fixes", "structure IS NULL") == 15_084
    assert "15,696 rows are outside the loaded groups" in caplog.text


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Longitude,Latitude", "{lon},{lat}"),
        ("UTM Zone,Easting,Northing", "10U,{easting},{northing}"),
        ("lon,lat,zone,easting,northing", "NA,NA,10,{easting},{northing}"),
    ],
)
def test_a_crews_barrier_is_snapped_and_the_distance_reported(
    loaded, place, tmp_path, caplog, heading, cells
):
    caplog.set_level("INFO")
    path = kit.write(
        tmp_path / f"{BARRIERS}.csv", f"barrier_type,{heading}", f"falls,{cells.format(**place)}"
    )
    load_sources(loaded, [path])
    columns = "blue_line_key, downstream_route_measure, watershed_group_code, distance_to_stream"
    ((line, measure, group, distance),) = kit.rows(loaded, BARRIERS, columns, "barrier_type = 'FALLS'")
    assert (line, group) == (place["line"], "SYAB")
    assert (measure, distance) == (pytest.approx(place["measure"], abs=20), pytest.approx(12, abs=0.2))
    assert re.search(r"line 2: snapped 1[12]\.\d m", caplog.text)


def test_a_crews_culvert_is_not_snapped_to_a_large_river_but_a_bridge_is(loaded, place, tmp_path, caplog):
    loaded.execute(f"UPDATE {STREAMS.qualified} SET stream_order = 6")
    path = kit.write(
        tmp_path / "user_crossings_misc.csv",
        "user_crossing_misc_id,crossing_type,crossing_subtype,barrier_status,lon,lat",
        "901,CBS,ROUND,BARRIER,{lon},{lat}".format(**place),
        "902,OBS,BRIDGE,PASSABLE,{lon},{lat}".format(**place),
    )
    load_sources(loaded, [path])
    placed = kit.rows(loaded, "user_crossings_misc", "user_crossing_misc_id", "user_crossing_misc_id > 900")
    assert placed == [(902,)]
    assert "line 2: left out" in caplog.text


def test_a_crews_points_may_come_as_a_map_layer(loaded, place, tmp_path):
    points = geopandas.points_from_xy([place["easting"]], [place["northing"]], crs=26910)
    geopandas.GeoDataFrame({"barrier_type": ["FALLS"]}, geometry=points).to_file(
        tmp_path / f"{BARRIERS}.gpkg"
    )
    load_sources(loaded, [tmp_path])
    assert kit.rows(loaded, BARRIERS, "blue_line_key", "barrier_type = 'FALLS'") == [(place["line"],)]


def test_an_empty_point_in_a_map_layer_is_a_bad_row(loaded, tmp_path):
    layer = geopandas.GeoDataFrame({"barrier_type": ["FALLS"]}, geometry=[shapely.Point()], crs=26910)
    layer.to_file(tmp_path / f"{BARRIERS}.gpkg")
    with pytest.raises(UsageError, match="line 1: blue_line_key is blank"):
        load_sources(loaded, [tmp_path])


def test_a_crews_observation_of_a_species_not_flagged_there_is_called_out(loaded, place, tmp_path, caplog):
    kit.write(tmp_path / "wsg_species_presence.csv", "watershed_group_code,bt,ch", "SYAB,t,")
    seen = [f"{code},2024-05-28,{place['lon']},{place['lat']}" for code in ("BT", "CH")]
    kit.write(tmp_path / "user_observations.csv", "species,date,lon,lat", *seen)
    load_sources(loaded, [tmp_path])
    assert re.findall(r"1 of (\w+) in SYAB will not count", caplog.text) == ["CH"]


def test_the_first_file_of_methods_leaves_the_other_groups_run_groups(empty, small_basin, tmp_path, caplog):
    load_sources(empty, [small_basin / f"{STREAMS.qualified}.parquet"])
    path = kit.write(tmp_path / "parameters_habitat_method.csv", "watershed_group_code,model", "SYAB,mad")
    for _ in range(2):
        load_sources(empty, [path])
        methods = dict(kit.rows(empty, "parameters_habitat_method", "*"))
        assert methods == {"SYAA": "cw", "SYAB": "mad", "SYAC": "cw"}
    assert "does not name SYAA, SYAC" in caplog.text


def test_coordinates_that_cannot_be_right_are_refused_and_far_ones_left_out(loaded, tmp_path, caplog):
    path = tmp_path / f"{BARRIERS}.csv"
    with pytest.raises(UsageError, match=r'line 2: longitude "126\.5" is not in British Columbia'):
        load_sources(loaded, [kit.write(path, "barrier_type,lon,lat", "FALLS,126.5,54")])
    load_sources(loaded, [kit.write(path, "barrier_type,lon,lat", "FALLS,-139,60")])
    assert "line 2: left out, since the nearest stream is" in caplog.text
    assert kit.count(loaded, BARRIERS) == 3


def test_a_crews_observations_join_the_published_ones_and_outlast_a_reload(
    loaded, place, small_basin, tmp_path
):
    published = kit.rows(loaded, "observations")
    path = tmp_path / "fish seen.csv"
    load_sources(
        loaded, [kit.write(path, "Species,Date,Lon,Lat", "co,28 May 2024,{lon},{lat}".format(**place))]
    )
    load_sources(loaded, [small_basin / "bcfishobs.observations.parquet"])
    columns = "species_code, observation_date::text, blue_line_key, watershed_group_code, wscode IS NOT NULL"
    crews = kit.rows(loaded, "observations", columns, "source = 'user_observations'")
    assert crews == [("CO", "2024-05-28", place["line"], "SYAB", True)]
    load_sources(loaded, [kit.write(path, "Species,Date,Lon,Lat")])
    assert kit.rows(loaded, "observations") == published


def test_a_presence_file_can_add_a_species_that_known_habitat_then_names(loaded, tmp_path):
    kit.write(tmp_path / "wsg_species_presence.csv", "watershed_group_code,BT,MW,region", "syab,,TRUE,north")
    kit.write(tmp_path / "user_habitat_classification.csv", HABITAT, "1,0,10,mw,1,")
    load_sources(loaded, [tmp_path])
    presence = kit.rows(loaded, "wsg_species_presence", "watershed_group_code, bt, mw")
    assert presence == [("SYAA", True, None), ("SYAB", None, True), ("SYAC", True, None)]
    assert kit.count(loaded, "user_habitat_classification", "species_code = 'MW'") == 1


def test_notes_stay_text(loaded, tmp_path):
    note = "'); DROP TABLE cabd.dams; -- 100% {x} \\N côté"
    path = kit.write(tmp_path / "cabd_exclusions.csv", "cabd_id,notes", f"abc,{note}")
    load_sources(loaded, [path])
    assert kit.rows(loaded, "cabd_exclusions", "notes") == [(note,)]


def test_a_gradient_typed_as_a_percentage_is_refused(loaded, tmp_path):
    values = dict.fromkeys(THRESHOLD_COLUMNS, "") | {"spawn_gradient_max": "5.49"}
    path = tmp_path / "parameters_habitat_thresholds.csv"
    kit.write(path, ",".join(["species_code", *values]), ",".join(["CO", *values.values()]))
    with pytest.raises(UsageError, match=r"line 2: spawn_gradient_max 5\.49 is not a fraction"):
        load_sources(loaded, [path])
