"""Whether a group's stored results are current. The database alone answers; no file is looked at."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.pipeline.declarations import may_amend, stage_inputs
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.digest_cache import current_digests
from fishway.pipeline.inputs.queries import Digests, input_of
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.preparation import surveyed
from fishway.pipeline.survey import is_surveyed
from fishway.source_tables import STREAMS
from fishway.store import layout, output_schema

NEVER_RUN = "not modelled yet"
_SHOWN = 3
_EVIDENCE = ("observations", "upstream_observations", "known_habitat", "barrier_controls")
_CUT_FROM = ("features", "observations", "known_habitat")


@dataclass(frozen=True)
class WsgState:
    """A group's state, the reason for it, and what its stored model was built from."""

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
        return ", ".join(filter(None, [f"bundle {self.bundle}", streams, f"inputs {self.fingerprint}"]))


class Stored(NamedTuple):
    """The record of one slice."""

    inputs: Digests
    row_counts: dict[str, int]
    bundle: str
    edited_table: str | None
    cuts: str | None


class Fault(NamedTuple):
    """Why a slice is not current."""

    state: str  # stale or missing
    reason: str
    only_lifts: bool = False  # nothing changed but the evidence that lifts natural barriers
    may_amend: bool = False  # changing some of its rows may be enough
    recuts: bool = False  # something changed that the streams are cut from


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
    wanted = {"barriers": below, "model": runnable, "totals": runnable}
    return [(stage, wsg) for stage, wsg in sorted(stored) if wsg not in wanted[stage]]


def states(conn: db.Connection, run: Run, wsgs: list[str]) -> dict[str, WsgState]:
    """As `wsg_states`, for a caller that has read the run, and for group codes that it has checked."""
    result = {wsg: WsgState(wsg, "missing", NEVER_RUN) for wsg in wsgs}
    version = output_schema.version(conn, run.cfg.schema)
    if not version:
        return result
    built = _built_from(conn, run, wsgs)
    modelled = list(built)
    totals: dict[str, Fault] = {}
    if version < output_schema.VERSION:
        models = dict.fromkeys(modelled, Fault("stale", "an earlier release built it"))
    elif not is_surveyed(conn, run) and db.value(conn, "SHOW transaction_read_only") == "on":
        reason = "the streams or observations were edited or loaded again, or what was derived from them"
        models = dict.fromkeys(modelled, Fault("stale", reason))
    else:
        run = surveyed(conn, run)
        models = model_faults(conn, run, modelled)
        totals = stage_faults(conn, run, "totals", modelled)
    for wsg in modelled:
        if wsg in models:
            state, reason = models[wsg].state, models[wsg].reason
        elif wsg in totals:
            state, reason = "stale", f"upstream totals are behind ({totals[wsg].reason})"
        else:
            state, reason = "current", up_to_date(run, wsg)
        result[wsg] = WsgState(
            wsg, state, reason, **built[wsg], needs_model=wsg in models, gaps=tuple(run.gaps[wsg])
        )
    return result


def _built_from(conn: db.Connection, run: Run, wsgs: list[str]) -> dict[str, dict[str, Any]]:
    names = ("fingerprint", "built_at", "bundle", "sources")
    statement = sql.SQL(
        "SELECT watershed_group_code, {} FROM {}.wsg_state WHERE stage = 'model' AND watershed_group_code = ANY (%s)"
    ).format(sql.SQL(", ".join(names)), sql.Identifier(run.cfg.schema))
    return {wsg: dict(zip(names, values, strict=True)) for wsg, *values in conn.execute(statement, [wsgs])}


def up_to_date(run: Run, wsg: str) -> str:
    """What to say of a group that needs no run."""
    return f"up to date, but incomplete: {'; '.join(run.gaps[wsg])}" if run.gaps[wsg] else "up to date"


def model_faults(conn: db.Connection, run: Run, wsgs: list[str]) -> dict[str, Fault]:
    """The groups whose model is not current, and why.

    A model is also stale while the barriers that it rests on are, though they may come out the same.
    """
    barriers = stage_faults(conn, run, "barriers", run.with_groups_below(wsgs))
    models = stage_faults(conn, run, "model", wsgs)
    # Evidence of fish in a group below matters only to those that drain through one of its natural barriers.
    lifting = [wsg for wsg, fault in barriers.items() if fault.only_lifts]
    statement = db.query("pipeline/natural_barriers_below", schema=run.cfg.schema)
    at_stake = set(conn.execute(statement, [wsgs, lifting])) if lifting else set()
    faults = {}
    for wsg in wsgs:
        changed_below = [lower for lower in run.below[wsg] if lower in barriers]
        pending = [lower for lower in changed_below if lower not in lifting or (wsg, lower) in at_stake]
        if wsg in models and models[wsg].state == "missing":
            faults[wsg] = models[wsg]
        elif wsg in barriers:
            faults[wsg] = barriers[wsg]
        elif wsg in models:
            faults[wsg] = models[wsg]
        elif pending:
            faults[wsg] = Fault("stale", f"barriers changed in {pending[0]} ({barriers[pending[0]].reason})")
    return faults


