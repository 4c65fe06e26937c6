"""The totals stage: what is above each of a group's crossings, from its own stored parts and those above."""

from contextlib import ExitStack

import numpy as np

from fishway import db
from fishway.model.branches import upstream_lists
from fishway.model.totals import Totals, barriers_above, needs_every_barrier, reached_by
from fishway.network.codes import code_book, positions
from fishway.pipeline.completeness import with_unloaded
from fishway.pipeline.declarations import may_amend
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.slices import Amendment, Slice, amend_slices
from fishway.pipeline.state import read_fingerprints, stored_slices
from fishway.pipeline.totals_inputs import ID, TotalsInputs
from fishway.store import locks, sparse_sums
from fishway.store.branch_lists import own_lists, with_references
from fishway.store.packing import stored_totals
from fishway.table import Table, concat, is_in
from fishway.table_io import write_table

# Each is locked meanwhile, and the server has room for only so many locks.
_GROUPS_AT_ONCE = 50


def replace_totals(target: Slice) -> None:
    """Work out the totals of every crossing of the group, and store them."""
    conn, run, wsg = target.conn, target.run, target.wsg
    inputs, names = TotalsInputs(conn, run.cfg), upstream_lists(run.cfg)
    with db.snapshot(conn):
        digests = fingerprints.totals_digests(run, wsg, read_fingerprints(conn, run))
        lines = inputs.lines_drained_through(wsg)
        crossings = inputs.crossings([wsg])
        branches = inputs.branches(_modelled_above(target, digests) if lines else [])
        book = code_book(crossings, branches)
        barriers = branches if needs_every_barrier(run.cfg) else branches.take(~branches.is_tributary)
        totals = Totals(run.group(wsg), crossings, barriers, np.ones(len(crossings), dtype=bool), book)
        figures = _figures(target, digests, totals)
    above = barriers_above(*positions(crossings, branches, book=book))
    lists = with_references(names, own_lists(names, *totals.own_barriers_above()), branches, above)
    rows = figures.assign(**lists.columns, is_reached=reached_by(crossings, lines, book) | above.any())
    target.replace({"crossings_totals": _as_stored(run, rows)}, digests)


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
    amendments = []
    with db.snapshot(conn):
        results = read_fingerprints(conn, run)
        for wsg, stored in stored_slices(conn, run, "totals", wsgs).items():
            digests = fingerprints.totals_digests(run, wsg, results)
            changed = fingerprints.changed_keys(stored.inputs, digests)
            if not stored.edited_table and may_amend("totals", wsg, changed):
                amendments.append(Amendment(Slice(conn, run, wsg, "totals"), stored, digests))
        if not amendments:
            return []
        tables = _amended_rows(TotalsInputs(conn, run.cfg), amendments)

    def write() -> dict[str, int]:
        if tables:
            rows = _as_stored(run, concat(*tables))
            keys = [rows.watershed_group_code.tolist(), rows[ID].tolist()]
            conn.execute(db.query("pipeline/totals/delete_some", schema=run.cfg.schema), keys)
            write_table(conn, run.cfg.schema, "crossings_totals", rows)
        return {}

    amend_slices(amendments, write)
    return [each.target.wsg for each in amendments]


def _amended_rows(inputs: TotalsInputs, amendments: list[Amendment]) -> list[Table]:
    """For each group, the new rows of the crossings that others reach. Only the changed groups are listed anew."""
    names, every_barrier = list(upstream_lists(inputs.cfg)), needs_every_barrier(inputs.cfg)
    reached = inputs.reached([each.target.wsg for each in amendments])
    wsgs = set(reached.watershed_group_code.tolist())
    amendments = [each for each in amendments if each.target.wsg in wsgs]
    above = sorted({code for each in amendments for code in _modelled_above(each.target, each.digests)})
    changed = {each.target.wsg: _changed_above(each) for each in amendments}
    new_branches = inputs.branches(sorted(set().union(*changed.values())))
    crossings = inputs.crossings(sorted(wsgs)) if every_barrier else reached
    barriers = inputs.branches(above) if every_barrier else inputs.lone_branches(above)
    book, tables = code_book(crossings, barriers, new_branches), []
    for target, _, digests in amendments:
        wsg, modelled = target.wsg, _modelled_above(target, digests)
        its_reached, its_crossings = _of_groups(reached, [wsg]), _of_groups(crossings, [wsg])
        is_wanted = is_in(its_crossings[ID], its_reached[ID].tolist())
        totals = Totals(target.run.group(wsg), its_crossings, _of_groups(barriers, modelled), is_wanted, book)
        branches = _of_groups(new_branches, sorted(changed[wsg].intersection(modelled)))
        lists = with_references(
            names,
            its_reached.select(*names, *(f"{name}_count" for name in names)),
            branches,
            barriers_above(*positions(its_reached, branches, book=book)),
            replaced=changed[wsg],
        )
        figures = _figures(target, digests, totals)
        tables.append(figures.assign(**lists.columns, is_reached=True, watershed_group_code=wsg))
    return tables


def _of_groups(table: Table, wsgs: list[str]) -> Table:
    return table.take(is_in(table.watershed_group_code, wsgs))


def _changed_above(amendment: Amendment) -> set[str]:
    keys = fingerprints.changed_keys(amendment.stored.inputs, amendment.digests)
    return {key.removeprefix("results in ") for key in keys}


def _modelled_above(target: Slice, digests: Digests) -> list[str]:
    return [
        code
        for code in target.run.above[target.wsg]
        if digests[f"results in {code}"] != fingerprints.NO_RESULTS
    ]


def _figures(target: Slice, digests: Digests, totals: Totals) -> Table:
    run, wsg, inputs = target.run, target.wsg, TotalsInputs(target.conn, target.run.cfg)
    givers = [wsg, *_modelled_above(target, digests)]
    inflows = _of_groups(inputs.inflows(totals.needed, givers), run.above[wsg])
    table = totals.table(inputs.parts(totals.needed, givers), inflows)
    missing = with_unloaded(run, wsg, totals.crossings, table.totals_missing_groups)
    return table.assign(totals_missing_groups=missing)


def _as_stored(run: Run, rows: Table) -> Table:
    return sparse_sums.without_zeros(run.cfg, stored_totals(run.cfg, rows)["crossings_totals"])
