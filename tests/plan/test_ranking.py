import openpyxl
import pandas as pd
import pyogrio
import pytest

from fishway import db
from fishway.errors import UsageError
from fishway.plan.area import choose_area
from fishway.plan.ranking import rank_barriers


def by_id(ranking, column):
    return dict(zip(ranking.aggregated_crossings_id, ranking[column], strict=True))


@pytest.mark.parametrize(("stage", "column"), [("either", "bt_spawningrearing"), ("spawning", "bt_spawning")])
def test_candidates_and_gains_agree_with_the_crossing_totals(model, cfg, stage, column):
    rows = model.execute(
        f"SELECT aggregated_crossings_id, {column}_km, {column}_belowupstrbarriers_km FROM fresh.crossings_vw"
        f" WHERE barrier_status IN ('BARRIER', 'POTENTIAL') AND {column}_km > 0"
    ).fetchall()
    ranking = rank_barriers(model, cfg, species=["BT"], stage=stage)
    assert len(rows) > 5
    assert by_id(ranking, "upstream_km") == pytest.approx({id_: km for id_, km, _ in rows}, abs=1e-3)
    assert by_id(ranking, "gain_km") == pytest.approx({id_: km for id_, _, km in rows}, abs=0.006)
    assert ranking.rank_combined.is_monotonic_increasing


def test_all_species_count_a_segment_once_with_its_largest_multiplier(model, cfg, dam):
    is_habitat = " OR ".join(f"{column} > 0" for column in cfg.habitat_columns)
    km, weighted = model.execute(
        "SELECT sum(length_metre) / 1000, sum(length_metre * CASE"
        " WHEN rearing_sk > 0 OR (rearing_co > 0 AND edge_type = 1050) THEN 1.5 ELSE 1 END) / 1000"
        f" FROM fresh.streams_vw WHERE ({is_habitat}) AND strpos(crossings_dnstr, %s) > 0",
        [dam],
    ).fetchone()
    ranking = rank_barriers(model, cfg)
    assert by_id(ranking, "upstream_km")[dam] == pytest.approx(km, abs=1e-3)
    assert by_id(ranking, "upstream_weighted_km")[dam] == pytest.approx(weighted, abs=1e-3) and weighted > km


def test_a_group_ranks_its_own_crossings_by_habitat_in_any_group(model, cfg, basin, dam):
    one, whole = rank_barriers(model, cfg, [basin.dam_group.lower()]), rank_barriers(model, cfg)
    assert set(one.watershed_group_code) == {basin.dam_group} != set(whole.watershed_group_code)
    assert by_id(one, "gain_km").items() <= by_id(whole, "gain_km").items() and dam in by_id(one, "gain_km")


def test_the_basin_above_a_point_is_the_same_however_the_point_is_named(model, cfg, dam):
    line, measure, longitude, latitude = model.execute(
        "SELECT blue_line_key, downstream_route_measure, ST_X(ST_Transform(geom, 4326)),"
        " ST_Y(ST_Transform(geom, 4326)) FROM fresh.crossings WHERE aggregated_crossings_id = %s",
        [dam],
    ).fetchone()
    above = model.execute(
        "SELECT aggregated_crossings_id FROM fresh.crossings_vw WHERE strpos(crossings_dnstr, %s) > 0", [dam]
    )
    ranked = set(rank_barriers(model, cfg).aggregated_crossings_id)
    expected = ranked & {dam, *(id_ for (id_,) in above)}
    assert 1 < len(expected) < len(ranked)
    for place in (dam.upper(), f"{line}:{measure}", f"{longitude}, {latitude}", f"{latitude} {longitude}"):
        ranking = rank_barriers(model, cfg, above=place)
        assert set(ranking.aggregated_crossings_id) == expected


def test_a_species_with_no_such_habitat_ranks_nothing(model, cfg):
    ranking = rank_barriers(model, cfg, species=["Pink"], stage="rearing")
    assert ranking.empty and {"gain_km", "set_id", "tier"} <= set(ranking.columns)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("nonesuch'; --", "is not the id of a crossing"),
        ("123456789.5000", "There is no segment"),
        ("9999999999:5", "has no modelled segment"),
        ("-139.5,49.1", "No modelled stream is within 500 m"),
        ("126.5,54.4", "far from British Columbia"),
    ],
)
def test_a_place_that_is_not_on_the_model_is_refused(model, cfg, place, message):
    with pytest.raises(UsageError, match=message):
        choose_area(model, cfg, above=place)


def test_unknown_species_or_stages_and_an_unmodelled_schema_are_refused(model, cfg):
    with pytest.raises(UsageError, match="Did you mean coho"):
        rank_barriers(model, cfg, species=["cohoe"])
    with pytest.raises(UsageError, match="Nothing is modelled in the schema other"):
        choose_area(model, cfg.in_schema("other"))
    with pytest.raises(UsageError, match="Nothing is modelled in the schema other"):
        rank_barriers(model, cfg.in_schema("other"))
    with pytest.raises(UsageError, match="not one of spawning"):
        rank_barriers(model, cfg, stage="adult")


def test_the_script_writes_each_format_and_says_what_is_stale_or_missing(
    new_database, modelled_url, basin, cfg, script, tmp_path, caplog
):
    url, name = new_database(modelled_url), '=HYPERLINK("x")'
    with db.connect(url) as conn:
        conn.execute("UPDATE fresh.crossings SET gnis_stream_name = %s", [name])
        conn.execute("DELETE FROM fresh.streams WHERE watershed_group_code = %s", [basin.headwater])
        conn.execute("DELETE FROM bcfishobs.observations WHERE watershed_group_code = %s", [basin.dam_group])
        with pytest.raises(UsageError, match=f"{basin.headwater} is missing: rows were deleted"):
            rank_barriers(conn, cfg, [basin.dam_group])
        files = [f"--out={tmp_path}/ranks.{suffix}" for suffix in ("csv", "gpkg", "xlsx")]
        printed = script("barriers_rank.py", "--top=1", "--allow-stale", *files, conn=conn)
    assert name in printed
    assert f"{basin.dam_group} is stale" in caplog.text and f"{basin.headwater} is missing" in caplog.text
    table, layer = (
        pd.read_csv(tmp_path / "ranks.csv"),
        pyogrio.read_dataframe(tmp_path / "ranks.gpkg", "ranking"),
    )
    sheet = openpyxl.load_workbook(tmp_path / "ranks.xlsx").active
    assert len(table) == len(layer) == sheet.max_row - 1 > len(printed.splitlines())
    assert basin.headwater in table.stale_groups[0] == layer.stale_groups[0]
    assert (table.stream_name[0], layer.stream_name[0]) == (f"'{name}", name)
    assert (sheet["E2"].value, sheet["E2"].data_type) == (name, "s")
