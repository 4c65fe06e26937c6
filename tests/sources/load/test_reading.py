"""Files as users and publishers write them give the same rows as clean ones, or a message."""

import gzip
import random
import re
import tracemalloc
import zipfile

import geopandas
import openpyxl
import pyarrow as pa
import pytest
import shapely

from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.spreadsheet import read_sheet
from fishway.sources.kinds import STREAMS
from fishway.sources.load import SourceFile, load_sources
from fishway.sources.read.vocabulary import vocabulary_of
from sources.load import kit
from support import reference_case, reference_data

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

POSITION = "blue_line_key,downstream_route_measure"
BARRIERS = "user_barriers_definite"
FIXES = "user_modelled_crossing_fixes"
PSCIS = "pscis_assessment_svw"
PSCIS_CODES = "current_crossing_type_code, current_crossing_subtype_code, current_barrier_result_code"
ASSESSMENT = {
    "stream_crossing_id": 7,
    "stream_name": "Rivière",
    "downstream_channel_width": "NA",
    "assessment_date": "2020-08-20Z",
    "current_pscis_status": " assessed",
    "current_crossing_type_code": "open bottom structure",
    "current_crossing_subtype_code": "Pipe Arch",
    "current_barrier_result_code": "Potential barrier",
}
# One place, in BC Albers, in degrees and in UTM zone 9.
ALBERS, DEGREES, UTM = (986288.92, 1052452.90), (-126.212076, 54.473252), (680645, 6039756)


def load_lines(conn, path, *lines):
    load_sources(conn, [kit.write(path, *lines)], replace=["all"])


def points(path, records, place=ALBERS, crs=3005, **options):
    frame = geopandas.GeoDataFrame(records, geometry=[shapely.Point(place)] * len(records), crs=crs)
    frame.to_file(path, **options)
    return path


