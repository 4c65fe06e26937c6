"""Every crossing of a plan's area, with the habitat above it in any group that has a current model."""

from dataclasses import dataclass, replace

import pandas as pd

from fishway import db
from fishway.plan import area as areas
from fishway.plan import crossing_table
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.headings import FACTS
from fishway.plan.optimize.repair_plan import RepairPlan


@dataclass(frozen=True)
class AreaSites:
    crossings: pd.DataFrame  # their facts, and `cost_basis`
    gains: Gains
    by_species: list[Measure]  # those of `gains` that are one species' spawning or rearing
    left_out: list[str]  # groups above, and gaps, whose habitat is not counted


def read_area_sites(conn: db.Connection, plan: RepairPlan) -> AreaSites:
    """The facts of the area's crossings, costed as the plan costs them."""
    area = plan.area
    counted = areas.with_habitat_above(conn, area)
    not_current = counted.faults.keys() - set(area.wsgs)
    counted = replace(counted, wsgs=[wsg for wsg in counted.wsgs if wsg not in not_current])
    by_species = [Measure((code,), stage) for code in area.species for stage in ("spawning", "rearing")]
    measures = [*crossing_table.fact_measures(area.species, plan.stage).values(), *by_species]
    with db.snapshot(conn):
        gains = read_gains(conn, counted, measures, open_crossings=True)
        rows = plan.choice.facts.of(areas.crossings_in(conn, area).id.tolist())
    km = crossing_table.habitat_above(gains, area.species, plan.stage, rows.id)
    rows = rows.assign(**{name: column * area.holds_back(rows) for name, column in km.items()})
    crossings = crossing_table.as_frame(rows, [*FACTS, "cost_basis"], ())
    shown = rows.take(rows.assessed | rows.can_repair)
    return AreaSites(crossings, gains, by_species, sorted({*not_current, *areas.beyond_the_run(area, shown)}))
