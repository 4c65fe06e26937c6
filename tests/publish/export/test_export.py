import csv
import hashlib
import json
import math
import resource
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from xml.etree import ElementTree

import geopandas
import pyarrow.parquet as pq
import pyogrio
import pytest
from pmtiles.reader import MmapSource, Reader

from fishway import db
from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from fishway.publish import export as exporting
from fishway.publish.export import check_export, export, folder, layers, map_data
from fishway.publish.export.gdal_copies import convert
from fishway.publish.export.helper_process import helping
from fishway.publish.export.manifest import provenance
from fishway.publish.export.selection import snapshot
from fishway.publish.map.site import build_local
from fishway.sources.load import load_sources

RELATIONS = {"streams": "streams_vw", "barriers": "barriers", "crossings": "crossings_vw"}
KEYS = {"streams": "segmented_stream_id", "barriers": "barrier_id", "crossings": "aggregated_crossings_id"}
REPAIR = "UPDATE whse_fish.pscis_assessment_svw SET current_barrier_result_code = 'PASSABLE' RETURNING 1"
RENAME = (
    "UPDATE whse_basemapping.fwa_stream_networks_sp SET gnis_name = 'Renamed' WHERE watershed_group_code = %s"
)


def exported(url, out, wsgs=None, **options):
    with db.connect(url) as conn:
        return export(conn, load_config(), out, wsgs, **options)


def rows(url, statement, *params):
    with db.connect(url) as conn:
        return conn.execute(statement, params or None).fetchall()


def hashes(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}


@pytest.fixture
def whole(exported_basin):
    return exported_basin


def test_the_manifest_gives_the_hash_and_size_of_every_other_file(whole, basin):
    manifest = json.loads((whole / "manifest.json").read_text())
    files = hashes(whole)
    del files["manifest.json"]
    assert {name: file["sha256"] for name, file in manifest["artifacts"].items()} == files
    assert all(
        (whole / name).stat().st_size == file["size_bytes"] for name, file in manifest["artifacts"].items()
    )
    assert manifest["groups"] == sorted(basin.groups)
    assert manifest["bundle"]["digest"] == load_config().digest


def test_the_manifest_names_the_version_of_each_source_file(whole, basin):
    sources = json.loads((whole / "manifest.json").read_text())["sources"]
    dams = hashlib.sha256((basin.folder / "cabd.dams.parquet").read_bytes()).hexdigest()
    assert sources["cabd.dams"] == [dams]


def test_synthetic_data_says_so_and_real_data_credits_its_makers(whole, modelled_url, new_database, basin):
    manifest = json.loads((whole / "manifest.json").read_text())
    assert manifest["synthetic"]
    assert [credit["dataset"] for credit in manifest["credits"]] == ["synthetic"]

    url = new_database(copy_of=modelled_url)
    rows(url, "UPDATE fresh.streams SET wscode_ltree = '400' RETURNING 1")
    with db.connect(url) as conn, snapshot(conn, load_config(), [basin.headwater], allow_stale=True) as real:
        manifest = provenance(real)
    assert not manifest["synthetic"]
    assert {"atlas", "pscis", "cabd"} <= {credit["dataset"] for credit in manifest["credits"]}


@pytest.mark.parametrize("layer", RELATIONS)
def test_each_format_holds_the_rows_and_geometry_of_the_database(whole, modelled_url, layer):
    key = KEYS[layer]
    expected = dict(
        rows(modelled_url, f"SELECT {key}, ST_AsBinary(ST_Force3DZ(geom)) FROM fresh.{RELATIONS[layer]}")
    )
    artifacts = json.loads((whole / "manifest.json").read_text())["artifacts"]
    parquet = geopandas.read_parquet(whole / f"{layer}.parquet")
    others = [geopandas.read_file(whole / name, layer=layer) for name in (f"{layer}.fgb", "fishway.gpkg")]
    for frame in (parquet, *others):
        assert frame.crs.to_epsg() == 3005
        assert dict(zip(frame[key], frame.geometry.to_wkb(flavor="iso"), strict=True)) == expected
        assert set(frame.columns) - {"geometry"} == set(parquet.columns) - ({"geom"} - set(frame.columns))
    assert artifacts[f"{layer}.parquet"]["rows"] == artifacts[f"{layer}.fgb"]["rows"] == len(expected) > 0


