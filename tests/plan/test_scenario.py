import pytest

from fishway import db
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan import user_sheets
from fishway.plan.area import choose_area
from fishway.plan.assumptions import Assumptions
from fishway.plan.estimates import Estimate
from fishway.plan.optimize.planning import area_problem
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.optimize.solver import best_plan
from fishway.plan.scenario import run_scenario

FIXES = {
    "PSCIS": "INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)"
    " VALUES (%s::int, 'PASSABLE')",
    "MODELLED CROSSINGS": "INSERT INTO bcfishpass.user_modelled_crossing_fixes"
    " (modelled_crossing_id, structure) VALUES (%s::int - 1000000000, 'OBS')",
    "CABD": "UPDATE cabd.dams SET passability_status_code = 3 WHERE cabd_id = %s",
}
# Places on connected spawning where the gradient on one side is too steep, though the whole's is not.
CUTS_THAT_CHANGE_HABITAT = """
    SELECT blue_line_key, measure FROM fresh.streams_vw,
        generate_series(downstream_route_measure::int + 3, upstream_route_measure::int - 3, 10) AS measure,
        ST_Z(ST_GeometryN(ST_LocateAlong(geom, measure), 1)) AS z
    WHERE spawning_bt = 1 AND blue_line_key = watershed_key
        AND (z - ST_Z(ST_StartPoint(geom))) / (measure - downstream_route_measure) > 0.056
    ORDER BY measure - downstream_route_measure DESC LIMIT 1
"""


def connected_km(conn, column):
    return db.value(
        conn,
        f"SELECT coalesce(sum(length_metre), 0) / 1000 FROM fresh.streams_vw"
        f" WHERE {column} > 0 AND barriers_anthropogenic_dnstr IS NULL",
    )


def assert_same_as_a_rerun(outcome, url, cfg, *changes):
    with db.connect(url) as conn:
        before = {column: connected_km(conn, column) for column in cfg.habitat_columns}
        for statement, *parameters in changes:
            conn.execute(statement, parameters)
        assert "failed" not in {result.model for result in dispatch(url, cfg, ["all"], jobs=1)}
        for column in cfg.habitat_columns:
            stage, _, code = column.partition("_")
            change = outcome.as_dict()["species"][code][f"{stage}_connected_km"]["change"]
            assert change == pytest.approx(connected_km(conn, column) - before[column], abs=1e-5)
        rerun = run_scenario(conn, cfg, wsgs=outcome.wsgs)
    for subject, figures in rerun.before.items():
        assert outcome.after[subject] == pytest.approx(figures, abs=1e-5)


def test_fixes_in_several_groups_gain_what_a_rerun_with_them_gains(
    model, modelled_url, new_database, cfg, dam
):
    next_above = model.execute(
        "SELECT DISTINCT ON (crossing_source) aggregated_crossings_id, crossing_source"
        " FROM fresh.crossings_vw"
        " WHERE barrier_status IN ('BARRIER', 'POTENTIAL') AND barriers_anthropogenic_dnstr = %s"
        " ORDER BY crossing_source, bt_spawningrearing_km DESC NULLS LAST",
        [dam],
    ).fetchall()
    fixes = {dam: "CABD"} | dict(next_above)
    outcome = run_scenario(model, cfg, list(fixes))
    assert set(fixes.values()) == set(FIXES) and len(outcome.wsgs) > 1
    for name in ("either_connected_km", "either_status_pct", "dci_diadromous", "dci_potamodromous"):
        assert outcome.after["all"][name] > outcome.before["all"][name]
    model.close()
    assert_same_as_a_rerun(
        outcome, new_database(modelled_url), cfg, *((FIXES[s], id_) for id_, s in fixes.items())
    )


def test_added_barriers_lose_what_a_rerun_loses_even_where_the_cut_changes_habitat(
    model, modelled_url, new_database, cfg, dam
):
    main_stem = model.execute(
        "SELECT blue_line_key, downstream_route_measure::int + 700 FROM fresh.crossings"
        " WHERE aggregated_crossings_id = %s",
        [dam],
    ).fetchone()
    places = [main_stem, model.execute(CUTS_THAT_CHANGE_HABITAT).fetchone()]
    outcome = run_scenario(model, cfg, [dam], [f"{line}:{measure}" for line, measure in places])
    assert outcome.after["bt"]["spawning_total_km"] < outcome.before["bt"]["spawning_total_km"] - 0.002
    model.close()
    add = (
        "INSERT INTO bcfishpass.user_crossings_misc"
        " (user_crossing_misc_id, blue_line_key, downstream_route_measure, barrier_status)"
        " VALUES (%s, %s, %s, 'BARRIER')"
    )
    added = [(add, 9000 + number, *place) for number, place in enumerate(places)]
    assert_same_as_a_rerun(outcome, new_database(modelled_url), cfg, (FIXES["CABD"], dam), *added)


