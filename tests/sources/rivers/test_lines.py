"""Lines as users draw them and as publishers ship them."""

from itertools import pairwise

import geopandas
import numpy as np
import pandas as pd
import pyogrio
import pyproj
import pytest
import rasterio
import shapely

from fishway.errors import UsageError
from river_sketch import ORIGIN, SRID, STEM, converted, degrees, shape, write_lines

DRAINS_TO = {"low": None, "middle": "low", "top": "middle", "east": "low", "west": "middle"}


@pytest.fixture
def drawn(tmp_path):
    def run(lines, columns=None, **options):
        shapes, path = list(map(shape, lines.values())), tmp_path / "creek.parquet"  # the quickest format
        geopandas.GeoDataFrame({"id": list(lines), **(columns or {})}, geometry=shapes, crs=SRID).to_parquet(
            path
        )
        return converted(path, tmp_path, **options)

    return run


def drains_to(reaches):
    return {name: row.next_source_id for name, row in reaches.items()}


def backward(lines, *names):
    return {name: line[::-1] if name in names else line for name, line in lines.items()}


def with_z(lines, height=lambda x, y: 5 + y / 100 + abs(x) / 20):
    return {name: [(x, y, height(x, y)) for x, y in line] for name, line in lines.items()}


@pytest.mark.parametrize(
    ("lines", "options", "repairs"),
    [
        (STEM, {}, {}),
        (backward(STEM, *STEM), {}, {}),
        (backward(STEM, "middle"), {}, {"turned": 1}),
        (backward(STEM, "low", "west"), {"outlets": (degrees(30, -40),)}, {"turned": 2}),
        (with_z(backward(STEM, "low", "west")), {}, {"turned": 2}),
        (with_z(STEM, lambda x, y: -y / 100), {"outlets": (degrees(0, 0),)}, {}),
        (with_z(STEM, lambda x, y: -9999), {}, {}),
        (
            STEM | {"middle": shapely.GeometryCollection([shape(STEM["middle"]), shapely.Point(ORIGIN)])},
            {},
            {},
        ),
        (STEM | {"east": [(800, 1000), (3, 1000)]}, {}, {"near miss": 1}),
        (STEM | {"middle": [(0, 2000), (0, 1002)]}, {}, {"near miss": 1}),
    ],
)
def test_one_river_drawn_in_many_ways_flows_one_way(drawn, lines, options, repairs):
    _, reaches, made = drawn(lines, **options)
    assert drains_to(reaches) == DRAINS_TO and made == repairs
    assert reaches["low"].upstream_km == pytest.approx(4.9, abs=0.006) and reaches["low"].stream_order == 2


def test_an_unnoded_multipart_river_is_cut_and_its_braid_keeps_its_length(drawn):
    stem = shapely.MultiLineString([shape([(0, 1500), (0, 0)]), shape([(0, 3000), (0, 1500)])])
    arm = [(0, 900), (150, 700), (0, 500)]
    lines = {"stem": stem, "creek": [(700, 2200), (0, 2200)], "arm": arm, "again": arm[::-1], "nothing": None}
    network, reaches, repairs = drawn(lines, {"km2": [30, 7, 1, 1, 1]}, area="KM2")
    assert repairs == {"no line": 1, "duplicate": 1, "junction": 3, "side channel": 1}
    assert (reaches["stem"].upstream_km, reaches["stem"].upstream_area_km2) == pytest.approx(
        (4.2, 38), rel=1e-3
    )
    assert reaches["arm"].is_side_channel and reaches["arm"].upstream_km == pytest.approx(3.3, rel=1e-3)
    assert [reaches[name].left_out for name in lines] == [None, None, None, "duplicate", "no line"]
    assert network.features.share[network.features.source_id == "stem"].sum() == pytest.approx(1)


