"""Running the model's own phases for a group in memory, on the stored barriers. No result is written."""

import numpy as np

from fishway import db
from fishway.model.barrier_sets import CROSSINGS
from fishway.pipeline.declarations import PHASES, stage_inputs
from fishway.pipeline.inputs import queries
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.stages import Tables, apply
from fishway.table import Table, concat, is_in
from fishway.table_io import read_table

# The largest inputs. The phases sort them, and no digest is wanted here, so hashing their rows is spared.
_UNHASHED = ("features", "barriers")


def remodel(conn: db.Connection, run: Run, wsg: str, added: Table | None = None) -> Tables:
    """The group's inputs and what the phases make of them.

    With `added` rows of `barriers` the result is for a scenario, which must be quick and asks only what is
    accessible and which barriers lie below. It then lacks the fish seen nearby and the other crossings.
    """
    group = run.group(wsg)
    tables, _ = read_inputs(conn, run, wsg, [name for name in stage_inputs("model") if name not in _UNHASHED])
    for name in _UNHASHED:
        tables[name] = read_table(
            conn, queries.filled(run, f"pipeline/inputs/{name}"), queries.parameters(run) | {"wsgs": [wsg]}
        )
    if added is not None:
        tables["other_barriers"] = concat(tables["other_barriers"], added)
    tables |= apply(PHASES["break"], group, tables)
    tables |= apply(PHASES["access"], group, tables if added is None else tables | _barriers_alone(tables))
    for name in ("classify", "connect"):
        tables |= apply(PHASES[name], group, tables)
    return tables


def _barriers_alone(tables: Tables) -> Tables:
    sets, no_rows = tables["barrier_sets"], np.zeros(0, dtype=np.int64)
    return {name: tables[name].take(no_rows) for name in ("observations", "known_habitat")} | {
        "barrier_sets": sets.take(~is_in(sets.barrier_set, (CROSSINGS, "pscis", "remediations")))
    }
