"""The crossings that nobody has assessed, by the habitat that a visit could settle."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.plan import area as areas
from fishway.plan import crossing_table, ranking
from fishway.plan.area import Area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions
from fishway.plan.facts import Facts
from fishway.plan.filters import NO_FILTERS, Filters
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.headings import FACTS
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import require_stage
from fishway.plan.unvisited import is_unvisited
from fishway.table import Table

_FIRST = (
    *("rank", "reference", "aggregated_crossings_id", "stream_name", "road_name", "road_class", "settles_km"),
    *("utm_zone", "utm_hemisphere", "utm_easting", "utm_northing", "latitude", "longitude"),
)
# No visit has filled these in.
_BLANK = (
    *("assessment_date", "score", "habitat_value", "fix", "span_m", "pscis_status", "stream_crossing_id"),
    *("certainty", "passability", "can_repair"),
)
_COLUMNS = [name for name in dict.fromkeys([*_FIRST, *FACTS, "totals_missing_groups"]) if name not in _BLANK]


def sites_to_assess(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    stage: str = "either",
    above: str | None = None,
    filters: Filters = NO_FILTERS,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    allow_stale: bool = False,
) -> pd.DataFrame:
    """The unvisited crossings that have habitat above them, best first, with the columns of docs/sites.md.

    The arguments are those of `rank_barriers`. `settles_km` gives the order: the habitat from a crossing up to
    the next barriers that are not themselves unvisited.
    """
    require_stage(stage)
    area = areas.choose_area(conn, cfg, wsgs or (), above, species)
    counted = areas.with_habitat_above(conn, areas.needing_totals(area))
    stale = areas.require_current(counted, allow_stale=allow_stale)
    areas.name_idle_side_channels(conn, area)
    measures = crossing_table.fact_measures(area.species, stage)
    with db.snapshot(conn):
        gains = read_gains(conn, counted, list(measures.values()))
        sites = in_visiting_order(conn, counted, ranking.candidates(conn, area, gains), gains, measures[""])
        rows = Facts(conn, area, assumptions).of(sites.id.tolist())
        rows = rows.assign(
            settles_km=sites.settles_km,
            totals_missing_groups=crossing_table.left_out(conn, counted, rows),
            **crossing_table.habitat_above(gains, area.species, stage, rows.id),
        )
    rows = filters.apply(rows)
    crossing_table.warn_of_left_out(area, rows)
    return crossing_table.as_frame(rows.assign(rank=np.arange(1, len(rows) + 1)), _COLUMNS, stale)


def in_visiting_order(
    conn: db.Connection, counted: Area, candidates: Table, gains: Gains, measure: Measure
) -> Table:
    """The unvisited among `ranking.candidates` that could settle any habitat, best first, with `settles_km`.

    `counted` is the area that `gains` was read for.
    """
    barriers = areas.barriers_in(conn, counted)
    barriers = counted.start_points.listed(conn, counted.run, barriers.take(is_unvisited(barriers)))
    barriers = barriers.assign(gain_km=gains.km(measure, barriers.id)[0])
    unvisited = set(barriers.id.tolist())
    settles: dict[str, float] = defaultdict(float)
    for barrier in barriers.take(barriers.gain_km > 0).rows():
        below = getattr(barrier, BARRIERS_BELOW)
        for each in (barrier.id, *(below.split(";") if below else ())):
            if each not in unvisited:
                break
            settles[each] += barrier.gain_km
    km = np.array([settles[each] for each in candidates.id.tolist()], dtype=float).round(9)
    sites = candidates.assign(settles_km=km).take(km > 0)
    return sites.sort(-sites.settles_km, "barriers_below", "id")