def workbook(path, **tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        tab.sheet_state = "hidden" if title.startswith("hidden") else "visible"
        for row in rows:
            tab.append(row)
    book.save(path)
    return path


def test_only_number_columns_settle_how_numbers_are_written(empty, tmp_path):
    path, header = tmp_path / f"{BARRIERS}.csv", f"barrier_type,{POSITION},notes,bank height"
    load_lines(empty, path, header, 'MISC,1,"3,400","0,5","1,5"')
    assert kit.rows(empty, BARRIERS, "downstream_route_measure") == [(3400,)]
    load_lines(empty, path, header, 'MISC,1,"3,400",0.5,', 'MISC,2,"7,5",,')
    assert kit.rows(empty, BARRIERS, "downstream_route_measure") == [(3.4,), (7.5,)]


def test_a_point_that_may_be_a_thousands_mark_is_refused_beside_a_decimal_comma(empty, tmp_path):
    rows = [["barrier_type", *POSITION.split(",")], ["MISC", 1, "1.250,5"], ["MISC", 1, "9.000"]]
    with pytest.raises(UsageError, match=r"line 3: .* could be 9000 or 9\.000"):
        load_sources(empty, [workbook(tmp_path / f"{BARRIERS}.xlsx", rows=rows)])


def test_only_date_columns_settle_whether_the_day_is_first(empty, tmp_path):
    lines = f"species_code,observation_date,{POSITION},notes", "CO,01/02/2024,1,5,25/12/2023"
    with pytest.raises(UsageError, match="day first or month first"):
        load_lines(empty, tmp_path / "user_observations.csv", *lines)


def test_a_code_is_the_same_in_any_case_and_spacing():
    chance = random.Random(5)
    for column in ("structure", "current_pscis_status", "current_crossing_subtype_code", "species_code"):
        vocabulary = vocabulary_of(column)
        for code, words in vocabulary.words.items():
            for word in filter(None, [code, *words.split(",")]):
                letters = (chance.choice([letter.lower(), letter.upper()]) for letter in word)
                typed = "".join(letters).replace(" ", chance.choice(["_", "  ", "\xa0", "-"]))
                assert vocabulary.code(f" {typed} ") == code


def test_a_layers_words_are_stored_as_codes_and_an_unknown_one_is_refused_unless_published(
    empty, tmp_path, caplog
):
    odd = ASSESSMENT | {"stream_crossing_id": 8, "current_barrier_result_code": "Blocked"}
    path = points(tmp_path / f"{PSCIS}.gpkg", [ASSESSMENT, odd])
    with pytest.raises(UsageError, match='1 row: current_barrier_result_code "Blocked" is not one of'):
        load_sources(empty, [path])
    load_sources(empty, [SourceFile(path, is_published=True)])
    assert kit.rows(empty, PSCIS, f"{PSCIS_CODES}, current_pscis_status, downstream_channel_width") == [
        ("OBS", "PIPEARCH", "POTENTIAL", "ASSESSED", None),
        ("OBS", "PIPEARCH", "UNKNOWN", "ASSESSED", None),
    ]
    assert re.search('"Blocked" is not one of .* Counted as unknown', caplog.text)


def test_an_unknown_word_in_a_published_fix_file_counts_as_unknown(empty, tmp_path, caplog):
    name = "user_pscis_barrier_status"
    path = kit.write(tmp_path / f"{name}.csv", "stream_crossing_id,user_barrier_status", "1,OPEN", "2,")
    load_sources(empty, [SourceFile(path, is_published=True)])
    assert kit.rows(empty, name, "user_barrier_status") == [("UNKNOWN",)]
    assert re.search('"OPEN" is not one of .*: line 2', caplog.text)
    assert "a blank user_barrier_status corrects nothing: line 3" in caplog.text


def test_cabds_statuses_may_be_words_and_its_ids_as_arcgis_writes_them(empty, tmp_path):
    dam = {"cabd_id": "{0A1B-FF}", "passability_status": "Partial Barrier"}
    load_sources(empty, [points(tmp_path / "dams.gpkg", [dam])])
    assert kit.rows(empty, "dams", "cabd_id, passability_status_code") == [("0a1b-ff", 2)]


@pytest.mark.parametrize(
    ("heading", "place"),
    [
        ("geom", "POINT ({} {})".format(*ALBERS)),
        ("WKT", "SRID=4326;MULTIPOINT (({} {}))".format(*DEGREES)),
        ("geometry", "c({}, {})".format(*ALBERS)),
        ("geom", shapely.Point(ALBERS).wkb_hex),
        ("X,Y", "{},{}".format(*ALBERS)),
        ("UTM_ZONE,UTM_EASTING,UTM_NORTHING,geom", "9,{},{},NA".format(*UTM)),
    ],
)
def test_assessments_in_a_spreadsheet_are_placed_by_their_coordinates(empty, tmp_path, heading, place):
    row = ",".join(map(str, ASSESSMENT.values()))
    load_lines(empty, tmp_path / "download.csv", f"{','.join(ASSESSMENT)},{heading}", f"{row},{place}")
    ((x, y, result),) = kit.rows(
        empty, PSCIS, "ST_X(ST_Centroid(geom)), ST_Y(ST_Centroid(geom)), " + PSCIS_CODES.split()[-1]
    )
    assert (x, y) == pytest.approx(ALBERS, abs=10)
    assert result == "POTENTIAL"


@pytest.mark.parametrize(("place", "name"), [(DEGREES, "degrees"), (UTM, "UTM")])
def test_points_with_the_wrong_projection_are_refused(empty, tmp_path, place, name):
    with pytest.raises(UsageError, match=f"its coordinates are in {name}"):
        load_sources(empty, [points(tmp_path / f"{PSCIS}.gpkg", [ASSESSMENT], place)])


def test_a_stream_that_disagrees_with_its_own_length_is_refused(empty, small_basin, tmp_path):
    streams = kit.catalogue_streams(small_basin)[:5].copy()
    streams.loc[3, "LENGTH_METRE"] *= 1.5
    streams.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(UsageError, match=f"own LENGTH_METRE.*{streams.LINEAR_FEATURE_ID[3]}"):
        load_sources(empty, [tmp_path / "a.parquet"])


def test_other_layers_of_the_atlas_are_named_and_not_taken_for_tables(empty, small_basin, tmp_path, caplog):
    streams, path = kit.catalogue_streams(small_basin)[:5], tmp_path / "atlas.gpkg"
    streams.to_file(path, layer="ours")
    streams.drop(columns=["STREAM_ORDER", "STREAM_MAGNITUDE"]).to_file(path, layer="shores")
    areas = streams[["WATERSHED_GROUP_CODE", "FWA_WATERSHED_CODE", "LOCAL_WATERSHED_CODE"]]
    areas = geopandas.GeoDataFrame(areas, geometry=streams.buffer(5))
    areas.to_file(path, layer="islands")
    areas.assign(WATERSHED_FEATURE_ID=range(5)).to_file(path, layer="FWA_ASSESSMENT_WATERSHEDS_POLY")
    load_sources(empty, [path])
    assert kit.count(empty, STREAMS.name) == 5
    assert "atlas.gpkg [shores], atlas.gpkg [islands], atlas.gpkg [FWA_ASSESSMENT_" in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        f"{POSITION},barrier_ind",
        f"{POSITION},barrier_type,barrier_ind",
        f"aggregated_crossings_id,{POSITION}",
        "stream_crossing_id,modelled_crossing_id,linear_feature_id,habitat_km",
    ],
)
def test_a_sheet_is_not_taken_for_a_table_whose_columns_it_happens_to_have(empty, tmp_path, header):
    with pytest.raises(UsageError, match="Cannot tell") as error:
        load_lines(empty, tmp_path / "list.csv", header, re.sub(r"\w+", "1", header))
    assert ("cabd_additions" in str(error.value)) == ("barrier_ind" in header)


