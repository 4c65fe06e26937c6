"""What a dispatch tells the operator as it goes: progress, a timestamped log, and timings by phase."""

import csv
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime

from fishway import cli, settings
from fishway.errors import UsageError
from fishway.pipeline.workers.tasks import Outcome, Task

log = logging.getLogger(__name__)

_AMENDED = {"barriers": "structures", "model": "labels"}


class Journal:
    def __init__(self, stack: ExitStack) -> None:
        folder, stamp = settings.log_dir(), f"{datetime.now():%Y%m%d_%H%M%S_%f}_{os.getpid()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            handler = logging.FileHandler(folder / f"{stamp}_dispatch.log", encoding="utf-8")
            timings = stack.enter_context(
                (folder / f"{stamp}_timings.csv").open("w", buffering=1, newline="")
            )
        except OSError as error:
            raise UsageError(f"Cannot write logs in {folder}: {error.strerror}. Set LOG_DIR.") from None
        handler.setFormatter(cli.SafeFormatter("%(asctime)s %(label)s%(message)s"))
        logging.getLogger("fishway").addHandler(handler)
        stack.callback(handler.close)
        stack.callback(logging.getLogger("fishway").removeHandler, handler)
        self._timings = csv.writer(timings)
        self._timings.writerow(["wsg", "stage", "phase", "seconds"])

    @contextmanager
    def following(self, tasks: list[Task]) -> Iterator[Callable[[Task, Outcome], None]]:
        """A function to call as each task ends. A terminal gets a bar, and anything else a line a task."""
        done, bar = 0, None
        with ExitStack() as stack:
            if tasks and sys.stderr.isatty():
                from tqdm import tqdm

                layout = "{desc:<9}{percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"
                total = sum(map(_size, tasks))
                bar = stack.enter_context(
                    tqdm(desc=tasks[0].stage, total=total, bar_format=layout, smoothing=0)
                )

            def ended(task: Task, outcome: Outcome) -> None:
                nonlocal done
                done += 1
                if bar and (outcome.error or outcome.messages):
                    bar.clear()
                self._record(task, outcome, f"[{done}/{len(tasks)}]", logging.DEBUG if bar else logging.INFO)
                if bar:
                    bar.set_postfix_str(f"{done}/{len(tasks)} {task.wsg}", refresh=False)
                    bar.update(_size(task))

            yield ended

    def note_totals_below(self, groups: int, seconds: float) -> None:
        """The totals of groups below a change are amended together, with no task of their own."""
        log.info(
            "totals on the way down, in %d %s: %.1f s", groups, "group" if groups == 1 else "groups", seconds
        )
        self._timings.writerow(["", "totals", "amend", f"{seconds:.3f}"])

    def _record(self, task: Task, outcome: Outcome, count: str, level: int) -> None:
        for message_level, text in outcome.messages:
            log.log(message_level, "%s", text)
        work = _AMENDED[task.stage] if outcome.was_amended else " and ".join(task.stages)
        if outcome.error:
            log.error("%s %s %s failed: %s", count, work, task.wsg, outcome.error)
        else:
            log.log(level, "%s %s %s: %.1f s", count, work, task.wsg, outcome.seconds)
        for stage, by_phase in outcome.timings.items():
            self._timings.writerows(
                [task.wsg, stage, phase, f"{seconds:.3f}"] for phase, seconds in by_phase.items()
            )


def _size(task: Task) -> int:
    return task.run.sizes.get(task.wsg, 1)
