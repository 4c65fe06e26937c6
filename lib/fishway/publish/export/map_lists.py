"""The map's lists of work: ranked barriers, sites to assess, and a plan."""

import logging

import numpy as np

from fishway.errors import UsageError
from fishway.plan.facts import Facts
from fishway.publish.export.crossing_habitat import CrossingHabitat
from fishway.publish.export.map_files import MapFiles, Record, known
from fishway.publish.export.selection import Snapshot
from fishway.table import Table

log = logging.getLogger(__name__)

LISTED_ROWS = 1_000


def write_ranking(files: MapFiles, habitat: CrossingHabitat, subject: str, briefs: dict[str, Record]) -> None:
    """The best rows of `make rank` for a subject of the map. `briefs` has each crossing `in_brief`."""
    ranking = habitat.ranking(subject)
    barriers = [
        briefs[barrier.id]
        | {
            "below": barrier.barriers_below,
            "rank": barrier.rank_combined,
            "tier": barrier.tier,
            "gain_km": round(barrier.gain_km, 4),
            "upstream_km": round(barrier.upstream_km, 4),
        }
        for barrier in _best(ranking).rows()
    ]
    files.write(f"map_ranking_{subject}", len(barriers), candidates=len(ranking), barriers=barriers)


def write_sites(files: MapFiles, habitat: CrossingHabitat, subject: str, briefs: dict[str, Record]) -> None:
    """The same for `make sites`."""
    sites = habitat.sites(subject)
    barriers = [
        briefs[site.id]
        | {"rank": rank, "below": site.barriers_below, "settles_km": round(site.settles_km, 4)}
        for rank, site in enumerate(_best(sites).rows(), start=1)
    ]
    files.write(f"map_sites_{subject}", len(barriers), candidates=len(sites), barriers=barriers)


def _best(rows: Table) -> Table:
    return rows.take(np.arange(min(len(rows), LISTED_ROWS)))


def write_plan(files: MapFiles, snapshot: Snapshot, facts: Facts, briefs: dict[str, Record]) -> Record:
    """The plan of `make optimize` that the snapshot's season asks for. Returns what map.json must say of it."""
    season = snapshot.season
    if not season.has_plan:
        return {}
    from fishway.plan.optimize.repair_plan import plan_repairs

    try:
        plan = plan_repairs(
            snapshot.conn,
            snapshot.cfg,
            snapshot.groups,
            season.species,
            budget=season.budget,
            goal_pct=season.goal_pct,
            stage=season.stage,
            above=season.above,
            weights=season.weights,
            assumptions=facts.assumptions,
            gap_pct=season.gap_pct,
            seconds=season.seconds,
            # The snapshot has refused what is stale, unless the user allowed it.
            allow_stale=True,
        )
    except UsageError as error:
        if not season.is_example:
            raise
        log.info("The map has no plan. %s", error)
        return {"no_plan": str(error)}

    repairs, figures = plan.repairs, plan.figures
    rows = zip(repairs.aggregated_crossings_id, repairs.certainty, repairs.expected_gain, strict=True)
    barriers = [briefs[id_] | {"certainty": certainty, "gain_km": gain} for id_, certainty, gain in rows]
    gained = {name: ends["habitat"] - ends["habitat_before"] for name, ends in figures["range"].items()}
    files.write(
        "map_plan",
        len(barriers),
        barriers=barriers,
        also_assess=[briefs[id_] for id_ in figures["also_assess"]],
        wanting_cost=[briefs[id_] for id_ in figures["wanting_cost"][:LISTED_ROWS]],
        **known(budget=season.budget, goal_pct=season.goal_pct),
        is_example=season.is_example,
        species=plan.species_names if season.species or season.weights else None,
        stage=season.stage,
        place=plan.place,
        unit=plan.unit,
        cost=figures["cost"],
        expected=figures["habitat"] - figures["habitat_before"],
        range=gained,
        status=figures["status"],
        assumptions=list(plan.assumptions.items()),
    )
    return {"plan": {"repairs": [row["id"] for row in barriers], "species": plan.area.species}}
