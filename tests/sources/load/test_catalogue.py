"""Downloads from the BC Data Catalogue, and what is derived from them."""

import gzip
import re

import geopandas
import pytest
import shapely

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.inputs.run import read_run
from fishway.sources.kinds import STREAMS
from fishway.sources.load import load_sources
from sources.load import kit
from support import reference_data

pytestmark = pytest.mark.filterwarnings("ignore:::pyogrio", "ignore:Column names longer")

ATTRIBUTES = """linear_feature_id, edge_type, blue_line_key, watershed_key, watershed_group_code, gnis_name,
    stream_order, stream_magnitude, waterbody_key, feature_code, wscode_ltree, localcode_ltree"""
MEASURES = """linear_feature_id, downstream_route_measure, upstream_route_measure, length_metre,
    gradient * 10, ST_X(ST_PointN(geom, 2)), ST_Y(ST_PointN(geom, 2)), ST_Z(ST_PointN(geom, 2)),
    ST_M(ST_PointN(geom, 2))"""
DERIVED = {
    "fwa_stream_networks_order_max": "*",
    "fwa_stream_networks_order_parent": "*",
    "fwa_waterbodies": "waterbody_key, waterbody_type",
}
POLYGONS = ["fwa_lakes_poly", "fwa_rivers_poly", "fwa_wetlands_poly", "fwa_manmade_waterbodies_poly"]


@pytest.fixture(scope="module")
def streams(small_basin):
    return kit.catalogue_streams(small_basin)


def saved(frame, path, **options):
    path.parent.mkdir(exist_ok=True)
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_file(path, **options)
    return path


def in_zip(path):
    return kit.zipped(path.parent.with_suffix(".zip"), list(path.parent.rglob("*")), path.parent)


def without_vowels(frame):
    short = {name: re.sub("[AEIOUY_]", "", name)[:10] for name in frame.columns if len(name) > 10}
    return frame.rename(columns=short)


def in_two_parts(line):
    points = shapely.get_coordinates(line, include_z=True)
    return shapely.MultiLineString([points[1:], points[:2]]) if len(points) > 2 else line


