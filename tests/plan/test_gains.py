"""One figure for a crossing, whichever command, file or map gives it."""

import csv
import json
import re

import numpy as np
import pytest

from drawn import reach
from fishway.errors import UsageError
from fishway.plan.assumptions import Assumptions
from fishway.plan.crossing_table import crossing_facts
from fishway.plan.estimates import Estimate
from fishway.plan.explain import explain
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.ranking import rank_barriers
from fishway.plan.scenario import run_scenario
from fishway.plan.site_list import sites_to_assess
from fishway.publish.export import map_data
from fishway.publish.export.selection import snapshot
from fishway.report.area_sites import read_area_sites

START_POINTS = "crossings_sidechannel_upstream_startpoints"


def long_id(number):
    return str(1_000_000_000 + number)


def gains_of(ranking):
    return {row.aggregated_crossings_id: (row.gain_km, row.upstream_km) for row in ranking.itertuples()}


def random_basin(drawing, seed):
    """Returns where each stream joins its parent, the place of each barrier, and the ids of the fords."""
    random = np.random.default_rng(seed)
    river = drawing.river(reach(4000), reach(3000, group="MIDL"), reach(3000, group="UPPR"))
    drawing.presence[random.choice(["LOWR", "MIDL", "UPPR"])] = ["ch", "bt"]
    mouths, barriers, fords = {}, {}, []
    streams = [river]
    for at in random.choice(np.arange(500, 10_000, 1000), 5, replace=False).tolist():
        streams.append(drawing.tributary(river, at, reach(1000), reach(1000, random.choice([0.01, 0.08]))))
        mouths[streams[-1].key] = river.key, at
    for stream in streams:
        for at in random.choice(np.arange(130, stream.bounds[-1], 200), 3, replace=False).tolist():
            kind = random.choice(["culvert", "culvert", "culvert", "ford", "bridge", "falls"])
            if kind == "culvert":
                barriers[long_id(drawing.culvert(stream, at))] = stream.key, at
            elif kind == "ford":
                fords.append(str(drawing.assessment(stream, at, "UNKNOWN")))
            elif kind == "bridge":
                drawing.culvert(stream, at, "OBS")
            elif stream is not river:
                drawing.add("user_barriers_definite", stream, at, barrier_type="FALLS")
    for stream in streams[1:4]:
        drawing.known("CO", stream, 0, 2000, spawning=1)
    return mouths, barriers, fords


def by_walking_down(results, drawing, mouths, barriers):
    """Each barrier's coho km, up to the next barriers and in all, and the barriers below it."""

    def below(line, measure):
        here = sorted((at, id_) for id_, (key, at) in barriers.items() if key == line and at <= measure + 0.5)
        return [id_ for _, id_ in here[::-1]] + (below(*mouths[line]) if line in mouths else [])

    km = {}
    for segment in results.rows("SELECT * FROM {}.streams_vw WHERE access_co > 0"):
        is_present = "co" in drawing.presence.get(segment.watershed_group_code, ["co"])
        if is_present and max(segment.spawning_co, segment.rearing_co) > 0:
            for step, id_ in enumerate(below(segment.blue_line_key, segment.downstream_route_measure)):
                km[id_] = km.get(id_, 0) + np.array([step == 0, 1]) * segment.length_metre / 1000
    return km, {id_: below(*place)[1:] for id_, place in barriers.items()}


def exported(conn, cfg, folder, monkeypatch):
    """The map's crossings, its ranking for coho and the table of gains. Tiles take long and hold no km."""
    monkeypatch.setattr(map_data, "write_tiles", lambda *_: 0)
    with snapshot(conn, cfg, None, allow_stale=False) as taken:
        map_data.write_map_data(taken, [], folder)
    with (folder / "crossing_gains.csv").open() as file:
        table = [
            row for row in csv.DictReader(file) if (row["species_code"], row["stage"]) == ("co", "either")
        ]
    return (
        json.loads((folder / "map_crossings_0.json").read_text())["crossings"],
        json.loads((folder / "map_ranking_co.json").read_text())["barriers"],
        {row["aggregated_crossings_id"]: (float(row["gain_km"]), float(row["upstream_km"])) for row in table},
    )


