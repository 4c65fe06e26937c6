"""What working down the ranking would buy: the yardstick for an optimal plan."""

from itertools import groupby

import numpy as np

from fishway.plan.problem import Problem, spendable
from fishway.plan.sets import rank_sets
from fishway.table import Column, Mask, Table


def follow_ranking(problem: Problem, sets: list[list[str]], budget: float) -> Mask:
    """The better of going a set at a time and a barrier at a time, so that the yardstick is a fair one."""
    singly = [[barrier] for members in sets for barrier in members]
    return max(_buy_in_turn(problem, sets, budget), _buy_in_turn(problem, singly, budget), key=problem.value)


def _buy_in_turn(problem: Problem, sets: list[list[str]], budget: float) -> Mask:
    """Buy each set in turn, with any impassable barriers below it, and skip those that do not fit."""
    tree = problem.tree
    index = {barrier: number for number, barrier in enumerate(problem.ids)}
    fragment_of = tree.main_fragments(problem.habitat.sum(axis=1))
    is_closed = problem.passability.max(axis=1) == 0
    is_useful = (problem.passability < 1).any(axis=1) & ~np.isnan(problem.cost)
    repaired = problem.mask(problem.forced_in)
    left = spendable(budget) - problem.cost[repaired].sum()
    for members in sets:
        wanted = {index[barrier] for barrier in members if barrier in index and is_useful[index[barrier]]}
        fragment = fragment_of[max(wanted, key=fragment_of.__getitem__)] if wanted else 0
        while fragment:
            if is_closed[tree.barrier[fragment]]:
                wanted.add(tree.barrier[fragment])
            fragment = tree.parent[fragment]
        needed = [barrier for barrier in wanted if not repaired[barrier]]
        if (cost := problem.cost[needed].sum()) <= left:
            repaired[needed] = True
            left -= cost
    return repaired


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
