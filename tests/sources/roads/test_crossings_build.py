import geopandas
import numpy as np
import pytest
import shapely

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from fishway.sources.rivers import import_network
from fishway.sources.roads import meetings
from fishway.sources.roads.building import build_crossings
from fishway.sources.roads.road_files import read_roads
from support import reference_data, scratch_database

X, Y = 1_000_000, 1_000_000


def across(metres):
    """A road over the creek, that far up it."""
    return shapely.LineString([(X + metres, Y - 50), (X + metres, Y + 50)])


def saved(path, *roads, layer=None, crs=3005):
    """Each road is its distance up the creek, and its columns."""
    frame = geopandas.GeoDataFrame(
        [columns for _, columns in roads], geometry=[across(metres) for metres, _ in roads], crs=3005
    )
    frame.to_crs(crs).to_file(path, layer=layer)
    return path


@pytest.fixture(scope="module")
def creek_url(tmp_path_factory):
    """One creek that runs due west: 1 km of it open, 1 km under the ground, and 1 km as a wide river."""
    starts = [0, 1000, 2000]
    streams = geopandas.GeoDataFrame(
        {
            "linear_feature_id": [1, 2, 3],
            "edge_type": [1000, 1425, 1250],
            "downstream_route_measure": starts,
            "blue_line_key": 360_000_001,
            "watershed_key": 360_000_001,
            "watershed_group_code": "CREK",
            "fwa_watershed_code": "400-000000",
            "local_watershed_code": "400-000000",
            "stream_order": 2,
            "stream_magnitude": 2,
            "waterbody_key": None,
            "feature_code": "GA24850000",
        },
        geometry=[shapely.LineString([(X + m, Y, m / 100), (X + m + 1000, Y, m / 100 + 10)]) for m in starts],
        crs=3005,
    )
    path = tmp_path_factory.mktemp("creek") / "fwa_stream_networks_sp.gpkg"
    streams.to_file(path)
    with scratch_database() as url:
        with db.connect(url) as conn:
            load_sources(conn, [path], ["co"])
        yield url


@pytest.fixture
def database_url(new_database, creek_url):
    return new_database(creek_url)


def crossings(conn, column="modelled_crossing_id"):
    rows = f"SELECT round(downstream_route_measure)::int, {column} FROM bcfishpass.modelled_stream_crossings"
    return dict(conn.execute(rows).fetchall())


def test_roads_become_crossings_by_their_class_and_the_model_names_them(conn, database_url, tmp_path):
    highway = {"highway": "motorway", "name": "Highway 1", "surface": "asphalt"}
    street = {"highway": "residential"}
    path = saved(
        tmp_path / "osm.gpkg",
        *[(100, highway), (124, highway)],  # a divided highway is one crossing
        *[(200, street), (224, street)],  # two streets as far apart are two
        *[(300, highway), (308, street)],
        *[(400, {"highway": "footway"}), (450, {"route": "ferry"}), (500, street | {"tunnel": "yes"})],
        *[(600, street | {"bridge": "yes"}), (700, street), (705, {"railway": "rail"}), (800, street)],
        *[(1500, street), (2500, street)],
        layer="roads",
        crs=4326,
    )
    saved(path, (900, {}), layer="creeks")
    bridges = geopandas.GeoSeries([shapely.Point(X + 810, Y + 5)], crs=3005)
    bridges.to_file(tmp_path / "bridges.geojson")

    built = build_crossings(conn, [path], bridges=[tmp_path / "bridges.geojson"])

    culverts, open_bottomed = dict.fromkeys([112, 200, 224, 304, 700, 705], "CBS"), [600, 800, 2500]
    assert crossings(conn, "modelled_crossing_type") == culverts | dict.fromkeys(open_bottomed, "OBS")
    assert (built.crossings, built.open_bottomed, built.new, built.gone) == (9, 3, 9, 0)
    dispatch(database_url, load_config(), ["all"], jobs=1)
    labels = conn.execute(
        "SELECT crossing_feature_type, transport_line_structured_name_1, transport_line_type_description,"
        " transport_line_surface_description FROM fresh.crossings_vw"
        " WHERE round(downstream_route_measure) IN (304, 705) ORDER BY downstream_route_measure"
    )
    assert labels.fetchall() == [
        ("ROAD, DEMOGRAPHIC", "Highway 1", "Road highway major", "paved"),
        ("RAIL", None, None, None),
    ]


