"""The present status of crossings that crews have visited, or that a restoration plan tracks.

Only the model can tell which crossing a visit is of, so its `crossings` phase is run in memory for those groups.
"""

from typing import Any

from psycopg import sql

from fishway import db
from fishway.model.crossings import crossings
from fishway.model.rulings import rows_by_id
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.inputs.queries import filled, parameters
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run
from fishway.sources.kinds import TRACKED, VISITS

_REMOVED = {"barrier_status": "PASSABLE", "pscis_status": None, "removed": True}


def field_conditions(conn: db.Connection, run: Run) -> dict[str, dict[str, Any]]:
    """Each such crossing's `barrier_status` and `pscis_status`, under every id that a release may have for it."""
    if not {VISITS.name, TRACKED.name} & run.catalogue.columns.keys():
        return {}
    conditions: dict[str, dict[str, Any]] = {}
    for wsg in _groups(conn, run):
        inputs, _ = read_inputs(conn, run, wsg, PHASES["crossings"].reads)
        made = crossings(run.group(wsg), **inputs)
        now, visits = made["crossings"], made["crossing_visits"]
        stored = _stored(conn, run, wsg)
        visited = set(visits.aggregated_crossings_id[visits.visit_source == "CREW"].tolist())
        ruled = set(inputs["crossing_rulings"].named_id.tolist())
        row_of = rows_by_id(now, visits.assign(crew_reference=None))
        present = [
            {"barrier_status": row.barrier_status, "pscis_status": row.pscis_status}
            for row in now.select("barrier_status", "pscis_status").rows()
        ]
        of_interest = {
            row
            for crossing_id, row in row_of.items()
            if crossing_id in visited
            or crossing_id in ruled
            or stored.get(crossing_id, present[row]) != present[row]
        }
        conditions |= {crossing_id: present[row] for crossing_id, row in row_of.items() if row in of_interest}
        # An id that only a visit gave goes when that is unloaded: to the modelled crossing, if there is one.
        for crossing_id, modelled_id in _stored_visited(conn, run, wsg):
            if crossing_id not in row_of:
                conditions[crossing_id] = present[row_of[modelled_id]] if modelled_id in row_of else _REMOVED
    return conditions


def _groups(conn: db.Connection, run: Run) -> list[str]:
    """The modelled groups that have visits or rulings, or had them when they were modelled."""
    statement = db.query(
        "publish/bucket/condition_groups",
        schema=run.cfg.schema,
        crew_visits=filled(run, "pipeline/inputs/crew_visits"),
        crossing_rulings=filled(run, "pipeline/inputs/crossing_rulings"),
    )
    return [wsg for (wsg,) in conn.execute(statement, parameters(run) | {"wsgs": run.loaded})]


def _stored(conn: db.Connection, run: Run, wsg: str) -> dict[str, dict[str, Any]]:
    statement = sql.SQL(
        "SELECT aggregated_crossings_id, barrier_status, pscis_status FROM {} WHERE watershed_group_code = %s"
    )
    rows = conn.execute(statement.format(sql.Identifier(run.cfg.schema, "crossings")), [wsg])
    return {
        crossing_id: {"barrier_status": status, "pscis_status": progress}
        for crossing_id, status, progress in rows
    }


def _stored_visited(conn: db.Connection, run: Run, wsg: str) -> list[tuple[str, str]]:
    """The id of each stored crossing that a crew had visited, with the long id of its modelled crossing."""
    if not db.table_exists(conn, run.cfg.schema, "crossing_visits"):
        return []
    return conn.execute(db.query("publish/bucket/condition_visited", schema=run.cfg.schema), [wsg]).fetchall()
