"""Every crossing of a plan's area, with the habitat above those that a report shows, in any group."""

from dataclasses import dataclass, replace

import pandas as pd

from fishway import db
from fishway.plan import area as areas
from fishway.plan import crossing_table
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.headings import FACTS
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.table import is_in


@dataclass(frozen=True)
class AreaSites:
    crossings: pd.DataFrame  # their facts, and `cost_basis`
    gains: Gains
    by_species: list[Measure]  # those of `gains` that are one species' spawning or rearing
    left_out: list[str]  # groups above, and gaps, whose habitat is not counted


def read_area_sites(conn: db.Connection, plan: RepairPlan, *, allow_stale: bool = False) -> AreaSites:
    """The facts of the area's crossings, costed as the plan costs them.

    Unless `allow_stale`, it refuses if the figures of an assessed site or a repair need a group that is not current.
    """
    area = plan.area
    crossings_here = areas.crossings_in(conn, area)
    rows = plan.choice.facts.of(crossings_here.id.tolist())
    shown = rows.take(rows.assessed | is_in(rows.id, plan.repairs.aggregated_crossings_id.tolist()))
    reached = crossings_here.take(crossings_here.is_reached & is_in(crossings_here.id, shown.id))
    # A memo's lakes and wetlands come from the stored totals.
    counted = areas.needing_totals(area) if len(plan.repairs) else area
    counted = areas.including(conn, counted, implied=areas.groups_behind(conn, area, reached))
    if not allow_stale:
        areas.require_current(counted)
    not_current = counted.faults.keys() - set(area.wsgs)
    counted = replace(counted, wsgs=[wsg for wsg in counted.wsgs if wsg not in not_current])
    by_species = [Measure((code,), stage) for code in area.species for stage in ("spawning", "rearing")]
    measures = [*crossing_table.fact_measures(area.species, plan.stage).values(), *by_species]
    with db.snapshot(conn):
        gains = read_gains(conn, counted, measures, open_crossings=True)
    km = crossing_table.habitat_above(gains, area.species, plan.stage, rows.id)
    rows = rows.assign(**{name: column * area.holds_back(rows) for name, column in km.items()})
    crossings = crossing_table.as_frame(rows, [*FACTS, "cost_basis"], ())
    return AreaSites(crossings, gains, by_species, sorted({*not_current, *areas.beyond_the_run(area, shown)}))