def test_the_tiles_hold_every_segment_and_crossing_where_it_lies(whole, modelled_url):
    def tiled(layer, zoom):
        return pyogrio.read_dataframe(whole / "fishway.pmtiles", layer=layer, ZOOM_LEVEL=zoom).to_crs(3005)

    streams = tiled("streams", 12)
    visible = "SELECT segmented_stream_id, mapping_code_co FROM fresh.streams_vw WHERE length_metre > 5"
    assert set(rows(modelled_url, visible)) <= set(
        zip(streams.id, streams.mapping_code_co.fillna(""), strict=True)
    )
    [(length,)] = rows(modelled_url, "SELECT sum(length_metre) FROM fresh.streams")
    assert streams.length.sum() == pytest.approx(length, rel=0.01)
    assert tiled("streams", 10).length.sum() == pytest.approx(length, rel=0.03)

    crossings = tiled("crossings", 12)
    places = dict(zip(crossings.id, crossings.representative_point(), strict=True))
    lakes = tiled("waters", 12).query("kind == 'lake'")
    [(area,)] = rows(modelled_url, "SELECT ST_Area(ST_Union(geom)) FROM whse_basemapping.fwa_lakes_poly")
    assert lakes.union_all().area >= 0.98 * area > 0
    for id_, x, y in rows(
        modelled_url, "SELECT aggregated_crossings_id, ST_X(geom), ST_Y(geom) FROM fresh.crossings"
    ):
        assert math.dist(places[id_].coords[0], (x, y)) < 2


def test_the_tile_archive_is_in_the_order_that_range_readers_like(whole):
    with (whole / "fishway.pmtiles").open("rb") as file:
        header = Reader(MmapSource(file)).header()
    assert header["clustered"]
    assert header["min_lon_e7"] < header["center_lon_e7"] < header["max_lon_e7"] < 0


def test_the_geopackage_has_one_default_style_a_layer_and_it_draws_every_mapping_code(whole, modelled_url):
    with closing(sqlite3.connect(f"file:{whole / 'fishway.gpkg'}?mode=ro", uri=True)) as geopackage:
        styles = geopackage.execute(
            "SELECT f_table_name, useAsDefault, styleQML FROM layer_styles"
        ).fetchall()
    assert sorted(layer for layer, is_default, _ in styles if is_default) == sorted(RELATIONS)
    renderers = [
        ElementTree.fromstring(qml).find("renderer-v2") for layer, _, qml in styles if layer == "streams"
    ]
    assert {r.get("attr") for r in renderers} == {f"mapping_code_{x}" for x in load_config().mapping_subjects}
    for renderer in renderers:
        codes = {
            code for (code,) in rows(modelled_url, f"SELECT {renderer.get('attr')} FROM fresh.streams_vw")
        }
        assert codes <= {category.get("value") for category in renderer.iter("category")}


def test_the_summary_adds_up_the_exported_streams(whole):
    streams = pq.read_table(whole / "streams.parquet").to_pandas()
    summary = list(csv.DictReader((whole / "summary.csv").read_text().splitlines()))
    assert any(float(row["spawningrearing_above_barriers_km"]) for row in summary)
    for row in summary:
        group, x = streams[streams.watershed_group_code == row["watershed_group_code"]], row["species_code"]
        habitat = (group[f"spawning_{x}"] > 0) | (group.get(f"rearing_{x}", 0) > 0)
        for column, chosen in {
            "accessible_km": group[f"access_{x}"] > 0,
            "spawning_km": group[f"spawning_{x}"] > 0,
            "spawningrearing_km": habitat,
            "spawningrearing_above_barriers_km": habitat & group.barriers_anthropogenic_dnstr.notna(),
        }.items():
            assert float(row[column]) == pytest.approx(group.length_metre[chosen].sum() / 1000, abs=0.001)


def test_another_database_modelled_in_another_order_and_exported_with_helpers_gives_the_same_bytes(
    whole, basin, new_database, tmp_path, tmp_path_factory, monkeypatch
):
    url = new_database()
    with db.connect(url) as conn:
        load_sources(conn, [shutil.copytree(basin.folder, tmp_path_factory.mktemp("elsewhere") / "copy")])
    dispatch(url, load_config(), [basin.headwater], jobs=1)
    dispatch(url, load_config(), basin.groups[::-1], force=True, jobs=1)
    monkeypatch.setattr(exporting, "SEGMENTS_WORTH_A_HELPER", 0)
    for name in ("TZ", "PGTZ"):
        monkeypatch.setenv(name, "Asia/Tokyo")
    exported(url, tmp_path)
    assert hashes(tmp_path) == hashes(whole)


