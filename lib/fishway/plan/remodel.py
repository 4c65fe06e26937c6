"""Running the model's own phases for a group in memory, on the stored barriers. No result is written."""

from fishway import db
from fishway.pipeline.declarations import PHASES, stage_inputs
from fishway.pipeline.run import Run
from fishway.pipeline.stages import Tables, apply, read_inputs
from fishway.table import Table, concat


def remodel(conn: db.Connection, run: Run, wsg: str, added: Table | None = None) -> Tables:
    """The group's inputs and what the phases make of them, with any `added` rows of `barriers`."""
    tables, _ = read_inputs(conn, run, wsg, stage_inputs("model"))
    if added is not None:
        tables["other_barriers"] = concat(tables["other_barriers"], added)
    for name in ("break", "access", "classify", "connect"):
        tables |= apply(PHASES[name], run.group(wsg), tables)
    return tables
