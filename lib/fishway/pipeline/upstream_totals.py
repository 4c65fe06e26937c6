"""The totals stage: what is above each of a group's crossings, from its own stored parts and those above."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.branches import upstream_lists
from fishway.model.natural import FALLS, GRADIENT, SUBSURFACE, USER_DEFINITE
from fishway.model.totals import Totals, reached_by
from fishway.network.codes import code_book
from fishway.pipeline.completeness import with_unloaded
from fishway.pipeline.declarations import may_amend
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.slices import Amendment, Slice, amend_slices
from fishway.pipeline.state import read_fingerprints, stored_slices
from fishway.store import layout, locks, sparse_sums
from fishway.store.branch_lists import stored_lists
from fishway.store.packing import stored_totals
from fishway.table import Table, concat, is_in
from fishway.table_io import read_table, write_table

_ID = "aggregated_crossings_id"
# Each is locked meanwhile, and the server has room for only so many locks.
_GROUPS_AT_ONCE = 50


def replace_totals(target: Slice) -> None:
    """Work out the totals of every crossing of the group, and store them."""
    conn, run = target.conn, target.run
    with db.snapshot(conn):
        digests = fingerprints.totals_digests(run, target.wsg, read_fingerprints(conn, run))
        is_drained_through = bool(_lines_drained_through(target, [target.wsg]))
        branches = _branches(target, _modelled_above(target, digests) if is_drained_through else [])
        crossings = _crossings(target, [target.wsg])
        every_one, book = np.ones(len(crossings), dtype=bool), code_book(crossings, branches)
        table = _rows(target, digests, Totals(run.group(target.wsg), crossings, branches, every_one, book))
    target.replace({"crossings_totals": _as_stored(run, table)}, digests)


def amend_totals(conn: db.Connection, run: Run, wsgs: list[str]) -> list[str]:
    """After a change above these groups, replace the totals of only the crossings that it drains through.

    Returns the groups that this brought up to date: those in which nothing else has changed.
    """
    # Neighbours on a river have much the same groups above them, and so share most of what is read.
    in_order = sorted(wsgs, key=lambda wsg: (len(run.above[wsg]), wsg))
    amended = []
    for start in range(0, len(in_order), _GROUPS_AT_ONCE):
        some = sorted(in_order[start : start + _GROUPS_AT_ONCE])
        with ExitStack() as held:
            for wsg in some:
                held.enter_context(locks.holding(conn, run.cfg.schema, wsg))
            amended += _amend_together(conn, run, some)
    return amended


def _amend_together(conn: db.Connection, run: Run, wsgs: list[str]) -> list[str]:
    amendments, tables = [], []
    with db.snapshot(conn):
        results = read_fingerprints(conn, run)
        for wsg, stored in stored_slices(conn, run, "totals", wsgs).items():
            digests = fingerprints.totals_digests(run, wsg, results)
            if not stored.edited_table and may_amend(
                "totals", wsg, fingerprints.changed_keys(stored.inputs, digests)
            ):
                amendments.append(Amendment(Slice(conn, run, wsg, "totals"), stored, digests))
        if not amendments:
            return []
        first = amendments[0].target
        lines = _lines_drained_through(first, wsgs)
        on_the_way = [each for each in amendments if each.target.wsg in lines]
        above = {code for each in on_the_way for code in _modelled_above(each.target, each.digests)}
        branches = _branches(first, sorted(above))
        every_crossing = _crossings(first, [each.target.wsg for each in on_the_way])
        book = code_book(every_crossing, branches)
        for target, _, digests in on_the_way:
            crossings = every_crossing.take(every_crossing.watershed_group_code == target.wsg)
            its_branches = branches.take(
                is_in(branches.watershed_group_code, _modelled_above(target, digests))
            )
            is_wanted = reached_by(crossings, lines[target.wsg], book)
            if is_wanted.any():
                totals = Totals(run.group(target.wsg), crossings, its_branches, is_wanted, book)
                tables.append(_rows(target, digests, totals).assign(watershed_group_code=target.wsg))

    def write() -> dict[str, int]:
        if tables:
            rows = _as_stored(run, concat(*tables))
            keys = [rows.watershed_group_code.tolist(), rows[_ID].tolist()]
            conn.execute(db.query("pipeline/totals/delete_some", schema=first.schema), keys)
            write_table(conn, first.schema, "crossings_totals", rows)
        return {}

    amend_slices(amendments, write)
    return [each.target.wsg for each in amendments]


def _modelled_above(target: Slice, digests: Digests) -> list[str]:
    return [
        code
        for code in target.run.above[target.wsg]
        if digests[f"results in {code}"] != fingerprints.NO_RESULTS
    ]


def _lines_drained_through(target: Slice, wsgs: list[str]) -> dict[str, list[int]]:
    natural = sql.Literal(_never_labelling(target.run))
    statement = db.query(
        "pipeline/totals/lines_drained_through", schema=target.schema, natural_sources=natural
    )
    return dict(target.conn.execute(statement, [wsgs]).fetchall())


def _never_labelling(run: Run) -> list[str]:
    return sorted({GRADIENT, FALLS, SUBSURFACE, USER_DEFINITE} - set(run.cfg.sources_that("labels")))


def _branches(target: Slice, wsgs: list[str]) -> Table:
    counts = "".join(
        f", coalesce(octet_length({name}) - octet_length(replace({name}, ';', '')) + 1, 0) AS {name}_count"
        for name in upstream_lists(target.run.cfg)
    )
    return _read(target, "branches", wsgs, place=db.query("store/views/branch_place"), counts=sql.SQL(counts))


def _read(target: Slice, name: str, *params: Any, **parts: sql.Composable) -> Table:
    return read_table(target.conn, db.query(f"pipeline/totals/{name}", schema=target.schema, **parts), params)


def _crossings(target: Slice, wsgs: list[str]) -> Table:
    reaches = sql.SQL("".join(f", x.{name}" for name in layout.model_lists(target.run.cfg)))
    return _read(target, "crossings", wsgs, reaches=reaches, built_sources=sql.Literal(BUILT_SOURCES)).sort(
        _ID
    )


def _rows(target: Slice, digests: Digests, totals: Totals) -> Table:
    run, wsg = target.run, target.wsg
    givers = _joined([wsg, *_modelled_above(target, digests)])
    parts = _read(target, "parts", _joined(totals.needed[_ID].tolist()), givers)
    # The last bit of a sum depends on its order, which must not be that of the stored rows.
    parts = parts.assign(sums=sparse_sums.unpacked(parts.sums)).sort(_ID)
    inflows = _read(target, "inflows", _joined(np.unique(totals.needed.blue_line_key).tolist()), givers)
    table = totals.table(parts, inflows.take(is_in(inflows.watershed_group_code, run.above[wsg])))
    table = table.assign(**stored_lists(upstream_lists(run.cfg), totals.barriers, *totals.barriers_above()))
    missing = with_unloaded(run, wsg, totals.crossings, table.totals_missing_groups)
    return table.assign(totals_missing_groups=missing)


def _as_stored(run: Run, rows: Table) -> Table:
    return sparse_sums.without_zeros(run.cfg, stored_totals(run.cfg, rows)["crossings_totals"])


def _joined(items: list[Any]) -> str:
    """The driver takes far longer over a list of thousands than the server takes to split one text."""
    return ";".join(map(str, items))
