"""The steps of one dispatch: which groups need each stage, handing those out, and what came of them."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import psycopg

from fishway import cli, db, waits
from fishway.pipeline.inputs.modelled import modelled_groups
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.schedule import in_one_task
from fishway.pipeline.state import (
    Fault,
    model_faults,
    read_fingerprints,
    retired_slices,
    stage_faults,
    up_to_date,
)
from fishway.pipeline.workers.journal import Journal
from fishway.pipeline.workers.pool import Workers
from fishway.pipeline.workers.tasks import COMPARE, Comparison, Outcome, Task
from fishway.store import upkeep

log = logging.getLogger(__name__)

_FORCED = Fault("stale", "forced")


@dataclass
class GroupResult:
    """What a dispatch did for one group, why, and the seconds that its own tasks took."""

    wsg: str
    model: str = "cached"  # ran, cached or failed
    compare: str = "skipped"  # ran, cached, skipped or failed
    reason: str = "up to date"
    seconds: float = 0


class Update:
    """Call its steps in order. A failure is kept in `results`, and stops only the groups that rest on it."""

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
        self.conn, self.run, self.workers = conn, run, workers
        self.vacuum, self.journal = vacuum, journal
        self.results = {wsg: GroupResult(wsg, reason=up_to_date(run, wsg)) for wsg in asked}
        self.forced = set(asked) if force else set()
        self.involved = run.with_groups_below(asked)
        self.stale_barriers: dict[str, Fault] = {}
        self.barriers_put_off: set[str] = set()
        self.recut: set[str] = set()  # their models are known to be stale, with no need to hash them
        self.worked_on: set[str] = set()
        self.has_warned = False

    def remove_retired_groups(self) -> None:
        """Remove results that no run of every group would now make, and that nothing could bring up to date."""
        for stage, wsg in retired_slices(self.conn, self.run):
            from fishway.pipeline.slices import remove_slice  # with numpy, which is slow to import

            log.info("Removing the %s of %s, which is not a run group with streams any more", stage, wsg)
            remove_slice(self.conn, self.run.cfg.schema, wsg, stage)

    def update_barriers(self) -> None:
        """Of the groups asked for, and of all that they drain through."""
        self.stale_barriers = self._faults("barriers", self.involved)
        modelled = modelled_groups(self.conn, self.run.cfg.schema) if self.stale_barriers else []
        stale = self.stale_barriers.keys() & self.results.keys()
        self.recut = {wsg for wsg in stale.intersection(modelled) if self.stale_barriers[wsg].recuts}
        sure = self.forced | self.recut | stale.difference(modelled)
        self.barriers_put_off = in_one_task(sure, self.results, self.run.below, self.workers.jobs)
        tasks = []
        for wsg, fault in self.stale_barriers.items():
            if wsg in self.results:
                self.results[wsg].reason = f"{fault.reason}, to no effect on the model"
            if wsg not in self.barriers_put_off:
                tasks.append(Task(self.run, "barriers", wsg, may_amend=fault.may_amend))
        self._defer_indexes("barriers", list(self.stale_barriers))
        for lower, error in self._perform(tasks):
            self._fail_with_barriers(lower, error)

    def update_models(self) -> None:
        """Of the groups asked for."""
        faults = {wsg: self.stale_barriers[wsg] for wsg in self._sound() if wsg in self.recut}
        faults |= self._faults("model", [wsg for wsg in self._sound() if wsg not in faults])
        tasks = []
        for wsg, fault in faults.items():
            is_from_own_barriers = fault.reason == f"barriers changed in {wsg}" and wsg in self.stale_barriers
            first_cause = self.stale_barriers[wsg] if is_from_own_barriers else fault
            self.results[wsg].model, self.results[wsg].reason = "ran", first_cause.reason
            task = Task(
                self.run,
                "model",
                wsg,
                may_amend=fault.may_amend,
                with_barriers=wsg in self.barriers_put_off,
                after=frozenset(self.barriers_put_off.intersection(self.run.below[wsg])),
            )
            tasks.append(task)
        self._defer_indexes("model", list(faults))
        for wsg, error in self._perform(tasks, lambda task: self.results[task.wsg].model != "failed"):
            self._fail(wsg, error)
            if any(wsg in task.after for task in tasks):
                self._update_barriers_alone(wsg)

    def update_totals(self) -> None:
        """Of the groups below too, if they are modelled: their totals include what was just run.

        So do those of a group that has failed and kept its earlier model.
        """
        stored = read_fingerprints(self.conn, self.run)
        modelled = [wsg for wsg in self.involved if ("model", wsg) in stored]
        ran = [wsg for wsg in modelled if wsg in self.results and self.results[wsg].model == "ran"]
        faults = stage_faults(self.conn, self.run, "totals", [wsg for wsg in modelled if wsg not in ran])
        amended = self._amend_totals([wsg for wsg, fault in faults.items() if fault.may_amend])
        tasks = [Task(self.run, "totals", wsg) for wsg in (*ran, *faults) if wsg not in amended]
        for lower, error in self._perform(tasks):
            needing = [lower] if lower in self.results else self.results.keys() & self.run.above[lower]
            for wsg in set(needing).intersection(self._sound()):
                self._fail(wsg, f"the upstream totals of {lower} failed: {error}")

    def read_back(self) -> None:
        """No group is reported as done on a worker's word."""
        affected = [wsg for wsg in self._sound() if self.worked_on & {wsg, *self.run.below[wsg]}]
        for wsg, fault in model_faults(self.conn, self.run, affected).items():
            self._fail(wsg, f"not current in the database after the run: {fault.reason}")

    def compare(self, comparison: Comparison) -> None:
        """Compare each sound group, unless its saved comparison is current."""
        tasks = []
        for wsg in self._sound():
            result = self.results[wsg]
            is_wanted = result.model == "ran" or not comparison.is_current(self.conn, wsg)
            result.compare = "ran" if is_wanted else "cached"
            if is_wanted:
                tasks.append(Task(self.run, COMPARE, wsg, comparison))
        for wsg, error in self._perform(tasks):
            self.results[wsg].compare = "failed"
            self.results[wsg].reason += f"; the comparison failed: {error}"

    def _update_barriers_alone(self, wsg: str) -> None:
        """They were to be made with a model that has failed. Only their own failure stops the groups above."""
        if error := self.workers.perform_one(Task(self.run, "barriers", wsg)).error:
            self._fail_with_barriers(wsg, error)

    def _amend_totals(self, wsgs: list[str]) -> list[str]:
        """This is too slight to hand out. Where it fails, each group's own task will say why."""
        if not wsgs:
            return []
        from fishway.pipeline.upstream_totals import amend_totals  # with numpy, which is slow to import

        started = time.perf_counter()
        try:
            amended = amend_totals(self.conn, self.run, wsgs)
        except psycopg.Error as error:
            log.debug("The totals below could not be amended: %s", cli.describe(error))
            return []
        self.journal.note_totals_below(len(amended), time.perf_counter() - started)
        return amended

    def _faults(self, stage: str, wsgs: list[str]) -> dict[str, Fault]:
        faults = stage_faults(self.conn, self.run, stage, [wsg for wsg in wsgs if wsg not in self.forced])
        return faults | {wsg: _FORCED for wsg in wsgs if wsg in self.forced}

    def _defer_indexes(self, stage: str, wsgs: list[str]) -> None:
        upkeep.defer_spatial_indexes(self.conn, self.run.cfg.schema, stage, sum(map(self._size, wsgs)))

    def _perform(
        self, tasks: list[Task], is_wanted: Callable[[Task], bool] = lambda _: True
    ) -> Iterator[tuple[str, str]]:
        """Do the tasks, and yield each group that fails with its error.

        Those that most others wait for go first, and otherwise the largest.
        """
        followers = Counter(lower for task in tasks for lower in task.after)
        tasks = sorted(tasks, key=lambda task: (-followers[task.wsg], -self._size(task.wsg), task.wsg))
        if tasks and tasks[0].stage != COMPARE:
            self._warn_of_shortfalls()
        with self.journal.following(tasks) as ended:
            for task, outcome in self.workers.perform_all(tasks, is_wanted):
                if task.comparison:
                    _save(task.comparison, task.wsg, outcome)
                else:
                    self._after_writing(task, outcome)
                ended(task, outcome)
                if result := self.results.get(task.wsg):
                    result.seconds = round(result.seconds + outcome.seconds, 3)
                if outcome.error:
                    yield task.wsg, outcome.error
        self.vacuum.after_stage()

    def _after_writing(self, task: Task, outcome: Outcome) -> None:
        if outcome.was_locked_out:
            raise waits.LockWaitError(f"{task.wsg}: {outcome.error} Finished groups are kept.")
        if task.stage != "totals":
            self.worked_on.add(task.wsg)
        if not outcome.was_amended:
            self.vacuum.after_slices(task.stages, self._size(task.wsg))

    def _warn_of_shortfalls(self) -> None:
        if not self.has_warned and self.run.frame.is_atlas:  # other networks have no such tables
            self.has_warned = True
            for shortfall in self.run.catalogue.shortfalls(self.conn):
                log.warning("%s", shortfall)

    def _size(self, wsg: str) -> int:
        return self.run.sizes.get(wsg, 0)

    def _sound(self) -> list[str]:
        return [wsg for wsg, result in self.results.items() if result.model != "failed"]

    def _fail_with_barriers(self, lower: str, error: str) -> None:
        for wsg in self.results:
            if wsg == lower or lower in self.run.below[wsg]:
                self._fail(wsg, f"the barriers of {lower} failed: {error}")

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
