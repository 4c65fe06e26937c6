"""What modelling a group with defects starts from: its inputs, and its bundle with those defects."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from fishway import db
from fishway.config import Config, defect_switches
from fishway.pipeline.declarations import RULE_PHASES
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.phase_rules import RULES
from fishway.pipeline.stages import Tables
from fishway.table import Column, Table, is_in

Defects = frozenset[str]  # the labels of the corrections that are undone
NO_ROWS = np.zeros(0, dtype=np.int64)


def with_defects(cfg: Config, defects: Defects) -> Config:
    names = [each.name for each in defect_switches.every() if each.label in defects]
    return defect_switches.undone(cfg, names)


def inputs_of(conn: db.Connection, run: Run, wsg: str, *stages: str) -> Tables:
    """What the phases of these stages read, and do not make."""
    phases = [phase for phase in RULE_PHASES if phase.stage in stages]
    made = {name for phase in phases for name in phase.writes}
    names = dict.fromkeys(name for phase in phases for name in phase.reads if name not in made)
    return read_inputs(conn, run, wsg, names)[0]


def on_lines(table: Table, lines: Column | list[int]) -> Table:
    return table.take(is_in(table.blue_line_key, lines))


@contextmanager
def quietly() -> Iterator[None]:
    """What a phase has to say was said when the group was modelled. Other threads may still be modelling."""
    thread = threading.get_ident()

    def is_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    with ExitStack() as stack:
        for rule in RULES.values():
            logger = logging.getLogger(rule.__module__)
            logger.addFilter(is_another_thread)
            stack.callback(logger.removeFilter, is_another_thread)
        yield