def test_a_helper_process_that_cannot_write_says_so(whole, tmp_path):
    job = partial(convert, whole / "crossings.parquet", tmp_path / "absent" / "crossings.fgb")
    with (
        pytest.raises(FishwayError, match=r"^Cannot write crossings\.fgb"),
        helping("it", aside=True) as submit,
    ):
        submit(job)


def test_the_map_alone_has_the_same_files_as_an_export(whole, modelled_url, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "SEGMENTS_WORTH_A_HELPER", 0)
    with db.connect(modelled_url) as conn, snapshot(conn, load_config(), None, allow_stale=False) as taken:
        artifacts = exporting.write_map_export(taken, tmp_path)["artifacts"]
    assert "fishway.pmtiles" in artifacts
    assert artifacts.items() < json.loads((whole / "manifest.json").read_text())["artifacts"].items()
    assert set(hashes(tmp_path)) == {*artifacts, "manifest.json"}


def test_rows_are_held_a_batch_at_a_time_and_the_map_knows_the_barriers_in_groups_below(
    whole, modelled_url, basin, tmp_path, monkeypatch
):
    monkeypatch.setattr(layers, "BATCH_ROWS", 50)
    monkeypatch.setattr(map_data, "CROSSINGS_IN_A_FILE", 5)
    exported(modelled_url, tmp_path, [basin.headwater.lower()])

    parquet = pq.ParquetFile(tmp_path / "streams.parquet")
    assert {parquet.metadata.row_group(n).num_rows for n in range(parquet.num_row_groups - 1)} == {50}
    only = [("watershed_group_code", "=", basin.headwater)]
    assert parquet.read().equals(pq.read_table(whole / "streams.parquet", filters=only))

    files = [json.loads(path.read_text())["crossings"] for path in tmp_path.glob("map_crossings_*.json")]
    crossings = {id_: crossing for file in files for id_, crossing in file.items()}
    assert sorted(map(min, files)) == json.loads((tmp_path / "map.json").read_text())["first_crossing_ids"]
    below = {id_ for crossing in crossings.values() for id_ in crossing.get("below", [])}
    assert basin.dam_group in {crossings[id_]["group"] for id_ in below}


def test_a_dispatch_that_commits_during_an_export_is_not_in_it(
    whole, modelled_url, new_database, basin, tmp_path, monkeypatch
):
    url = new_database(copy_of=modelled_url)
    write_parquet = layers.write_parquet

    def after_a_dispatch(snapshot, layer, path):
        if layer.name == "barriers":
            rows(url, REPAIR)
            (result,) = dispatch(url, load_config(), basin.groups[:1], jobs=1)
            assert result.model == "ran"
        return write_parquet(snapshot, layer, path)

    monkeypatch.setattr(layers, "write_parquet", after_a_dispatch)
    exported(url, tmp_path)
    assert hashes(tmp_path) == hashes(whole)


def test_a_stale_group_is_refused_unless_allowed_and_so_is_one_whose_totals_rest_on_it(
    modelled_url, new_database, basin, tmp_path
):
    url, out = new_database(copy_of=modelled_url), tmp_path / "out"
    rows(url, RENAME + " RETURNING 1", basin.headwater)
    with pytest.raises(FishwayError, match=rf"Stale: .*{basin.headwater}"):
        exported(url, out)
    assert not out.exists()
    assert exported(url, out, [basin.headwater], allow_stale=True)["stale_groups"] == [basin.headwater]
    assert "Renamed" not in pq.read_table(out / "streams.parquet")["gnis_name"].to_pylist()

    with db.connect(url) as conn:
        for wsgs in (None, basin.groups[:1]):
            with pytest.raises(FishwayError, match=rf"{basin.headwater}.*\n.*ALLOW_STALE=1"):
                build_local(conn, load_config(), tmp_path / "map", wsgs)
        assert not (tmp_path / "map").exists()
        above = wsg_states(conn, load_config(), basin.groups[1:])
        stale = sorted(wsg for wsg, state in above.items() if not state.is_current)
        with snapshot(conn, load_config(), basin.groups[:1], allow_stale=True) as below:
            assert basin.headwater in provenance(below)["stale_groups_outside"] == stale