def assert_all_agree(conn, cfg, expected, below, folder, monkeypatch):
    def same(found):
        return found.keys() == expected.keys() and all(
            np.allclose(found[k], expected[k], atol=0.006) for k in found
        )

    ranking = rank_barriers(conn, cfg, species=["co"])
    assert same(gains_of(ranking))
    assert list(ranking.barriers_anthropogenic_dnstr_count) == [len(below[k]) for k in gains_of(ranking)]

    crossings, map_ranking, table = exported(conn, cfg, folder, monkeypatch)
    assert same(table) and same({id_: crossings[id_]["km"]["co"][2::3] for id_ in expected})
    assert all(
        not any(each["km"].get("co", [])[:3]) for id_, each in crossings.items() if id_ not in expected
    )
    assert all(crossings[id_].get("below", []) == below[id_] for id_ in expected)
    assert [row["id"] for row in map_ranking] == list(ranking.aggregated_crossings_id)

    repairs = plan_repairs(conn, cfg, species=["co"], budget=99, assumptions=Assumptions(1)).repairs
    gains = {id_: km[0] for id_, km in expected.items()}
    assert dict(zip(repairs.aggregated_crossings_id, repairs.habitat, strict=True)) == pytest.approx(gains)

    assert same(gains_of(sites_to_assess(conn, cfg, species=["co"])))
    facts = crossing_facts(conn, cfg, species=["co"])
    assert same(gains_of(facts[facts.certainty.notna() & (facts.upstream_km > 0)]))

    deepest = max(expected, key=lambda id_: (len(below[id_]), id_))
    outcome = run_scenario(conn, cfg, [deepest, *below[deepest]], species=["co"]).as_dict()["species"]["co"]
    opened = sum(gains[id_] for id_ in (deepest, *below[deepest]))
    assert outcome["either_connected_km"]["change"] == pytest.approx(opened)
    told = re.search(
        r"co spawning or rearing: (\S+) km up to .*, (\S+) km", explain(conn, cfg, deepest, ["co"])
    )
    assert [float(km) for km in told.groups()] == pytest.approx(expected[deepest], abs=0.006)


@pytest.mark.parametrize("seed", range(2))
def test_every_command_and_file_gives_a_crossing_the_km_found_by_walking_downstream(
    drawing, cfg, seed, tmp_path, monkeypatch
):
    mouths, barriers, fords = random_basin(drawing, seed)
    results = drawing.run(bundle=cfg.name)
    expected, below = by_walking_down(results, drawing, mouths, barriers)
    assert len(expected) > 3 and fords
    assert_all_agree(drawing.conn, cfg, expected, below, tmp_path, monkeypatch)
    for row in results.crossings():
        if row.aggregated_crossings_id in barriers:
            stored = row.co_spawningrearing_belowupstrbarriers_km or 0, row.co_spawningrearing_km or 0
            assert stored == pytest.approx(expected.get(row.aggregated_crossings_id, (0, 0)), abs=0.006)