def test_every_file_tab_and_row_that_is_left_out_is_named(empty, tmp_path, caplog):
    header = ["modelled_crossing_id", "structure"]
    rows = [[9, "OBS"], header, [1, "OBS"], ["# ask Sam"], ["NA", "NA"]]
    workbook(tmp_path / f"{FIXES}.xlsx", kept=rows, hidden_rows=[header, [2, "NONE"]], notes=[["Read me"]])
    for name in ("sites.kml", "readme.txt", "wcrp_watersheds.csv"):
        kit.write(tmp_path / name, "x")
    load_sources(empty, [tmp_path])
    assert kit.rows(empty, FIXES, "modelled_crossing_id") == [(1,)]
    for words in (
        "[hidden_rows] is a hidden tab",
        "[notes]",
        "sites.kml",
        "readme.txt",
        "wcrp_watersheds.csv",
    ):
        assert words in caplog.text
    for words in ("above the header: line 1", "comment: line 4", "NA under the headings: line 5"):
        assert words in caplog.text


@pytest.mark.parametrize(
    ("other", "row", "is_refused"),
    [
        (f"{FIXES}_2024-08-25.csv", "2,OBS", True),
        (f"Copy of {FIXES}.csv", "2,OBS", True),
        (f"backup/{FIXES}.csv", "2,OBS", True),
        (f"{FIXES} (2).csv", "1,OBS", True),
        (f"{FIXES}_2023.csv", "2,OBS", False),
        (f"{FIXES}_north.csv", "1,OBS", False),
    ],
)
def test_two_files_that_look_like_versions_of_one_are_refused(empty, tmp_path, other, row, is_refused):
    kit.write(tmp_path / f"{FIXES}.csv", "modelled_crossing_id,structure", "1,OBS")
    kit.write(tmp_path / other, "modelled_crossing_id,structure", row)
    if is_refused:
        with pytest.raises(UsageError, match="look like versions of one"):
            load_sources(empty, [tmp_path])
    else:
        load_sources(empty, [tmp_path])
        assert kit.count(empty, FIXES) == len({"1,OBS", row})


def test_a_visible_tab_of_withdrawn_rows_is_refused(empty, tmp_path):
    header = ["modelled_crossing_id", "structure"]
    path = workbook(tmp_path / f"{FIXES}.xlsx", Bulkley=[header, [1, "OBS"]], Withdrawn=[header, [2, "NONE"]])
    with pytest.raises(UsageError, match=r"\[Bulkley\] and .*\[Withdrawn\] look like versions of one"):
        load_sources(empty, [path])


def test_a_fix_file_may_have_a_shapefiles_short_names(empty, tmp_path):
    lines = "BARRIER_TY,BARRIER_NA,BLUE_LINE_,DOWNSTREAM", "misc,Chute,1,5"
    load_lines(empty, tmp_path / f"{BARRIERS}.csv", *lines)
    assert kit.rows(empty, BARRIERS, f"barrier_type, barrier_name, {POSITION}") == [("MISC", "Chute", 1, 5)]


def test_a_slip_in_an_optional_heading_is_refused(empty, tmp_path):
    lines = f"barrier_source,{POSITION},block species", "flow,1,5,CO"
    with pytest.raises(UsageError, match="Name it blocks_species"):
        load_lines(empty, tmp_path / "user_barrier_points.csv", *lines)


