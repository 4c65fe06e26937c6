"""What if these crossings were fixed, or those barriers built? The stored model is only read."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.files.terminal import some_of
from fishway.model.access import TOLERANCE_M
from fishway.model.effects import BLOCKING, is_blocking
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.plan import area as areas
from fishway.plan import reaches, start_points
from fishway.plan.area import Area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions
from fishway.plan.facts import Facts
from fishway.plan.places import as_stored, describe_crossings, locate
from fishway.plan.remodel import remodel
from fishway.plan.scenario_figures import Outcome, connectivity
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Table, concat, is_in, objects

log = logging.getLogger(__name__)


def run_scenario(
    conn: db.Connection,
    cfg: Config,
    fix: Sequence[str] = (),
    add: Sequence[str] = (),
    *,
    species: Sequence[str] | None = None,
    wsgs: Sequence[str] = (),
    above: str | None = None,
    weight_by: str | None = None,
    assumptions: Assumptions = AS_THE_DATA_SAYS,
    allow_stale: bool = False,
) -> Outcome:
    """The figures of `species` (default: all) before and after some changes.

    Args:
        fix: The ids of crossings to make passable.
        add: Places at which to build a barrier.
        wsgs, above: The area, as for `choose_area`. By default it is every group that the changes affect.
        weight_by: A column of imported lines, to take the place of length.
        assumptions: The user's costs, passabilities and rates.
        allow_stale: Use what is stored of a group that is stale or not modelled, instead of refusing.
    """
    areas.require_model(conn, cfg)
    fixed, added = _crossings_to_fix(conn, cfg, fix), _barriers_to_add(conn, cfg, add)
    if wsgs or above or not (fix or add):
        area = areas.choose_area(conn, cfg, wsgs, above, species, weight_by)
    else:
        area = _affected_area(conn, areas.empty_area(conn, cfg, species, weight_by), fixed, added)
        if short := areas.beyond_the_run(area, fixed):
            log.warning(
                "Above these fixes, what is not loaded or not a run group is left out: %s.", ", ".join(short)
            )
    stale = areas.require_current(area, allow_stale=allow_stale)
    areas.name_idle_side_channels(conn, area)
    with db.snapshot(conn):
        if add:
            before, after = _with_and_without(conn, area, added)
        else:
            before = after = reaches.read_reaches(conn, area, all_accessible=True)
    _call_out_idle_fixes(area, fixed, after)
    facts = Facts(conn, area, assumptions)
    repairs = sorted(fixed.id[is_blocking(fixed.barrier_status)])
    return Outcome(
        area.wsgs,
        connectivity(facts, before),
        connectivity(facts, after, fixed.id.tolist()),
        stale,
        list(facts.of(repairs).select("id", "cost", "cost_source").rows()) if repairs else [],
        area.unit,
    )


def _affected_area(conn: db.Connection, area: Area, fixed: Table, added: Table) -> Area:
    """The groups of the changes, and those above a change that the species can get to."""
    area = areas.including(conn, area, implied={*fixed.watershed_group_code, *added.watershed_group_code})
    barriers = areas.barriers_in(conn, area)
    closed = barriers.id[~barriers.is_reached]
    opened = fixed.take(is_blocking(fixed.barrier_status) & ~is_in(fixed.id, closed))
    return areas.including(conn, area, implied=areas.groups_behind(conn, area, concat(opened, added)))


def _with_and_without(conn: db.Connection, area: Area, added: Table) -> tuple[Table, Table]:
    """The area's accessible reaches as they are, and with the `added` barriers.

    A new crossing cuts a segment in two, whose gradients, and so habitat, may differ from the whole's.
    So its group is modelled again, and if that is stale then without the crossing too.
    """
    cut = sorted(set(added.watershed_group_code) & set(area.wsgs))
    uncut = replace(area, wsgs=[wsg for wsg in area.wsgs if wsg not in cut])
    rows = reaches.read_reaches(conn, uncut, all_accessible=True, by_position=True)

    def remodelled(wsg: str, barriers: Table) -> Table:
        tables = remodel(conn, area.run, wsg, barriers)
        results = tables["streams_access"].columns | tables["streams_habitat"].columns
        segments = tables["streams"].assign(**results, river_code=tables["streams"].wscode_ltree)
        segments = reaches.counted(area, segments).select(*rows.columns)
        return area.start_points.listed(conn, area.run, segments.take(area.holds(segments)), barriers)

    current = replace(area, wsgs=[wsg for wsg in cut if wsg not in area.faults])
    none = added.take(np.zeros(len(added), dtype=bool))
    before = concat(
        rows,
        reaches.read_reaches(conn, current, all_accessible=True),
        *(remodelled(wsg, none) for wsg in cut if wsg in area.faults),
    )
    return before, concat(_relisted(conn, area, rows, added), *(remodelled(wsg, added) for wsg in cut))


def _crossings_to_fix(conn: db.Connection, cfg: Config, ids: Sequence[str]) -> Table:
    stored = as_stored(conn, cfg, ids)
    crossings = describe_crossings(conn, cfg, stored)
    if unknown := [typed for typed, each in zip(ids, stored, strict=True) if each not in set(crossings.id)]:
        raise UsageError(f"The model has no crossing {', '.join(unknown)}. `make rank` lists their ids.")
    return crossings


def _call_out_idle_fixes(area: Area, fixed: Table, rows: Table) -> None:
    """Say why a fix connects nothing."""
    lists = [text.split(";") for text in set(rows[BARRIERS_BELOW].tolist()) if text] if len(fixed) else []
    for crossing in fixed.sort("id").rows():
        on_side_channel = crossing.blue_line_key != crossing.watershed_key
        ways_down = [ids[ids.index(crossing.id) :] for ids in lists if crossing.id in ids]
        in_the_way = min((sorted(set(ids) - set(fixed.id)) for ids in ways_down), key=len, default=[])
        if crossing.barrier_status not in BLOCKING:
            log.warning("%s is %s, so fixing it changes nothing.", crossing.id, crossing.barrier_status)
        elif on_side_channel and crossing.id not in area.start_points.barriers.id:
            log.warning(
                "%s is on a side channel, and %s gives it no start point, so fixing it changes nothing.",
                crossing.id,
                start_points.TABLE,
            )
        elif not ways_down:
            log.warning(
                "%s has no stream above it in the area that these species can reach, so fixing it changes nothing.",
                crossing.id,
            )
        elif in_the_way:
            log.info("Fish reach %s only if these are fixed too: %s.", crossing.id, some_of(in_the_way))


def _barriers_to_add(conn: db.Connection, cfg: Config, places: Sequence[str]) -> Table:
    """As rows of `barriers`, like those that user_crossings_misc.csv would give."""
    if not places:
        return Table(watershed_group_code=objects([]))
    added = concat(*(locate(conn, cfg, place) for place in places))
    on_main_flow = added.blue_line_key == added.watershed_key
    for place in objects(places)[~on_main_flow]:
        log.warning("%s is on a side channel, so fish can go round a barrier there.", place)
    ids = objects(f"added{number}" for number in range(len(added)))
    return added.assign(
        id=ids,
        barrier_id="USER_CROSSING:" + ids,
        barrier_source="USER_CROSSING",
        passability="BARRIER",
        blocks_species=tuple(cfg.species),
    )


def _relisted(conn: db.Connection, area: Area, rows: Table, added: Table) -> Table:
    """Reaches of groups that no new barrier cuts, with the new ones among the barriers below them."""
    barriers = concat(describe_crossings(conn, area.cfg, reaches.barrier_tree(rows)[1].tolist()), added)
    barriers = barriers.take(barriers.blue_line_key == barriers.watershed_key)
    at_rows, at_barriers = positions(rows, barriers)
    below = downstream(at_rows, at_barriers, TOLERANCE_M, inclusive=True)
    rows = rows.assign(**{BARRIERS_BELOW: below.lists(barriers.id, at_barriers.upward_order()[::-1])})
    return area.start_points.listed(conn, area.run, rows, added)
