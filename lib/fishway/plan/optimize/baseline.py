"""What working down the ranking would buy: the yardstick for an optimal plan."""

from itertools import groupby

import numpy as np

from fishway.plan.optimize.problem import Problem, spendable
from fishway.plan.sets import rank_sets
from fishway.table import Column, Mask, Table


def follow_ranking(problem: Problem, sets: list[list[str]], budget: float) -> Mask:
    """The better of going a set at a time and a barrier at a time, so that the yardstick is a fair one."""
    singly = [[barrier] for members in sets for barrier in members]
    return max(_buy_in_turn(problem, sets, budget), _buy_in_turn(problem, singly, budget), key=problem.value)


def _buy_in_turn(problem: Problem, sets: list[list[str]], budget: float) -> Mask:
    """Buy each set in turn, with any impassable barriers below it, and skip those that do not fit."""
    index = {barrier: number for number, barrier in enumerate(problem.ids)}
    closed_below = _closed_below(problem)
    cost = np.where(problem.mask(problem.forced_in), 0, problem.cost).tolist()
    is_useful = (problem.passability < 1).any(axis=1) & ~np.isnan(problem.cost)
    bought: set[int] = set()
    left = spendable(budget) - problem.cost[problem.mask(problem.forced_in)].sum()
    for members in sets:
        needed: set[int] = set()
        price = 0.0
        for barrier in (index[id_] for id_ in members if id_ in index and is_useful[index[id_]]):
            while barrier >= 0 and barrier not in bought and barrier not in needed and price <= left:
                needed.add(barrier)
                price += cost[barrier]
                barrier = closed_below[barrier]
        if price <= left:
            bought |= needed
            left -= price
    return problem.mask([*problem.ids[list(bought)], *problem.forced_in])


def _closed_below(problem: Problem) -> list[int]:
    """For each barrier, the nearest one below it that passes no fish, or -1."""
    tree, is_closed = problem.tree, problem.passability.max(axis=1) == 0
    nearest = np.full(len(tree), -1)
    for fragment in range(1, len(tree)):
        barrier = tree.barrier[fragment]
        nearest[fragment] = barrier if is_closed[barrier] else nearest[tree.parent[fragment]]
    return nearest[tree.parent[tree.main_fragments(problem.habitat.sum(axis=1))]].tolist()


def ranked_sets(problem: Problem) -> list[list[str]]:
    """The ranking of a table that names no streams: at a fork, the branch with more habitat goes on."""
    tree, gain = problem.tree, problem.weighted_habitat.sum(axis=1)
    upstream = tree.upstream(gain)
    largest_branch = {tree.parent[fragment]: fragment for fragment in np.argsort(upstream, kind="stable")}
    line, below = np.arange(len(tree)), tree.depths() - 1
    for fragment in range(1, len(tree)):
        parent = tree.parent[fragment]
        if parent and largest_branch[parent] == fragment:
            line[fragment] = line[parent]
    ids = np.append(problem.ids, "")[tree.barrier]
    rows = Table(id=ids, line=line, measure=below, barriers_below=below, gain=gain, upstream=upstream)
    ranked = rank_sets(rows.take((below >= 0) & (upstream > 0)))
    return as_sets(ranked.set_id, ranked.id)


def as_sets(set_ids: Column, ids: Column) -> list[list[str]]:
    rows = zip(set_ids, ids, strict=True)
    return [[barrier for _, barrier in members] for _, members in groupby(rows, key=lambda row: row[0])]
