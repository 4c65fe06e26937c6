"""What if these crossings were fixed, or those barriers built? The stored model is only read."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.model.access import TOLERANCE_M, accessible
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.pipeline.groups import resolve_wsgs
from fishway.pipeline.run import read_run
from fishway.plan import reaches
from fishway.plan.area import Area, choose_area, modelled, require_model, with_groups_above
from fishway.plan.places import as_stored, describe_crossings, locate
from fishway.plan.reaches import BARRIERS_BELOW
from fishway.plan.remodel import remodel
from fishway.plan.text import as_text
from fishway.plan.tree import dci_diadromous, dci_potamodromous
from fishway.table import Table, concat, is_in, objects

log = logging.getLogger(__name__)

_STAGE_LABELS = {"spawning": "spawning", "rearing": "rearing", "either": "spawning or rearing"}
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Outcome:
    """For each species, and for `all` together, each figure. A share of nothing is None."""

    wsgs: list[str]
    before: dict[str, Figures]
    after: dict[str, Figures]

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
        return {"wsgs": self.wsgs, "species": species}

    def __str__(self) -> str:
        rows = []
        for subject, figures in self.as_dict()["species"].items():
            for stage, label in _STAGE_LABELS.items():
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
        return f"Watershed groups: {', '.join(self.wsgs)}\n\n{table}"


def run_scenario(
    conn: db.Connection,
    cfg: Config,
    fix: Sequence[str] = (),
    add: Sequence[str] = (),
    *,
    species: Sequence[str] | None = None,
    wsgs: Sequence[str] = (),
    above: str | None = None,
) -> Outcome:
    """Fix crossings by id and add barriers at places. Unless told, the area is every group affected."""
    require_model(conn, cfg)
    codes = reaches.chosen_species(cfg, species)
    fixed, added = _crossings_to_fix(conn, cfg, fix), _barriers_to_add(conn, cfg, add)
    # A new crossing cuts a segment in two, whose gradients, and so habitat, may differ from the whole's.
    cut = sorted(set(added.watershed_group_code))
    if wsgs or above or not (fix or add):
        area = choose_area(conn, cfg, wsgs, above, current=cut)
    else:
        affected = set(with_groups_above(conn, cfg, concat(fixed, added))) & set(resolve_wsgs(conn, ["all"]))
        area = Area(modelled(conn, cfg, sorted(affected), current=cut))
    cut, uncut = [wsg for wsg in area.wsgs if wsg in cut], [wsg for wsg in area.wsgs if wsg not in cut]

    columns = [*reaches.habitat_columns(cfg, codes), *(f"access_{code}" for code in codes)]
    has_outlet = area.outlet is not None
    with db.snapshot(conn):
        after = reaches.read_reaches(conn, cfg, uncut, columns, by_position=has_outlet or bool(add))
        before = concat(after, reaches.read_reaches(conn, cfg, cut, columns, by_position=has_outlet))
        if add:
            run = read_run(conn, cfg)
            remodelled = [_as_reaches(remodel(conn, run, wsg, added), list(after.columns)) for wsg in cut]
            after = concat(_relisted(conn, cfg, after, added), *remodelled)
    return Outcome(
        area.wsgs,
        connectivity(cfg, before.take(area.holds(before)), codes),
        connectivity(cfg, after.take(area.holds(after)), codes, fixed.id.tolist()),
    )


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
        for stage in reaches.STAGES:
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
    for crossing in crossings.rows():
        if crossing.barrier_status not in ("BARRIER", "POTENTIAL"):
            log.warning("%s is %s, so fixing it changes nothing.", crossing.id, crossing.barrier_status)
        elif crossing.blue_line_key != crossing.watershed_key:
            log.warning("%s is on a side channel, so fixing it changes nothing.", crossing.id)
    return crossings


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


def _relisted(conn: db.Connection, cfg: Config, rows: Table, added: Table) -> Table:
    """Reaches of groups that no new barrier cuts, with the new ones among the barriers below them."""
    barriers = concat(
        describe_crossings(conn, cfg, reaches.barrier_tree(rows)[1].tolist()),
        added.take(added.blue_line_key == added.watershed_key),
    )
    at_rows, at_barriers = positions(rows, barriers)
    below = downstream(at_rows, at_barriers, TOLERANCE_M, inclusive=True)
    return rows.assign(**{BARRIERS_BELOW: below.lists(barriers.id, at_barriers.upward_order()[::-1])})


def _as_reaches(tables: dict[str, Table], columns: list[str]) -> Table:
    segments = tables["streams"].assign(
        **tables["streams_access"].columns | tables["streams_habitat"].columns
    )
    return segments.select(*columns)
