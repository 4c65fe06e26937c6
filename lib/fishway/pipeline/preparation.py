"""Making the output schema ready for a run, and giving the run what the survey found."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from psycopg import sql

from fishway import db
from fishway.pipeline.inputs.catalogue import read_catalogue
from fishway.pipeline.inputs.run import GapLine, Outlet, Run, check_sources_suffice
from fishway.pipeline.inputs.touched import current_stamps
from fishway.pipeline.survey import is_surveyed, survey
from fishway.store import output_schema
from fishway.store.typed_barriers import move_typed_barriers


def surveyed(conn: db.Connection, run: Run, *, forced: Collection[str] = ()) -> Run:
    """The run with the drainage between groups, and with the stamps that say where the sources have changed.

    Args:
        forced: Groups to derive again even if their sources seem unchanged.
    """
    name = run.cfg.schema
    output_schema.check_migrated(conn, name)
    if forced or not is_surveyed(conn, run):
        survey(conn, run, forced)
    below, above, sizes, digests = defaultdict(list), defaultdict(list), {}, {}
    for wsg, features, groups_below, its_digests in conn.execute(
        db.query("pipeline/survey/groups", schema=name)
    ):
        sizes[wsg], below[wsg], digests[wsg] = features, sorted(groups_below), its_digests
        for lower in groups_below:
            above[lower].append(wsg)
    return replace(
        run,
        sizes=sizes,
        below=below,
        above=above,
        gap_lines=_gap_lines(conn, name),
        unloaded_outlets=_unloaded_outlets(conn, run.loaded),
        stamps=current_stamps(conn, run),
        survey_digests=digests,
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


def prepared(conn: db.Connection, run: Run, *, forced: Collection[str] = (), hand_over: bool = False) -> Run:
    """Make the output schema ready for this run to write to.

    Args:
        forced: Groups for which nothing that was derived from the sources before is trusted.
        hand_over: Empty the schema and take it, if it belongs to another bundle.
    """
    check_sources_suffice(conn, run)
    if move_typed_barriers(conn):
        run = replace(run, catalogue=read_catalogue(conn))
    output_schema.ensure(conn, run.cfg, replace=hand_over)
    if run.assumed_species != (output_schema.recorded(conn, run.cfg.schema, "assumed_species") or []):
        output_schema.record(conn, run.cfg.schema, "assumed_species", run.assumed_species)
    return surveyed(conn, run, forced=forced)
