"""The ranking of a model's crossings."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.files.terminal import marked_stale
from fishway.plan import area as areas
from fishway.plan.area import Area
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.places import describe_crossings, groups_above
from fishway.plan.sets import rank_sets
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import STAGES
from fishway.table import Column, Table, is_in, objects

log = logging.getLogger(__name__)

# Each column of the ranking, and its name in the rows that `rank_sets` gives where that differs.
_COLUMNS = {
    **dict.fromkeys(("rank_combined", "tier")),
    "aggregated_crossings_id": "id",
    **dict.fromkeys(("watershed_group_code", "stream_name", "structure_name", "crossing_source")),
    **dict.fromkeys(("crossing_feature_type", "barrier_status")),
    "barriers_anthropogenic_dnstr_count": "barriers_below",
    **dict.fromkeys(("gain_km", "upstream_km")),
    "gain_weighted_km": "gain",
    "upstream_weighted_km": "upstream",
    **dict.fromkeys(("set_id", "set_barriers")),
    "set_gain_weighted_km": "set_gain",
    "set_mean_gain_weighted_km": "set_mean_gain",
    **dict.fromkeys(("rank_immediate", "rank_potential", "totals_missing_groups")),
    **dict.fromkeys(("blue_line_key", "downstream_route_measure", "longitude", "latitude")),
}


def rank_barriers(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    stage: str = "either",
    above: str | None = None,
    allow_stale: bool = False,
) -> pd.DataFrame:
    """The barriers that have habitat above them, best first, with the columns of docs/planning.md.

    Args:
        wsgs: The groups whose barriers are ranked (default: every modelled group). Habitat counts in any group.
        species: Codes or names (default: all with habitat rules).
        stage: `spawning`, `rearing` or `either`.
        above: A place, to rank only the basin above it.
        allow_stale: Where a figure needs a group that is stale or not modelled, do not raise `UsageError`,
            but use what is stored. The frame then names those groups in a column and in `attrs`,
            both called `stale_groups`.
    """
    if stage not in STAGES:
        raise UsageError(f'The stage "{stage}" is not one of {", ".join(STAGES)}.')
    area = areas.choose_area(conn, cfg, wsgs or (), above, species)
    counted = areas.with_habitat_above(conn, area)
    stale = areas.require_current(counted, allow_stale=allow_stale)
    areas.name_idle_side_channels(conn, area)

    measures = rank_measures(area.species, stage)
    with db.snapshot(conn):
        gains = read_gains(conn, counted, measures)
        ranked = rank_candidates(candidates(conn, area, gains), gains, *measures)
        ranked = ranked.assign(totals_missing_groups=_left_out(conn, counted, ranked))
    if short := areas.beyond_the_run(area, ranked):
        log.warning(
            "Gains leave out what is not loaded or not a run group: %s. See totals_missing_groups.",
            ", ".join(short),
        )
    frame = pd.DataFrame({name: ranked[source or name] for name, source in _COLUMNS.items()})
    return marked_stale(
        frame.round({name: 4 for name in _COLUMNS if name.endswith(("_km", "_measure"))}), stale
    )


def rank_measures(species: Sequence[str], stage: str) -> list[Measure]:
    """The two that a ranking needs: plain km, and weighted km."""
    return [Measure(tuple(species), stage), Measure(tuple(species), stage, weighted=True)]


def candidates(conn: db.Connection, area: Area, gains: Gains) -> Table:
    """The area's barriers that hold back any habitat in `gains`, described, with the barriers below each."""
    barriers = areas.barriers_in(conn, area)
    holds_back = (barriers.blue_line_key == barriers.watershed_key) | is_in(
        barriers.id, area.start_points.barriers.id
    )
    barriers = barriers.take(holds_back & is_in(barriers.id, gains.ids))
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


def _left_out(conn: db.Connection, counted: Area, barriers: Table) -> Column:
    """For each barrier, the groups above whose habitat is not in its figures, and any gaps in the streams."""
    names = [set(text.split(";")) if text else set() for text in barriers.totals_missing_groups.tolist()]
    on_main_flow = np.flatnonzero(barriers.blue_line_key == barriers.watershed_key)
    for place, wsg in groups_above(conn, counted.cfg, barriers.take(on_main_flow)):
        names[on_main_flow[place]].add(wsg)
    complete = {*counted.wsgs, *(wsg for wsg in counted.run.loaded if not counted.may_have_habitat(wsg))}
    complete &= set(counted.run.methods)
    return objects(";".join(sorted(each - complete)) or None for each in names)