def test_a_crossing_may_be_named_as_the_ranking_prints_it(empty, tmp_path):
    xref, misc = "pscis_modelledcrossings_streams_xref", "user_crossings_misc"
    kit.write(tmp_path / f"{FIXES}.csv", "aggregated_crossings_id,structure", "1000000042,Bridge", "43,")
    kit.write(
        tmp_path / f"{xref}.csv", "stream_crossing_id,modelled_crossing_id,linear_feature_id", "5,1000000042,"
    )
    header = f"user_crossing_misc_id,{POSITION},crossing_type,crossing_subtype,barrier_status"
    kit.write(tmp_path / f"{misc}.csv", header, "1200000003,1,5,other,beaver dam,")
    load_sources(empty, [tmp_path])
    assert kit.rows(empty, FIXES, "modelled_crossing_id, structure") == [(42, "OBS"), (43, None)]
    assert kit.rows(empty, xref, "modelled_crossing_id") == [(42,)]
    stored = kit.rows(empty, misc, "user_crossing_misc_id, crossing_subtype_code, barrier_status")
    assert stored == [(3, "BEAVER_DAM", "UNKNOWN")]


def test_rows_of_other_species_are_left_out_and_counted(empty, tmp_path, caplog):
    name = "user_habitat_classification"
    header = f"{POSITION},upstream_route_measure,species_code,spawning,rearing"
    load_lines(empty, tmp_path / f"{name}.csv", header, "1,0,9,Coho,1,NA", "1,0,9,CCT,,1", "1,0,9,Burbot,1,")
    assert kit.rows(empty, name, "species_code, spawning, rearing") == [("CO", 1, None), ("CT", None, 1)]
    assert '1 row left out, since "Burbot" is not a species that is modelled: line 4' in caplog.text


def test_a_users_own_barriers_list_their_species_in_any_way(empty, tmp_path):
    name = "user_barrier_points"
    lines = ["Warm Water,1,5,st; Bull trout,Labels", "warm water,1,9,,", 'flow,1,9,"{co ch}",']
    load_lines(empty, tmp_path / f"{name}.csv", f"barrier_source,{POSITION},blocks_species,effect", *lines)
    assert kit.rows(empty, name, "barrier_source, blocks_species, effect") == [
        ("flow", ["CH", "CO"], "closes"),
        ("warm_water", None, "closes"),
        ("warm_water", ["BT", "ST"], "labels"),
    ]


@pytest.mark.parametrize(
    ("cell", "is_saved"),
    [
        ('<c r="B2"><f>1+1</f><v/></c>', False),
        ('<c r="B2" t="str"><f>1+1</f></c>', False),
        ('<c r="B2"><f>1+1</f><v>0</v></c>', False),
        ('<c r="B2"><f>1+1</f><v>2</v></c>', True),
        ('<c r="B2" t="str"><f>""</f><v></v></c>', True),
    ],
)
def test_a_formula_with_no_saved_value_is_refused_by_cell(tmp_path, cell, is_saved):
    plain = workbook(tmp_path / "plain.xlsx", costs=[["id", "cost"], [1, 5]])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "costs.xlsx", "w") as edited:
        for name in source.namelist():
            edited.writestr(name, re.sub(rb'<c r="B2".*?</c>', cell.encode(), source.read(name)))
    sheet = read_sheet(tmp_path / "costs.xlsx", ["id", "cost"])
    assert len(sheet.rows) == is_saved
    assert ["line 2: cell B2 is a formula" in fault for fault in sheet.faults] == [True] * (not is_saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_streamed_csv_may_be_in_any_encoding(empty, tmp_path, encoding):
    name = "fwa_stream_networks_channel_width"
    text = "linear_feature_id;channel_width_source;channel_width\r\n7;Rivière;NA\r\n"
    (path := tmp_path / f"{name}.csv.gz").write_bytes(gzip.compress(text.encode(encoding)))
    load_sources(empty, [path])
    assert kit.rows(empty, name, "*") == [(7, None, "Rivière")]


def test_gdals_row_numbers_give_way_to_the_field_of_their_name_and_other_repeats_are_refused(empty, tmp_path):
    name = "fwa_stream_networks_channel_width"
    rows = pa.table([[0], [77], [1.5]], names=["linear_feature_id", "linear_feature_id", "channel_width"])
    with pytest.raises(UsageError, match="more than one column named linear_feature_id"):
        load_sources(empty, [kit.save(rows, tmp_path, name)])
    rows = rows.replace_schema_metadata({"gdal:schema": '{"fid": "linear_feature_id"}'})
    load_sources(empty, [kit.save(rows, tmp_path, name)])
    assert kit.rows(empty, name, "linear_feature_id") == [(77,)]


def test_memory_follows_the_cells_that_are_filled_and_not_the_headings(tmp_path):
    headings = ",".join(f"h{number}" for number in range(495))
    path = kit.write(tmp_path / "wide.csv", headings, *map(str, range(5000)))
    read_sheet(kit.write(tmp_path / "warm_up.csv", "h0"), ["h0"])
    tracemalloc.start()
    sheet = read_sheet(path, ["h0"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (sheet.rows[-1].cells["h0"], sheet.rows[-1].cells["h494"]) == ("4999", "")
    assert peak < 5000 * 1500


def test_a_far_cell_in_a_workbook_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "cost"])
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "far.xlsx")
    (fault,) = read_sheet(tmp_path / "far.xlsx", ["id"]).faults
    assert "line 1048576" in fault


