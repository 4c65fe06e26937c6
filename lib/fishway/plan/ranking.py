"""The ranking of a model's crossings."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.files.terminal import some_of
from fishway.plan import area as areas
from fishway.plan import crossing_table
from fishway.plan.area import Area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions
from fishway.plan.facts import Facts
from fishway.plan.filters import NO_FILTERS, Filters
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.headings import FACTS
from fishway.plan.places import describe_crossings
from fishway.plan.sets import rank_sets
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import require_stage
from fishway.sources.field_records import tracked_structures
from fishway.table import Table, is_in

log = logging.getLogger(__name__)

_OWN_COLUMNS = (
    *("rank_combined", "tier", "aggregated_crossings_id", "watershed_group_code", "stream_name"),
    *("structure_name", "crossing_source", "crossing_feature_type", "barrier_status"),
    *(
        "barriers_anthropogenic_dnstr_count",
        "gain_km",
        "upstream_km",
        "gain_weighted_km",
        "upstream_weighted_km",
    ),
    *("set_id", "set_barriers", "set_gain_weighted_km", "set_mean_gain_weighted_km"),
    *("rank_immediate", "rank_potential", "totals_missing_groups"),
    *("blue_line_key", "downstream_route_measure", "longitude", "latitude"),
)
# The columns that have another name in the rows that `rank_sets` gives.
_SOURCES = {
    "barriers_anthropogenic_dnstr_count": "barriers_below",
    "gain_weighted_km": "gain",
    "upstream_weighted_km": "upstream",
    "set_gain_weighted_km": "set_gain",
    "set_mean_gain_weighted_km": "set_mean_gain",
}
_COLUMNS = [*_OWN_COLUMNS, *(name for name in FACTS if name not in (*_OWN_COLUMNS, *_SOURCES.values()))]


def rank_barriers(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    stage: str = "either",
    above: str | None = None,
    weight_by: str | None = None,
    filters: Filters = NO_FILTERS,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    allow_stale: bool = False,
) -> pd.DataFrame:
    """The barriers that have habitat above them, best first, with the columns of docs/ranking.md. Lengths are km.

    Args:
        wsgs: The groups whose barriers are ranked (default: every modelled group). Habitat counts in any group.
        species: Codes or names (default: all with habitat rules).
        stage: `spawning`, `rearing` or `either`.
        above: A place, to rank only the basin above it.
        weight_by: A column of imported lines, to take the place of length in the weighted km and the ranks.
        filters: Which rows to keep. They keep their ranks.
        assumptions: The user's costs and rates.
        allow_stale: Where a figure needs a group that is stale or not modelled, do not raise `UsageError`,
            but use what is stored. The frame then names those groups in a column and in `attrs`,
            both called `stale_groups`.
    """
    require_stage(stage)
    area = areas.choose_area(conn, cfg, wsgs or (), above, species, weight_by)
    counted = areas.with_habitat_above(conn, areas.needing_totals(area))
    stale = areas.require_current(counted, allow_stale=allow_stale)
    areas.name_idle_side_channels(conn, area)

    measures = rank_measures(area.species, stage)
    with db.snapshot(conn):
        gains = read_gains(
            conn, counted, [*measures, *crossing_table.fact_measures(area.species, stage).values()]
        )
        ranked = rank_candidates(candidates(conn, area, gains), gains, *measures)
        rows = ranked.left_join(Facts(conn, area, assumptions).of(ranked.id.tolist()), "id")
        rows = rows.assign(
            totals_missing_groups=crossing_table.left_out(conn, counted, rows),
            **crossing_table.habitat_above(gains, area.species, stage, rows.id),
        )
    crossing_table.warn_of_left_out(area, rows)
    return crossing_table.as_frame(filters.apply(rows), _COLUMNS, stale, _SOURCES)


def rank_measures(species: Sequence[str], stage: str) -> list[Measure]:
    """The two that a ranking needs: plain km, and weighted km."""
    return [Measure(tuple(species), stage), Measure(tuple(species), stage, weighted=True)]


def candidates(conn: db.Connection, area: Area, gains: Gains) -> Table:
    """The area's barriers that hold back any habitat in `gains`, described, with the barriers below each.

    Those that a restoration plan's lists exclude are left out, and so are natural ones.
    """
    barriers = areas.barriers_in(conn, area)
    barriers = barriers.take(area.holds_back(barriers) & is_in(barriers.id, gains.ids))
    tracked = tracked_structures(conn, area.cfg.schema)
    is_excluded = is_in(barriers.id, [each.crossing_id for each in tracked if each.status == "EXCLUDED"])
    if is_excluded.any():
        log.info("Barriers that your lists exclude: %s.", some_of(barriers.id[is_excluded].tolist(), 10))
    barriers = barriers.take(~is_excluded & ~is_in(barriers.id, area.natural_barriers))
    lists = area.start_points.listed(conn, area.run, barriers)[BARRIERS_BELOW].tolist()
    below = np.array([text.count(";") + 1 if text else 0 for text in lists], dtype=np.int64)
    described = describe_crossings(conn, area.cfg, barriers.id.tolist())
    return Table(id=barriers.id, barriers_below=below).left_join(described, "id")


def rank_candidates(barriers: Table, gains: Gains, plain: Measure, weighted: Measure) -> Table:
    """Those of the `candidates` that have this habitat above them, best first, with their km, sets and ranks."""
    gain_km, upstream_km = gains.km(plain, barriers.id)
    gain, upstream = gains.km(weighted, barriers.id)
    rows = barriers.assign(
        gain_km=gain_km,
        upstream_km=upstream_km,
        gain=gain,
        upstream=upstream,
        line=barriers.blue_line_key,
        measure=barriers.downstream_route_measure,
    )
    return rank_sets(rows.take(upstream_km > 0))
