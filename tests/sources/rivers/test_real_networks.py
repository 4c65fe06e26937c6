"""Real networks against their publishers' values."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from fishway.sources.rivers import ImportOptions, import_network
from river_sketch import converted
from support import reference_data


def without_m(lines):
    return shapely.from_wkb(shapely.to_wkb(lines, output_dimension=3))


@pytest.fixture
def real(tmp_path):
    def read(*name, **options):
        network, _, repairs = converted(reference_data("networks", *name), tmp_path, **options)
        return network, network.reaches, network.columns.numbers, repairs

    return read


@pytest.mark.parametrize(
    ("name", "km", "km2"), [("nhd_new_hope", 577.376, 595.3383), ("nhd_patapsco", 1214.552, 1601.1765)]
)
def test_nhdplus_gives_its_lengths_areas_and_orders(real, name, km, km2):
    network, reaches, published, _ = real(name)
    assert (reaches.upstream_km.max(), reaches.upstream_area_km2.max()) == pytest.approx((km, km2), abs=1e-4)
    assert reaches.upstream_km == pytest.approx(published("ArbolateSu"), abs=0.0011)  # published to the metre
    assert reaches.upstream_area_km2 == pytest.approx(published("TotDASqKM"))
    assert reaches.downstream_km == pytest.approx(
        published("Pathlength") - published("Pathlength").min(), abs=1e-6
    )
    assert np.array_equal(reaches.stream_order, published("StreamOrde"))
    assert np.array_equal(reaches.is_side_channel, published("StreamCalc") == 0)
    assert (
        network.features.length_metre.sum() == pytest.approx(km * 1000, rel=1e-3)
        and network.frame.has_gradients
    )


def test_the_ebro_gives_its_orders_and_areas(real):
    _, reaches, published, repairs = real("hydrorivers_ebro")
    assert np.array_equal(reaches.stream_order, published("ORD_STRA"))
    assert (np.abs(reaches.upstream_area_km2 / published("UPLAND_SKM") - 1) <= 0.01).sum() >= 5017
    assert (reaches.river == 1).sum() == 4982 and repairs == {"separate river": 7}


def test_the_richelieu_gives_its_orders(real):
    _, reaches, _, repairs = real("chyf_richelieu")
    expected = pd.read_csv(reference_data("networks", "chyf_richelieu", "expected_orders.csv")).dropna()
    assert len(expected) == 9495 and np.array_equal(
        reaches.stream_order[expected.row], expected.strahlerorder
    )
    assert repairs == {"bank": 1438, "side channel": 733, "separate river": 634}


def test_the_tsolum_gives_its_orders_with_or_without_its_columns(real, tmp_path):
    network, reaches, published, _ = real("fwa_tsolum")
    assert np.array_equal(reaches.stream_order, published("STREAM_ORDER"))
    geopandas.GeoDataFrame(
        geometry=without_m(shapely.from_wkb(network.lines.to_ewkb())), crs=network.frame.crs
    ).to_parquet(tmp_path / "bare.parquet")
    bare, _, _ = converted(tmp_path / "bare.parquet", tmp_path)
    is_main = ~bare.reaches.is_side_channel & ~np.isin(published("EDGE_TYPE"), (1100, 1150, 1300, 1350))
    assert (
        is_main.sum() > 870
        and np.mean((bare.reaches.stream_order == published("STREAM_ORDER"))[is_main]) > 0.99
    )


def test_the_untidy_ones_load_with_their_repairs_counted(real):
    _, reaches, published, repairs = real("nhd_mattole")
    assert (repairs["coastline"], repairs["separate river"]) == (37, 28)
    assert np.nanmax(np.abs(reaches.upstream_km - published("ArbolateSu"))) < 0.0011
    network, _, _, repairs = real("nhn_05bc")
    assert repairs["cycle"] >= 14 and repairs["separate river"] == 43 and not network.frame.has_gradients
    network, _, _, repairs = real("dci_yamaska", "raw_shapefiles.zip")
    assert len(network.reaches) == 712 and repairs["separate river"] >= 65 and not network.frame.has_gradients


def test_draping_comes_close_to_the_atlas_own_elevations(real):
    dem = reference_data("networks", "dem_bulkley", "dem.tif")
    network, *_ = real("dem_bulkley", "streams.gpkg", dem=dem)
    atlas = geopandas.read_parquet(
        reference_data("bulkley", "inputs", "whse_basemapping.fwa_stream_networks_sp.parquet")
    )
    known = shapely.get_coordinates(
        atlas.set_geometry(without_m(atlas.geometry.values), crs=3005)
        .to_crs(network.frame.crs)
        .geometry.values,
        include_z=True,
    )
    draped = network.lines.vertices
    point, nearest = shapely.STRtree(shapely.points(known)).query_nearest(shapely.points(draped[:, :2]), 1)
    assert len(set(point)) > 0.9 * len(draped) and np.median(np.abs(draped[point, 2] - known[nearest, 2])) < 5
    assert (network.features.gradient >= 0).all()


def test_the_bulkley_as_bare_lines_is_as_accessible_as_on_the_atlas(reference_url, database_url, tmp_path):
    inputs = reference_data("bulkley", "inputs")
    streams = geopandas.read_parquet(inputs / "whse_basemapping.fwa_stream_networks_sp.parquet")
    lines = without_m(streams.geometry.values)
    shuffled = np.random.default_rng(1).permutation(lines)
    # The bundle asks for widths, which have no say in access.
    geopandas.GeoDataFrame({"wide": 5}, range(len(lines)), geometry=shuffled, crs=3005).to_parquet(
        tmp_path / "bare.parquet"
    )
    place = "ST_X(ST_Transform(geom, 4326)) AS longitude, ST_Y(ST_Transform(geom, 4326)) AS latitude"
    passability = "(passability_status_code <> 1)::int AS passability"
    files = {
        "falls.csv": f"SELECT cabd_id AS id, 'waterfall' AS kind, {passability}, {place} FROM cabd.waterfalls",
        "user_observations.csv": f"SELECT species_code, observation_date, {place} FROM bcfishobs.observations",
    }
    accessible = "SELECT " + ", ".join(
        f"sum(length_metre) FILTER (WHERE access_{code} > 0)" for code in ("bt", "co", "st", "ct_dv_rb")
    )
    with db.connect(reference_url("bulkley")) as atlas:
        expected = atlas.execute(f"{accessible} FROM fresh.streams_vw").fetchone()
        for name, query in files.items():
            with atlas.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as rows:
                (tmp_path / name).write_bytes(b"".join(rows))
    with db.connect(database_url) as conn:
        import_network(
            conn, tmp_path / "bare.parquet", ImportOptions(barriers=tmp_path / "falls.csv", width="wide")
        )
        load_sources(
            conn, [tmp_path / "user_observations.csv"], ["bt", "ch", "co", "ct", "dv", "pk", "rb", "sk", "st"]
        )
        assert [result.model for result in dispatch(database_url, load_config(), ["all"], jobs=1)] == ["ran"]
        found = conn.execute(f"{accessible} FROM fresh.streams_vw").fetchone()
    assert found == pytest.approx(expected, rel=0.01)