def test_springs_across_a_ridge_and_mouths_on_a_coast_stay_apart(drawn):
    others = {
        "over": [(0, 3502), (0, 4500)],
        "beside": [(500, 400), (3, 0)],
        "ring": [(9, 9000), (90, 9090), (9, 9090), (9, 9000)],
    }
    _, reaches, repairs = drawn(STEM | others)
    assert repairs == {"loop": 1, "separate river": 3}
    assert len({row.river for row in reaches.values()}) == 4


def test_a_cycle_is_broken_and_a_river_does_not_end_in_a_ditch(drawn):
    _, reaches, repairs = drawn(STEM | {"back": [(0, 1000), (300, 1500), (0, 2000)]})
    assert repairs == {"cycle": 1, "side channel": 1} and drains_to(reaches) == DRAINS_TO | {"back": "low"}
    _, reaches, repairs = drawn(STEM | {"ditch": [(0, 2000), (-40, 1950)]})
    assert repairs == {"separate river": 1} and drains_to(reaches) == DRAINS_TO | {"ditch": None}


@pytest.mark.parametrize(
    "places",
    [
        [(179.8, -17), (-179.9, -17.2), (-179.5, -17.3)],
        [(-77, -12), (-62, -3), (-49, 1)],
        [(60, 70), (120, 75), (-170, 66)],
    ],
)
def test_lengths_are_true_across_the_antimeridian_the_equator_and_a_continent(tmp_path, places):
    lines = [shapely.LineString(pair) for pair in pairwise(places)]
    geopandas.GeoDataFrame(geometry=lines, crs=4326).to_file(tmp_path / "far.fgb")
    network, reaches, _ = converted(tmp_path / "far.fgb", tmp_path)
    true_m = pyproj.Geod(ellps="WGS84").line_length(*zip(*places, strict=True))
    assert network.features.upstream_route_measure.max() == pytest.approx(true_m, rel=1e-9)
    assert max(row.upstream_km for row in reaches.values()) == pytest.approx(true_m / 1000)
    assert all(network.frame.contains(*place, 1e-6) for place in places) and not network.frame.contains(
        0, places[0][1]
    )


def test_gradients_come_from_z_or_ends_or_a_dem_and_never_from_nothing(drawn, tmp_path):
    rise = 0.01 * (5000 - 5 - 10 * np.arange(600.0))[:, None] + np.full(400, 100)
    corner = rasterio.Affine(10, 0, ORIGIN[0] - 2000, 0, -10, ORIGIN[1] + 5000)
    with rasterio.open(
        tmp_path / "dem.tif", "w", "GTiff", 400, 600, 1, f"EPSG:{SRID}", corner, "float64"
    ) as dem:
        dem.write(rise, 1)
    ends = {"a": [10, 20, 35, 10, 20], "b": [0, 10, 20, 10, 20]}
    for network, reaches, _ in (
        drawn(with_z(STEM)),
        drawn(STEM, ends, elevations=("b", "a")),
        drawn(backward(STEM, "low", "top"), dem=tmp_path / "dem.tif"),
    ):
        assert network.frame.has_gradients and drains_to(reaches) == DRAINS_TO
        assert [reaches[name].gradient for name in ("low", "middle", "top")] == [0.01] * 3
    for filler in (0, -9999):
        network, reaches, _ = drawn(with_z(STEM, lambda x, y, filler=filler: filler))
        assert not network.frame.has_gradients and np.isnan(reaches["low"].gradient)
    network, reaches, repairs = drawn(with_z(STEM) | with_z({"top": STEM["top"]}, lambda x, y: 0))
    assert (
        not network.frame.has_gradients and repairs == {"no elevation": 1} and drains_to(reaches) == DRAINS_TO
    )