def test_a_barrier_on_a_side_channel_holds_back_what_lies_above_its_start_points(
    drawing, cfg, tmp_path, monkeypatch, caplog
):
    river = drawing.river(reach(6000))
    creek = drawing.tributary(river, 3000, reach(2000), reach(1000, group="UPPR"))
    drawing.tributary(river, 2000, reach(400))
    channel, other_channel = (drawing.side_channel(river, at, reach(500)) for at in (2500, 4500))
    railway, idle = drawing.culvert(channel, 100), long_id(drawing.culvert(other_channel, 100))
    lowest, upper = long_id(drawing.culvert(river, 1000)), long_id(drawing.culvert(creek, 1500))
    drawing.add(START_POINTS, creek, 0, aggregated_crossings_id=str(railway))
    drawing.run(bundle=cfg.name)
    conn, railway = drawing.conn, long_id(railway)
    expected = {lowest: (5 + 0.4 + 0.1 + 0.5, 9.4), railway: (0.4 + 1.5, 3.4), upper: (1.5, 1.5)}
    below = {lowest: [], railway: [lowest], upper: [railway, lowest]}
    with caplog.at_level("INFO", "fishway"):
        assert_all_agree(conn, cfg, expected, below, tmp_path, monkeypatch)
    assert caplog.text.count(f"which fish go round: 1 ({idle})") == 4

    assert set(gains_of(rank_barriers(conn, cfg, above=railway))) == {railway, upper}
    assert rank_barriers(conn, cfg, above=idle).empty

    def change(*fixes, add=()):
        outcome = run_scenario(conn, cfg, fixes, add, species=["co"], wsgs=["all"])
        return outcome.as_dict()["species"]["co"]["either_connected_km"]["change"]

    assert change(lowest, upper, idle) == pytest.approx(6) and f"{idle} is on a side channel" in caplog.text
    assert change(lowest, upper, add=[f"{river.key}:5000"]) == pytest.approx(5)
    assert change(lowest, railway, upper, add=[f"{creek.key}:500"]) == pytest.approx(6 + 0.4 + 0.5)


@pytest.fixture
def three_groups(drawing):
    """Culverts on the river in LOWR, on a creek in MIDL, and on a creek in UPPR."""
    river = drawing.river(reach(3000), reach(3000, group="MIDL"), reach(3000, group="UPPR"))
    creeks = [drawing.tributary(river, at, reach(1000)) for at in (4000, 7000)]
    numbers = [drawing.culvert(stream, 500) for stream in (river, *creeks)]
    return river, numbers


def test_only_groups_whose_habitat_counts_must_be_modelled(drawing, three_groups, cfg):
    conn, (river, (lower, middle, _)) = drawing.conn, three_groups
    drawing.run("MIDL", bundle=cfg.name)
    assert gains_of(rank_barriers(conn, cfg, ["MIDL"])) == {long_id(middle): (0.5, 0.5)}
    assert gains_of(rank_barriers(conn, cfg)) == {long_id(middle): (0.5, 0.5)}
    assert run_scenario(conn, cfg, [str(middle)]).wsgs == ["MIDL"]
    planned = plan_repairs(conn, cfg, ["MIDL"], budget=2, assumptions=Assumptions(1, forced_in=[str(middle)]))
    assert planned.plan.repair == [long_id(lower), long_id(middle)]

    drawing.rerun("LOWR", bundle=cfg.name)
    for_a_report = plan_repairs(conn, cfg, ["LOWR"], budget=1, assumptions=Assumptions(1))
    assert read_area_sites(conn, for_a_report, allow_stale=True).left_out == ["UPPR"]
    assert read_area_sites(conn, plan_repairs(conn, cfg, ["LOWR"], budget=0)).left_out == []
    for ask in (
        lambda: read_area_sites(conn, for_a_report),
        lambda: rank_barriers(conn, cfg, ["LOWR"]),
        lambda: run_scenario(conn, cfg, [str(lower)]),
        lambda: plan_repairs(conn, cfg, above=str(lower), budget=1),
        lambda: sites_to_assess(conn, cfg, ["LOWR"]),
    ):
        with pytest.raises(UsageError, match=r"UPPR is not modelled.\nRun `make dispatch WSGS=UPPR`"):
            ask()
    assert "not known:\n  UPPR is not modelled" in explain(conn, cfg, str(lower), ["co"])
    (row,) = rank_barriers(conn, cfg, ["LOWR"], allow_stale=True).itertuples()
    assert (row.gain_km, row.stale_groups, row.totals_missing_groups) == (6, "UPPR", "UPPR")

    drawing.presence["UPPR"] = ["bt"]
    drawing.run("LOWR", "MIDL", bundle=cfg.name)
    assert gains_of(rank_barriers(conn, cfg, ["LOWR"], ["co"])) == {long_id(lower): (6, 6.5)}
    drawing.add("user_barriers_definite", river, 200, barrier_type="FALLS")
    drawing.run("LOWR", bundle=cfg.name)
    assert rank_barriers(conn, cfg, ["LOWR"]).empty


