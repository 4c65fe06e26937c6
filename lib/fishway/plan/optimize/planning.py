"""The choice of repairs in an area of the model, as a problem for the solver."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fishway import db
from fishway.errors import UsageError
from fishway.files.terminal import some_of
from fishway.model.effects import is_blocking
from fishway.plan import crossing_table, ranking, reaches
from fishway.plan.area import Area, name_idle_side_channels, require_current
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions
from fishway.plan.estimates import Estimate
from fishway.plan.facts import CONFIRMED, Facts
from fishway.plan.gains import Measure, gains
from fishway.plan.optimize.baseline import as_sets
from fishway.plan.optimize.problem import Problem
from fishway.plan.places import as_stored, describe_crossings
from fishway.plan.targets import by_species_code, require_stage
from fishway.plan.unvisited import is_unvisited
from fishway.plan.user_sheets import BARRIERS
from fishway.table import Column, Mask, Table, is_in

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AreaProblem:
    """Crossings are barriers or not independently, so expected habitat follows from expected passabilities."""

    problem: Problem  # with each unvisited crossing passing fish by its chance
    all_are_barriers: Problem
    none_is: Problem
    for_status: Problem  # weighted km, and every barrier passes no fish
    barriers: Table  # the facts of each, `is_ignored`, and the `habitat` from it to the next
    reaches: Table  # of every stage
    facts: Facts
    sets: list[list[str]]  # the ranking's, to compare a plan with
    stale: list[str]  # groups that it rests on, stale or not modelled


def area_problem(
    conn: db.Connection,
    area: Area,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    stage: str = "either",
    weights: Mapping[str, float] | None = None,
    *,
    allow_stale: bool = False,
) -> AreaProblem:
    """The barriers with the area's habitat above them, wherever they stand, and any that are forced in or out.

    Args:
        stage: `spawning`, `rearing` or `either`.
        weights: By species. With them, each species' km are added up; without, stream counts once.
        allow_stale: Use what is stored of a group that is stale or not modelled, instead of refusing.
    """
    require_stage(stage)
    cfg, species, facts = area.cfg, area.species, Facts(conn, area, assumptions)
    weights = by_species_code(cfg, weights or {}, "weights")
    stale = require_current(area, allow_stale=allow_stale)
    with db.snapshot(conn):
        every_stage = reaches.read_reaches(conn, area)
        rows = every_stage.take(reaches.habitat_km(every_stage, species, stage) > 0)
        if not len(rows):
            raise UsageError(f"This area has no such habitat that {', '.join(species)} can reach.")
        forced_in = as_stored(conn, cfg, assumptions.forced_in)
        forced_out = as_stored(conn, cfg, assumptions.forced_out)
        named = describe_crossings(conn, cfg, [*forced_in, *forced_out, *facts.estimates])
        forced_in = _without_open_crossings(forced_in, named)
        tree, ids, fragment = reaches.barrier_tree(rows, {*forced_in, *forced_out} & set(named.id))
        BARRIERS.check(len(ids), "This area")
        barriers, sets = _with_habitat(facts, facts.of(ids.tolist()), every_stage, stage, weights)
    log.info("Only habitat in %s counts.", ", ".join(area.wsgs))
    name_idle_side_channels(conn, area)
    _call_out_idle_estimates(facts.estimates, named)

    is_below = ~area.holds(barriers)
    is_ignored = is_below & assumptions.ignore_below
    if is_below.any() and not assumptions.ignore_below:
        log.info("Barriers below the area, which the plan may repair too: %d.", is_below.sum())
    least, expected, most = _passabilities(facts, barriers, is_ignored)
    may_buy = barriers.can_repair & ((barriers.certainty == CONFIRMED) | (not assumptions.confirmed_only))
    cost = np.where(may_buy | is_in(ids, forced_in), barriers.cost, np.nan)

    def by_fragment(amounts: list[Column]) -> Column:
        # Rounded so that sums, and so ties between plans, are the same whatever the order of the rows.
        return np.column_stack([np.bincount(fragment, each, len(tree)) for each in amounts]).round(9)

    pass_alike = all(_is_alike(each) for each in (least, expected, most))
    targets = _targets(rows, species, stage, added_up=bool(weights), pass_alike=pass_alike)
    habitat, count = by_fragment(list(targets.values())), len(targets)
    problem = Problem(tree, ids, cost, expected[:, :count], habitat, dict.fromkeys(targets, 1.0))
    problem = problem.weighted(weights).forcing(forced_in, forced_out)
    return AreaProblem(
        problem=problem,
        all_are_barriers=replace(problem, passability=least[:, :count]),
        none_is=replace(problem, passability=most[:, :count]),
        for_status=replace(
            problem,
            passability=(is_ignored | barriers.is_natural)[:, None].astype(float),
            habitat=by_fragment([reaches.weighted_km(cfg, rows, species, stage)]),
            weights={"status": 1.0},
        ),
        barriers=barriers.assign(is_ignored=is_ignored),
        reaches=every_stage,
        facts=facts,
        sets=sets,
        stale=stale,
    )


def _with_habitat(
    facts: Facts, barriers: Table, rows: Table, stage: str, weights: Mapping[str, float]
) -> tuple[Table, list[list[str]]]:
    """The barriers with the habitat of `rows` that lies above each, and the sets that the ranking makes of them."""
    area, species = facts.area, facts.area.species
    if weights:
        to_add = {Measure((code,), stage, in_own_unit=True): weights.get(code, 1) for code in species}
    else:
        to_add = {Measure(tuple(species), stage, in_own_unit=True): 1}
    to_rank = ranking.rank_measures(species, stage)
    above = gains(area, rows, [*to_rank, *to_add, *crossing_table.fact_measures(species, stage).values()])
    habitat = sum(weight * above.km(measure, barriers.id)[0] for measure, weight in to_add.items())
    km = crossing_table.habitat_above(above, species, stage, barriers.id)
    ranked = ranking.rank_candidates(ranking.candidates(facts.conn, area, above), above, *to_rank)
    return barriers.assign(habitat=np.round(habitat, 4), **km), as_sets(ranked.set_id, ranked.id)


def _passabilities(facts: Facts, barriers: Table, is_ignored: Mask) -> tuple[Column, Column, Column]:
    """By barrier and species: if every unvisited crossing is a barrier, on average, and if none is."""
    least, is_own = facts.passabilities(barriers.id)
    least[is_ignored] = 1
    assumptions = facts.assumptions
    is_in_doubt = assumptions.default_passability is None or assumptions.chance_passable is not None
    is_unknown = is_unvisited(barriers)[:, None] & ~is_own & is_in_doubt
    expected = least + is_unknown * facts.chance.passable * (1 - least)
    return least, expected, np.where(is_unknown, 1, least)


def _targets(
    rows: Table, species: list[str], stage: str, *, added_up: bool, pass_alike: bool
) -> dict[str, Column]:
    """Each target's habitat in each reach."""
    if added_up:
        return {code: reaches.habitat_amount(rows, [code], stage) for code in species}
    if pass_alike:
        return {"+".join(species): reaches.habitat_amount(rows, species, stage)}
    log.info("Passabilities differ by species, so stream is shared equally among the species that use it.")
    return reaches.shared_amounts(rows, species, stage)


def _is_alike(passability: Column) -> bool:
    return bool((passability == passability[:, :1]).all())


def _without_open_crossings(forced_in: list[str], crossings: Table) -> list[str]:
    open_ids = set(crossings.id[~is_blocking(crossings.barrier_status)]) & set(forced_in)
    if open_ids:
        log.warning(
            "These are forced in, but are no barriers, so nothing is spent on them: %s.",
            some_of(sorted(open_ids)),
        )
    return [each for each in forced_in if each not in open_ids]


def _call_out_idle_estimates(estimates: Mapping[str, Estimate], crossings: Table) -> None:
    open_ids = crossings.id[~is_blocking(crossings.barrier_status)]
    for ids, fault in (
        (estimates.keys() - set(crossings.id), "crossings that the model lacks"),
        (estimates.keys() & set(open_ids), "crossings that are no barriers in the model, to no effect"),
    ):
        if ids:
            in_order = sorted(ids, key=lambda barrier: estimates[barrier].line)
            listed = some_of([f"{barrier} (line {estimates[barrier].line})" for barrier in in_order], 10)
            log.warning("The costs file lists %s: %s.", fault, listed)
