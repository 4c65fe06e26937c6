"""Bring groups up to date: their barriers and those below, then their models, then the totals, then compare."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.pipeline.inputs.run import (
    Run,
    check_sources_suffice,
    read_run,
    warn_of_gaps,
    warn_of_unapplied_species,
)
from fishway.pipeline.overlap import in_background
from fishway.pipeline.preparation import prepared
from fishway.pipeline.state import retired_slices, states
from fishway.pipeline.updating import GroupResult, Update
from fishway.pipeline.workers.journal import Journal
from fishway.pipeline.workers.pool import Workers
from fishway.pipeline.workers.tasks import Comparison
from fishway.source_tables import STREAMS
from fishway.store import output_schema, upkeep

log = logging.getLogger(__name__)

MAX_JOBS = 64
_DEFAULT_JOBS_AT_MOST = 8


def dispatch(
    url: str,
    cfg: Config,
    wsgs: Iterable[str],
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    comparison: Comparison | None = None,
    species: Iterable[str] = (),
    replace: bool = False,
) -> list[GroupResult]:
    """Bring watershed groups up to date, and return one result for each.

    A failure stops only the groups that rest on it, and is in the result.

    Args:
        url: The database.
        wsgs: Group codes, or `["all"]` for every run group.
        force: Read and hash the sources again, and run the groups even if they are current.
        jobs: Local worker processes; by default one for each core, up to 8.
        scheduler: A Dask scheduler's address, instead of local workers.
        comparison: What to compare each group with afterwards.
        species: Those present in groups with no presence row. The schema remembers them.
        replace: If the schema belongs to another bundle, delete its results and hand it over.
    """
    species = list(species)
    jobs = min(os.cpu_count() or 1, _DEFAULT_JOBS_AT_MOST) if jobs is None else jobs
    if not 1 <= jobs <= MAX_JOBS:
        raise UsageError(f"JOBS must be from 1 to {MAX_JOBS}, not {jobs}.")
    with ExitStack() as stack:
        conn = stack.enter_context(db.connect(url))
        run = read_run(conn, cfg, species, replace=replace)
        words = list(wsgs)
        asked = run.chosen(words)
        journal = Journal(stack)
        if species:
            warn_of_unapplied_species(run, asked)
        log.debug(
            "Dispatch of %s with bundle %s into %s of %s",
            ",".join(asked),
            cfg.name,
            cfg.schema,
            db.label(url),
        )
        workers = _workers(conn, url, jobs, scheduler)
        stack.callback(workers.close)
        vacuum = stack.enter_context(upkeep.Vacuum(url, cfg.schema))
        run = prepared(conn, run, forced=asked if force else [], hand_over=replace)
        warn_of_gaps(run, asked)
        work = Update(conn, run, workers, vacuum, journal, asked, force)
        if "all" in map(str.lower, words):
            work.remove_retired_groups()
        work.update_barriers()
        work.update_models()
        with _restoring_indexes(conn, url, cfg.schema):
            work.update_totals()
        work.read_back()
        if comparison:
            work.compare(comparison)
        for result in work.results.values():
            log.debug("%s: model %s, compare %s: %s", result.wsg, result.model, result.compare, result.reason)
        return list(work.results.values())


@contextmanager
def _restoring_indexes(conn: db.Connection, url: str, schema: str) -> Iterator[None]:
    """The server builds a spatial index on one core, so the block runs beside it."""
    if upkeep.has_spatial_indexes(conn, schema):
        yield
        return
    with (
        db.connect(url) as other,
        in_background(other, lambda: upkeep.restore_spatial_indexes(other, schema)),
    ):
        yield


def plan(
    conn: db.Connection,
    cfg: Config,
    wsgs: Iterable[str],
    *,
    force: bool = False,
    comparison: Comparison | None = None,
    species: Iterable[str] = (),
    replace: bool = False,
) -> list[GroupResult]:
    """What `dispatch` would do with these arguments, largest group first. Nothing is changed.

    A stale model may yet turn out to need no run.
    """
    run, words = read_run(conn, cfg, species, replace=replace), list(wsgs)
    asked = _largest_first(conn, run, run.chosen(words))
    check_sources_suffice(conn, run)
    if owner := output_schema.other_owner(conn, cfg):
        log.info(
            "Would delete the results of bundle %s from %s, and hand it to %s", owner, cfg.schema, cfg.name
        )
        compare = "would run" if comparison else "skipped"
        return [GroupResult(wsg, "would run", compare, "the schema changes hands") for wsg in asked]
    version = output_schema.version(conn, cfg.schema)
    if 0 < version < output_schema.VERSION:
        log.info("Would upgrade schema %s, which would then belong to bundle %s", cfg.schema, cfg.name)
    with conn.transaction(force_rollback=True):  # finding the states may derive the drainage again
        found = states(conn, run, asked)
        if "all" in map(str.lower, words) and version == output_schema.VERSION:
            _announce_removals(conn, run)
    results = []
    for wsg, state in found.items():
        runs = force or state.needs_model
        result = GroupResult(
            wsg, "would run" if runs else "cached", reason="forced" if force else state.reason
        )
        if comparison:
            result.compare = "would run" if runs or not comparison.is_current(conn, wsg) else "cached"
        results.append(result)
    return results


def _announce_removals(conn: db.Connection, run: Run) -> None:
    for stage, wsg in retired_slices(conn, run):
        if stage == "model":
            log.info("Would remove the model of %s, which is not a run group with streams any more", wsg)


def _largest_first(conn: db.Connection, run: Run, wsgs: list[str]) -> list[str]:
    statement = sql.SQL(
        "SELECT watershed_group_code FROM {} s WHERE watershed_group_code = ANY (%s)"
        " GROUP BY 1 ORDER BY count(*) DESC, 1"
    )
    return [wsg for (wsg,) in conn.execute(statement.format(run.catalogue.relation(STREAMS.name)), [wsgs])]


def _workers(conn: db.Connection, url: str, jobs: int, scheduler: str | None) -> Workers:
    if not scheduler:
        return Workers(conn, url, jobs)
    from fishway.pipeline.workers.cluster import ClusterWorkers  # Dask takes a second to import

    return ClusterWorkers(conn, url, scheduler)


def exit_status(results: list[GroupResult]) -> int:
    """0 if all went well, 1 if a model failed, and 3 if only a comparison did."""
    if any(result.model == "failed" for result in results):
        return 1
    return 3 if any(result.compare == "failed" for result in results) else 0