def test_a_stale_group_is_refused_or_else_marked_in_every_output(
    drawing, three_groups, cfg, script, tmp_path
):
    conn, (river, (lower, *_)) = drawing.conn, three_groups
    drawing.run(bundle=cfg.name)
    conn.execute(
        "INSERT INTO bcfishpass.user_barriers_definite (barrier_type, blue_line_key, downstream_route_measure)"
        " VALUES ('FALLS', %s, 8000)",
        [river.key],
    )
    ranks, repairs, plot = (tmp_path / name for name in ("ranks.csv", "repairs.csv", "plot.svg"))
    commands = [
        ("barriers_rank.py", "--wsgs=LOWR", f"--out={ranks}"),
        ("scenario_run.py", f"--fix={lower}", f"--add={river.key}:6500"),
        ("barriers_optimize.py", "--budget=500000", f"--out={repairs}", f"--plot={plot}"),
    ]
    for command in commands:
        with pytest.raises(UsageError, match=r"(?s)UPPR is stale.*make dispatch WSGS=UPPR.*ALLOW_STALE=1"):
            script(*command, conn=conn)
        assert re.match("STALE: .*: UPPR", script(*command, "--allow-stale", conn=conn))
    for path in (ranks, repairs):
        assert [row["stale_groups"] for row in csv.DictReader(path.read_text().splitlines())] == ["UPPR"]
    assert "STALE" in plot.read_text()
    for command in (("scenario_run.py",), ("barriers_optimize.py", "--budget=1")):
        assert json.loads(script(*command, "--json", "--allow-stale", conn=conn))["stale_groups"] == ["UPPR"]
        assert "stale_groups" not in json.loads(script(*command, "--json", "--wsgs=LOWR", conn=conn))


def test_a_crossing_is_found_by_any_of_its_ids_unless_that_is_ambiguous(drawing, cfg, script, tmp_path):
    river = drawing.river(reach(4000))
    assessed, modelled = drawing.assessment(river, 1000), drawing.culvert(river, 1000)
    plain, shared = drawing.culvert(river, 2000), drawing.culvert(river, 3000)
    drawing.add("user_crossings_misc", river, 3500, user_crossing_misc_id=shared, barrier_status="BARRIER")
    drawing.run(bundle=cfg.name)
    conn, costs = drawing.conn, tmp_path / "costs.csv"
    for typed in (modelled, long_id(modelled)):
        assert f"Crossing {assessed} is BARRIER" in explain(conn, cfg, str(typed), ["co"])
    costs.write_text(f"id,cost\n{modelled},3\n{plain},4\n")
    command = ("barriers_optimize.py", "--budget=7", f"--costs={costs}", "--json")
    assert json.loads(script(*command, conn=conn))["repair"] == [long_id(plain), str(assessed)]
    assert json.loads(script(*command, f"--force-out={plain}", conn=conn))["repair"] == [str(assessed)]
    with pytest.raises(UsageError, match=f"could be {long_id(shared)} or 12"):
        run_scenario(conn, cfg, [str(shared)])
    costs.write_text(f"id,cost\n{plain},3\n{long_id(plain)},4\n")
    with pytest.raises(UsageError, match="lines 2 and 3: both are for crossing"):
        script(*command, conn=conn)


def test_each_species_passes_a_barrier_by_its_own_column(drawing, cfg, script, tmp_path):
    river = drawing.river(reach(3000))
    culvert, costs = drawing.culvert(river, 1000), tmp_path / "costs.csv"
    drawing.run(bundle=cfg.name)
    costs.write_text(f"id,passability,Passability coho,passability_salmon\n{culvert},0.1,1,50%\n")

    def connected(*options):
        printed = script(
            "barriers_optimize.py", "--budget=0", f"--costs={costs}", "--json", *options, conn=drawing.conn
        )
        return json.loads(printed)["habitat_before"]

    assert [connected(f"--species={code}") for code in ("co", "ch", "bt")] == [3, 2, 1.2]
    assert connected("--weights=co=2,bt=1") == 2 * 3 + 1.2
    assert connected("--species=co,bt") == (3 + 1.2) / 2