@pytest.mark.parametrize(
    ("formula", "metres"),
    [
        ("thorley", np.exp(0.30713) * (50 * 800 / 1000) ** 0.4577882),
        ("beechie", 0.177 * 50**0.397 * 80**0.453),
        ("Bieger", 2.7 * 50**0.352),
        ("moody", 7.2 * 2),
    ],
)
def test_a_named_formula_fills_in_the_widths_that_were_not_measured(drawn, formula, metres):
    columns = {"km2": [10] * 5, "flow": [4] * 5, "wide": [None, 3, 3, 3, -9999]}
    network, reaches, _ = drawn(
        STEM, columns, area="km2", discharge="flow", width="wide", width_formula=formula, precipitation="800"
    )
    assert (reaches["low"].channel_width, reaches["top"].channel_width) == pytest.approx(
        (metres, 3), rel=1e-5
    )
    assert network.frame.has_widths and network.frame.has_discharge


def test_nhdplus_hr_is_joined_to_its_tables_by_ids_of_14_digits(tmp_path):
    ids = 55000900000001.0 + np.arange(6)
    lines = STEM | {"shore": [(0, 0), (900, 0)]}
    path = write_lines(
        tmp_path / "hr.gpkg", lines, 4269, "NHDFlowline", NHDPlusID=ids, FlowDir=1, FType=[460] * 5 + [566]
    )
    table = {
        "NHDPlusID": ids,
        "FromNode": ids,
        "ToNode": ids[[5, 0, 1, 0, 1, 5]],
        "Divergence": 0,
        "AreaSqKm": 2.0,
    }
    table |= {"MaxElevSmo": [1000, 2000, 3500, -9998, 2600, 0], "MinElevSmo": [0, 1000, 2000, -9998, 2000, 0]}
    pyogrio.write_dataframe(pd.DataFrame(table)[::-1], path, layer="NHDPlusFlowlineVAA")
    pyogrio.write_dataframe(pd.DataFrame({"NHDPlusID": ids, "QEMA": 100.0}), path, layer="NHDPlusEROMMA")
    _, reaches, repairs = converted(path, tmp_path)
    low = reaches["55000900000001"]
    assert (low.upstream_area_km2, low.gradient, low.mad_m3s) == pytest.approx((10, 0.01, 2.8316846))
    assert reaches["55000900000003"].next_source_id == "55000900000002"
    assert repairs == {"coastline": 1, "no elevation": 1}


def test_lines_with_only_their_ids_are_known_by_the_table_beside_them(tmp_path):
    ids = 55000900000001.0 + np.arange(5)
    path = write_lines(tmp_path / "NHDFlowline.fgb", STEM, nhdplusid=ids)
    table = {"NHDPLUSID": ids, "FROMNODE": ids, "TONODE": [9, *ids[[0, 1, 0, 1]]], "AREASQKM": 2}
    pd.DataFrame(table).to_csv(tmp_path / "NHDPlusFlowlineVAA.csv", index=False)
    assert converted(path, tmp_path)[1]["55000900000001"].upstream_area_km2 == 10


def test_a_ditch_that_is_off_nhdplus_network_takes_no_rivers_flow(tmp_path):
    shapes, tables = tmp_path / "NHDSnapshot" / "Hydrography", tmp_path / "NHDPlusAttributes"
    shapes.mkdir(parents=True)
    tables.mkdir()
    lines = STEM | {
        "low": [(0, 1000), (-300, 500), (0, 0)],
        "ditch": STEM["low"],
        "drain": [(0, 3600), (0, 3500)],
    }
    directions = ["With Digitized"] * 5 + ["Uninitialized"] * 2
    write_lines(shapes / "NHDFlowline.shp", lines, COMID=range(1, 8), FLOWDIR=directions)
    table = {
        "ComID": range(1, 6),
        "FromNode": range(1, 6),
        "ToNode": [9, 1, 2, 1, 2],
        "StreamCalc": [2, 2, 1, 1, 1],
    }
    pyogrio.write_dataframe(pd.DataFrame(table), tables / "PlusFlowlineVAA.dbf", driver="ESRI Shapefile")
    _, reaches, _ = converted(tmp_path, tmp_path)
    assert reaches["2"].next_source_id == "1" and reaches["6"].is_side_channel
    assert [reaches[name].stream_order for name in "12345"] == table["StreamCalc"]