@pytest.mark.parametrize("parse", [cells.number, cells.integer, cells.date])
def test_a_very_long_value_is_refused_in_a_short_message(parse):
    with pytest.raises(ValueError, match=r'^"1{20}\.\.\." \(50,000 characters\) is not a'):
        parse("1" * 50_000, None)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("streams_in_degrees", "disagrees with their own LENGTH_METRE"),
        ("falls_taken_as_control", "cabd_additions"),
        ("dated_backup_merged/in", "look like versions of one"),
        ("long_number", r"characters\) is not a number"),
    ],
)
def test_the_reference_cases_that_are_refused(empty, case, words):
    with pytest.raises(UsageError, match=words):
        load_sources(empty, [reference_case(case)])


PLACED = "count(*), round(max(ST_X(geom)) / 10), count(current_barrier_result_code)"


@pytest.mark.parametrize(
    ("case", "name", "columns", "expected", "words"),
    [
        ("notes_change_number", BARRIERS, "downstream_route_measure", [(1250,), (9000,)], ""),
        (
            "result_in_words",
            PSCIS,
            PSCIS_CODES,
            [("CBS", "OVAL", "BARRIER"), ("CBS", "ROUND", "BARRIER")],
            "",
        ),
        ("coastlines_block_load", "fwa_lakes_poly", "count(*)", [(2,)], "[FWA_COASTLINES_SP]"),
        ("hidden_tab", BARRIERS, "barrier_name", [("Falls",)], "[withdrawn] is a hidden tab"),
        ("confirmed_culvert", FIXES, "modelled_crossing_id", [(90000076,), (90000103,)], ""),
        ("pscis_as_csv/r_export", PSCIS, PLACED, [(3, 98629, 2)], ""),
        ("pscis_as_csv/utm_only", PSCIS, PLACED, [(3, 98629, 2)], ""),
        ("pscis_as_csv/wkt", PSCIS, PLACED, [(3, 98629, 2)], ""),
        ("access_only_method", "parameters_habitat_method", "*", [("BULK", None)], ""),
        (
            "side_channel_startpoints",
            "crossings_sidechannel_upstream_startpoints",
            "min(aggregated_crossings_id)",
            [("197665",)],
            "",
        ),
        ("observations_as_published", "observations", "min(observation_key)", [("0014e69ab7",)], ""),
    ],
)
def test_the_reference_cases_that_load(empty, caplog, case, name, columns, expected, words):
    load_sources(empty, [reference_case(case)])
    assert kit.rows(empty, name, columns) == expected
    assert words in caplog.text


def test_a_crews_coho_load_and_their_other_catches_are_counted(empty, caplog):
    streams = reference_data("bulkley", "inputs", f"{STREAMS.qualified}.parquet")
    load_sources(empty, [streams, reference_case("crew_other_species")])
    assert kit.rows(empty, "user_observations", "species_code") == [("CO",)]
    assert all(words in caplog.text for words in ('"CC"', '"NFC"', "NA under the headings: line 5"))
