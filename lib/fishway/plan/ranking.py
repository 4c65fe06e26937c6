"""The ranking of a model's crossings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.model.barrier_sets import first_ids
from fishway.pipeline.groups import resolve_wsgs
from fishway.pipeline.modelled import groups_draining_through
from fishway.plan import reaches
from fishway.plan.area import Area, require_model
from fishway.plan.places import describe_crossings
from fishway.plan.sets import rank_sets
from fishway.table import Table, is_in, is_null, ranks
from fishway.table_io import read_table

# Each column of the ranking, and its name in the rows that `rank_sets` gives where that differs.
_COLUMNS = {
    **dict.fromkeys(("rank_combined", "tier")),
    "aggregated_crossings_id": "id",
    **dict.fromkeys(("watershed_group_code", "stream_name", "structure_name", "crossing_source")),
    **dict.fromkeys(("crossing_feature_type", "barrier_status", "barriers_anthropogenic_dnstr_count")),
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
) -> pd.DataFrame:
    """The crossings of `wsgs` (default: every run group), best first, from the model as stored, stale or not.

    The habitat that counts is that of `species` (default: all) at `stage`: spawning, rearing or either.
    """
    require_model(conn, cfg)
    if stage not in reaches.STAGES:
        raise UsageError(f'The stage "{stage}" is not one of {", ".join(reaches.STAGES)}.')
    return rank_area(conn, cfg, Area(resolve_wsgs(conn, wsgs or ["all"])), species, stage)


def rank_area(
    conn: db.Connection, cfg: Config, area: Area, species: Sequence[str] | None, stage: str
) -> pd.DataFrame:
    with db.snapshot(conn):
        gains = _gains(conn, cfg, area.wsgs, reaches.chosen_species(cfg, species), stage)
        crossings = describe_crossings(conn, cfg, gains.id.tolist()).left_join(gains, "id")
    on_main_flow = crossings.blue_line_key == crossings.watershed_key
    is_crossing = ~is_in(crossings.crossing_source, cfg.own_sources("labels"))
    candidates = crossings.take(
        area.holds(crossings) & on_main_flow & is_crossing & (crossings.barrier_status != "PASSABLE")
    )
    ranked = rank_sets(
        candidates.assign(
            line=candidates.blue_line_key,
            measure=candidates.downstream_route_measure,
            barriers_below=candidates.barriers_anthropogenic_dnstr_count,
        )
    )
    frame = pd.DataFrame({name: ranked[source or name] for name, source in _COLUMNS.items()})
    return frame.round({name: 4 for name in _COLUMNS if name.endswith(("_km", "_measure"))})


def _gains(conn: db.Connection, cfg: Config, wsgs: list[str], species: list[str], stage: str) -> Table:
    """A crossing's habitat may lie in any group upstream."""
    groups = sorted({*wsgs, *groups_draining_through(conn, cfg.schema, wsgs)})
    codes = reaches.habitat_columns(cfg, species)
    rows = reaches.read_reaches(conn, cfg, groups, codes, lists=[reaches.BARRIERS_BELOW, "crossings_dnstr"])
    rows = rows.assign(
        km=reaches.habitat_km(rows, species, stage), weighted=reaches.weighted_km(cfg, rows, species, stage)
    )
    rows = rows.take((rows.km > 0) & ~is_null(rows.crossings_dnstr))
    _, first, alike = np.unique(ranks(rows.crossings_dnstr), return_index=True, return_inverse=True)
    lists = [rows.crossings_dnstr[first], first_ids(rows[reaches.BARRIERS_BELOW][first])]
    sums = [np.bincount(alike, km).round(9) for km in (rows.km, rows.weighted)]
    return read_table(conn, db.query("plan/gains"), [column.tolist() for column in (*lists, *sums)])
