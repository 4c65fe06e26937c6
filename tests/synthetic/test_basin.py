import numpy as np
import pandas as pd
import pytest
import shapely

from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.synthetic import ROOT_CODE, write_basin
from fishway.synthetic.skeleton import build_skeleton, cut_groups
from support import run_script


def read(basin, name):
    table = pd.read_parquet(basin.folder / f"{SOURCE_TABLES[name].qualified}.parquet")
    return table.assign(geom=shapely.from_wkb(table.geom.to_numpy())) if "geom" in table else table


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def vertices(geometry):
    return shapely.get_coordinates(geometry, include_z=True, include_m=True)


@pytest.fixture(scope="module", params=[(2000, 4, 1), (6001, 9, 2), (200, 1, 3)], ids=str)
def generated(request, tmp_path_factory):
    features, groups, seed = request.param
    basin = write_basin(tmp_path_factory.mktemp("basin"), features=features, groups=groups, seed=seed)
    streams = read(basin, "fwa_stream_networks_sp")
    assert (len(streams), streams.watershed_group_code.nunique()) == (features, groups)
    streams["bottom"] = [tuple(vertices(line)[0, :3]) for line in streams.geom]
    streams["top"] = [tuple(vertices(line)[-1, :3]) for line in streams.geom]
    return basin, streams


def main_flow_and_below(streams):
    """Each main-flow feature beside the one it flows into, found from geometry alone."""
    main = streams[streams.blue_line_key == streams.watershed_key]
    pairs = main.merge(main, left_on="bottom", right_on="top", suffixes=("", "_below"))
    assert len(pairs) == len(main) - 1
    return pairs


def test_streams_never_cross_and_never_run_uphill(generated):
    _, streams = generated
    assert shapely.STRtree(streams.geom).query(streams.geom, "crosses").size == 0
    assert all((np.diff(vertices(line)[:, 2]) >= 0).all() for line in streams.geom)


def test_measures_are_distances_from_the_mouth_of_each_line(generated):
    _, streams = generated
    assert streams.linear_feature_id.is_unique
    assert np.allclose(shapely.length(streams.geom), streams.length_metre)
    ends = np.array([vertices(line)[[0, -1], 3] for line in streams.geom])
    assert (ends == streams[["downstream_route_measure", "upstream_route_measure"]]).all(axis=None)
    pairs = main_flow_and_below(streams)
    expected = pairs.upstream_route_measure_below.where(pairs.blue_line_key == pairs.blue_line_key_below, 0)
    assert (pairs.downstream_route_measure == expected).all()


def test_codes_orders_and_magnitudes_follow_the_confluences(generated):
    _, streams = generated
    assert streams.wscode_ltree.str.fullmatch(ROOT_CODE + r"(\.\d{6})*").all()
    inflows = {}
    for row in main_flow_and_below(streams).itertuples():
        inflows.setdefault(row.linear_feature_id_below, []).append(row)
    for rows in inflows.values():
        (onward,) = (row for row in rows if row.blue_line_key == row.blue_line_key_below)
        codes = [row.wscode_ltree for row in rows if row is not onward]
        assert onward.wscode_ltree == onward.wscode_ltree_below
        assert onward.localcode_ltree == max(codes, default=onward.localcode_ltree_below)
        assert len(set(codes)) == len(codes)
        for code in codes:
            assert code.rpartition(".")[0] == onward.wscode_ltree
            assert code > onward.localcode_ltree_below
        orders = [row.stream_order for row in rows]
        assert onward.stream_order_below == max(orders) + (orders.count(max(orders)) > 1)
        assert onward.stream_magnitude_below == sum(row.stream_magnitude for row in rows)


def test_the_headwater_drains_through_the_dam_on_the_main_stem(generated):
    basin, streams = generated
    pairs = main_flow_and_below(streams)
    borders = pairs[pairs.watershed_group_code != pairs.watershed_group_code_below]
    assert sorted(zip(borders.watershed_group_code, borders.watershed_group_code_below, strict=True)) == list(
        basin.drains_into.items()
    )
    dam = read(basin, "dams").query("dam_use == 'Hydroelectricity'").geom.item()
    host = streams.iloc[shapely.distance(streams.geom.to_numpy(), dam).argmin()]
    assert (host.wscode_ltree, host.watershed_group_code) == (ROOT_CODE, basin.dam_group)
    if len(basin.groups) > 1:
        headwater = streams[streams.watershed_group_code == basin.headwater]
        assert (headwater.localcode_ltree >= host.localcode_ltree).all()
        assert basin.headwater not in basin.drains_into.values()


def test_the_default_basin_has_every_kind_of_feature_in_the_columns_that_the_model_reads(tmp_path):
    basin = write_basin(tmp_path)
    for path in tmp_path.glob("*.parquet"):
        table = read(basin, path.stem.partition(".")[2])
        assert len(table), path.name
        assert set(SOURCE_TABLES[path.stem.partition(".")[2]].columns) <= set(table)
    streams = read(basin, "fwa_stream_networks_sp")
    assert set(streams.edge_type) == {1000, 1050, 1100, 1200, 1250, 1425}
    assert read(basin, "fwa_lakes_poly").area_ha.max() > 200
    assert set(pd.read_csv(tmp_path / "parameters_habitat_method.csv").model) == {"cw", "mad"}
    assert streams.gnis_name.dropna().str.startswith("Synthetic").all()


def test_a_seed_always_gives_the_same_files_and_another_seed_gives_others(tmp_path):
    assert run_script("basin_generate.py", tmp_path / "a", "--features=400", "--seed=7").returncode == 0
    write_basin(tmp_path / "b", features=400, seed=7)
    write_basin(tmp_path / "c", features=400, seed=8)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_a_province_has_unequal_groups_in_long_chains():
    rng = np.random.default_rng(1)
    skeleton = build_skeleton(49_000, rng)
    groups = cut_groups(skeleton, 246, rng)
    sizes = [len(group) for group in groups]
    assert sum(sizes) == 49_000
    assert min(sizes) < 100 and 800 < max(sizes) <= 1000
    outlets = np.array([group[0] for group in groups])
    assert max(((outlets <= outlet) & (skeleton.end[outlets] > outlet)).sum() for outlet in outlets) >= 10


@pytest.mark.parametrize(
    "options", [{"groups": 0}, {"groups": 700}, {"features": 100}, {"features": 10**9}, {"seed": -1}], ids=str
)
def test_an_impossible_basin_is_refused_before_anything_is_written(tmp_path, options):
    with pytest.raises(UsageError):
        write_basin(tmp_path / "basin", **options)
    assert not (tmp_path / "basin").exists()


def test_a_folder_with_files_in_it_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="not an empty folder"):
        write_basin(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
