"""The phases one at a time, in `working_<wsg>`, so that an analyst can stop, look, edit and go on.

Each is one transaction, and raises UsageError if it is run too early.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from fishway import db
from fishway.config import Config
from fishway.config.loading import check_schema_name
from fishway.pipeline import stages
from fishway.pipeline.adapter import read_projected_sets
from fishway.pipeline.declarations import PHASES, stage_inputs
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.digest_cache import current_digests
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.preparation import prepared, surveyed
from fishway.pipeline.slices import Slice
from fishway.pipeline.state import read_fingerprints, stage_faults
from fishway.pipeline.working import Working
from fishway.store import locks


def setup(
    conn: db.Connection,
    aoi: str,
    cfg: Config,
    schema: str | None = None,
    *,
    species: Iterable[str] = (),
    force: bool = False,
    replace: bool = False,
) -> None:
    """Make the output schema and an empty working one, and bring the barriers below the group up to date.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    `species`, `force` and `replace` are as for `dispatch`.
    """
    run, working = _start(conn, aoi, cfg, schema, species, replace)
    run = prepared(conn, run, forced=[working.wsg] if force else [], hand_over=replace)
    for lower in stage_faults(conn, run, "barriers", run.below[working.wsg]):
        stages.run_stage(conn, run, "barriers", lower)
    with conn.transaction():
        locks.lock_for_transaction(conn, working.name, "phases")
        working.reset()
        working.finish(PHASES["setup"], {})


def load(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Copy everything that the group's phases read into the working schema.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    run, working = _start(conn, aoi, cfg, schema)
    working.check_ready_for(PHASES["load"])
    run, wsg = surveyed(conn, run), working.wsg
    tables, digests = read_inputs(conn, run, wsg, PHASES["load"].writes)
    by_stage = {}
    for stage in ("barriers", "model"):
        read = {key: digest for key, digest in digests.items() if key.split()[0] in stage_inputs(stage)}
        by_stage[stage] = fingerprints.with_settings(run, stage, wsg, read)
    with _replacing(working, "load"):
        working.finish(PHASES["load"], tables, by_stage)


def prepare(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Find gradient barriers, falls, subsurface flow and definite barriers: `natural_barriers`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("prepare", conn, aoi, cfg, schema)


def crossings(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Snap assessments and dams, and merge them with the modelled crossings: `crossings`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("crossings", conn, aoi, cfg, schema)


def barriers_unify(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Lift barriers by the evidence above them, and write `barriers` and the source-typed tables.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("barriers_unify", conn, aoi, cfg, schema)


def break_streams(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """The phase `break`: reduce the barriers to `barrier_sets`, and cut the features into `streams`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("break", conn, aoi, cfg, schema)


def access(
    conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None, *, barriers_from: str | None = None
) -> None:
    """Write `streams_access`. `barriers_from` names a schema of bcfishpass-shaped barrier tables to use.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("access", conn, aoi, cfg, schema, barriers_from)


def classify(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Test each segment against each species' habitat rules: `streams_suitable`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("classify", conn, aoi, cfg, schema)


def connect(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Apply the connectivity rules and known habitat: `streams_habitat`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("connect", conn, aoi, cfg, schema)


def mapping_code(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Write `streams_mapping_code`.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    _apply("mapping_code", conn, aoi, cfg, schema)


def persist(conn: db.Connection, aoi: str, cfg: Config, schema: str | None = None) -> None:
    """Replace the group's rows in the output schema, and bring the totals here and below up to date.

    `aoi` is a watershed group's code, and `schema` the output schema, by default the bundle's.
    """
    run, working = _start(conn, aoi, cfg, schema)
    wsg = working.wsg
    working.check_ready_for(PHASES["persist"])
    run = prepared(conn, run)
    with locks.holding(conn, run.cfg.schema, wsg), _replacing(working, "persist"):
        tables, recorded = working.read(PHASES["persist"].reads), working.digests()
        edited = {fingerprints.EDITED: "yes"} if working.was_edited() or recorded.get("edited") else {}
        _store(conn, run, "barriers", wsg, tables, recorded["barriers"] | edited)
        just_stored = current_digests(conn, run, ("barriers", "observations_above"), [wsg])[wsg]
        _store(conn, run, "model", wsg, tables, recorded["model"] | just_stored | edited)
        working.finish(PHASES["persist"], {})
    stored = read_fingerprints(conn, run)
    below = [lower for lower in run.below[wsg] if ("model", lower) in stored]
    for code in (wsg, *stage_faults(conn, run, "totals", below)):
        stages.run_stage(conn, run, "totals", code)


BY_NAME: dict[str, Callable[..., None]] = {
    "setup": setup,
    "load": load,
    "prepare": prepare,
    "crossings": crossings,
    "barriers_unify": barriers_unify,
    "break": break_streams,
    "access": access,
    "classify": classify,
    "connect": connect,
    "mapping_code": mapping_code,
    "persist": persist,
}


def _store(
    conn: db.Connection, run: Run, stage: str, wsg: str, tables: stages.Tables, digests: Digests
) -> None:
    Slice(conn, run, wsg, stage).replace(dict(stages.to_store(run.group(wsg), stage, tables)), digests)


def _start(
    conn: db.Connection,
    aoi: str,
    cfg: Config,
    schema: str | None,
    species: Iterable[str] = (),
    replace: bool = False,
) -> tuple[Run, Working]:
    if schema:
        check_schema_name(schema)
        cfg = cfg.in_schema(schema)
    run = read_run(conn, cfg, species, replace=replace)
    return run, Working(conn, run.only(aoi), cfg)


@contextmanager
def _replacing(working: Working, name: str) -> Iterator[None]:
    with working.conn.transaction():
        locks.lock_for_transaction(working.conn, working.name, "phases")
        working.check_ready_for(PHASES[name])
        working.forget_from(name)
        yield


def _apply(
    name: str,
    conn: db.Connection,
    aoi: str,
    cfg: Config,
    schema: str | None,
    barriers_from: str | None = None,
) -> None:
    run, working = _start(conn, aoi, cfg, schema)
    with _replacing(working, name):
        tables = working.read(PHASES[name].reads)
        if barriers_from:
            tables["barrier_sets"] = read_projected_sets(conn, run.cfg, barriers_from, working.wsg)
        made = stages.apply(PHASES[name], run.group(working.wsg), tables)
        working.finish(PHASES[name], made, {"edited": True} if barriers_from else None)