def test_ids_survive_a_rebuild_and_are_never_given_to_another_place(conn, tmp_path):
    def build(name, *places, **options):
        return build_crossings(conn, [saved(tmp_path / name, *((at, {}) for at in places))], **options)

    build("2024.shp", 100, 300, 500)
    first = crossings(conn)
    assert build("2025.shp", 50, 106, 320, 500, dry_run=True).gone == 1 and crossings(conn) == first

    built = build("2025.shp", 50, 106, 320, 500)
    second = crossings(conn)
    assert (second[106], second[500], built.new, built.gone) == (first[100], first[500], 2, 1)
    assert first[300] not in second.values()

    build("2026.shp", 106, 300, 700)
    third = crossings(conn)
    assert third[300] == first[300] and third[700] not in {*first.values(), *second.values()}


def test_a_road_of_a_worse_source_beside_a_better_ones_is_the_same_crossing(conn, tmp_path):
    atlas = {"transport_line_id": 7, "transport_line_type_code": "RLO"}
    tenure = {"forest_file_id": "R1", "life_cycle_status_code": "ACTIVE"}
    path = saved(tmp_path / "roads.gpkg", (100, atlas), layer="a")
    retired = tenure | {"objectid": 3, "life_cycle_status_code": "RETIRED"}
    saved(path, (115, tenure | {"objectid": 1}), (125, tenure | {"objectid": 2}), (400, retired), layer="b")
    saved(path, (160, tenure | {"objectid": 4}), layer="c")
    build_crossings(conn, [path], layers=["A", "b", "c"])
    assert crossings(conn, "ARRAY[transport_line_id, ften_road_section_lines_id]") == {
        100: [7, None],
        120: [None, 2],
        160: [None, 4],
    }
    saved(path, (115, tenure | {"objectid": 1}), layer="b")
    build_crossings(conn, [path], layers=["a", "b"])
    assert crossings(conn, "ARRAY[transport_line_id, ften_road_section_lines_id]") == {100: [7, 1]}


def test_files_that_cannot_be_the_roads_are_refused_by_cause(conn, tmp_path, script, caplog):
    geopandas.GeoSeries([shapely.Point(X, Y)], crs=3005).to_file(tmp_path / "points.gpkg")
    for layer in ("one", "two"):
        saved(tmp_path / "unnamed.gpkg", (100, {}), layer=layer)
    for path, cause in [
        (tmp_path / "points.gpkg", "must be lines"),
        (tmp_path / "unnamed.gpkg", "Which of these layers"),
        (saved(tmp_path / "elsewhere.gpkg", (90_000, {})), "No road crosses"),
    ]:
        with pytest.raises(UsageError, match=cause):
            build_crossings(conn, [path])
    printed = script("crossings_build.py", "--roads", tmp_path / "unnamed.gpkg", "--layer=one", conn=conn)
    assert printed.startswith("1 crossings: 1 taken for culverts")
    assert "WARNING" not in caplog.text


