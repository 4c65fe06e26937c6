"""The chance that a crossing which nobody has visited turns out to be no barrier."""

from typing import NamedTuple

from fishway import db
from fishway.model.effects import BLOCKING
from fishway.plan.area import Area
from fishway.plan.assumptions import Assumptions, defaults
from fishway.table import Mask, Table


class Chance(NamedTuple):
    passable: float  # from 0 to 1
    source: str  # in words


def is_unvisited(crossings: Table) -> Mask:
    """The crossings that may be barriers only because a road meets a stream there on the map."""
    return (crossings.crossing_source == "MODELLED CROSSINGS") & (crossings.barrier_status == "POTENTIAL")


def chance_of_passing(conn: db.Connection, area: Area, assumptions: Assumptions) -> Chance:
    """The user's figure; else the share among enough assessments, nearest first; else the prior."""
    if assumptions.chance_passable is not None:
        return Chance(assumptions.chance_passable, "your own figure")
    if assumptions.default_passability is not None:
        return Chance(0, "you gave them a passability")
    statement = db.query("plan/assessment_outcomes", schema=area.cfg.schema)
    counts = conn.execute(statement, {"wsgs": area.wsgs, "blocking": list(BLOCKING)}).fetchall()
    prior = defaults()
    for where, assessed, passable in counts:
        if assessed >= prior.enough_assessments:
            return Chance(
                passable / assessed, f"{passable:,} of {assessed:,} assessed in {where} are no barriers"
            )
    too_few = f"the model has {counts[-1][1]} assessments, and needs {prior.enough_assessments} to tell"
    if not area.frame.is_atlas:
        return Chance(0, f"{too_few}; CHANCE_PASSABLE= gives your own figure")
    return Chance(prior.chance_passable, f"a prior, since {prior.chance_passable_source}; {too_few}")
