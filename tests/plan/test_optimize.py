import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from fishway.errors import UsageError
from fishway.plan.optimize import frontier
from fishway.plan.optimize.baseline import follow_ranking, ranked_sets
from fishway.plan.optimize.curve import budget_curve
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import best_plan, best_plans, cheapest_plan
from fishway.plan.tree import dci_diadromous, dci_potamodromous, tree_of
from fishway.table import objects

# The running example of Jesse O'Hanley's OptiPass manual: budget, repairs, target 1 alone, weights 3 : 1.
OPTIPASS = [
    (0, "", 1.238, 5.4906),
    (100, "E", 1.430, 6.3690),
    (200, "BC", 3.318, 14.2266),
    (300, "BCE", 3.510, 15.1050),
    (400, "AB", 5.285, 21.0840),
    (500, "ABCF", 8.520, 32.9360),
]


def problem_of(paths, cost, passability, habitat, ids=None):
    """`habitat` has a row for each path. The tree may hold fragments that no path ends in."""
    tree, ends = tree_of(paths)
    by_fragment = np.zeros((len(tree), len(habitat[0])))
    np.add.at(by_fragment, ends, habitat)
    ids = objects(ids or (f"b{number}" for number in range(len(cost))))
    weights = {str(target + 1): 1.0 for target in range(len(habitat[0]))}
    return Problem(tree, ids, np.array(cost, float), np.array(passability, float), by_fragment, weights)


@pytest.fixture
def optipass():
    return problem_of(
        [[0], [0, 1], [0, 1, 2], [0, 3], [0, 3, 4], [0, 3, 5]],
        [250, 120, 70, math.nan, 100, 50],
        [[0.4, 0.6], [0, 0], [0.3, 0.45], [0.5, 0.75], [0.2, 0.3], [0.1, 0.15]],
        [[2.1, 1.68], [0.9, 0.72], [4.3, 3.44], [1.7, 1.36], [1.2, 0.96], [0.5, 0.4]],
        "ABCDEF",
    )


def random_paths(random, count, reach):
    """Each barrier sits above one of the `reach` before it: 1 gives a chain, `count` a bush."""
    paths = []
    for barrier in range(count):
        below = random.integers(max(-1, barrier - reach), barrier)
        paths.append([*(paths[below] if below >= 0 else []), barrier])
    return paths


def random_case(seed, count, reach, targets=1, side_channels=0):
    random = np.random.default_rng(seed)
    paths = random_paths(random, count, reach)
    for path in paths[count - side_channels :]:
        paths.append([barrier for barrier in path if random.random() < 0.7])
    cost = np.where(random.random(count) < 0.1, np.nan, random.uniform(0, 100, count).round(seed % 3))
    passability = random.choice([0, 0, 0.1, 0.35, 0.5, 0.9, 1], (count, targets))
    habitat = random.lognormal(size=(len(paths), targets)) * (random.random((len(paths), 1)) < 0.8)
    return paths, cost, passability, habitat


def exhaustive(paths, cost, passability, habitat, weights):
    """The cost and habitat of every plan, straight from the definition."""
    plans = np.array(list(itertools.product([False, True], repeat=len(cost))))
    passing = np.where(plans[:, :, None], 1, passability)
    values = sum(passing[:, path].prod(axis=1) @ (habitat[row] * weights) for row, path in enumerate(paths))
    return plans, np.where(plans, cost, 0).sum(axis=1), values


@pytest.mark.parametrize(("budget", "repair", "alone", "weighted"), OPTIPASS)
def test_the_twelve_optipass_values_are_reproduced(optipass, budget, repair, alone, weighted):
    for weights, expected in [({"2": 0}, alone), ({"1": 3}, weighted)]:
        plan = best_plan(optipass.weighted(weights), budget)
        assert (plan.repair, plan.gap_pct) == (list(repair), 0)
        assert plan.habitat == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_plan_equals_exhaustive_search_on_random_trees(seed):
    targets, side_channels = [(1, 0), (3, 0), (1, 4), (2, 3), (1, 0)][seed % 5]
    case = random_case(seed, 11, [1, 2, 4, 11][seed % 4], targets, side_channels)
    weights = np.arange(1.0, targets + 1)
    problem = problem_of(*case).weighted({str(int(weight)): weight for weight in weights})
    _, costs, values = exhaustive(*case, weights)
    useful = costs[(values > values[0] + 1e-12) & ~np.isnan(costs)]
    assert problem.least_useful_budget() == (pytest.approx(useful.min()) if len(useful) else None)
    for plan in best_plans(problem, [0, 60, 150, 300, 2000]):
        assert plan.cost <= plan.budget
        assert plan.habitat == pytest.approx(values[costs <= plan.budget].max(), rel=1e-9)
        assert plan.gap_pct < 1e-5
        for spared in plan.repair:
            assert problem.value(problem.mask(set(plan.repair) - {spared})) < plan.habitat


