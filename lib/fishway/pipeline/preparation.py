"""Making the output schema ready for a run, and giving the run what the survey found."""

from collections import defaultdict
from dataclasses import replace

from psycopg import sql

from fishway import db
from fishway.pipeline.inputs.catalogue import read_catalogue
from fishway.pipeline.inputs.run import GapLine, Outlet, Run, check_sources_suffice, is_surveyed
from fishway.store import output_schema
from fishway.store.typed_barriers import move_typed_barriers


def surveyed(conn: db.Connection, run: Run, *, force: bool = False) -> Run:
    """The run with the drainage between groups, derived again if the streams have changed, or with `force`."""
    name = run.cfg.schema
    output_schema.check_migrated(conn, name)
    if force or not is_surveyed(conn, run):
        from fishway.pipeline.survey import survey  # numpy is slow to import, and mostly not needed here

        survey(conn, run, force=force)
    below, above = defaultdict(list), defaultdict(list)
    pairs = sql.SQL("SELECT DISTINCT watershed_group_code, below_group_code FROM {}.wsg_drainage")
    for upper, lower in sorted(conn.execute(pairs.format(sql.Identifier(name)))):
        below[upper].append(lower)
        above[lower].append(upper)
    sizes = sql.SQL("SELECT watershed_group_code, features FROM {}.wsg_network").format(sql.Identifier(name))
    return replace(
        run,
        sizes=dict(conn.execute(sizes).fetchall()),
        below=below,
        above=above,
        gap_lines=_gap_lines(conn, name),
        unloaded_outlets=_unloaded_outlets(conn, run.loaded),
    )


def _gap_lines(conn: db.Connection, name: str) -> dict[str, list[GapLine]]:
    found = defaultdict(list)
    statement = sql.SQL("SELECT DISTINCT * FROM {}.wsg_gaps ORDER BY 1, 2, 3, 4, 5")
    for wsg, *gap in conn.execute(statement.format(sql.Identifier(name))):
        found[wsg].append(GapLine(*gap))
    return dict(found)


def _unloaded_outlets(conn: db.Connection, loaded: list[str]) -> dict[str, list[Outlet]]:
    found = defaultdict(list)
    if db.table_exists(conn, "fishway", "published_outlets"):
        for wsg, *outlet in conn.execute(db.query("pipeline/unloaded_outlets"), {"loaded": loaded}):
            found[wsg].append(Outlet(*outlet))
    return dict(found)


def prepared(conn: db.Connection, run: Run, *, force: bool = False, hand_over: bool = False) -> Run:
    """Make the output schema ready for this run to write to.

    Args:
        force: Trust nothing that was derived from the sources before.
        hand_over: Empty the schema and take it, if it belongs to another bundle.
    """
    check_sources_suffice(conn, run)
    if move_typed_barriers(conn):
        run = replace(run, catalogue=read_catalogue(conn))
    output_schema.ensure(conn, run.cfg, replace=hand_over)
    if run.assumed_species != (output_schema.recorded(conn, run.cfg.schema, "assumed_species") or []):
        output_schema.record(conn, run.cfg.schema, "assumed_species", run.assumed_species)
    return surveyed(conn, run, force=force)