FORMATS = {
    "GeoPackage": lambda frame, to: saved(frame, to / "my download.gpkg", layer="export"),
    "ids as FID": lambda frame, to: saved(frame, to / "a.gpkg", layer_options={"FID": "LINEAR_FEATURE_ID"}),
    "zipped FileGDB": lambda frame, to: in_zip(saved(frame, to / "a.gdb", driver="OpenFileGDB")),
    "zipped shapefile": lambda frame, to: in_zip(saved(frame, to / "a.shp")),
    "shapefile, reordered": lambda frame, to: saved(frame[frame.columns[::-1]], to / "a.shp"),
    "catalogue shapefile": lambda frame, to: saved(without_vowels(frame), to / "FWSTRMNTWR_line.shp"),
    "FlatGeobuf in UTM": lambda frame, to: saved(frame.to_crs(26910), to / "a.fgb"),
    "GeoJSON in degrees": lambda frame, to: saved(frame.to_crs(4326), to / "a.geojson"),
    "GeoParquet in degrees": lambda frame, to: saved(frame.to_crs(4269), to / "a.parquet"),
    "parts": lambda frame, to: saved(frame.set_geometry(frame.geometry.map(in_two_parts)), to / "a.gpkg"),
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_streams(loaded, streams, tmp_path, form):
    attributes, measures = (kit.rows(loaded, STREAMS.name, columns) for columns in (ATTRIBUTES, MEASURES))
    loaded.execute(f"DROP TABLE {STREAMS.qualified}")
    load_sources(loaded, [FORMATS[form](streams, tmp_path / "download")])
    assert kit.rows(loaded, STREAMS.name, ATTRIBUTES) == attributes
    stored = [value for row in kit.rows(loaded, STREAMS.name, MEASURES) for value in row]
    assert stored == pytest.approx([value for row in measures for value in row], abs=0.005, rel=0)


def test_a_real_catalogue_download_gives_the_streams_that_fwapg_stores(empty):
    inputs = reference_data("thompson", "inputs")
    load_sources(empty, [reference_data("thompson", "catalogue.gpkg")])
    before = kit.versions(empty)
    names = [STREAMS.name, "fwa_stream_networks_order_max", "fwa_stream_networks_order_parent"]
    load_sources(empty, [inputs / f"whse_basemapping.{name}.parquet" for name in names])
    assert (kit.count(empty, STREAMS.name), kit.written_since(empty, before)) == (2103, set())


def test_the_derived_tables_are_fwapgs_on_a_real_basin(empty):
    inputs = reference_data("bulkley", "inputs")
    load_sources(empty, [inputs / f"whse_basemapping.{name}.parquet" for name in [STREAMS.name, *POLYGONS]])
    for name, columns in DERIVED.items():
        given = kit.table(inputs, name).to_pylist()
        assert kit.rows(empty, name, columns) == sorted((tuple(row.values())[:2] for row in given), key=str)


def test_derived_tables_do_not_depend_on_the_order_in_which_files_arrive(
    loaded, small_basin, streams, tmp_path
):
    polygons = [small_basin / f"whse_basemapping.{name}.parquet" for name in POLYGONS]
    loaded.execute("DROP SCHEMA whse_basemapping CASCADE")
    load_sources(loaded, [saved(streams, tmp_path / "all.gpkg"), *polygons])
    expected = {name: kit.rows(loaded, name, columns) for name, columns in DERIVED.items()}
    assert all(len(rows) > 100 for rows in expected.values())
    loaded.execute("DROP SCHEMA whse_basemapping CASCADE")
    is_mouth = streams["WATERSHED_GROUP_CODE"] == "SYAA"
    for paths in (
        polygons[:1],
        [saved(streams[~is_mouth], tmp_path / "above.gpkg")],
        [saved(streams[is_mouth], tmp_path / "below.gpkg")],
        polygons[1:],
    ):
        load_sources(loaded, paths)
    assert {name: kit.rows(loaded, name, columns) for name, columns in DERIVED.items()} == expected


def test_a_stream_takes_the_watershed_with_its_codes_or_else_the_one_around_it(loaded, streams, tmp_path):
    loaded.execute("TRUNCATE whse_basemapping.fwa_streams_watersheds_lut")
    first = streams.iloc[0]
    watersheds = geopandas.GeoDataFrame(
        {
            "WATERSHED_FEATURE_ID": [1, 2],
            "WATERSHED_GROUP_CODE": first["WATERSHED_GROUP_CODE"],
            "FWA_WATERSHED_CODE": [first["FWA_WATERSHED_CODE"], "900"],
            "LOCAL_WATERSHED_CODE": [first["LOCAL_WATERSHED_CODE"], "900"],
        },
        geometry=[shapely.box(0, 0, 1, 1), shapely.box(*streams.total_bounds)],
        crs=3005,
    )
    load_sources(loaded, [saved(watersheds, tmp_path / "FWA_WATERSHEDS_POLY.gpkg")])
    lookup = dict(kit.rows(loaded, "fwa_streams_watersheds_lut", "*"))
    coded = streams[(streams["WATERSHED_GROUP_CODE"] == first["WATERSHED_GROUP_CODE"])].dropna(
        subset="LOCAL_WATERSHED_CODE"
    )
    codes = ["FWA_WATERSHED_CODE", "LOCAL_WATERSHED_CODE"]
    expected = [1 if same else 2 for same in (coded[codes] == first[codes]).all(axis=1)]
    assert [lookup[feature] for feature in coded["LINEAR_FEATURE_ID"]] == expected


def test_fwapgs_corrections_to_local_codes_are_applied(empty, streams, tmp_path):
    two = streams[:2].assign(LINEAR_FEATURE_ID=[66063417, 710530993], FWA_WATERSHED_CODE="930-665189-000000")
    load_sources(empty, [saved(two.assign(LOCAL_WATERSHED_CODE="930-665189-999000"), tmp_path / "a.gpkg")])
    corrected = kit.rows(empty, STREAMS.name, "linear_feature_id, localcode_ltree")
    assert corrected == [(66063417, "930.665189"), (710530993, "930.665189.862690")]


def test_layers_of_one_file_are_known_by_their_names_or_columns(loaded, small_basin, tmp_path, caplog):
    def frame(name):
        rows = kit.table(small_basin, name).to_pandas()
        geometry = shapely.from_wkb(rows.pop("geom"))
        return geopandas.GeoDataFrame(rows.rename(columns=str.upper), geometry=geometry, crs=3005)

    path, dams = tmp_path / "project.gpkg", frame("dams")
    saved(frame("fwa_lakes_poly"), path, layer="WHSE_BASEMAPPING.FWA_LAKES_POLY")
    saved(frame("fwa_wetlands_poly").assign(WATERBODY_TYPE="W"), path, layer="clipped")
    saved(dams.set_geometry([shapely.MultiPoint([point]) for point in dams.geometry]), path, layer="layer 3")
    saved(dams[["geometry"]], path, layer="camp")
    names = ["fwa_lakes_poly", "fwa_wetlands_poly", "dams"]
    expected = {name: kit.rows(loaded, name, "ST_AsText(geom)") for name in names}
    loaded.execute("TRUNCATE whse_basemapping.fwa_lakes_poly, whse_basemapping.fwa_wetlands_poly, cabd.dams")
    load_sources(loaded, [path])
    assert {name: kit.rows(loaded, name, "ST_AsText(geom)") for name in names} == expected
    assert "match a table: project.gpkg [camp]" in caplog.text


def test_a_compressed_csv_is_streamed(empty, tmp_path):
    path = tmp_path / "fwa_stream_networks_channel_width.csv.gz"
    path.write_bytes(
        gzip.compress(b"linear_feature_id,channel_width_source,channel_width\n7,,1.1\n8,FIELD,\n")
    )
    load_sources(empty, [path])
    assert kit.rows(empty, "fwa_stream_networks_channel_width", "*") == [(7, 1.1, None), (8, None, "FIELD")]


def test_overlapping_downloads_may_repeat_a_stream_but_not_disagree(empty, streams, tmp_path):
    saved(streams[:20], tmp_path / "west.gpkg")
    saved(streams[10:30], tmp_path / "east.gpkg")
    load_sources(empty, [tmp_path])
    assert kit.count(empty, STREAMS.name) == 30
    saved(streams[:1].assign(STREAM_ORDER=99), tmp_path / "north.gpkg")
    with pytest.raises(UsageError, match="rows that differ have the same linear_feature_id"):
        load_sources(empty, [tmp_path])


def test_streams_alone_take_their_species_from_the_command_and_name_what_is_absent(
    empty, streams, tmp_path, caplog
):
    path = saved(streams, tmp_path / "a.gpkg")
    load_sources(empty, [path], ["bt", "CO"])
    assert kit.rows(empty, "wsg_species_presence", "DISTINCT bt, ch, co") == [(True, None, True)]
    assert kit.count(empty, "wsg_species_presence") == 3
    assert "No observations: no barrier is lifted" in caplog.text
    load_sources(empty, [path], ["ko"])
    assert kit.rows(empty, "wsg_species_presence", "DISTINCT bt, ko") == [(None, True)]
    with pytest.raises(UsageError, match="Unknown species coho"):
        load_sources(empty, [path], ["coho"])


def test_a_new_group_becomes_a_run_group_and_others_keep_their_method_and_species(loaded, streams, tmp_path):
    methods, presence = (
        kit.rows(loaded, "parameters_habitat_method", "*"),
        kit.rows(loaded, "wsg_species_presence"),
    )
    new = streams[:2].assign(WATERSHED_GROUP_CODE="ZNEW", LINEAR_FEATURE_ID=[1, 2])
    load_sources(loaded, [saved(new, tmp_path / "a.gpkg")], ["bt"])
    assert kit.rows(loaded, "parameters_habitat_method", "*") == [*methods, ("ZNEW", "cw")]
    assert kit.rows(loaded, "wsg_species_presence")[:-1] == presence


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (shapely.force_2d, r"600 streams have no elevations \(Z\)"),
        (lambda line: shapely.force_3d(shapely.force_2d(line)), "Z is 0 throughout"),
        (
            lambda line: shapely.MultiLineString([*line.geoms, [(0, 0, 1), (1, 1, 1)]]),
            "parts that do not join",
        ),
        (lambda line: None, "no geometry"),
    ],
)
def test_streams_that_cannot_be_modelled_are_refused(empty, streams, tmp_path, spoil, words):
    spoiled = streams.set_geometry([spoil(line) for line in streams.geometry], crs=3005)
    with pytest.raises(UsageError, match=words):
        load_sources(empty, [saved(spoiled, tmp_path / "a.parquet")])
    assert not db.table_exists(empty, STREAMS.schema, STREAMS.name)


