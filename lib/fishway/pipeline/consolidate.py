"""Merge the groups that another host modelled in a database of its own: all of them, or none."""

import logging
from dataclasses import dataclass

import psycopg
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.errors import FishwayError, UsageError
from fishway.pipeline.declarations import stage_inputs
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.inputs.digest_cache import current_digests
from fishway.pipeline.inputs.modelled import modelled_groups
from fishway.pipeline.inputs.queries import RESULTS
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.preparation import prepared
from fishway.pipeline.state import row_counts, stage_faults, stored_slices
from fishway.store import output_schema, upkeep
from fishway.store.layout import STAGE_TABLES, slice_filter
from fishway.store.locks import lock_for_transaction

log = logging.getLogger(__name__)

# Totals span groups, so they are worked out again instead of being copied.
_STAGES = ("barriers", "model")


@dataclass(frozen=True)
class Merged:
    wsg: str
    model: str  # copied, would copy, or already here
    segments: int


def consolidate(
    url: str,
    from_url: str,
    cfg: Config,
    wsgs: list[str] | None = None,
    *,
    replace: bool = False,
    dry_run: bool = False,
) -> list[Merged]:
    """Copy modelled groups from another database, with the barriers that they rest on, and return a row for each.

    Args:
        url: The database to merge into.
        from_url: The other database, which is only read.
        wsgs: Group codes; by default every group modelled there.
        replace: If the schema here belongs to another bundle, delete its results and hand it over.
        dry_run: Make every check and say what would be copied, but change nothing.
    """
    with db.connect(url) as conn, db.connect(from_url) as other, db.snapshot(other):
        try:
            species = output_schema.recorded(other, cfg.schema, "assumed_species") or ()
            has_own = output_schema.recorded(conn, cfg.schema, "assumed_species")
            run = read_run(conn, cfg, () if has_own else species, replace=replace)
            # A handover deletes results, so it is rehearsed: a merge that is refused must cost nothing.
            if dry_run or output_schema.other_owner(conn, cfg):
                with conn.transaction(force_rollback=True):
                    merged = _merge(conn, other, run, wsgs, replace, is_rehearsal=True)
                if dry_run:
                    return merged
            merged = _merge(conn, other, run, wsgs, replace)
        except UsageError as error:
            raise UsageError(f"Cannot merge {db.label(from_url)}:\n{error}\nNothing was merged.") from None
        for stage in _STAGES:
            upkeep.vacuum(conn, cfg.schema, stage, is_last=True)
    # The models are current now, so this runs only their totals and those of the groups below.
    results = dispatch(url, cfg, [group.wsg for group in merged])
    if failures := [f"{result.wsg}: {result.reason}" for result in results if result.model == "failed"]:
        raise FishwayError("\n".join(["The groups were merged, but need `make dispatch`:", *failures]))
    return merged


def _merge(
    conn: db.Connection,
    other: db.Connection,
    run: Run,
    words: list[str] | None,
    replace: bool,
    *,
    is_rehearsal: bool = False,
) -> list[Merged]:
    name = run.cfg.schema
    wsgs = _offered(other, run, words)
    run = prepared(conn, run, hand_over=replace)
    groups = {"barriers": run.with_groups_below(wsgs), "model": wsgs}
    _refuse([fault for stage in _STAGES for fault in _faults_there(other, run, stage, groups[stage])])
    for stage in _STAGES:
        # Digests of sources are kept only when taken outside a transaction.
        current_digests(conn, run, [key for key in stage_inputs(stage) if key not in RESULTS], groups[stage])

    with conn.transaction():
        conn.execute("SET LOCAL fishway.writing = on")
        for wsg in groups["barriers"]:
            lock_for_transaction(conn, name, wsg)
        copied = {}
        for stage in _STAGES:  # in order: a model can be checked only against the barriers that it read
            _refuse(_source_differences(conn, other, run, stage, groups[stage]))
            copied[stage] = sorted(stage_faults(conn, run, stage, groups[stage]))
            if is_rehearsal and stage == "model":
                break
            if copied[stage] and not is_rehearsal:
                log.info("Copying the %s of %s", stage, ", ".join(copied[stage]))
            _copy_slices(conn, other, name, stage, copied[stage])
            arrived = stage_faults(conn, run, stage, copied[stage])
            _refuse([f"{wsg} did not arrive whole: {fault.reason}." for wsg, fault in arrived.items()])
    segments = row_counts(other, name, "streams", wsgs)
    verb = "would copy" if is_rehearsal else "copied"
    return [
        Merged(wsg, verb if wsg in copied["model"] else "already here", segments.get(wsg, 0)) for wsg in wsgs
    ]


