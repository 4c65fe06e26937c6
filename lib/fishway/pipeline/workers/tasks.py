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
    model_follows: bool = False  # in the same process, so that its inputs are worth reading ahead


@dataclass
class Outcome:
    error: str | None = None
    seconds: float = 0
    timings: dict[str, float] = field(default_factory=dict)
    messages: list[tuple[int, str]] = field(
        default_factory=list
    )  # log level and text, for the dispatcher's log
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
            outcome.timings = {COMPARE: time.perf_counter() - start}
        else:
            from fishway.pipeline.stages import run_stage  # a run with nothing to do never needs numpy

            outcome.timings = dict(
                run_stage(conn, task.run, task.stage, task.wsg, model_follows=task.model_follows)
            )
    except Exception as error:
        outcome.error = cli.describe(error)
        outcome.was_locked_out = isinstance(error, waits.LockWaitError)
        outcome.messages.append((logging.DEBUG, traceback.format_exc()))
    finally:
        model_log.removeHandler(collector)
        model_log.propagate = True
    outcome.seconds = time.perf_counter() - start
    return outcome


class _Collector(logging.Handler):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome, self.thread = outcome, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.outcome.messages.append((record.levelno, record.getMessage()))
