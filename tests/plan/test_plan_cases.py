"""Small inputs, kept beside the reference datasets, that each invite one kind of wrong plan."""

import json

import pytest

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan.estimates import read_estimates
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.places import as_stored
from fishway.plan.ranking import rank_barriers
from fishway.plan.scenario import run_scenario
from fishway.sources.load import load_sources
from support import reference_case, reference_data, run_script


def known_habitat():
    return reference_data("bulkley", "inputs", "overrides", "user_habitat_classification.csv")


@pytest.fixture
def bulkley_with(new_database, reference_url, cfg):
    def modelled(*paths):
        url = new_database(reference_url("bulkley"))
        with db.connect(url) as conn:
            load_sources(conn, list(paths))
        dispatch(url, cfg, ["BULK"], jobs=1)
        return db.connect(url)

    return modelled


def test_fords_of_unknown_status_are_not_ranked(bulkley_with, cfg):
    with bulkley_with(reference_case("ford_ranked_first")) as conn:
        assert db.value(conn, "SELECT count(*) FROM fresh.crossings WHERE stream_crossing_id > 900000") == 2
        ranking = rank_barriers(conn, cfg, ["BULK"], ["co"])
    assert ranking.aggregated_crossings_id[0] == "1090000096"
    assert not {"900202", "900203"} & set(ranking.aggregated_crossings_id)
    watson = ranking[ranking.stream_name == "Watson Creek"]
    assert watson.set_gain_weighted_km.iloc[0] == pytest.approx(11.287, abs=5e-4)


def test_known_habitat_above_a_falls_gains_nothing(bulkley_with, cfg):
    with bulkley_with(known_habitat(), reference_case("habitat_behind_falls")) as conn:
        closed = conn.execute(
            "SELECT aggregated_crossings_id FROM fresh.crossings_vw WHERE blue_line_key = 360878058"
            " AND downstream_route_measure > 2000 AND barrier_status <> 'PASSABLE'"
        )
        above_the_falls = [id_ for (id_,) in closed]
        ranking = rank_barriers(conn, cfg, ["BULK"], ["co"], stage="spawning")
        outcome = run_scenario(conn, cfg, above_the_falls, species=["co"])
    assert above_the_falls and not set(above_the_falls) & set(ranking.aggregated_crossings_id)
    assert outcome.after == outcome.before
    assert outcome.before["co"]["either_connected_km"] == pytest.approx(56.54, abs=0.005)


def test_cesford_creek_lies_behind_the_side_channel_barrier_that_its_start_points_name(
    new_database, reference_url, cfg, caplog
):
    with db.connect(new_database(reference_url("bulkley"))) as conn:
        load_sources(conn, [reference_case("side_channel_startpoints")])
        assert "1090000001" not in set(rank_barriers(conn, cfg).aggregated_crossings_id)
        # This dataset has no assessments, so the railway's crossing is there under another id.
        assert "crossings that the model lacks: 198090" in caplog.text
        conn.execute(
            "UPDATE bcfishpass.crossings_sidechannel_upstream_startpoints"
            " SET aggregated_crossings_id = '1090000001' WHERE aggregated_crossings_id = '198090'"
        )
        ranking = rank_barriers(conn, cfg, species=["co"]).set_index("aggregated_crossings_id")
        behind = db.value(
            conn,
            "SELECT sum(length_metre) / 1000 FROM fresh.streams_vw s WHERE greatest(spawning_co, rearing_co) > 0"
            " AND (s.wscode <@ ANY (SELECT wscode FROM fresh.streams_vw WHERE blue_line_key IN (360746107, 360765936))"
            " OR EXISTS (SELECT FROM fresh.crossings c WHERE aggregated_crossings_id = '1090000001'"
            " AND c.blue_line_key = s.blue_line_key AND c.downstream_route_measure <= s.downstream_route_measure + 1))",
        )
    assert behind > 1 and ranking.upstream_km["1090000001"] == pytest.approx(behind, abs=1e-3)