def test_status_counts_sockeye_rearing_and_coho_wetland_rearing_half_again(model, cfg):
    figures = run_scenario(model, cfg).before
    for code, extra in (("co", "edge_type = 1050"), ("sk", "true"), ("bt", "false")):
        status = db.value(
            model,
            "SELECT 100 * coalesce(sum(km) FILTER (WHERE barriers_anthropogenic_dnstr IS NULL), 0) / sum(km)"
            f" FROM fresh.streams_vw, LATERAL (SELECT length_metre * CASE WHEN rearing_{code} > 0 AND {extra}"
            f" THEN 1.5 ELSE 1 END AS km) w WHERE rearing_{code} > 0 OR spawning_{code} > 0",
        )
        assert figures[code]["either_status_pct"] == pytest.approx(status)
    assert figures["pk"]["rearing_status_pct"] is None


def test_a_fix_that_does_nothing_says_so_and_an_unknown_one_is_refused(model, cfg, caplog):
    bridge = db.value(
        model, "SELECT min(aggregated_crossings_id) FROM fresh.crossings WHERE barrier_status = 'PASSABLE'"
    )
    outcome = run_scenario(model, cfg, [bridge])
    assert outcome.after == outcome.before and "changes nothing" in caplog.text
    with pytest.raises(UsageError, match="has no crossing 404x"):
        run_scenario(model, cfg, [bridge, "404x"])


@pytest.mark.parametrize("above_the_dam", [False, True])
def test_a_plan_opens_what_a_scenario_with_its_repairs_opens(model, cfg, dam, above_the_dam):
    above = dam if above_the_dam else None
    planned = plan_repairs(model, cfg, above=above, budget=60, assumptions=Assumptions(10, 0))
    plan = planned.plan
    outcome = run_scenario(model, cfg, plan.repair, wsgs=["all"], above=above, assumptions=Assumptions(10))
    assert plan.habitat == pytest.approx(outcome.after["all"]["either_connected_km"])
    gain = plan.habitat - outcome.before["all"]["either_connected_km"]
    assert len(plan.repair) == 6 and planned.repairs.habitat.sum() == pytest.approx(gain, abs=1e-3)
    assert planned.reaches_opened(model).length_km.sum() == pytest.approx(gain)
    assert planned.summary["status"]["status_pct"] == pytest.approx(outcome.after["all"]["either_status_pct"])
    assert outcome.cost == plan.cost


def test_a_plan_for_a_headwater_must_deal_with_the_dam_below(model, cfg, basin, dam, caplog):
    area = choose_area(model, cfg, [basin.headwater])

    def plan(budget, **assumed):
        return best_plan(area_problem(model, area, Assumptions(10, 0, **assumed)).problem, budget)

    mended = plan(10)
    assert mended.repair == [dam] and plan(0, ignore_below=True).habitat == mended.habitat > 0
    assert plan(99, estimates={dam: Estimate(100, None), "gone": Estimate(1, None)}).habitat == 0
    assert "the model lacks: gone" in caplog.text
    assert plan(0, estimates={dam: Estimate(None, 0.25)}).habitat == pytest.approx(mended.habitat / 4)


def test_weights_add_up_each_species_habitat(model, cfg, dam):
    area = choose_area(model, cfg, species=["co", "bt"])
    problem = area_problem(model, area, Assumptions(1, 0), "spawning", {"co": 3, "bt": 0.5}).problem
    after = run_scenario(model, cfg, [dam]).after
    expected = 3 * after["co"]["spawning_connected_km"] + 0.5 * after["bt"]["spawning_connected_km"]
    assert problem.value(problem.mask([dam])) == pytest.approx(expected)


def test_weights_take_the_names_and_groups_that_species_do(model, cfg):
    def weights(text):
        area = choose_area(model, cfg, species=list(user_sheets.weights(text)))
        return area_problem(model, area, Assumptions(1), weights=user_sheets.weights(text)).problem.weights

    assert weights("Coho = 3 bull trout=0.5") == weights("co=3, bt:0.5") == {"co": 3, "bt": 0.5}
    assert weights("salmon=2") == dict.fromkeys(cfg.totals.species_groups["salmon"], 2)
    with pytest.raises(UsageError, match="two weights: 2 and 3"):
        weights("salmon=2,co=3")


def test_a_barrier_with_no_habitat_above_can_still_be_forced_in(model, cfg):
    idle = db.value(
        model,
        "SELECT min(aggregated_crossings_id) FROM fresh.crossings_vw"
        " WHERE bt_spawningrearing_km = 0 AND barrier_status = 'POTENTIAL'",
    )
    planned = area_problem(model, choose_area(model, cfg, species=["bt"]), Assumptions(1, forced_in=[idle]))
    assert best_plan(planned.problem, 1).repair == [idle]
