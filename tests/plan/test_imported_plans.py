"""Plans on networks other than the Atlas."""

import geopandas
import pyogrio
import pytest
import shapely

from fishway import db, paths
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan.assumptions import Assumptions
from fishway.plan.estimates import Estimate
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.ranking import rank_barriers
from fishway.plan.scenario import run_scenario
from fishway.sources.rivers import ImportOptions, import_network
from support import reference_data, scratch_database

# On the central meridian of UTM zone 55 south, where a metre on the map is 1.0004 on the ground.
CRS, EAST, NORTH, SCALE = 32755, 500_000, 5_300_000, 1 / 0.9996


@pytest.fixture(scope="module")
def generic():
    return load_config("generic")


def imported(conn, url, cfg, lines, barriers, **options):
    import_network(conn, lines, ImportOptions(barriers=barriers, **options), replace=True)
    assert {result.model for result in dispatch(url, cfg, ["all"], jobs=1)} == {"ran"}


@pytest.fixture(scope="module")
def tasmania(tmp_path_factory, generic):
    """A river of three lines of 2 km, worth 10, 20 and 40, with a barrier half way up each."""
    folder = tmp_path_factory.mktemp("tasmania")
    lines = [
        shapely.LineString([(EAST, NORTH + start + 2000), (EAST, NORTH + start)]) for start in (0, 2000, 4000)
    ]
    columns = {"Area_ha": [10, 20, 40], "note": ["a", "b", "c"]}
    geopandas.GeoDataFrame(columns, geometry=lines, crs=CRS).to_file(folder / "river.gpkg")
    low, middle, top = geopandas.points_from_xy(
        [EAST] * 3, [NORTH + at for at in (1000, 3000, 5000)], crs=CRS
    ).to_crs(4326)
    (folder / "barriers.csv").write_text(
        "id,longitude,latitude,passability,cost,kind\n"
        f"Mill Weir,{low.x},{low.y},0.5,100,weir\nC2,{middle.x},{middle.y},0.2,,culvert\nD3,{top.x},{top.y},,30,dam\n"
    )
    with scratch_database() as url, db.connect(url) as conn:
        imported(conn, url, generic, folder / "river.gpkg", folder / "barriers.csv")
        yield conn, middle


def test_partial_passability_counts_in_scenarios_and_plans_but_not_in_status(tasmania, generic):
    conn, _ = tasmania
    outcome = run_scenario(conn, generic, ["mill weir"])
    before, after = outcome.before["fish"], outcome.after["fish"]
    assert before["either_connected_km"] == pytest.approx((1 + 0.5 * 2 + 0.1 * 2) * SCALE, abs=1e-3)
    assert after["either_connected_km"] == pytest.approx((1 + 2 + 0.2 * 2) * SCALE, abs=1e-3)
    assert before["either_status_pct"] == pytest.approx(100 / 6, abs=0.01) and outcome.cost == 100
    assert before["dci_diadromous"] == pytest.approx(100 * 2.2 / 6, abs=0.01)
    pairs = 1 + 4 + 4 + 1 + 2 * (0.5 * 1 * 2 + 0.1 * 1 * 2 + 0.2 * 2 * 2)
    assert before["dci_potamodromous"] == pytest.approx(100 * pairs / 36, abs=0.01)
    plan = plan_repairs(conn, generic, budget=100).summary
    assert plan["repair"] == ["Mill Weir"] and plan["habitat"] == pytest.approx(after["either_connected_km"])


def test_no_rate_or_prior_of_british_columbia_applies_unless_it_is_asked_for(tasmania, generic):
    conn, _ = tasmania
    plan = plan_repairs(conn, generic, budget=1e9)
    assert plan.summary["wanting_cost"] == ["C2"] and plan.plan.cost == 130
    assert plan.summary["chance_passable"] == 0 and "$" not in str(plan)
    asked = plan_repairs(
        conn, generic, budget=1e9, assumptions=Assumptions(rates=paths.DATA_RAW / "rates.csv")
    )
    assert asked.plan.cost == 500_130


