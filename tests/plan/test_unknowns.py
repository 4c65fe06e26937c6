"""Plans and lists of sites, where some crossings have been visited and some have not."""

import itertools
import json
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pyogrio
import pytest

from drawn import reach
from fishway.errors import UsageError
from fishway.plan.assumptions import Assumptions
from fishway.plan.estimates import Estimate
from fishway.plan.filters import Filters
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.ranking import rank_barriers
from fishway.plan.scenario import run_scenario
from fishway.plan.site_list import sites_to_assess


def long_id(number):
    return str(1_000_000_000 + number)


def random_tree(drawing, random):
    """Seven barriers on a river and two creeks: each one's way down, its km, and those that are unvisited."""
    river = drawing.river(reach(6000))
    creeks = {at: drawing.tributary(river, at, reach(2000)) for at in (2000, 4000)}
    places = [(0, at) for at in range(250, 6000, 500)] + [
        (mouth, at) for mouth in creeks for at in (300, 900)
    ]
    chosen = sorted(places[row] for row in random.choice(len(places), 7, replace=False))
    ids, unvisited = {}, []
    for number, (mouth, at) in enumerate(chosen):
        stream = creeks.get(mouth, river)
        if number % 3 == random.integers(3):
            ids[mouth, at] = str(drawing.assessment(stream, at))
        else:
            ids[mouth, at] = long_id(drawing.culvert(stream, at))
            unvisited.append(ids[mouth, at])

    def below(mouth, at):
        here = {id_ for (line, measure), id_ in ids.items() if line == mouth and measure <= at}
        return here | (below(0, mouth) if mouth else set())

    pieces = [below(0, at) for at in range(25, 6000, 50)]
    pieces += [below(mouth, at) for mouth in creeks for at in range(25, 2000, 50)]
    return list(ids.values()), unvisited, lambda passable: 0.05 * sum(piece <= passable for piece in pieces)


def subsets(items):
    return [set(each) for size in range(len(items) + 1) for each in itertools.combinations(items, size)]


@pytest.mark.parametrize("seed", range(2))
def test_expected_habitat_equals_enumeration_of_every_outcome_and_every_plan(drawing, cfg, seed):
    random = np.random.default_rng(seed)
    ids, unvisited, connected = random_tree(drawing, random)
    drawing.run(bundle=cfg.name)
    cost, chance = (
        dict(zip(ids, random.integers(1, 9, len(ids)).tolist(), strict=True)),
        [0.5, 0.3][seed],
    )
    km = {frozenset(each): connected(each) for each in subsets(ids)}

    def expected(repairs):
        return sum(
            chance ** len(open_)
            * (1 - chance) ** (len(unvisited) - len(open_))
            * km[frozenset(repairs | open_)]
            for open_ in subsets(unvisited)
        )

    def price(repairs):
        return sum(map(cost.get, repairs))

    def planned(confirmed_only=False, **aim):
        estimates = {id_: Estimate(amount, None) for id_, amount in cost.items()}
        assumed = Assumptions(
            estimates=estimates, chance_passable=chance if seed else None, confirmed_only=confirmed_only
        )
        return plan_repairs(drawing.conn, cfg, species=["bt"], assumptions=assumed, **aim).summary

    assert 0 < len(unvisited) < len(ids)
    for confirmed_only, budget in ((False, 6), (False, 15), (True, 15)):
        plan = planned(confirmed_only, budget=budget)
        repairs = set(plan["repair"])
        plans = subsets([id_ for id_ in ids if not (confirmed_only and id_ in unvisited)])
        assert repairs in plans and plan["cost"] == price(repairs) <= budget
        assert plan["habitat"] == pytest.approx(expected(repairs))
        assert plan["habitat"] == pytest.approx(
            max(expected(each) for each in plans if price(each) <= budget)
        )
        assert plan["habitat_before"] == pytest.approx(expected(set()))
        assert plan["range"]["all_are_barriers"]["habitat"] == pytest.approx(connected(repairs))
        assert plan["range"]["none_is"]["habitat"] == pytest.approx(connected(repairs | set(unvisited)))
        assert set(plan["assess_first"]["repair"]) == repairs & set(unvisited)
        assert set(plan["confirmed"]["repair"]) == repairs - set(unvisited)

    plan = planned(goal_pct=75)
    assert plan["cost"] == min(price(each) for each in km if km[each] >= 7.5 - 1e-9)
    assert plan["status"]["total_km"] == pytest.approx(10) and plan["status"]["status_pct"] >= 75


