"""The choice of repairs in an area of the model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fishway import db
from fishway.errors import UsageError
from fishway.files.terminal import marked_stale, some_of
from fishway.plan import ranking, reaches
from fishway.plan.area import Area, name_idle_side_channels, require_current
from fishway.plan.gains import Measure, gains
from fishway.plan.optimize.baseline import as_sets
from fishway.plan.optimize.costs import Estimate
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan
from fishway.plan.optimize.user_sheets import BARRIERS, CONSEQUENCE
from fishway.plan.places import BLOCKING, as_stored, describe_crossings
from fishway.plan.targets import by_species_code
from fishway.table import Column, Table, is_in, lookup, objects

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assumptions:
    """Costs, passabilities and choices already made, by any id. Barriers with no estimate take the defaults."""

    default_cost: float
    default_passability: float = 0
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    ignore_below: bool = False
    forced_in: Sequence[str] = ()
    forced_out: Sequence[str] = ()


@dataclass(frozen=True)
class AreaProblem:
    problem: Problem
    barriers: Table  # a description of each of its barriers, with the habitat from it to the next
    sets: list[list[str]]  # the ranking's, to compare a plan with
    stale: list[str]  # groups that it rests on, stale or not modelled

    def repairs(self, plan: Plan) -> pd.DataFrame:
        """The plan's repairs from downstream up."""
        problem, tree = self.problem, self.problem.tree
        depth = tree.depths()[tree.main_fragments(problem.weighted_habitat.sum(axis=1))]
        passability = dict(zip(problem.weights, problem.passability.T, strict=True))
        if _is_alike(problem.passability):
            passabilities = {"passability": problem.passability[:, 0]}
        else:
            passabilities = {f"passability_{code}": column for code, column in passability.items()}
        rows = self.barriers.assign(cost=problem.cost, depth=depth, **passabilities)
        rows = rows.take(lookup(objects(plan.repair), rows.id)).sort("depth", "id")
        columns = rows.select(
            *("id", "watershed_group_code", "stream_name", "structure_name", "crossing_source"),
            *("crossing_feature_type", "barrier_status", "cost", "cost_source", *passabilities, "habitat"),
            *("longitude", "latitude"),
        )
        frame = pd.DataFrame(columns.columns).rename(columns={"id": "aggregated_crossings_id"})
        return marked_stale(frame, self.stale)


