"""The choice of repairs in an area of the model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.plan import reaches
from fishway.plan.area import Area
from fishway.plan.baseline import as_sets
from fishway.plan.files import BARRIERS, Estimate
from fishway.plan.optimize import Plan
from fishway.plan.places import as_stored, describe_crossings
from fishway.plan.problem import Problem
from fishway.plan.ranking import rank_area
from fishway.table import Table, is_in, lookup, objects

log = logging.getLogger(__name__)

_SHOWN = 5


@dataclass(frozen=True)
class Assumptions:
    """Costs and passabilities. Barriers without an estimate take the defaults."""

    default_cost: float
    default_passability: float = 0
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    ignore_below: bool = False


def area_problem(
    conn: db.Connection,
    cfg: Config,
    area: Area,
    assumptions: Assumptions,
    species: Sequence[str] | None = None,
    stage: str = "either",
    weights: Mapping[str, float] | None = None,
    including: Sequence[str] = (),
) -> tuple[Problem, Table, list[list[str]]]:
    """The problem, a description of each of its barriers, and the ranking's sets to compare a plan with.

    Its barriers are those with the area's habitat above them, wherever they stand, and any `including`.
    With `weights`, each species is a target. Without, the one target is stream that any of them uses.
    """
    weights = _by_species_code(cfg, weights or {})
    species = reaches.chosen_species(cfg, species or list(weights))
    with db.snapshot(conn):
        codes = reaches.habitat_columns(cfg, species)
        rows = reaches.read_reaches(conn, cfg, area.wsgs, codes, by_position=area.outlet is not None)
        rows = rows.take(area.holds(rows) & (reaches.habitat_km(rows, species, stage) > 0))
        if not len(rows):
            raise UsageError(f"This area has no such habitat for {', '.join(species)}.")
        listed = as_stored(conn, cfg, assumptions.estimates)
        estimates = dict(zip(listed, assumptions.estimates.values(), strict=True))
        named = describe_crossings(conn, cfg, [*including, *estimates])
        tree, ids, fragment = reaches.barrier_tree(rows, set(including) & set(named.id))
        BARRIERS.check(len(ids), "This area")
        barriers = Table(id=ids).left_join(describe_crossings(conn, cfg, ids.tolist()), "id")
        ranking = rank_area(conn, cfg, area, species, stage)
    _call_out_idle_estimates(estimates, named)
    log.info("Only habitat in %s counts.", ", ".join(area.wsgs))

    given = [estimates.get(barrier, Estimate(None, None)) for barrier in ids]
    cost = np.array([assumptions.default_cost if each.cost is None else each.cost for each in given], float)
    passability = np.array(
        [assumptions.default_passability if each.passability is None else each.passability for each in given],
        float,
    )
    is_below = ~area.holds(barriers)
    if assumptions.ignore_below:
        passability[is_below] = 1
    elif is_below.any():
        log.info("Barriers below the area, which the plan may repair too: %d.", is_below.sum())

    targets = {code: [code] for code in species} if weights else {"+".join(species): species}
    habitat = np.column_stack(
        [
            np.bincount(fragment, reaches.habitat_km(rows, codes, stage), len(tree))
            for codes in targets.values()
        ]
    )
    # Sums come out the same whatever the order of the rows, so that ties between plans do too.
    by_target = np.repeat(passability[:, None], len(targets), axis=1)
    problem = Problem(tree, ids, cost, by_target, habitat.round(9), dict.fromkeys(targets, 1.0))
    cost_source = objects("default" if each.cost is None else "file" for each in given)
    if defaults := sum(each.cost is None for each in given):
        log.info(
            "%d of %d barriers have the default cost of %s.",
            defaults,
            len(ids),
            f"{assumptions.default_cost:,.10g}",
        )
    if np.isnan(cost).any():
        log.info("Barriers that a blank cost rules out: %d.", np.isnan(cost).sum())
    sets = as_sets(ranking.set_id.to_numpy(), ranking.aggregated_crossings_id.to_numpy())
    return problem.weighted(weights), barriers.assign(cost_source=cost_source), sets


def _by_species_code(cfg: Config, weights: Mapping[str, float]) -> dict[str, float]:
    """A weight may be given to a species by its code or name, or to a group of species."""
    by_code: dict[str, float] = {}
    for name, weight in weights.items():
        for code in reaches.chosen_species(cfg, [name]):
            if by_code.setdefault(code, weight) != weight:
                raise UsageError(
                    f"{cfg.species[code].name} has two weights: {by_code[code]:g} and {weight:g}."
                )
    return by_code


def _call_out_idle_estimates(estimates: Mapping[str, Estimate], crossings: Table) -> None:
    open_ids = crossings.id[~is_in(crossings.barrier_status, ("BARRIER", "POTENTIAL"))]
    partial = {barrier for barrier, estimate in estimates.items() if estimate.passability not in (None, 1)}
    for ids, fault in (
        (estimates.keys() - set(crossings.id), "lists crossings that the model lacks"),
        (partial & set(open_ids), "gives a passability, to no effect, where the model has no barrier"),
    ):
        if ids:
            more = f" and {len(ids) - _SHOWN} more" if len(ids) > _SHOWN else ""
            log.warning("The costs file %s: %s%s.", fault, ", ".join(sorted(ids)[:_SHOWN]), more)


def repairs_table(problem: Problem, barriers: Table, plan: Plan) -> pd.DataFrame:
    """The plan's repairs from downstream up, each with the habitat from it to the next barriers."""
    tree, habitat = problem.tree, problem.weighted_habitat.sum(axis=1)
    rows = barriers.assign(
        cost=problem.cost,
        passability=problem.passability[:, 0],
        habitat=np.bincount(tree.barrier[1:], habitat[1:], len(barriers)).round(4),
        depth=tree.depths()[tree.main_fragments(habitat)],
    )
    rows = rows.take(lookup(objects(plan.repair), rows.id)).sort("depth", "id")
    columns = rows.select(
        *("id", "watershed_group_code", "stream_name", "structure_name", "crossing_source"),
        *("crossing_feature_type", "barrier_status", "cost", "cost_source", "passability", "habitat"),
        *("longitude", "latitude"),
    )
    return pd.DataFrame(columns.columns).rename(columns={"id": "aggregated_crossings_id"})
