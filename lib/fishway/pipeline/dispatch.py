"""Bring groups up to date: their barriers and those below, then their models, then the totals, then compare."""

import dataclasses
import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from psycopg import sql

from fishway import cli, db, waits
from fishway.config import Config
from fishway.errors import UsageError
from fishway.pipeline.inputs.run import (
    Run,
    check_sources_suffice,
    read_run,
    warn_of_gaps,
    warn_of_unapplied_species,
)
from fishway.pipeline.preparation import prepared
from fishway.pipeline.state import read_fingerprints, retired_slices, stage_faults, states, up_to_date
from fishway.pipeline.workers.journal import Journal
from fishway.pipeline.workers.pool import Workers
from fishway.pipeline.workers.tasks import COMPARE, Comparison, Outcome, Task
from fishway.source_tables import STREAMS
from fishway.store import output_schema, upkeep

log = logging.getLogger(__name__)

MAX_JOBS = 64
_DEFAULT_JOBS_AT_MOST = 8


@dataclass
class GroupResult:
    wsg: str
    model: str = "cached"  # ran, cached or failed
    compare: str = "skipped"  # ran, cached, skipped or failed
    reason: str = "up to date"
    seconds: float = 0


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
        run = prepared(conn, run, force=force, hand_over=replace)
        warn_of_gaps(run, asked)
        work = _Dispatch(conn, run, workers, vacuum, journal, asked, force)
        if "all" in map(str.lower, words):
            work.remove_retired_groups()
        work.update_barriers()
        work.update_models()
        work.update_totals()
        upkeep.restore_spatial_indexes(conn, cfg.schema)
        work.read_back()
        if comparison:
            work.compare(comparison)
        for result in work.results.values():
            log.debug("%s: model %s, compare %s: %s", result.wsg, result.model, result.compare, result.reason)
        return list(work.results.values())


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
            for stage, wsg in retired_slices(conn, run):
                if stage == "model":
                    log.info(
                        "Would remove the model of %s, which is not a run group with streams any more", wsg
                    )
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