def test_one_group_without_elevations_is_refused_among_others_that_have_them(empty, streams, tmp_path):
    flat = streams.geometry.force_2d().force_3d()
    mixed = streams.set_geometry(flat.where(streams.WATERSHED_GROUP_CODE == "SYAB", streams.geometry))
    with pytest.raises(UsageError, match="Z is 0 throughout SYAB"):
        load_sources(empty, [saved(mixed, tmp_path / "a.gpkg")])


def test_streams_in_a_folder_named_rivers_are_streams_and_other_lines_are_refused(empty, streams, tmp_path):
    (folder := tmp_path / "Rivers").mkdir()
    load_sources(empty, [saved(streams, folder / "ours.gpkg")])
    assert kit.count(empty, STREAMS.name) == len(streams)
    banks = streams[["WATERSHED_GROUP_CODE", "WATERBODY_KEY", "geometry"]].assign(
        WATERBODY_POLY_ID=streams.LINEAR_FEATURE_ID
    )
    with pytest.raises(UsageError, match="fwa_rivers_poly, but 600 of its rows are not polygons"):
        load_sources(empty, [saved(banks, folder / "banks.gpkg")])


def test_a_species_given_for_a_new_group_leaves_its_presence_elsewhere(loaded, streams, tmp_path):
    cfg = load_config("default")
    before = read_run(loaded, cfg).presence
    new = streams[:2].assign(WATERSHED_GROUP_CODE="ZNEW", LINEAR_FEATURE_ID=[1, 2])
    load_sources(loaded, [saved(new, tmp_path / "a.gpkg")], ["bt", "ko"])
    assert "ko" in before["SYAA"]
    assert read_run(loaded, cfg).presence == before | {"ZNEW": {"bt", "ko"}}


def test_a_shapefile_without_its_projection_is_refused(empty, streams, tmp_path):
    path = saved(streams, tmp_path / "a.shp")
    path.with_suffix(".prj").unlink()
    with pytest.raises(UsageError, match=r"needs its \.prj"):
        load_sources(empty, [path])


@pytest.mark.parametrize("name", ["a.gpkg", "a.fgb", "a.parquet", "a.geojson", "a.shp", "a.dbf", "a.zip"])
def test_a_download_that_was_cut_short_is_refused(loaded, streams, tmp_path, name):
    cut = tmp_path / "a" / name
    path = saved(streams, cut.with_suffix(".shp") if cut.suffix in (".dbf", ".zip") else cut)
    if cut.suffix == ".zip":
        path = cut = in_zip(path)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 4 // 5])
    with pytest.raises(UsageError, match=r"cut short|no geometry"):
        load_sources(loaded, [path])
    assert kit.count(loaded, STREAMS.name) == 600