def test_a_column_of_the_lines_takes_the_place_of_length(tasmania, generic):
    conn, middle = tasmania
    added = run_scenario(
        conn, generic, ["Mill Weir", "C2", "D3"], [f"{middle.x},{middle.y + 0.0045}"], weight_by="area_HA"
    )
    assert added.before["fish"]["either_connected_km"] == pytest.approx(5 + 0.5 * 15 + 0.1 * 30, abs=0.01)
    assert added.after["fish"]["either_connected_km"] == pytest.approx(25, abs=0.05)
    assert "connected spawning Area_ha" in str(added)
    plan = plan_repairs(conn, generic, budget=30, weight_by="Area_ha")
    assert plan.plan.habitat == pytest.approx(15.5 + 0.1 * 20, abs=0.01)
    ranking = rank_barriers(conn, generic, weight_by="Area_ha").set_index("aggregated_crossings_id")
    assert list(ranking.loc["C2", ["gain_km", "gain_weighted_km"]]) == pytest.approx([2, 30], abs=0.01)
    for column, message in (("area", "no column area.*Area_ha"), ("note", 'note "a" is not a number')):
        with pytest.raises(UsageError, match=message):
            run_scenario(conn, generic, weight_by=column)


def test_places_utm_and_files_work_in_the_south_and_east(tasmania, generic, script, tmp_path):
    conn, middle = tasmania
    latitude = middle.y - 0.001
    for place in (f"{middle.x},{latitude}", f"{latitude}, {middle.x}"):
        script("barriers_rank.py", "--above", place, f"--out={tmp_path}/ranks.gpkg", conn=conn)
        points = pyogrio.read_dataframe(tmp_path / "ranks.gpkg", "ranking").set_index(
            "aggregated_crossings_id"
        )
        assert set(points.index) == {"C2", "D3"}
    utm = points.loc["C2", ["utm_zone", "utm_hemisphere", "utm_easting", "utm_northing"]]
    assert list(utm) == [55, "S", EAST, NORTH + 3000]
    assert points.to_crs(CRS).geometry["C2"].distance(shapely.Point(EAST, NORTH + 3000)) < 1


def test_falls_that_pass_some_fish_count_but_are_nothing_to_repair(tasmania, generic, new_database, tmp_path):
    _, middle = tasmania
    river = [shapely.LineString([(EAST, NORTH + 4000), (EAST, NORTH)])]
    geopandas.GeoDataFrame(geometry=river, crs=CRS).to_file(tmp_path / "river.gpkg")
    (tmp_path / "falls.csv").write_text(
        f"id,longitude,latitude,passability,kind\nF,{middle.x},{middle.y},0.5,waterfall\n"
    )
    with db.connect(url := new_database()) as conn:
        imported(conn, url, generic, tmp_path / "river.gpkg", tmp_path / "falls.csv")
        plan = plan_repairs(conn, generic, budget=9, assumptions=Assumptions(default_cost=1)).summary
        assert rank_barriers(conn, generic).empty
    assert plan["habitat"] == pytest.approx(3.5, abs=0.01) and plan["status"]["status_pct"] == 100
    assert plan["repair"] == plan["wanting_cost"] == []


def test_the_yamaskas_published_indices(database_url, generic, tmp_path):
    tree = reference_data("networks", "dci_yamaska", "expected_net.gpkg.zip")
    nodes = pyogrio.read_dataframe(tree, "net_nodes").to_crs(4326)
    barriers = nodes[nodes["type"] == "barrier"].assign(id=lambda rows: [f"B{row}" for row in rows.index])
    barriers[["id", "pass_1", "geometry"]].to_file(tmp_path / "barriers.gpkg")
    second = {barrier.id: Estimate(None, barrier.pass_2) for barrier in barriers.itertuples()}
    (outlet,) = nodes.geometry[nodes["type"] == "outlet"]
    with db.connect(database_url) as conn:
        options = {"layer": "net_edges", "passability": "pass_1", "outlets": ((outlet.x, outlet.y),)}
        imported(conn, database_url, generic, tree, tmp_path / "barriers.gpkg", **options)
        for estimates, published in (({}, [57.646853, 67.898718]), (second, [19.032949, 20.280831])):
            figures = run_scenario(conn, generic, assumptions=Assumptions(estimates=estimates)).before["fish"]
            indices = [figures["dci_potamodromous"], figures["dci_diadromous"]]
            assert indices == pytest.approx(published, abs=0.005)