def stage_faults(conn: db.Connection, run: Run, stage: str, wsgs: list[str]) -> dict[str, Fault]:
    """The groups whose slice of one stage is not what its inputs would give now, and why."""
    if not wsgs:
        return {}
    slices = stored_slices(conn, run, stage, wsgs)
    faults = {wsg: Fault("missing", NEVER_RUN) for wsg in wsgs if wsg not in slices}
    faults |= _edits(conn, run.cfg.schema, stage, slices)
    # An upgrade empties some tables and starts to watch the others, which is nobody's edit.
    for wsg, stored in slices.items():
        if stage != "totals" and stored.inputs["model_version"] != str(fingerprints.MODEL_VERSION):
            faults[wsg] = Fault("stale", "the model version changed")
    whole = [wsg for wsg in slices if wsg not in faults]
    for wsg, now in _digests_now(conn, run, stage, whole).items():
        before = slices[wsg].inputs
        if before != now and (keys := fingerprints.changed_keys(before, now)):
            changes = fingerprints.changes(before, now, wsg)
            more = f", and {len(changes) - _SHOWN} more" if len(changes) > _SHOWN else ""
            only_lifts = all(input_of(key) in _EVIDENCE for key in keys)
            faults[wsg] = Fault(
                "stale",
                "; ".join(changes[:_SHOWN]) + more,
                only_lifts,
                may_amend(stage, wsg, keys),
                recuts=not set(keys).isdisjoint(_CUT_FROM),
            )
    return faults


def _edits(conn: db.Connection, schema: str, stage: str, slices: dict[str, Stored]) -> dict[str, Fault]:
    """Slices that were changed by hand. Triggers record that, so rows are counted only to say what was done."""
    edited = [wsg for wsg, stored in slices.items() if stored.edited_table]
    watched = output_schema.watched_tables(conn, schema)
    faults: dict[str, Fault] = {}
    for table in layout.STAGE_TABLES[stage]:
        counts = row_counts(conn, schema, table, edited)
        for wsg in edited:
            found, written = counts.get(wsg, 0), slices[wsg].row_counts.get(table, 0)
            if found != written:
                how = "rows were deleted from" if found < written else "rows were added to"
                faults.setdefault(wsg, Fault("missing", f"{how} {table}: {found} of {written} are there"))
    for wsg in edited:
        faults.setdefault(wsg, Fault("stale", f"rows of {slices[wsg].edited_table} were edited by hand"))
    if unwatched := [table for table in layout.STAGE_TABLES[stage] if table not in watched]:
        doubt = Fault("stale", f"the triggers that watch {unwatched[0]} for edits were switched off")
        return dict.fromkeys(slices, doubt) | faults
    return faults


def _digests_now(conn: db.Connection, run: Run, stage: str, wsgs: list[str]) -> dict[str, Digests]:
    if stage == "totals":
        stored = read_fingerprints(conn, run)
        return {wsg: fingerprints.totals_digests(run, wsg, stored) for wsg in wsgs}
    digests = current_digests(conn, run, stage_inputs(stage), wsgs)
    return {wsg: fingerprints.with_settings(run, stage, wsg, digests[wsg]) for wsg in wsgs}


def stored_slices(conn: db.Connection, run: Run, stage: str, wsgs: list[str]) -> dict[str, Stored]:
    """The record of each of these groups' slices of one stage, where there is one."""
    rows = conn.execute(db.query("pipeline/stored_slices", schema=run.cfg.schema), [stage, wsgs])
    return {wsg: Stored(*rest) for wsg, *rest in rows}


def read_fingerprints(conn: db.Connection, run: Run) -> dict[tuple[str, str], str]:
    """Of every slice that this bundle made and nobody edited, by (stage, group). No other adds to the totals."""
    statement = sql.SQL(
        "SELECT stage, watershed_group_code, fingerprint FROM {}.wsg_state"
        " WHERE bundle_digest = %s AND model_version = %s AND edited_table IS NULL"
    ).format(sql.Identifier(run.cfg.schema))
    rows = conn.execute(statement, [run.cfg.digest, fingerprints.MODEL_VERSION])
    return {(stage, wsg): fingerprint for stage, wsg, fingerprint in rows}


def row_counts(conn: db.Connection, schema_name: str, table: str, wsgs: list[str]) -> dict[str, int]:
    """How many rows of each group's slice a table of results holds."""
    if not wsgs:
        return {}
    statement = sql.SQL(
        "SELECT watershed_group_code, count(*) FROM {} WHERE watershed_group_code = ANY (%s) AND {} GROUP BY 1"
    ).format(sql.Identifier(schema_name, table), layout.slice_filter(table))
    return dict(conn.execute(statement, [wsgs]).fetchall())
