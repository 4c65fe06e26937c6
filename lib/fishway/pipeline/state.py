"""Whether a group's stored results are current. The database alone answers; no file is looked at."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.pipeline.declarations import stage_inputs
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests, current_digests
from fishway.pipeline.inputs.run import Run, is_surveyed, read_run
from fishway.pipeline.preparation import surveyed
from fishway.source_tables import STREAMS
from fishway.store import layout, output_schema

NEVER_RUN = "not modelled yet"
_SHOWN = 3
_EVIDENCE = ("observations", "upstream_observations", "known_habitat", "barrier_controls")


@dataclass(frozen=True)
class WsgState:
    wsg: str
    state: str  # current, stale or missing
    reason: str
    fingerprint: str | None = None
    built_at: datetime | None = None
    bundle: str | None = None
    sources: dict[str, Any] | None = None
    needs_model: bool = True  # false where only the upstream totals are behind
    gaps: tuple[str, ...] = ()  # holes in the streams on its way down, which no dispatch can mend

    @property
    def is_current(self) -> bool:
        return self.state == "current"

    @property
    def built_from(self) -> str:
        if not self.sources:
            return ""
        streams = self.sources[STREAMS.qualified]["origin"]
        return f"bundle {self.bundle}, {streams}, inputs {self.fingerprint}"


class Stored(NamedTuple):
    fingerprint: str
    inputs: Digests
    row_counts: dict[str, int]
    built_at: datetime
    bundle: str
    sources: dict[str, Any]
    edited_table: str | None


class Fault(NamedTuple):
    state: str
    reason: str
    only_lifts: bool = False  # nothing changed but the evidence that lifts natural barriers


def wsg_states(
    conn: db.Connection, cfg: Config, wsgs: list[str] | None = None, *, species: Iterable[str] = ()
) -> dict[str, WsgState]:
    """The state of each group, by its code. This creates no schema and changes no result.

    Args:
        wsgs: Group codes; by default every run group.
        species: Those present in groups with no presence row; by default, those of the last dispatch.
    """
    run = read_run(conn, cfg, species)
    return states(conn, run, run.chosen(wsgs or ["all"]))


def retired_slices(conn: db.Connection, run: Run) -> list[tuple[str, str]]:
    """Each stored (stage, group) that is neither of a run group with streams nor of the barriers below one."""
    runnable = run.chosen(["all"])
    below = run.with_groups_below(runnable)
    stored = conn.execute(
        sql.SQL("SELECT stage, watershed_group_code FROM {}.wsg_state").format(sql.Identifier(run.cfg.schema))
    )
    return [
        (stage, wsg)
        for stage, wsg in sorted(stored)
        if wsg not in (below if stage == "barriers" else runnable)
    ]


def states(conn: db.Connection, run: Run, wsgs: list[str]) -> dict[str, WsgState]:
    name = run.cfg.schema
    if not (version := output_schema.version(conn, name)):
        return {wsg: WsgState(wsg, "missing", NEVER_RUN) for wsg in wsgs}
    models = stored_slices(conn, run, "model", wsgs)
    faults: dict[str, Fault | None]
    totals: dict[str, Fault] = {}
    if version < output_schema.VERSION:
        faults = dict.fromkeys(models, Fault("stale", "an earlier release built it"))
    elif not is_surveyed(conn, run) and db.value(conn, "SHOW transaction_read_only") == "on":
        reason = "the streams or observations were edited or loaded again, or what was derived from them"
        faults = dict.fromkeys(models, Fault("stale", reason))
    else:
        run = surveyed(conn, run)
        faults = _model_faults(conn, run, list(models))
        totals = stage_faults(conn, run, "totals", list(models))
    result = {}
    for wsg in wsgs:
        if not (model := models.get(wsg)):
            result[wsg] = WsgState(wsg, "missing", NEVER_RUN)
            continue
        behind = (
            Fault("stale", f"upstream totals are behind ({totals[wsg].reason})") if wsg in totals else None
        )
        fault = faults.get(wsg) or behind or Fault("current", up_to_date(run, wsg))
        built = (model.fingerprint, model.built_at, model.bundle, model.sources)
        result[wsg] = WsgState(
            wsg,
            fault.state,
            fault.reason,
            *built,
            needs_model=bool(faults.get(wsg)),
            gaps=tuple(run.gaps[wsg]),
        )
    return result


def up_to_date(run: Run, wsg: str) -> str:
    """What to say of a group that needs no run."""
    return f"up to date, but incomplete: {'; '.join(run.gaps[wsg])}" if run.gaps[wsg] else "up to date"


def _model_faults(conn: db.Connection, run: Run, wsgs: list[str]) -> dict[str, Fault | None]:
    """A model is also stale while the barriers that it rests on are, though they may come out the same."""
    barriers = stage_faults(conn, run, "barriers", run.with_groups_below(wsgs))
    models = stage_faults(conn, run, "model", wsgs)
    lifting = [wsg for wsg, fault in barriers.items() if fault.only_lifts]
    at_stake = set(
        conn.execute(db.query("pipeline/natural_barriers_below", schema=run.cfg.schema), [wsgs, lifting])
    )
    faults = {}
    for wsg in wsgs:
        own = models.get(wsg)
        changed = (lower for lower in run.below[wsg] if lower in barriers)
        below = next((lower for lower in changed if lower not in lifting or (wsg, lower) in at_stake), None)
        pending = Fault("stale", f"barriers changed in {below} ({barriers[below].reason})") if below else None
        faults[wsg] = own if own and own.state == "missing" else barriers.get(wsg) or own or pending
    return faults


def stage_faults(conn: db.Connection, run: Run, stage: str, wsgs: list[str]) -> dict[str, Fault]:
    """The groups whose slice of one stage is not what its inputs would give now, and why."""
    slices = stored_slices(conn, run, stage, wsgs)
    faults = {wsg: Fault("missing", NEVER_RUN) for wsg in wsgs if wsg not in slices}
    for table in layout.STAGE_TABLES[stage] if slices else ():
        counts = row_counts(conn, run.cfg.schema, table, list(slices))
        for wsg, stored in slices.items():
            if (found := counts.get(wsg, 0)) != (written := stored.row_counts.get(table)):
                how = "rows were deleted from" if found < (written or 0) else "rows were added to"
                faults.setdefault(wsg, Fault("missing", f"{how} {table}: {found} of {written} are there"))
    for wsg, stored in slices.items():
        if stored.edited_table:
            faults.setdefault(wsg, Fault("stale", f"rows of {stored.edited_table} were edited by hand"))
    whole = [wsg for wsg in slices if wsg not in faults]
    if stage == "totals":
        stored_fingerprints = read_fingerprints(conn, run)
        now = {wsg: fingerprints.totals_digests(run, wsg, stored_fingerprints) for wsg in whole}
    else:
        digests = current_digests(conn, run, stage_inputs(stage), whole)
        now = {wsg: fingerprints.with_settings(run, stage, wsg, digests[wsg]) for wsg in whole}
    for wsg in whole:
        if changes := fingerprints.changes(slices[wsg].inputs, now[wsg], wsg):
            more = f", and {len(changes) - _SHOWN} more" if len(changes) > _SHOWN else ""
            keys = fingerprints.changed_keys(slices[wsg].inputs, now[wsg])
            only_lifts = all(key.split()[0] in _EVIDENCE for key in keys)
            faults[wsg] = Fault("stale", "; ".join(changes[:_SHOWN]) + more, only_lifts)
    return faults


def stored_slices(conn: db.Connection, run: Run, stage: str, wsgs: list[str]) -> dict[str, Stored]:
    statement = sql.SQL(
        "SELECT watershed_group_code, fingerprint, inputs, row_counts, built_at, bundle, sources,"
        " to_jsonb(s) ->> 'edited_table'"  # a schema that is not migrated has no such column
        " FROM {}.wsg_state s WHERE stage = %s AND watershed_group_code = ANY (%s) ORDER BY 1"
    ).format(sql.Identifier(run.cfg.schema))
    return {wsg: Stored(*rest) for wsg, *rest in conn.execute(statement, [stage, wsgs])}


def read_fingerprints(conn: db.Connection, run: Run) -> dict[tuple[str, str], str]:
    """Of every slice that this bundle made and nobody edited, by (stage, group). No other adds to the totals."""
    statement = sql.SQL(
        "SELECT stage, watershed_group_code, fingerprint FROM {}.wsg_state"
        " WHERE bundle_digest = %s AND model_version = %s AND edited_table IS NULL"
    ).format(sql.Identifier(run.cfg.schema))
    rows = conn.execute(statement, [run.cfg.digest, fingerprints.MODEL_VERSION])
    return {(stage, wsg): fingerprint for stage, wsg, fingerprint in rows}


def row_counts(conn: db.Connection, schema_name: str, table: str, wsgs: list[str]) -> dict[str, int]:
    statement = sql.SQL(
        "SELECT watershed_group_code, count(*) FROM {} WHERE watershed_group_code = ANY (%s) AND {} GROUP BY 1"
    ).format(sql.Identifier(schema_name, table), layout.slice_filter(table))
    return dict(conn.execute(statement, [wsgs]).fetchall())