class _Dispatch:
    def __init__(
        self,
        conn: db.Connection,
        run: Run,
        workers: Workers,
        vacuum: upkeep.Vacuum,
        journal: Journal,
        asked: list[str],
        force: bool,
    ) -> None:
        self.conn, self.run, self.workers, self.journal = conn, run, workers, journal
        self.vacuum, self.results = (
            vacuum,
            {wsg: GroupResult(wsg, reason=up_to_date(run, wsg)) for wsg in asked},
        )
        self.forced = dict.fromkeys(asked if force else [], "forced")
        self.involved = run.with_groups_below(asked)
        self.why_barriers: dict[str, str] = {}
        self.has_worked = False

    def remove_retired_groups(self) -> None:
        """Results that no run of every group would now make, and that nothing could ever bring up to date."""
        for stage, wsg in retired_slices(self.conn, self.run):
            from fishway.pipeline.slices import remove_slice  # with numpy, which is slow to import

            log.info("Removing the %s of %s, which is not a run group with streams any more", stage, wsg)
            remove_slice(self.conn, self.run.cfg.schema, wsg, stage)

    def update_barriers(self) -> None:
        self.why_barriers = self._reasons("barriers", self.involved)
        for wsg in self.why_barriers.keys() & self.results.keys():
            self.results[wsg].reason = f"{self.why_barriers[wsg]}, to no effect on the model"
        for lower, outcome in self._perform("barriers", self.why_barriers).items():
            for wsg in self.results:
                if outcome.error and (wsg == lower or lower in self.run.below[wsg]):
                    self._fail(wsg, f"the barriers of {lower} failed: {outcome.error}")

    def update_models(self) -> None:
        reasons = self._reasons("model", self._sound())
        for wsg, outcome in self._perform("model", reasons).items():
            is_first_cause = reasons[wsg] == f"barriers changed in {wsg}" and wsg in self.why_barriers
            self.results[wsg].model = "ran"
            self.results[wsg].reason = self.why_barriers[wsg] if is_first_cause else reasons[wsg]
            if outcome.error:
                self._fail(wsg, outcome.error)

    def update_totals(self) -> None:
        """Of the groups below too, if they are modelled: their totals include what was just run."""
        stored = read_fingerprints(self.conn, self.run)
        failed = self.results.keys() - self._sound()
        modelled = [wsg for wsg in self.involved if ("model", wsg) in stored and wsg not in failed]
        ran = [wsg for wsg in modelled if wsg in self.results and self.results[wsg].model == "ran"]
        for lower, outcome in self._perform("totals", {*ran, *self._reasons("totals", modelled)}).items():
            needing = [lower] if lower in self.results else self.results.keys() & self.run.above[lower]
            for wsg in needing if outcome.error else ():
                self._fail(wsg, f"the upstream totals of {lower} failed: {outcome.error}")

    def read_back(self) -> None:
        """No group is reported as done on a worker's word."""
        for wsg, state in states(self.conn, self.run, self._sound()).items() if self.has_worked else ():
            if state.needs_model:
                self._fail(wsg, f"not current in the database after the run: {state.reason}")

    def compare(self, comparison: Comparison) -> None:
        wanted = []
        for wsg in self._sound():
            self.results[wsg].compare = "cached"
            if self.results[wsg].model == "ran" or not comparison.is_current(self.conn, wsg):
                wanted.append(wsg)
        for wsg, outcome in self._perform(COMPARE, wanted, comparison).items():
            result = self.results[wsg]
            result.compare = "failed" if outcome.error else "ran"
            if outcome.error:
                result.reason += f"; the comparison failed: {outcome.error}"

    def _reasons(self, stage: str, wsgs: list[str]) -> dict[str, str]:
        faults = stage_faults(self.conn, self.run, stage, [wsg for wsg in wsgs if wsg not in self.forced])
        forced = {wsg: reason for wsg, reason in self.forced.items() if wsg in wsgs}
        return {wsg: fault.reason for wsg, fault in faults.items()} | forced

    def _perform(
        self, stage: str, wsgs: Iterable[str], comparison: Comparison | None = None
    ) -> dict[str, Outcome]:
        largest_first = sorted(wsgs, key=lambda wsg: (-self.run.sizes.get(wsg, 0), wsg))
        tasks = [Task(self.run, stage, wsg, comparison) for wsg in largest_first]
        if (
            stage == "barriers"
            and list(self.results) == largest_first[-1:]
            and self.workers.works_in_place(tasks)
        ):
            tasks[-1] = dataclasses.replace(tasks[-1], model_follows=True)
        if tasks and not comparison and not self.has_worked:
            self.has_worked = True
            for shortfall in self.run.catalogue.shortfalls(self.conn):
                log.warning("%s", shortfall)
        if not comparison:
            features = sum(self.run.sizes.get(wsg, 0) for wsg in largest_first)
            upkeep.defer_spatial_indexes(self.conn, self.run.cfg.schema, stage, features)
        outcomes = {}
        with self.journal.following(tasks) as ended:
            for task, outcome in self.workers.perform_all(tasks):
                if outcome.was_locked_out and not comparison:
                    raise waits.LockWaitError(f"{task.wsg}: {outcome.error} Finished groups are kept.")
                if comparison:
                    _save(comparison, task.wsg, outcome)
                ended(task, outcome)
                outcomes[task.wsg] = Outcome(outcome.error)
                if task.wsg in self.results:
                    self.results[task.wsg].seconds = round(
                        self.results[task.wsg].seconds + outcome.seconds, 3
                    )
                if not comparison:
                    is_last = len(outcomes) == len(tasks)
                    self.vacuum.after_slice(stage, self.run.sizes.get(task.wsg, 0), is_last=is_last)
        return outcomes

    def _sound(self) -> list[str]:
        return [wsg for wsg, result in self.results.items() if result.model != "failed"]

    def _fail(self, wsg: str, reason: str) -> None:
        self.results[wsg].model, self.results[wsg].reason = "failed", reason


def _save(comparison: Comparison, wsg: str, outcome: Outcome) -> None:
    try:
        if outcome.error:
            comparison.save_failure(wsg, outcome.error)
        else:
            comparison.save(wsg, outcome.result)
    except OSError as error:
        outcome.error = outcome.error or cli.describe(error)


def exit_status(results: list[GroupResult]) -> int:
    if any(result.model == "failed" for result in results):
        return 1
    return 3 if any(result.compare == "failed" for result in results) else 0