def area_problem(
    conn: db.Connection,
    area: Area,
    assumptions: Assumptions,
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
    cfg, species = area.cfg, area.species
    weights = by_species_code(cfg, weights or {}, "weights")
    stale = require_current(area, allow_stale=allow_stale)
    to_rank = ranking.rank_measures(species, stage)
    to_add = (
        {Measure((code,), stage): weights.get(code, 1) for code in species} if weights else {to_rank[0]: 1}
    )
    with db.snapshot(conn):
        rows = reaches.read_reaches(conn, area)
        rows = rows.take(reaches.habitat_km(rows, species, stage) > 0)
        if not len(rows):
            raise UsageError(f"This area has no such habitat that {', '.join(species)} can reach.")
        estimates = _by_stored_id(conn, area, assumptions.estimates)
        forced_in, forced_out = (
            as_stored(conn, cfg, ids) for ids in (assumptions.forced_in, assumptions.forced_out)
        )
        named = describe_crossings(conn, cfg, [*forced_in, *forced_out, *estimates])
        tree, ids, fragment = reaches.barrier_tree(rows, {*forced_in, *forced_out} & set(named.id))
        BARRIERS.check(len(ids), "This area")
        barriers = Table(id=ids).left_join(describe_crossings(conn, cfg, ids.tolist()), "id")
        above = gains(area, rows, [*to_rank, *to_add])
        ranked = ranking.rank_candidates(ranking.candidates(conn, area, above), above, *to_rank)
    log.info("Only habitat in %s counts.", ", ".join(area.wsgs))
    name_idle_side_channels(conn, area)
    _call_out_idle_estimates(estimates, named)

    given = [estimates.get(barrier, Estimate(None, None)) for barrier in ids]
    cost, passability = _costs(given, assumptions), _passabilities(given, assumptions, species)
    is_below = ~area.holds(barriers)
    if assumptions.ignore_below:
        passability[is_below] = 1
    elif is_below.any():
        log.info("Barriers below the area, which the plan may repair too: %d.", is_below.sum())

    targets = _target_km(rows, species, stage, added_up=bool(weights), pass_alike=_is_alike(passability))
    habitat = np.column_stack([np.bincount(fragment, km, len(tree)) for km in targets.values()])
    # Sums come out the same whatever the order of the rows, so that ties between plans do too.
    problem = Problem(
        tree, ids, cost, passability[:, : len(targets)], habitat.round(9), dict.fromkeys(targets, 1.0)
    )
    barriers = barriers.assign(
        cost_source=objects("default" if each.cost is None else "file" for each in given),
        habitat=np.round(sum(weight * above.km(measure, ids)[0] for measure, weight in to_add.items()), 4),
    )
    problem = problem.weighted(weights).forcing(forced_in, forced_out)
    return AreaProblem(problem, barriers, as_sets(ranked.set_id, ranked.id), stale)


def _target_km(
    rows: Table, species: list[str], stage: str, *, added_up: bool, pass_alike: bool
) -> dict[str, Column]:
    """Each target's km in each reach."""
    together = reaches.habitat_km(rows, species, stage)
    if pass_alike and not added_up:
        return {"+".join(species): together}
    each = {code: reaches.habitat_km(rows, [code], stage) for code in species}
    if added_up:
        return each
    log.info("Passabilities differ by species, so stream is shared equally among the species that use it.")
    users = np.count_nonzero(list(each.values()), axis=0)
    return {code: km / users for code, km in each.items()}


def _is_alike(passability: Column) -> bool:
    return bool((passability == passability[:, :1]).all())


def _costs(given: list[Estimate], assumptions: Assumptions) -> Column:
    cost = np.array([assumptions.default_cost if each.cost is None else each.cost for each in given], float)
    if defaults := sum(each.cost is None for each in given):
        amount = f"{assumptions.default_cost:,.10g}"
        log.info("%d of %d barriers have the default cost of %s.", defaults, len(given), amount)
    if np.isnan(cost).any():
        log.info("Barriers that the costs file rules out: %d.", np.isnan(cost).sum())
    return cost


def _passabilities(given: list[Estimate], assumptions: Assumptions, species: list[str]) -> Column:
    """A row for each barrier, and a column for each species."""
    shares = np.empty((len(given), len(species)))
    for row, each in enumerate(given):
        otherwise = assumptions.default_passability if each.passability is None else each.passability
        shares[row] = [each.by_species.get(code, otherwise) for code in species]
    return shares


def _by_stored_id(conn: db.Connection, area: Area, estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
    by_id: dict[str, Estimate] = {}
    for barrier, estimate in zip(as_stored(conn, area.cfg, estimates), estimates.values(), strict=True):
        if barrier in by_id:
            raise UsageError(
                f"The costs file, lines {by_id[barrier].line} and {estimate.line}: both are for crossing "
                f"{barrier}. Keep one. {CONSEQUENCE}"
            )
        by_id[barrier] = estimate
    return by_id


def _call_out_idle_estimates(estimates: Mapping[str, Estimate], crossings: Table) -> None:
    open_ids = crossings.id[~is_in(crossings.barrier_status, BLOCKING)]
    for ids, fault in (
        (estimates.keys() - set(crossings.id), "crossings that the model lacks"),
        (estimates.keys() & set(open_ids), "crossings that are no barriers in the model, to no effect"),
    ):
        if ids:
            in_order = sorted(ids, key=lambda barrier: estimates[barrier].line)
            listed = some_of([f"{barrier} (line {estimates[barrier].line})" for barrier in in_order], 10)
            log.warning("The costs file lists %s: %s.", fault, listed)
