"""Bringing a slice up to date by changing only some of its rows, when all that changed is what labels streams.

Each way gives the very rows that its stage would. Where it cannot, it writes nothing and the stage is run.
"""

from collections.abc import Callable, Iterable

import psycopg
from psycopg import sql

from fishway import db
from fishway.model.access import structure_labels
from fishway.model.barrier_sets import barrier_sets
from fishway.model.barriers import structures
from fishway.model.crossings import BARRIER_SOURCES
from fishway.model.group import Group
from fishway.model.mapping_codes import mapping_code
from fishway.model.segments import with_waterbodies
from fishway.pipeline.declarations import PHASES, may_amend
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.queries import Digests, input_of
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.slices import Amendment, Slice, amend_slices, cuts_digest
from fishway.pipeline.stages import Tables, apply, stored_reports
from fishway.pipeline.state import Stored, stored_slices
from fishway.store import layout, locks
from fishway.store.row_changes import write_differences
from fishway.table import Table, concat, first_rows, lookup
from fishway.table_io import read_table

_READ_FOR_LABELS = ("barriers", "other_barriers", "observations", "waterbodies", "meeting_codes")


def amend(conn: db.Connection, run: Run, stage: str, wsg: str) -> bool:
    """Bring a group's barriers or model up to date without running it in full. False if that cannot be done."""
    ways: dict[str, Callable[[Slice, Stored], bool]] = {
        "barriers": _amend_structures,
        "model": _amend_labels,
    }
    with locks.holding(conn, run.cfg.schema, wsg):
        stored = stored_slices(conn, run, stage, [wsg]).get(wsg)
        if not stored or stored.edited_table or fingerprints.EDITED in stored.inputs:
            return False
        try:
            return ways[stage](Slice(conn, run, wsg, stage), stored)
        except (
            psycopg.errors.UniqueViolation,
            psycopg.errors.DeadlockDetected,
        ):  # a row moved between groups
            return False


def _amend_structures(target: Slice, stored: Stored) -> bool:
    """Make the crossings again. Natural barriers, and the evidence that lifts them, stay as they are."""
    phase, group = PHASES["crossings"], target.run.group(target.wsg)
    tables, digests = _read_again(target, stored, phase.reads)
    if digests is None:
        return False
    made = apply(phase, group, tables)
    of_structures = sql.SQL("{} AND barrier_source = ANY ({})").format(
        target.in_the_group, list(BARRIER_SOURCES.values())
    )
    rows = {name: table for name, table in made.items() if name in layout.STAGE_TABLES["barriers"]}
    barriers = {"barriers": structures(group, made["crossings"])}
    amend_slices(
        [Amendment(target, stored, digests)],
        lambda: _write(target, rows, target.in_the_group) | _write(target, barriers, of_structures),
    )
    return True


def _amend_labels(target: Slice, stored: Stored) -> bool:
    """Label the stored segments again. Their cuts, access, habitat and geometry stay as they are."""
    group = target.run.group(target.wsg)
    tables, digests = _read_again(target, stored, _READ_FOR_LABELS)
    sets = barrier_sets(group, concat(tables["barriers"], tables["other_barriers"]))
    if digests is None or cuts_digest(sets) != stored.cuts:
        return False
    streams = read_table(
        target.conn, db.query("pipeline/stored_segments", schema=target.schema), [target.wsg]
    )
    if not len(streams):
        return False
    cfg = group.cfg
    outcomes = _stored(
        target, "segment_outcomes", "outcome_id", *layout.access_columns(cfg), *cfg.habitat_columns
    )
    lists = _stored(
        target, "downstream_lists", "downstream_id", "species_codes_dnstr", *layout.model_lists(cfg)
    )
    codes = outcomes.take(lookup(streams.outcome_id, outcomes.outcome_id))
    tables |= {
        "barrier_sets": sets,
        "streams": with_waterbodies(streams, tables["waterbodies"]),
        "streams_access": codes.assign(
            **lists.take(lookup(streams.downstream_id, lists.downstream_id)).columns
        ),
        "streams_habitat": codes,
    }
    labels = structure_labels(_examples(streams, lists, "downstream_id"), sets)
    lists = lists.assign(**labels.columns)
    rows = stored_reports(group, tables, lists) | {
        "segment_outcomes": _relabelled(
            group, streams, outcomes, labels.assign(downstream_id=lists.downstream_id)
        )
    }
    amend_slices([Amendment(target, stored, digests)], lambda: _write(target, rows, target.in_the_group))
    return True


def _relabelled(group: Group, streams: Table, outcomes: Table, labels: Table) -> Table:
    examples = _examples(streams, outcomes, "outcome_id").assign(segmented_stream_id=None)
    outcomes = outcomes.assign(**labels.take(lookup(examples.downstream_id, labels.downstream_id)).columns)
    return outcomes.assign(
        **mapping_code(group, examples, outcomes, outcomes)["streams_mapping_code"].columns
    )


def _examples(streams: Table, shared: Table, key: str) -> Table:
    """For each row that segments share, one of those segments. They all have the same crossings below."""
    firsts = streams.take(first_rows(streams[key]))
    return firsts.take(lookup(shared[key], firsts[key]))


def _read_again(target: Slice, stored: Stored, names: Iterable[str]) -> tuple[Tables, Digests | None]:
    """Some inputs, and what the slice will rest on once amended; None if they changed in other ways too."""
    tables, digests = read_inputs(target.conn, target.run, target.wsg, names)
    kept = {key: digest for key, digest in stored.inputs.items() if input_of(key) not in tables}
    digests = fingerprints.with_settings(target.run, target.stage, target.wsg, kept | digests)
    changed = fingerprints.changed_keys(stored.inputs, digests)
    return tables, digests if may_amend(target.stage, target.wsg, changed) else None


def _stored(target: Slice, name: str, *columns: str) -> Table:
    statement = sql.SQL("SELECT {} FROM {} WHERE {}").format(
        sql.SQL(", ").join(map(sql.Identifier, columns)),
        sql.Identifier(target.schema, name),
        target.in_the_group,
    )
    return read_table(target.conn, statement)


def _write(target: Slice, tables: Tables, among: sql.Composable) -> dict[str, int]:
    return {
        name: write_differences(
            target.conn, target.schema, name, table.assign(watershed_group_code=target.wsg), among
        )
        for name, table in tables.items()
    }