def test_a_users_layer_and_style_outlive_every_export_and_an_edited_layer_is_refused(
    whole, modelled_url, basin, tmp_path
):
    out = shutil.copytree(whole, tmp_path / "out")
    path = out / "fishway.gpkg"
    pyogrio.write_dataframe(pyogrio.read_dataframe(path, layer="crossings").head(2), path, layer="visits")
    with closing(sqlite3.connect(path)) as geopackage, geopackage:
        geopackage.execute("UPDATE layer_styles SET styleQML = 'mine' WHERE f_table_name = 'crossings'")
        geopackage.execute("DELETE FROM layer_styles WHERE f_table_name = 'barriers'")

    manifest = exported(modelled_url, out, [basin.headwater])
    assert manifest["artifacts"]["fishway.gpkg"]["sha256"] == hashes(out)["fishway.gpkg"]
    assert set(pyogrio.read_dataframe(path, layer="streams").watershed_group_code) == {basin.headwater}
    assert len(pyogrio.read_dataframe(path, layer="visits")) == 2
    styles = pyogrio.read_dataframe(path, layer="layer_styles")
    assert list(styles.styleQML[styles.f_table_name == "crossings"]) == ["mine"]
    assert sorted(styles.f_table_name[styles.useAsDefault]) == sorted(RELATIONS)
    assert folder.check(out) == path, "the next export carries them over too"

    crossings = pyogrio.read_dataframe(path, layer="crossings")
    for edit in (crossings.iloc[:-1], crossings.assign(barrier_status="X"), crossings.assign(notes="")):
        pyogrio.write_dataframe(edit, path, layer="crossings")
        with pytest.raises(UsageError, match=r"exported: the layer crossings of fishway\.gpkg\. Move"):
            exported(modelled_url, out, [basin.headwater])
    assert folder.check(out, replace=True) == path


@pytest.mark.parametrize("with_helpers", [False, True])
def test_a_full_disk_gives_a_message_and_a_dry_run_writes_nothing(
    with_helpers, whole, modelled_url, basin, tmp_path, monkeypatch
):
    if with_helpers:
        monkeypatch.setattr(exporting, "SEGMENTS_WORTH_A_HELPER", 0)
    out = shutil.copytree(whole, tmp_path / "out")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with db.connect(modelled_url) as conn:
        options = {"allow_stale": False, "replace": False}
        for place in (out, tmp_path / "new"):
            assert check_export(conn, load_config(), place, None, **options) == sorted(basin.groups)
        for name in ("streams.parquet", "streams.fgb"):
            # Python ignores SIGXFSZ, so a write past the limit fails as it does on a full disk.
            resource.setrlimit(resource.RLIMIT_FSIZE, ((whole / name).stat().st_size - 1000, limits[1]))
            try:
                with pytest.raises(FishwayError, match="Cannot write"):
                    export(conn, load_config(), out)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (hashes(out), list(tmp_path.iterdir())) == (hashes(whole), [out])


def test_missing_groups_are_refused_or_left_out(loaded_url, new_database, basin, tmp_path):
    url = new_database(copy_of=loaded_url)
    with pytest.raises(FishwayError, match="None of these groups is modelled"):
        exported(url, tmp_path, allow_stale=True)
    mouth, *others = basin.groups
    dispatch(url, load_config(), [mouth], jobs=1)
    with pytest.raises(FishwayError, match=f"Missing: {', '.join(sorted(others))}"):
        exported(url, tmp_path)
    with pytest.raises(UsageError, match="NOPE"):
        exported(url, tmp_path, ["NOPE"])
    with pytest.raises(FishwayError, match=f"behind their totals and ranks.*{', '.join(sorted(others))}"):
        exported(url, tmp_path, [mouth])
    manifest = exported(url, tmp_path, allow_stale=True)
    assert (manifest["groups"], manifest["missing_groups"]) == ([mouth], sorted(others))


def test_a_model_with_no_crossings_gives_an_empty_layer(loaded_url, new_database, basin, tmp_path):
    url = new_database(copy_of=loaded_url)
    for table in ("whse_fish.pscis_assessment_svw", "bcfishpass.modelled_stream_crossings", "cabd.dams"):
        rows(url, f"DELETE FROM {table} RETURNING 1")
    for table in ("design_proposal", "habitat_confirmation", "remediation"):
        rows(url, f"DELETE FROM whse_fish.pscis_{table}_svw RETURNING 1")
    dispatch(url, load_config(), basin.groups[:1], jobs=1)
    exported(url, tmp_path, basin.groups[:1])
    assert geopandas.read_parquet(tmp_path / "crossings.parquet").empty
    assert geopandas.read_file(tmp_path / "crossings.fgb").empty
    assert geopandas.read_file(tmp_path / "fishway.gpkg", layer="crossings").empty
