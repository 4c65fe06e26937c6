"""What a repair would open: a crossing's figures, as the ranking and the map give them."""

from fishway import db
from fishway.model.effects import is_blocking
from fishway.plan import area as areas
from fishway.plan.area import Area
from fishway.plan.explain.wording import indented
from fishway.plan.gains import Measure, read_gains
from fishway.plan.start_points import TABLE
from fishway.plan.targets import STAGE_LABELS
from fishway.table import Table


def habitat_above(conn: db.Connection, area: Area, crossing: Table) -> list[str]:
    """Lines on one described crossing. `area` is its group, for species that have habitat rules."""
    id_, status = crossing.id[0], crossing.barrier_status[0]
    heading = f"Crossing {id_} is {status}"
    if not is_blocking(crossing.barrier_status)[0]:
        return [f"{heading}: the model lets fish through, so a repair would open nothing."]
    if crossing.blue_line_key[0] != crossing.watershed_key[0] and id_ not in area.start_points.barriers.id:
        return [f"{heading}, on a side channel. Fish go round it, unless {TABLE} says what lies behind it."]
    barriers = areas.barriers_in(conn, area)
    if id_ not in barriers.id[~barriers.is_reached]:
        area = areas.including(conn, area, implied=areas.groups_behind(conn, area, crossing))
    if area.faults:
        return [
            f"{heading}. The habitat above it is not known:",
            *indented(f"{areas.cure(area)}.".splitlines()),
        ]

    measures = [Measure((code,), stage) for code in area.species for stage in STAGE_LABELS]
    with db.snapshot(conn):
        gains = read_gains(conn, area, measures)
    lines = []
    for measure in measures:
        (gain,), (upstream,) = gains.km(measure, crossing.id)
        subject = f"{measure.species[0]} {STAGE_LABELS[measure.stage]}"
        lines.append(f"{subject}: {gain:,.2f} km up to the next barriers, {upstream:,.2f} km in all")
    if missing := areas.beyond_the_run(area, crossing):
        lines.append(f"This leaves out what is not loaded or not a run group: {', '.join(missing)}.")
    return [f"{heading}. The habitat above it, as plans count it:", *indented(lines)]