def test_a_line_drawn_over_part_of_another_is_counted_once(drawn):
    _, reaches, _ = drawn(STEM | {"part": [(0, 1800), (0, 1200)]})
    assert reaches["low"].upstream_km == pytest.approx(4.9, abs=0.006)


@pytest.mark.parametrize("filler", [-9999, 0])
def test_a_vertex_with_no_height_is_on_the_slope_between_its_neighbours(drawn, filler):
    network, _, repairs = drawn(with_z(STEM) | {"middle": [(0, 2000, 25), (0, 1200, filler), (0, 1000, 15)]})
    assert network.frame.has_gradients and not repairs
    assert network.lines.vertices[2:5, 2] == pytest.approx([15, 17, 25])


def test_a_dem_in_feet_and_another_projection_may_have_holes(drawn, tmp_path):
    west, north = degrees(-2000, 5000)
    feet = np.repeat(np.linspace(200, 140, 60)[:, None] / 0.3048, 50, axis=1)
    feet[28:31] = -32768
    cell = (north - degrees(-2000, -1000)[1]) / 60
    corner = rasterio.Affine(0.001, 0, west, 0, -cell, north)
    with rasterio.open(
        tmp_path / "dem.tif", "w", "GTiff", 50, 60, 1, "EPSG:4326", corner, "float64", -32768
    ) as dem:
        dem.write(feet, 1)
        dem.units = ["ft"]
    network, reaches, _ = drawn({"all": [(0, y) for y in range(0, 4000, 100)]}, dem=tmp_path / "dem.tif")
    assert network.frame.has_gradients and reaches["all"].gradient == pytest.approx(0.01, abs=0.0003)


def test_nhn_lines_flow_as_their_direction_says_and_unknown_ones_drain(tmp_path):
    columns = {"NID": list(STEM), "FLOW_DIR": [1, 2, 1, -1, 1], "PRIORITY": 1}
    path = write_lines(tmp_path / "nhn.shp", backward(STEM, "middle", "east"), 4617, **columns)
    _, reaches, repairs = converted(path, tmp_path)
    assert drains_to(reaches) == DRAINS_TO and repairs == {"turned": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "kinds"}, "has no column kinds. Did you mean kind"),
        ({"id": "kind"}, 'row 1: kind repeats "creek"'),
        ({"width": "kind"}, 'row 0: kind "creek" is not a number'),
        ({"width_formula": "bieger"}, "needs drainage areas"),
        ({"outlets": ((-42.45, 47.0),)}, "Give longitude first"),
        ({"layer": "creeks"}, "no layer creeks. Did you mean creek"),
    ],
)
def test_an_option_that_does_not_fit_the_lines_is_refused(drawn, options, message):
    with pytest.raises(UsageError, match=message):
        drawn(STEM, {"kind": "creek"}, **options)


def test_lines_drawn_either_way_with_nothing_to_go_by_get_a_warning(drawn, caplog):
    drawn(backward(STEM, "middle"))
    assert not caplog.text
    drawn(STEM | {f"out{y}": [(0, y), (300, y)] for y in (200, 400, 600)})
    assert "OUTLET=" in caplog.text


def test_a_wrong_or_missing_projection_is_refused(tmp_path):
    path = write_lines(tmp_path / "creek.shp", STEM)
    path.with_suffix(".prj").write_text(pyproj.CRS(4326).to_wkt("WKT1_ESRI"))
    with pytest.raises(UsageError, match="not on Earth"):
        converted(path, tmp_path)
    write_lines(path, STEM, 4326).with_suffix(".prj").write_text(pyproj.CRS(SRID).to_wkt("WKT1_ESRI"))
    with pytest.raises(UsageError, match="its coordinates are degrees"):
        converted(path, tmp_path)
    path.with_suffix(".prj").unlink()
    with pytest.raises(UsageError, match=r"needs its \.prj"):
        converted(path, tmp_path)