def _refuse(faults: list[str]) -> None:
    if faults:
        raise UsageError("\n".join(faults))


def _offered(other: db.Connection, run: Run, words: list[str] | None) -> list[str]:
    name = run.cfg.schema
    version = output_schema.recorded(other, name, "version")
    if version is None:
        raise UsageError(f"It has no Fishway results in schema {name}. Give its CONFIG= or SCHEMA=.")
    if version != output_schema.VERSION:
        raise UsageError(
            f"Its schema version is {version}, not {output_schema.VERSION}. Run the same Fishway on both hosts."
        )
    if owner := output_schema.other_owner(other, run.cfg):
        raise UsageError(
            f"Its schema {name} belongs to bundle {owner}, not {run.cfg.name}. Give CONFIG={owner}."
        )
    modelled = modelled_groups(other, name)
    if not modelled:
        raise UsageError(f"It has no modelled group in schema {name}.")
    is_everything = not words or "all" in map(str.lower, words)
    wsgs = run.chosen(modelled if is_everything else list(words or ()))
    _refuse([f"{wsg} is not modelled there." for wsg in wsgs if wsg not in modelled])
    return sorted(wsgs)


def _faults_there(other: db.Connection, run: Run, stage: str, wsgs: list[str]) -> list[str]:
    """Slices that are absent, short of rows, or made by another bundle or model."""
    slices = stored_slices(other, run, stage, wsgs)
    faults = [f"The {stage} of {wsg} were never built there." for wsg in wsgs if wsg not in slices]
    for wsg, stored in slices.items():
        if (version := stored.inputs["model_version"]) != str(fingerprints.MODEL_VERSION):
            faults.append(f"{wsg} was built by model version {version}, not {fingerprints.MODEL_VERSION}.")
        if (digest := stored.inputs["bundle"]) != run.cfg.digest:
            faults.append(
                f"{wsg} was built with bundle {stored.bundle} ({digest[:12]}), "
                f"not {run.cfg.name} ({run.cfg.digest[:12]})."
            )
    for table in STAGE_TABLES[stage]:
        counts = row_counts(other, run.cfg.schema, table, wsgs)
        for wsg, stored in slices.items():
            if (found := counts.get(wsg, 0)) != (written := stored.row_counts[table]):
                faults.append(
                    f"{wsg} has {found:,} rows in {table}, but {written:,} were written. Dispatch it there."
                )
    if not faults:
        faults = [
            f"The {stored.edited_table} of {wsg} were edited by hand there. Dispatch it there."
            for wsg, stored in slices.items()
            if stored.edited_table
        ]
    return faults


def _source_differences(
    conn: db.Connection, other: db.Connection, run: Run, stage: str, wsgs: list[str]
) -> list[str]:
    digests = current_digests(conn, run, stage_inputs(stage), wsgs)
    faults = []
    for wsg, stored in stored_slices(other, run, stage, wsgs).items():
        here = fingerprints.with_settings(run, stage, wsg, digests[wsg])
        if changes := fingerprints.changes(stored.inputs, here, wsg):
            faults.append(f"{wsg} was built from other sources than this database has: {'; '.join(changes)}.")
    return faults and [*faults, "Load the same sources on both hosts, then dispatch there again."]


def _copy_slices(conn: db.Connection, other: db.Connection, name: str, stage: str, wsgs: list[str]) -> None:
    if not wsgs:
        return
    filters = {table: slice_filter(table) for table in STAGE_TABLES[stage]}
    filters["wsg_state"] = sql.SQL("stage = {}").format(stage)
    for table_name, belongs in filters.items():
        table = sql.Identifier(name, table_name)
        rows = sql.SQL("FROM {} WHERE watershed_group_code = ANY ({}) AND {}").format(table, wsgs, belongs)
        # Either schema may keep columns of a bundle that it held earlier.
        theirs = _columns(other, table)
        columns = sql.SQL(", ").join(sql.Identifier(c) for c in _columns(conn, table) if c in theirs)
        conn.execute(sql.SQL("DELETE {}").format(rows))
        read = sql.SQL("COPY (SELECT {} {}) TO STDOUT (FORMAT binary)").format(columns, rows)
        write = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(table, columns)
        try:
            with other.cursor().copy(read) as source, conn.cursor().copy(write) as target:
                for block in source:
                    target.write(block)
        except psycopg.errors.UniqueViolation as error:
            raise UsageError(
                f"A stale group holds a row of {table_name} that has moved. {error.diag.message_detail} "
                "Dispatch the stale groups that `make status` lists, then merge again."
            ) from None


def _columns(conn: db.Connection, table: sql.Identifier) -> list[str]:
    described = conn.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(table)).description
    return [column.name for column in described or ()]
