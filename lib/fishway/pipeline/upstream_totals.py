"""The totals stage: what is above each of a group's crossings, from its own stored parts and those above."""

from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.model.branches import upstream_lists
from fishway.model.totals import Totals, reached_by
from fishway.pipeline.completeness import with_unloaded
from fishway.pipeline.declarations import may_amend
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.slices import Slice
from fishway.pipeline.state import Stored, read_fingerprints
from fishway.store import layout, sparse_sums
from fishway.store.packing import stored_totals
from fishway.table import Mask, Table, is_in
from fishway.table_io import read_table, write_table

_ID = "aggregated_crossings_id"


def replace_totals(target: Slice) -> None:
    """Work out the totals of every crossing of the group, and store them."""
    with db.snapshot(target.conn):
        digests = _digests(target)
        crossings = _crossings(target)
        table = _totals(target, digests, crossings, np.ones(len(crossings), dtype=bool))
    target.replace({"crossings_totals": table}, digests)


def amend_totals(target: Slice, stored: Stored) -> bool:
    """After a change in groups above, replace the totals of only the crossings that they drain through.

    False, with nothing written, if anything else has changed.
    """
    conn, table = target.conn, None
    with db.snapshot(conn):
        digests = _digests(target)
        if not may_amend("totals", target.wsg, fingerprints.changed_keys(stored.inputs, digests)):
            return False
        lines = db.value(
            conn, db.query("pipeline/totals/lines_drained_through", schema=target.schema), [target.wsg]
        )
        if lines:
            crossings = _crossings(target)
            table = _totals(target, digests, crossings, reached_by(crossings, lines))

    def write() -> dict[str, int]:
        if table is not None:
            statement = sql.SQL(
                "DELETE FROM {}.crossings_totals WHERE {} AND aggregated_crossings_id = ANY (%s)"
            )
            conn.execute(
                statement.format(sql.Identifier(target.schema), target.in_the_group), [table[_ID].tolist()]
            )
            write_table(
                conn, target.schema, "crossings_totals", table.assign(watershed_group_code=target.wsg)
            )
        return {}

    target.amend(stored, digests, write)
    return True


def _digests(target: Slice) -> Digests:
    return fingerprints.totals_digests(target.run, target.wsg, read_fingerprints(target.conn, target.run))


def _read(target: Slice, name: str, *params: Any, **parts: sql.SQL) -> Table:
    return read_table(target.conn, db.query(f"pipeline/totals/{name}", schema=target.schema, **parts), params)


def _crossings(target: Slice) -> Table:
    reaches = sql.SQL("".join(f", x.{name}" for name in layout.model_lists(target.run.cfg)))
    return _read(target, "crossings", target.wsg, reaches=reaches).sort(_ID)


def _totals(target: Slice, digests: Digests, crossings: Table, is_wanted: Mask) -> Table:
    run, wsg = target.run, target.wsg
    above = run.above[wsg]
    modelled = [code for code in above if digests[f"results in {code}"] != fingerprints.NO_RESULTS]
    lists = sql.SQL("".join(f", {name}" for name in upstream_lists(run.cfg)))
    totals = Totals(
        run.group(wsg), crossings, _read(target, "branches", modelled, wsg, lists=lists), is_wanted
    )
    parts = _read(target, "parts", totals.needed[_ID].tolist(), [wsg, *modelled])
    # The last bit of a sum depends on its order, which must not be that of the stored rows.
    parts = parts.assign(sums=sparse_sums.unpacked(parts.sums)).sort(_ID)
    inflows = _read(target, "inflows", [wsg, *modelled], np.unique(totals.needed.blue_line_key).tolist())
    table = totals.table(parts, inflows.take(is_in(inflows.watershed_group_code, above)))
    missing = with_unloaded(run, wsg, totals.crossings, table.totals_missing_groups)
    return stored_totals(run.cfg, table.assign(totals_missing_groups=missing))["crossings_totals"]
