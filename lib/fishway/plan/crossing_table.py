"""The facts about crossings together with the habitat above them, as a table for people."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.files.terminal import marked_stale
from fishway.plan import area as areas
from fishway.plan.area import Area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions
from fishway.plan.facts import Facts
from fishway.plan.gains import Gains, Measure, read_gains
from fishway.plan.headings import FACTS
from fishway.plan.places import groups_above
from fishway.plan.targets import require_stage
from fishway.table import Column, Table, objects

log = logging.getLogger(__name__)

_WHOLE_NUMBERS = (
    *("stream_crossing_id", "modelled_crossing_id", "stream_order", "score", "barriers_above"),
    *("utm_zone", "utm_easting", "utm_northing"),
)


def crossing_facts(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    stage: str = "either",
    above: str | None = None,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    allow_stale: bool = False,
) -> pd.DataFrame:
    """A row for every crossing of an area, passable or not, with the columns of docs/crossing-facts.md.

    The arguments are those of `rank_barriers`. Lengths of stream are in km.
    """
    require_stage(stage)
    area = areas.choose_area(conn, cfg, wsgs or (), above, species)
    counted = areas.with_habitat_above(conn, areas.needing_totals(area))
    stale = areas.require_current(counted, allow_stale=allow_stale)
    with db.snapshot(conn):
        gains = read_gains(
            conn, counted, list(fact_measures(area.species, stage).values()), open_crossings=True
        )
        rows = Facts(conn, area, assumptions).of(areas.crossings_in(conn, area).id.tolist())
        km = habitat_above(gains, area.species, stage, rows.id)
        rows = rows.assign(**{name: column * area.holds_back(rows) for name, column in km.items()})
        rows = rows.assign(totals_missing_groups=left_out(conn, counted, rows))
    return as_frame(rows, [*FACTS, "totals_missing_groups"], stale)


def fact_measures(species: Sequence[str], stage: str) -> dict[str, Measure]:
    """The habitat that a table of facts gives, by the start of its columns' names."""
    stages = {"": stage, "spawning_": "spawning", "rearing_": "rearing"}
    return {prefix: Measure(tuple(species), each) for prefix, each in stages.items()}


def habitat_above(gains: Gains, species: Sequence[str], stage: str, ids: Column) -> dict[str, Column]:
    """The six columns of km for these crossings. `gains` must have the `fact_measures`."""
    columns = {}
    for prefix, measure in fact_measures(species, stage).items():
        columns[f"{prefix}gain_km"], columns[f"{prefix}upstream_km"] = gains.km(measure, ids)
    return columns


def left_out(conn: db.Connection, counted: Area, barriers: Table) -> Column:
    """For each barrier, the groups above whose habitat is not in its figures, and any gaps in the streams."""
    names = [set(text.split(";")) if text else set() for text in barriers.totals_missing_groups.tolist()]
    on_main_flow = np.flatnonzero(barriers.blue_line_key == barriers.watershed_key)
    for place, wsg in groups_above(conn, counted.cfg, barriers.take(on_main_flow)):
        names[on_main_flow[place]].add(wsg)
    complete = {*counted.wsgs, *(wsg for wsg in counted.run.loaded if not counted.may_have_habitat(wsg))}
    complete &= set(counted.run.methods)
    return objects(";".join(sorted(each - complete)) or None for each in names)


def warn_of_left_out(area: Area, barriers: Table) -> None:
    if short := areas.beyond_the_run(area, barriers):
        log.warning(
            "Gains leave out what is not loaded or not a run group: %s. See totals_missing_groups.",
            ", ".join(short),
        )


def as_frame(
    rows: Table, names: Sequence[str], stale: Sequence[str], sources: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The columns `names`, rounded for reading. `sources` gives the names that differ in `rows`."""
    sources = {"aggregated_crossings_id": "id", **(sources or {})}
    # A 0 here would be taken as known, were the file given back as costs.
    rows = rows.assign(passability=np.where(rows.chance_passable > 0, np.nan, rows.passability))
    frame = pd.DataFrame({name: rows[sources.get(name, name)] for name in names})
    frame = frame.astype({name: "Int64" for name in _WHOLE_NUMBERS if name in frame})
    return marked_stale(frame.round({name: 4 for name in names if name.endswith(("_km", "_measure"))}), stale)
