"""The groups in which nothing has changed since the fates were last judged."""

from typing import Any

from psycopg import sql

from fishway import db
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.inputs.touched import touched_since
from fishway.pipeline.state import stage_faults

Basis = dict[str, Any]


def read_basis(conn: db.Connection, run: Run) -> Basis:
    """What fates rest on, in a form that JSON can hold. `run` is surveyed."""
    statement = sql.SQL("SELECT stage, watershed_group_code, fingerprint FROM {}.wsg_state")
    stored: dict[str, dict[str, str]] = {"barriers": {}, "model": {}, "totals": {}}
    for stage, wsg, fingerprint in conn.execute(statement.format(sql.Identifier(run.cfg.schema))):
        stored[stage][wsg] = fingerprint
    # These groups' results cannot show a row's fate. A group below those modelled has only barriers.
    behind = set(stage_faults(conn, run, "barriers", run.loaded))
    behind |= set(stage_faults(conn, run, "model", sorted(stored["model"].keys() & set(run.loaded) - behind)))
    return {
        "bundle": f"{run.cfg.name} {run.cfg.digest} {run.assumed_species} {run.loaded} {run.neighbours_only}",
        "sources": run.catalogue.signals,
        "barriers": stored["barriers"],
        "model": stored["model"],
        "behind": dict.fromkeys(sorted(behind), True),
    }


def settled_groups(conn: db.Connection, run: Run, before: Basis, now: Basis) -> set[str]:
    """The groups whose results and sources are as they were."""
    if before.get("bundle") != now["bundle"]:
        return set()
    parts = ("barriers", "model", "behind")
    settled = {
        wsg for wsg in run.loaded if all(before[part].get(wsg) == now[part].get(wsg) for part in parts)
    }
    for table in before["sources"].keys() | now["sources"].keys():
        touched = touched_since(conn, run, table, before["sources"].get(table))
        if touched is None:
            return set()
        settled -= touched.near
    return settled