@pytest.mark.parametrize("seed", range(12))
def test_the_cheapest_plan_for_a_goal_equals_exhaustive_search(seed):
    paths, cost, passability, habitat = random_case(seed, 10, [1, 3, 10][seed % 3], side_channels=seed % 4)
    case = paths, cost, 0 * passability, habitat
    _, costs, values = exhaustive(*case, 1)
    most = values[~np.isnan(costs)].max()
    for goal in (0, 0.3 * most, 0.8 * most, most):
        plan, gap_pct = cheapest_plan(problem_of(*case), goal)
        assert plan.cost == pytest.approx(np.nanmin(costs[values >= goal - 1e-9]))
        assert plan.habitat >= goal - 1e-9 and gap_pct < 1e-4
    assert cheapest_plan(problem_of(*case), most + 0.01) is None


def test_the_curve_steps_exactly_where_the_best_plan_does():
    paths = [[0], [0, 1], [2], [2, 3], [2, 4], [5]]
    cost, passability = np.array([37, 21, 58, 13.5, 44, 71]), np.array([[0.5], [0], [0], [0.5], [0], [0]])
    case = paths, cost, passability, np.array([[1], [4], [2], [3], [7], [5]])
    problem, (_, costs, values) = problem_of(*case), exhaustive(*case, 1)
    curve = budget_curve(problem, best_plan(problem, 100), ranked_sets(problem))
    for budget in costs[costs <= 200]:
        drawn = curve.habitat[curve.cost <= budget + 1e-9].iloc[-1]
        assert drawn == pytest.approx(values[costs <= budget].max())
    assert curve.habitat.nunique() > 3 and (curve.ranking <= curve.habitat + 1e-9).all()


def test_a_budget_that_just_misses_a_sum_of_costs_still_gets_the_best_plan():
    paths = [[0], [0, 1], [2], [2, 3], [2, 4], [5], [2, 4, 6]]
    cost = np.array([2.5, 250_000, 0, math.nan, 250_000, 1, 1_200_000])
    passability = np.array(
        [
            [0.01, 1, 1],
            [0.01, 0.9, 0.01],
            [0.9, 0.9, 0.01],
            [0.3, 0.3, 0.9],
            [0.9, 0.01, 1],
            [0.3, 0.9, 0],
            [0.3, 1, 0],
        ]
    )
    habitat = np.array(
        [[1.3764, 0, 1.8993], [0, 0, 1.6309], [0.0014, 0, 308.7939], [0, 0, 0.3541], [1283.5035, 0.2521, 0.0005],
         [0.0015, 0.0007, 9.981], [10.6598, 0.0004, 0]]
    )  # fmt: skip
    _, costs, values = exhaustive(paths, cost, passability, habitat, 1)
    plan = best_plan(problem_of(paths, cost, passability, habitat), 250_003.49)
    assert plan.habitat == pytest.approx(values[costs <= plan.budget].max())


@pytest.mark.parametrize("seed", [46, 154, 178, 273])
def test_a_budget_one_cent_short_of_millions_is_neither_overspent_nor_wasted(seed):
    random = np.random.default_rng(seed)
    shape = 8, random.integers(2, 4)
    paths = random_paths(random, 8, random.choice([2, 4, 8]))
    cost = random.choice([0, 1, 2.5, 500, 2500, 250_000, 1_200_000, 3e7, np.nan], 8)
    passability = random.choice([0, 0.01, 0.3, 0.9, 1], shape)
    habitat = (random.lognormal(0, 4, shape) * (random.random(shape) < 0.7)).round(4)
    budget = np.nansum(cost * (random.random(8) < 0.5)) - 0.01
    _, costs, values = exhaustive(paths, cost, passability, habitat, 1)
    plan = best_plan(problem_of(paths, cost, passability, habitat), budget)
    assert plan.cost <= budget and plan.habitat == pytest.approx(values[costs <= budget].max())