def test_two_million_buys_no_highway_crossing_after_the_field_season(new_database, reference_url, cfg):
    url = new_database(reference_url("bulkley"))
    with db.connect(url) as conn:
        load_sources(conn, [reference_data("field")], replace=["all"])
        dispatch(url, cfg, ["BULK"], jobs=1)
        plan = plan_repairs(conn, cfg, species=["co"], budget=2e6)
        ranking = rank_barriers(conn, cfg, species=["co"]).set_index("aggregated_crossings_id")
        by_old_ids = run_scenario(conn, cfg, ["1800355", "1801122", "90000103", "1090000103"], species=["co"])
        # Only a tracking list has Watson Creek's PSCIS id.
        assert as_stored(conn, cfg, ["197974", "123770"]) == ["1090000076", "123770"]
    assert len(plan.repairs) and "Highway" not in set(plan.repairs.road_class)
    if_barriers = plan.summary["range"]["all_are_barriers"]
    assert if_barriers["habitat"] - if_barriers["habitat_before"] == pytest.approx(7, abs=1)
    assert plan.summary["finished"] == ["197912"]
    assert [(fix.id, fix.cost) for fix in by_old_ids.repairs] == [("197975", 500_000), ("197976", 11_250_000)]
    assert (
        ranking.cost_source["197975"] == "your tracking list" and "measured" in ranking.cost_source["197976"]
    )
    assert list(ranking.certainty[["197975", "197976"]]) == ["confirmed", "assess first"]


def test_a_passability_for_coho_alone_is_used(reference_url, script):
    costs = reference_case("costs_passability_by_species", "costs.csv")
    options = ["--budget=0", "--species=co", "--stage=spawning", f"--costs={costs}", "--json"]
    with db.connect(reference_url("bulkley")) as conn:
        plan = json.loads(script("barriers_optimize.py", *options, conn=conn))
        certain = json.loads(script("barriers_optimize.py", *options, "--passability=0", conn=conn))
    assert certain["habitat_before"] == pytest.approx(60.95, abs=0.005)
    assert (
        plan["range"]["all_are_barriers"]["habitat_before"]
        == certain["habitat_before"]
        < plan["habitat_before"]
    )


def test_a_barrier_with_no_project_is_not_repaired_for_nothing(script):
    table = reference_case("no_project_is_free", "barriers.csv")
    plan = json.loads(script("barriers_optimize.py", "--table", table, "--budget=100", "--json"))
    assert (plan["repair"], plan["habitat"]) == (["gate2"], 3)


def test_costs_that_are_formulas_with_no_saved_value_are_refused_by_cell(cfg):
    with pytest.raises(UsageError, match=r"(?s)[B-Z]2.*formula|formula.*[B-Z]2"):
        read_estimates(reference_case("costs_formulas", "costs.xlsx"), cfg)


def test_the_stored_totals_and_the_ranking_agree_where_codes_are_malformed(reference_url, cfg):
    with db.connect(reference_url("cascade")) as conn:
        ranking = rank_barriers(conn, cfg, species=["co"]).set_index("aggregated_crossings_id")
        stored = conn.execute(
            "SELECT aggregated_crossings_id, co_spawningrearing_belowupstrbarriers_km, co_spawningrearing_km"
            " FROM fresh.crossings_vw WHERE barrier_status IN ('BARRIER', 'POTENTIAL') AND co_spawningrearing_km > 0"
        ).fetchall()
    assert {id_: gain for id_, gain, _ in stored} == pytest.approx(dict(ranking.gain_km), abs=0.006)
    assert {id_: total for id_, _, total in stored} == pytest.approx(dict(ranking.upstream_km), abs=0.006)
    assert [ranking.gain_km.get(id_, 0) for id_ in ("500345", "1090000417")] == pytest.approx(
        [3.58, 0], abs=0.005
    )


def test_a_ranking_waits_for_a_stale_group_upstream(new_database, reference_url):
    cfg, url = load_config("bcfishpass"), new_database(reference_url("cascade"))
    with db.connect(url) as conn:
        load_sources(conn, [reference_case("rank_stale_upstream")])
        with pytest.raises(UsageError, match=r"(?s)UPPR is stale.*make dispatch WSGS=\S*UPPR"):
            rank_barriers(conn, load_config(), ["LOWR"], ["co"])
        dispatch(url, cfg, ["all"], jobs=1, replace=True)
        ranking = rank_barriers(conn, cfg, ["LOWR"], ["co"]).set_index("aggregated_crossings_id")
    assert ranking.upstream_km["500303"] == pytest.approx(509.89, abs=0.005)


def test_explain_speaks_of_a_species_with_an_accent_in_an_ascii_locale(new_database, reference_url):
    bundle, url = reference_case("explain_ascii_locale", "bundle"), new_database(reference_url("bulkley"))
    dispatch(url, load_config(str(bundle)), ["BULK"], jobs=1)
    locale = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    options = ["1090000103", "--species=co", f"--config={bundle}"]
    result = run_script("segment_explain.py", *options, DATABASE_URL=url, **locale)
    assert result.returncode == 0 and "Saumon argent" in result.stdout and "km in all" in result.stdout