@pytest.mark.parametrize(
    ("assessed", "chance", "source"), [(29, 0.5, "a prior"), (30, 0.2, "6 of 30 assessed")]
)
def test_enough_assessments_take_the_place_of_the_prior(drawing, cfg, assessed, chance, source):
    river = drawing.river(reach(9000))
    drawing.culvert(river, 500)
    drawing.assessment(river, 8900, "PASSABLE", "REMEDIATED")
    for number in range(assessed):
        drawing.assessment(river, 1500 + 200 * number, "PASSABLE" if number % 5 == 4 else "BARRIER")
    drawing.run(bundle=cfg.name)
    plan = plan_repairs(drawing.conn, cfg, species=["bt"], budget=0)
    assert plan.summary["habitat"] == pytest.approx(0.5 + chance * 1.0) and source in str(plan)


@pytest.fixture
def season(drawing):
    """river ─1─ A ─1─ B ─4─ assessed ─1─ D ─1─ dam ─2─, and a narrow creek below A with C, 0.6 km from its top."""
    river = drawing.river(reach(10_000, name="=Big & <Wide>"))
    creek = drawing.tributary(river, 500, reach(1000, width=1.6, order=2))
    names = {name: drawing.culvert(river, at) for name, at in (("A", 1000), ("B", 2000), ("D", 7000))}
    names["C"] = drawing.culvert(creek, 400)
    drawing.culvert(river, 3000, "OBS")
    drawing.observe("BT", creek, 800)
    others = {
        "assessed": str(drawing.assessment(river, 6000, road_name="Highway 16")),
        "dam": drawing.dam(river, 8000),
    }
    return {name: long_id(number) for name, number in names.items()} | others


def test_sites_go_by_the_habitat_up_to_the_next_known_barriers_and_can_be_filtered(
    drawing, cfg, season, script, tmp_path
):
    drawing.run(bundle=cfg.name)
    conn, name_of = drawing.conn, {id_: name for name, id_ in season.items()}

    def named(frame):
        return [name_of[id_] for id_ in frame.aggregated_crossings_id]

    sites = sites_to_assess(conn, cfg, species=["bt"])
    assert dict(zip(named(sites), sites.settles_km, strict=True)) == {"A": 5, "B": 4, "D": 1, "C": 0.6}
    assert named(sites) == list("ABDC") and list(sites.barriers_below) == [0, 1, 3, 0]
    stored = conn.execute(
        "SELECT modelled_crossing_id::text, utm_zone, utm_easting, utm_northing FROM fresh.crossings_vw"
        " WHERE aggregated_crossings_id = %s",
        [season["A"]],
    ).fetchone()
    assert tuple(sites.loc[0, ["reference", "utm_zone", "utm_easting", "utm_northing"]]) == stored
    for filters, kept in [
        (Filters(fish_seen=True), "C"),
        (Filters(access="modelled"), "ABD"),
        (Filters(min_width=2, max_below=1), "AB"),
        (Filters(min_order=3, max_above=1), "D"),
        (Filters(min_gentle_km=8.5), "A"),
        (Filters(min_lake_wetland_ha=1), ""),
    ]:
        assert named(sites_to_assess(conn, cfg, species=["bt"], filters=filters)) == list(kept)
    assert named(rank_barriers(conn, cfg, filters=Filters(status=["assessed"]))) == ["assessed"]
    with pytest.raises(UsageError, match="Did you mean UNVISITED"):
        rank_barriers(conn, cfg, filters=Filters(status=["unvisted"]))

    files = [f"--out={tmp_path}/sites.{suffix}" for suffix in ("gpx", "kml", "gpkg", "xlsx")]
    assert "10N 310409" in script("sites_list.py", "--species=bt", "--min-width=2", *files, conn=conn)
    references = list(sites.reference[:3])
    for suffix, tag in (("gpx", "wpt"), ("kml", "Placemark")):
        points = ElementTree.parse(tmp_path / f"sites.{suffix}").findall(f".//{{*}}{tag}")
        assert [point.find("{*}name").text for point in points] == references
    assert list(pyogrio.read_dataframe(tmp_path / "sites.gpkg", layer="sites").reference) == references
    sheet = openpyxl.load_workbook(tmp_path / "sites.xlsx")["sites"]
    assert [cell.value for cell in sheet["B"]] == ["Crew's reference", *references]

    conn.execute("DELETE FROM fresh.crossings_totals")
    with pytest.raises(UsageError, match="make dispatch WSGS=LOWR"):
        sites_to_assess(conn, cfg, filters=Filters(min_gentle_km=1))


