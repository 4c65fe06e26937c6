"""A unit of work for one group, and the small summary that comes back from wherever it ran."""

import logging
import threading
import time
import traceback
from dataclasses import dataclass, field
from typing import Any, Protocol

from fishway import cli, db, waits
from fishway.pipeline.inputs.run import Run

COMPARE = "compare"


class Comparison(Protocol):
    """What the dispatcher asks of a comparison. Only `compute` runs on a worker."""

    def is_current(self, conn: db.Connection, wsg: str) -> bool: ...
    def compute(self, conn: db.Connection, wsg: str) -> Any: ...
    def save(self, wsg: str, result: Any) -> Any: ...
    def save_failure(self, wsg: str, message: str) -> Any: ...


@dataclass(frozen=True)
class Task:
    run: Run
    stage: str
    wsg: str
    comparison: Comparison | None = None
    may_amend: bool = False  # try first to change only some of the slice's rows
    with_barriers: bool = False  # for a model: run the group's barriers first, from the same reading
    after: frozenset[str] = frozenset()  # groups whose tasks, handed out with this one, must end first

    @property
    def stages(self) -> list[str]:
        return ["barriers", self.stage] if self.with_barriers else [self.stage]


@dataclass
class Outcome:
    error: str | None = None
    seconds: float = 0
    timings: dict[str, dict[str, float]] = field(default_factory=dict)  # seconds by stage and phase
    messages: list[tuple[int, str]] = field(default_factory=list)  # log level and text
    was_amended: bool = False
    result: Any = None
    was_locked_out: bool = False  # so the next task would only wait as long


def perform(conn: db.Connection, task: Task) -> Outcome:
    """Never raises: a failure stays within its group."""
    outcome, start = Outcome(), time.perf_counter()
    model_log, collector = logging.getLogger("fishway.model"), _Collector(outcome)
    model_log.addHandler(collector)
    model_log.propagate = False
    try:
        if task.comparison:
            outcome.result = task.comparison.compute(conn, task.wsg)
            outcome.timings = {COMPARE: {COMPARE: time.perf_counter() - start}}
        else:
            _update(conn, task, outcome)
    except Exception as error:
        outcome.error = cli.describe(error)
        outcome.was_locked_out = isinstance(error, waits.LockWaitError)
        outcome.messages.append((logging.DEBUG, traceback.format_exc()))
    finally:
        model_log.removeHandler(collector)
        model_log.propagate = True
    outcome.seconds = time.perf_counter() - start
    return outcome


def _update(conn: db.Connection, task: Task, outcome: Outcome) -> None:
    # A run with nothing to do never needs numpy, which these import.
    from fishway.pipeline.amendments import amend
    from fishway.pipeline.stages import run_stages

    start = time.perf_counter()
    outcome.was_amended = task.may_amend and amend(conn, task.run, task.stage, task.wsg)
    if outcome.was_amended:
        outcome.timings = {task.stage: {"amend": time.perf_counter() - start}}
    else:
        timings = run_stages(conn, task.run, task.stages, task.wsg)
        outcome.timings = {stage: dict(by_phase) for stage, by_phase in timings.items()}


class _Collector(logging.Handler):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome, self.thread = outcome, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.outcome.messages.append((record.levelno, record.getMessage()))
