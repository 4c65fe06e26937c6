"""What if these crossings were fixed, or those barriers built? The stored model is only read."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.files.terminal import as_text, some_of, stale_notice
from fishway.model.access import TOLERANCE_M, accessible
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.plan import area as areas
from fishway.plan import reaches, start_points
from fishway.plan.area import Area
from fishway.plan.places import BLOCKING, as_stored, describe_crossings, locate
from fishway.plan.remodel import remodel
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import STAGE_LABELS, STAGES
from fishway.plan.tree import dci_diadromous, dci_potamodromous
from fishway.table import Table, concat, is_in, objects

log = logging.getLogger(__name__)

Figures = dict[str, float | None]


@dataclass(frozen=True)
class Outcome:
    """For each species, and for `all` together, each figure. A share of nothing is None."""

    wsgs: list[str]
    before: dict[str, Figures]
    after: dict[str, Figures]
    stale: list[str] = field(default_factory=list)  # groups that it rests on, stale or not modelled

    def as_dict(self) -> dict[str, Any]:
        def compared(before: float | None, after: float | None) -> Figures:
            change = None if before is None or after is None else after - before
            figures = {"before": before, "after": after, "change": change}
            return {
                when: None if figure is None else round(figure, 6) + 0.0 for when, figure in figures.items()
            }

        species = {
            subject: {name: compared(figure, self.after[subject][name]) for name, figure in figures.items()}
            for subject, figures in self.before.items()
        }
        return {"wsgs": self.wsgs, "species": species} | ({"stale_groups": self.stale} if self.stale else {})

    def __str__(self) -> str:
        rows = []
        for subject, figures in self.as_dict()["species"].items():
            for stage, label in STAGE_LABELS.items():
                if figures[f"{stage}_total_km"]["before"] or figures[f"{stage}_total_km"]["after"]:
                    rows.append(
                        (subject, f"connected {label} km", *figures[f"{stage}_connected_km"].values())
                    )
                    rows.append((subject, f"{label} status %", *figures[f"{stage}_status_pct"].values()))
            for kind in ("diadromous", "potamodromous"):
                if figures[f"dci_{kind}"]["before"] is not None:
                    rows.append((subject, f"DCI, {kind}", *figures[f"dci_{kind}"].values()))
        if not rows:
            table = "None of these species has habitat or accessible stream here."
        elif self.after == self.before:
            table = as_text(["species", "measure", "now"], [row[:3] for row in rows])
        else:
            table = as_text(["species", "measure", "before", "after", "change"], rows)
        return f"{stale_notice(self.stale)}Watershed groups: {', '.join(self.wsgs)}\n\n{table}"


def run_scenario(
    conn: db.Connection,
    cfg: Config,
    fix: Sequence[str] = (),
    add: Sequence[str] = (),
    *,
    species: Sequence[str] | None = None,
    wsgs: Sequence[str] = (),
    above: str | None = None,
    allow_stale: bool = False,
) -> Outcome:
    """The figures of `species` (default: all) before and after some changes.

    Args:
        fix: The ids of crossings to make passable.
        add: Places at which to build a barrier.
        wsgs, above: The area, as for `choose_area`. By default it is every group that the changes affect.
        allow_stale: Use what is stored of a group that is stale or not modelled, instead of refusing.
    """
    areas.require_model(conn, cfg)
    fixed, added = _crossings_to_fix(conn, cfg, fix), _barriers_to_add(conn, cfg, add)
    if wsgs or above or not (fix or add):
        area = areas.choose_area(conn, cfg, wsgs, above, species)
    else:
        area = _affected_area(conn, areas.empty_area(conn, cfg, species), fixed, added)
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
    return Outcome(
        area.wsgs,
        connectivity(cfg, before, area.species),
        connectivity(cfg, after, area.species, fixed.id.tolist()),
        stale,
    )


def _affected_area(conn: db.Connection, area: Area, fixed: Table, added: Table) -> Area:
    """The groups of the changes, and those above a change that the species can get to."""
    area = areas.including(conn, area, implied={*fixed.watershed_group_code, *added.watershed_group_code})
    barriers = areas.barriers_in(conn, area)
    closed = barriers.id[~barriers.is_reached]
    opened = fixed.take(is_in(fixed.barrier_status, BLOCKING) & ~is_in(fixed.id, closed))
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
        segments = reaches.counted(area, tables["streams"].assign(**results).select(*rows.columns))
        return area.start_points.listed(conn, area.run, segments.take(area.holds(segments)), barriers)

    current = replace(area, wsgs=[wsg for wsg in cut if wsg not in area.faults])
    none = added.take(np.zeros(len(added), dtype=bool))
    before = concat(
        rows,
        reaches.read_reaches(conn, current, all_accessible=True),
        *(remodelled(wsg, none) for wsg in cut if wsg in area.faults),
    )
    return before, concat(_relisted(conn, area, rows, added), *(remodelled(wsg, added) for wsg in cut))


def connectivity(
    cfg: Config, rows: Table, species: list[str], fixed: Sequence[str] = ()
) -> dict[str, Figures]:
    """Connected km, connectivity status and DCI of these reaches, once the `fixed` barriers pass fish."""
    tree, ids, fragment = reaches.barrier_tree(rows)
    passability = is_in(ids, fixed).astype(float)
    connected = tree.reachable(passability)[fragment]
    subjects = {code: [code] for code in species} | ({"all": species} if len(species) > 1 else {})
    result = {}
    for subject, codes in subjects.items():
        figures: Figures = {}
        for stage in STAGES:
            km, weighted = (
                reaches.habitat_km(rows, codes, stage),
                reaches.weighted_km(cfg, rows, codes, stage),
            )
            figures[f"{stage}_total_km"] = float(km.sum())
            figures[f"{stage}_connected_km"] = float(km @ connected)
            total = weighted.sum()
            figures[f"{stage}_status_pct"] = float(100 * weighted @ connected / total) if total else None
        reachable = np.any([accessible(rows, code) for code in codes], axis=0)
        length = np.bincount(fragment, rows.length_metre * reachable, len(tree))
        figures["dci_diadromous"] = dci_diadromous(tree, length, passability) if length.any() else None
        figures["dci_potamodromous"] = dci_potamodromous(tree, length, passability) if length.any() else None
        result[subject] = figures
    return result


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
