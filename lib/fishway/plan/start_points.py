"""Barriers on side channels. Codes cannot tell what lies behind one, so a user's table names where it begins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fishway import db
from fishway.model.access import TOLERANCE_M
from fishway.model.effects import is_blocking
from fishway.model.placing import POSITION
from fishway.network.codes import positions
from fishway.network.relations import upstream
from fishway.pipeline.inputs.run import Run
from fishway.plan.places import as_stored, describe_crossings, with_groups_above
from fishway.source_tables import STREAMS
from fishway.table import Mask, Table, concat, is_in, objects
from fishway.table_io import read_table

TABLE = "crossings_sidechannel_upstream_startpoints"
BARRIERS_BELOW = "barriers_anthropogenic_dnstr"


@dataclass(frozen=True)
class StartPoints:
    barriers: Table  # those that have start points
    points: Table  # each with its barrier's id
    wsgs: list[str]  # the groups that may have stream behind one
    unmatched: Table  # start points whose id is that of no crossing

    def behind(self, barrier: str, places: Table) -> Mask:
        """The places above the barrier on its own line, or at or above one of its start points."""
        return at_or_above(
            concat(*(rows.take(rows.id == barrier) for rows in (self.points, self.barriers))), places
        )

    def listed(self, conn: db.Connection, run: Run, places: Table, added: Table | None = None) -> Table:
        """The places, with these barriers put in their lists of barriers below, which run nearest first.

        `added` has the id and position of any listed barrier that the model does not store.
        """

        def describe(ids: list[str]) -> Table:
            stored = describe_crossings(conn, run.cfg, ids)
            return stored if added is None else concat(stored, added.select("id", *POSITION))

        return self.listed_among(places, describe)

    def listed_among(self, places: Table, describe: Callable[[list[str]], Table]) -> Table:
        """As `listed`, where `describe` gives the id and position of barriers that the places list."""
        lists = places[BARRIERS_BELOW].copy()
        for barrier in self.barriers.id.tolist():
            is_behind = self.behind(barrier, places)
            if "id" in places.columns:
                is_behind &= places.id != barrier
            before: dict[str | None, list[str]] = {
                text: text.split(";") if text else [] for text in set(lists[is_behind].tolist())
            }
            if not before:
                continue
            others = describe(sorted(set().union(*before.values())))
            nearer = set(others.id[self.behind(barrier, others)])
            after = {text: _inserted(barrier, ids, nearer) for text, ids in before.items()}
            lists[is_behind] = objects(map(after.get, lists[is_behind].tolist()))
        return places.assign(**{BARRIERS_BELOW: lists})


def at_or_above(starts: Table, places: Table) -> Mask:
    """The places that are at or above any of the starts. A side channel has only its own line above it."""
    found = np.zeros(len(places), dtype=bool)
    on_main_flow = starts.blue_line_key == starts.watershed_key
    for start in starts.take(~on_main_flow).rows():
        is_above = places.downstream_route_measure >= start.downstream_route_measure - TOLERANCE_M
        found |= (places.blue_line_key == start.blue_line_key) & is_above
    if on_main_flow.any() and len(places):
        at_starts, at_places = positions(starts.take(on_main_flow), places)
        found |= upstream(at_starts, at_places, TOLERANCE_M, inclusive=True).reversed().any()
    return found


def read_start_points(conn: db.Connection, run: Run) -> StartPoints:
    """Those on loaded streams, of crossings that are or may be barriers."""
    cfg = run.cfg
    statement = db.query(
        "plan/start_points",
        start_points=run.catalogue.relation(TABLE),
        streams=run.catalogue.relation(STREAMS.name),
    )
    points = read_table(conn, statement, {"tolerance": TOLERANCE_M})
    points = points.assign(id=objects(as_stored(conn, cfg, points.id.tolist())))
    barriers = describe_crossings(conn, cfg, points.id.tolist())
    unmatched = points.take(~is_in(points.id, barriers.id))
    barriers = barriers.take(
        is_blocking(barriers.barrier_status) & is_in(barriers.watershed_group_code, run.methods)
    )
    points = points.take(is_in(points.id, barriers.id))
    # Where two share a start point, the one with more of them is lower, and is listed first.
    count = np.array([(points.id == barrier).sum() for barrier in barriers.id], dtype=np.int64)
    wsgs = {*barriers.watershed_group_code, *with_groups_above(conn, cfg, points)}
    return StartPoints(barriers.sort(-count, "id"), points, sorted(wsgs), unmatched)


def _inserted(barrier: str, ids: list[str], nearer: set[str]) -> str:
    if barrier in ids:
        return ";".join(ids)
    place = max((index + 1 for index, other in enumerate(ids) if other in nearer), default=0)
    return ";".join([*ids[:place], barrier, *ids[place:]])