def test_costs_are_the_users_own_or_else_by_rates_and_a_dam_with_none_is_never_bought(
    drawing, cfg, season, script, tmp_path
):
    drawing.run(bundle=cfg.name)
    conn, rates, ranks = drawing.conn, tmp_path / "rates.csv", tmp_path / "ranks.xlsx"

    def planned(*options):
        return json.loads(script("barriers_optimize.py", "--species=bt", "--json", *options, conn=conn))

    plan = planned("--budget=1e9")
    costs = {each["id"]: each["cost"] for each in plan["repairs"]}
    assert costs == {season[name]: 500_000 for name in "ABCD"} | {season["assessed"]: 5_200_000}
    assert plan["wanting_cost"] == [season["dam"]] and all(
        "typical" in r["cost_source"] for r in plan["repairs"]
    )
    assert planned("--budget=1e9", "--confirmed")["also_assess"] == [season[name] for name in "ABD"]
    with pytest.raises(UsageError, match=f"gives 81.8% of 11.00 km. With no cost: {season['dam']}"):
        planned("--goal=90")

    rates.write_text("name,value\nunvisited:other,1000\n")
    assert planned("--budget=4000", f"--rates={rates}")["cost"] == 3000
    fixes = run_scenario(conn, cfg, [season["A"], season["dam"]]).as_dict()["cost"]
    assert fixes["total"] == 500_000 and fixes["fixes"][1]["cost"] is None

    script("barriers_rank.py", f"--out={ranks}", conn=conn)
    book = openpyxl.load_workbook(ranks)
    headings = [cell.value for cell in book["ranking"][1]]
    for row in book["ranking"].iter_rows(min_row=2):
        if row[headings.index("Crossing")].value == season["dam"]:
            row[headings.index("Cost")].value = 7
    book.save(ranks)
    with_dam = planned("--budget=1e9", f"--costs={ranks}")
    assert with_dam["cost"] == plan["cost"] + 7 and with_dam["habitat_before"] == plan["habitat_before"]
    assert {each["cost_source"] for each in with_dam["repairs"]} == {"your costs file"}


def test_tracking_lists_give_costs_and_rule_barriers_out(drawing, cfg, season):
    conn = drawing.conn
    for name, status, reason, cost in [
        ("A", "NON-ACTIONABLE", None, 5),
        ("C", "EXCLUDED", "NO KEY HABITAT", None),
        ("dam", "DATA DEFICIENT", None, 70),
    ]:
        drawing.add(
            "user_tracked_structures",
            aggregated_crossings_id=season[name],
            tracking_status=status,
            exclusion_reason=reason,
            cost=cost,
        )
    drawing.presence["LOWR"] = ["bt", "co"]
    drawing.run(bundle=cfg.name)
    ranking = rank_barriers(conn, cfg).set_index("aggregated_crossings_id")
    assert season["C"] not in {*ranking.index, *sites_to_assess(conn, cfg).aggregated_crossings_id}
    assert not ranking.can_repair[season["A"]] and ranking.cost[season["dam"]] == 70
    bought = plan_repairs(conn, cfg, budget=1e9).plan.repair
    assert not {season["A"], season["C"]} & set(bought)
    nothing = str(plan_repairs(conn, cfg, budget=1, assumptions=Assumptions(default_passability=0)))
    assert nothing.startswith("Bull trout, Coho, spawning or rearing") and "No budget would open" in nothing


def test_fish_cannot_swim_between_rivers_that_have_separate_outlets(drawing, cfg):
    for wscode, length in (("400", 3000), ("910.100000", 2000), ("910.200000", 1000)):
        river = drawing.river(reach(length), wscode=wscode)
    drawing.culvert(river, 400)
    drawing.run(bundle=cfg.name)
    figures = run_scenario(drawing.conn, cfg, species=["bt"]).before["bt"]
    assert figures["dci_potamodromous"] == pytest.approx(100 * (3**2 + 2**2 + 0.4**2 + 0.6**2) / 6**2)
    assert figures["dci_diadromous"] == pytest.approx(100 * 5.4 / 6)