def test_only_the_roads_and_railways_of_an_openstreetmap_download_are_taken(tmp_path):
    def read(path):
        roads = read_roads([path], [], "EPSG:3005", shapely.box(X, Y - 99, X + 999, Y + 99), tmp_path)
        return roads[["structured_name_1", "road_class", "is_bridge"]].to_numpy().tolist()

    tags = {
        "creek": {"waterway": "stream"},
        "wires": {"other_tags": '"power"=>"line"'},
        "bored": {"highway": "primary", "other_tags": '"layer"=>"-1","tunnel"=>"yes"'},
        "span": {"highway": "primary", "other_tags": '"bridge"=>"yes"'},
        "old grade": {"highway": "track", "other_tags": '"railway"=>"abandoned"'},
        "main line": {"other_tags": '"railway"=>"rail"'},
    }
    path = saved(
        tmp_path / "osm.gpkg", *((9, {"name": name} | each) for name, each in tags.items()), layer="lines"
    )
    stop = geopandas.GeoDataFrame({"highway": ["bus_stop"]}, geometry=[shapely.Point(X, Y)], crs=3005)
    stop.to_file(path, layer="transport")
    assert read(path) == [
        ["span", "arterial", True],
        ["old grade", "resource", False],
        ["main line", "railway", False],
    ]

    old = geopandas.GeoDataFrame({"name": ["Chemin de la Côte"]}, geometry=[across(9)], crs=3005)
    old.to_file(tmp_path / "old.shp", encoding="cp1252")
    (tmp_path / "old.cpg").unlink()
    assert read(tmp_path / "old.shp") == [["Chemin de la Côte", "other", False]]


def test_each_earlier_id_goes_to_its_nearest_claimant_within_reach_and_to_no_other():
    rng = np.random.default_rng(3)
    for _ in range(50):
        points, earlier = rng.uniform(0, 60, (2, 12, 2))
        ids = meetings.inherited_ids(points, earlier, np.arange(1, 13))
        distance = np.hypot(*(points[:, None] - earlier[None]).transpose(2, 0, 1))
        claimed = ids[ids > 0] - 1
        assert len(set(claimed)) == len(claimed) and (distance[ids > 0, claimed] <= 10).all()
        held_at = np.full(12, np.inf)
        held_at[claimed] = distance[ids > 0, claimed]
        own = np.where(ids > 0, distance[np.arange(12), ids - 1], np.inf)
        assert not ((distance <= 10) & (distance < own[:, None]) & (distance < held_at[None])).any()


def test_the_bulkleys_roads_give_bcfishpass_own_crossings_with_their_ids(new_database, reference_url):
    inputs = reference_data("bulkley", "inputs")
    layers = ("transport_line", "ften_road_section_lines_svw", "gba_railway_tracks_sp")
    roads = [next(inputs.glob(f"*.{name}.parquet")) for name in layers]
    with db.connect(new_database(reference_url("bulkley"))) as conn:
        conn.execute("CREATE TABLE published AS TABLE bcfishpass.modelled_stream_crossings")
        built = build_crossings(conn, roads, replace=["all"])
        same = db.value(
            conn,
            "SELECT count(*) FROM published p JOIN bcfishpass.modelled_stream_crossings"
            " USING (modelled_crossing_id, modelled_crossing_type, linear_feature_id)",
        )
        new_on_a_road = db.value(
            conn,
            "SELECT count(*) FROM bcfishpass.modelled_stream_crossings c"
            " JOIN whse_forest_tenure.ften_road_section_lines_svw r ON r.objectid = c.ften_road_section_lines_id"
            " WHERE modelled_crossing_id > 100000000 AND ST_DWithin(c.geom, r.geom, 0.01)",
        )
    # Two of its 110 are 2 m apart, and become one. It lacks four, where roads come back into the basin's outline.
    assert (same, built.gone, built.new, new_on_a_road) == (109, 1, 4, 4)


def test_bare_roads_cross_an_imported_river_south_of_the_equator(new_database, tmp_path):
    river = shapely.LineString([(147.0, -42.0), (147.0, -42.1)])
    geopandas.GeoSeries([river], crs=4326).to_file(tmp_path / "river.shp")
    roads = [shapely.LineString([(146.99, latitude), (147.01, latitude)]) for latitude in (-42.025, -42.05)]
    geopandas.GeoSeries(roads, crs=4326).to_file(tmp_path / "roads.shp")
    with db.connect(new_database()) as conn:
        import_network(conn, tmp_path / "river.shp")
        build_crossings(conn, [tmp_path / "roads.shp"])
        # A tenth of a degree of latitude is 11,107 m there.
        assert sorted(crossings(conn)) == pytest.approx([11_107 / 2, 11_107 * 3 / 4], abs=2)