def test_a_dry_run_writes_nothing_and_no_output_lands_on_a_users_file(
    drawing, cfg, script, tmp_path, monkeypatch
):
    drawing.culvert(drawing.river(reach(3000)), 1000)
    drawing.run(bundle=cfg.name)
    monkeypatch.setenv("LOG_DIR", str(tmp_path))
    conn, notes, costs = drawing.conn, tmp_path / "notes.csv", tmp_path / "costs.csv"
    commands = [
        ("barriers_rank.py", f"--out={notes}"),
        ("barriers_optimize.py", "--budget=1e6", f"--out={notes}"),
    ]
    for command in commands:
        assert "2.00" in script(*command, "--dry-run", conn=conn) and not list(tmp_path.iterdir())
    for command in commands:
        notes.write_text("my notes")
        with pytest.raises(UsageError, match="REPLACE=all"):
            script(*command, conn=conn)
        assert notes.read_text() == "my notes"
    script(*commands[0], "--replace=all", conn=conn)
    assert "gain_km" in notes.read_text()
    costs.write_text("id,cost\n")
    for option in ("--costs", "--table"):
        target = f"--out={costs}" if option == "--costs" else f"--plot={tmp_path}/table.svg"
        source = costs if option == "--costs" else costs.rename(tmp_path / "table.svg")
        with pytest.raises(UsageError, match="input"):
            script("barriers_optimize.py", "--budget=1", option, source, target, "--replace=all", conn=conn)
        assert source.read_text() == "id,cost\n"


def test_a_users_own_point_that_labels_is_planned_around_and_one_that_closes_is_explained(drawing, cfg):
    river = drawing.river(reach(4000))
    for source, effect, at in (("weir", "labels", 1000), ("warm", "closes", 3000)):
        drawing.add("user_barrier_points", river, at, barrier_source=source, barrier_id="a", effect=effect)
    drawing.run(bundle=cfg.name)
    conn = drawing.conn
    fixed = run_scenario(conn, cfg, ["weir:A"], species=["co"])
    assert [figures["co"]["either_connected_km"] for figures in (fixed.before, fixed.after)] == [1, 3]
    added = run_scenario(conn, cfg, ["weir:a"], [f"{river.key}:2500"], species=["co"])
    assert added.after["co"]["either_connected_km"] == 2.5
    assumptions = Assumptions(1000, estimates={"weir:a": Estimate(7, None)})
    (repair,) = plan_repairs(conn, cfg, budget=10, assumptions=assumptions).repairs.itertuples()
    assert (repair.aggregated_crossings_id, repair.watershed_group_code, repair.habitat) == (
        "WEIR:a",
        "LOWR",
        2,
    )
    told = explain(conn, cfg, f"{river.key}:3500", ["co"])
    assert "Closed by WARM:a" in told and "WEIR:a in LOWR: BARRIER" in told
    with pytest.raises(UsageError, match="has no crossing warm:a"):
        run_scenario(conn, cfg, ["warm:a"])


def test_explain_says_why_known_habitat_is_in_no_plan_and_that_a_group_is_for_access_only(drawing, cfg):
    river = drawing.river(reach(3000))
    drawing.add("user_barriers_definite", river, 1000, barrier_type="FALLS")
    drawing.known("CO", river, 0, 3000, spawning=1)
    drawing.presence["LOWR"] = ["co"]
    drawing.run(bundle=cfg.name)
    told = explain(drawing.conn, cfg, f"{river.key}:2000")
    assert "Plans do not count it, since the fish cannot get here" in told and "(bt)" not in told
    drawing.conn.execute("UPDATE bcfishpass.parameters_habitat_method SET model = NULL")
    with pytest.raises(UsageError, match="make dispatch WSGS=LOWR`"):
        explain(drawing.conn, cfg, f"{river.key}:500")
    drawing.rerun(bundle=cfg.name)
    assert "run for access only" in explain(drawing.conn, cfg, f"{river.key}:500")