@pytest.mark.parametrize("seed", range(8))
def test_forced_barriers_are_in_or_out_and_the_rest_is_the_best_that_remains(seed):
    paths, cost, *rest = random_case(seed, 10, 4)
    case = paths, np.nan_to_num(cost, nan=5), *rest
    plans, costs, values = exhaustive(*case, 1)
    plan = best_plan(problem_of(*case).forcing(["b7"], ["b1"]), 200)
    assert "b7" in plan.repair and "b1" not in plan.repair
    assert plan.habitat == pytest.approx(values[(costs <= 200) & plans[:, 7] & ~plans[:, 1]].max())


@pytest.mark.parametrize(
    ("forced_in", "forced_out", "message"),
    [
        (["A", "B"], [], "forced in cost 370"),
        (["D"], [], "D cannot be forced in without a cost"),
        (["B"], ["B"], "both in and out"),
        ([], ["Z"], "Z is not one of these barriers"),
    ],
)
def test_impossible_forcing_is_refused(optipass, forced_in, forced_out, message):
    with pytest.raises(UsageError, match=message):
        best_plan(optipass.forcing(forced_in, forced_out), 300)


def test_the_budget_is_kept_to_the_cent_and_can_be_spent_to_the_cent():
    problem = problem_of([[0], [1]], [0.1, 0.2], [[0], [0]], [[1], [1]])
    assert best_plan(problem, 0.3).repair == ["b0", "b1"]
    dear = replace(problem, cost=np.array([5e7, 5e7 + 0.01]))
    assert len(best_plan(dear, 1e8).repair) == 1


@pytest.mark.parametrize("reach", [2, 2000])
def test_two_thousand_barriers_with_partial_passabilities_reach_the_gap(reach):
    paths, cost, passability, habitat = random_case(1, 2000, reach)
    problem = problem_of(paths, np.nan_to_num(cost, nan=50), passability, habitat)
    plan = best_plan(problem, 5000)
    assert plan.gap_pct <= 0.1 and plan.cost <= 5000
    assert plan.habitat > problem.value(follow_ranking(problem, ranked_sets(problem), 5000))


@pytest.mark.parametrize("limit", ["_PLANS_PER_BRANCH", "_PAIRS"])
def test_a_thinned_frontier_still_bounds_the_best_and_highs_finds_it(monkeypatch, limit):
    problem = problem_of(*random_case(2, 45, 45))
    exact = best_plan(problem, 900)
    monkeypatch.setattr(frontier, limit, 4)
    hurried = best_plan(problem, 900, seconds=0)
    assert hurried.habitat <= exact.habitat < hurried.bound
    assert best_plan(problem, 900).habitat == pytest.approx(exact.habitat)


def test_running_out_of_time_gives_a_plan_within_budget_and_says_so(caplog):
    plan = best_plan(problem_of(*random_case(3, 200, 20, targets=2)), 1500, seconds=0)
    assert plan.repair and plan.cost <= 1500 and plan.gap_pct > 0.1
    assert "Time ran out" in caplog.text


def test_working_down_the_ranking_buys_what_blocks_a_set_and_skips_what_does_not_fit(optipass):
    sets = [["C"], ["A"], ["D", "F"], ["E"]]
    assert list(optipass.ids[follow_ranking(optipass, sets, 250)]) == ["B", "C", "F"]
    assert list(optipass.ids[follow_ranking(optipass, [["A", "B", "C"], ["E"]], 400)]) == ["A", "B"]
    assert ranked_sets(optipass) == [["A", "B", "C"], ["D"], ["E"], ["F"]]


def test_dci_of_the_optipass_example(optipass):
    length = optipass.habitat[:, 0] + (np.arange(7) == 0)
    passability = optipass.passability[:, 0]
    assert dci_diadromous(optipass.tree, length, passability) == pytest.approx(19.128205, abs=1e-6)
    assert dci_potamodromous(optipass.tree, length, passability) == pytest.approx(28.692381, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_one_pass_dci_equals_the_pairwise_sum(seed):
    random = np.random.default_rng(seed)
    paths = [[], *random_paths(random, 30, 1 + 3 * seed)]
    length, passability = random.random(31), random.random(30) * (random.random(30) < 0.8)
    between = np.array([[passability[list(set(a) ^ set(b))].prod() for b in paths] for a in paths])
    share = length / length.sum()
    tree, _ = tree_of(paths)
    assert dci_diadromous(tree, length, passability) == pytest.approx(100 * between[0] @ share)
    assert dci_potamodromous(tree, length, passability) == pytest.approx(100 * share @ between @ share)
