"""Derive what groups need to know of one another: which drain through which, and the fish seen above.

Only the groups that an edit touched are surveyed again, unless it changes how groups meet.
"""

import json
import logging
from collections.abc import Collection, Iterable
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.pipeline.inputs.queries import filled, search_reach_m
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.inputs.touched import touched_since
from fishway.source_tables import STREAMS
from fishway.store import layout, output_schema
from fishway.store.locks import lock_for_transaction

log = logging.getLogger(__name__)

_OBSERVATION_TABLES = ("observations", "observation_exclusions")


def is_surveyed(conn: db.Connection, run: Run) -> bool:
    """Whether the derived tables follow from the sources as they are."""
    recorded = output_schema.recorded(conn, run.cfg.schema, "observations_signal")
    return recorded == json.dumps(_basis(run))


def survey(conn: db.Connection, run: Run, forced: Collection[str] = ()) -> None:
    """Bring the derived tables up to date.

    Args:
        forced: Groups for which no signal is trusted, nor for those above and below them. Their sources are
            read again here, and hashed again when next checked.
    """
    name = run.cfg.schema
    with conn.transaction():
        lock_for_transaction(conn, name, "schema")
        if not forced and is_surveyed(conn, run):
            return
        conn.execute("SET LOCAL work_mem = '512MB'")
        with_streams = _with_edited_streams(conn, run)
        with_observations = _with_edited_observations(conn, run)
        related = _related(conn, name, forced)
        surveyed = sorted({*with_streams, *related})
        if 2 * len(surveyed) > len(run.loaded) or not _survey_some_groups(conn, run, surveyed):
            _survey_everywhere(conn, run)
            surveyed, with_observations = run.loaded, set(run.loaded)
            related = _related(conn, name, forced)
        observed = sorted({*with_observations, *related})
        _survey_observations(conn, run, observed)
        _delete(conn, name, ["input_digests"], sorted(related))
        values = {"surveyed": surveyed, "observed": observed, "reach_m": search_reach_m(run)}
        literals = {key: sql.Literal(value) for key, value in values.items()}
        conn.execute(db.query("pipeline/survey/record_digests", schema=name, **literals))
        output_schema.record(conn, name, "survey_signal", run.catalogue.signals[STREAMS.name])
        output_schema.record(conn, name, "observations_signal", json.dumps(_basis(run)))


def _basis(run: Run) -> dict[str, Any]:
    dates, count = run.lifting_limits
    signals = {table: run.catalogue.signals.get(table) for table in (STREAMS.name, *_OBSERVATION_TABLES)}
    return {**signals, "settings": [dates, count, search_reach_m(run)]}


def _with_edited_streams(conn: db.Connection, run: Run) -> set[str]:
    before = output_schema.recorded(conn, run.cfg.schema, "survey_signal")
    touched = touched_since(conn, run, STREAMS.name, before)
    return set(run.loaded) if touched is None else touched.own


def _with_edited_observations(conn: db.Connection, run: Run) -> set[str]:
    before = json.loads(output_schema.recorded(conn, run.cfg.schema, "observations_signal") or "{}")
    if before.get("settings") != _basis(run)["settings"]:
        return set(run.loaded)
    groups: set[str] = set()
    for table in _OBSERVATION_TABLES:
        touched = touched_since(conn, run, table, before[table])
        groups |= set(run.loaded) if touched is None else touched.own
    return groups


def _related(conn: db.Connection, schema: str, wsgs: Collection[str]) -> set[str]:
    """The groups themselves, and those that the last survey found above and below them."""
    related = set(wsgs)
    statement = sql.SQL("SELECT watershed_group_code, groups_below FROM {}.wsg_survey")
    for wsg, below in conn.execute(statement.format(sql.Identifier(schema))):
        if wsg in wsgs:
            related.update(below)
        elif not set(below).isdisjoint(wsgs):
            related.add(wsg)
    return related


def _survey_some_groups(conn: db.Connection, run: Run, wsgs: list[str]) -> bool:
    """False if one of them no longer meets the others as it did, and so all must be surveyed."""
    if not wsgs:
        return True
    name = run.cfg.schema
    statement = sql.SQL(
        "SELECT watershed_group_code, outline, meeting_lines, meeting_features FROM {}.wsg_survey"
        " WHERE watershed_group_code = ANY (%s)"
    )
    before = conn.execute(statement.format(sql.Identifier(name)), [wsgs]).fetchall()
    lines = sorted({line for _, _, its_lines, _ in before for line in its_lines})
    if _meeting_digests(conn, run, wsgs, lines) != {wsg: digest for wsg, _, _, digest in before if digest}:
        return False
    log.debug("Surveying the streams of %s", ", ".join(wsgs))
    _delete(conn, name, ["wsg_lines", "wsg_network"], wsgs)
    outlines = dict(_fill(conn, run, "some_groups", wsgs))
    return outlines == {wsg: outline for wsg, outline, _, _ in before}


def _survey_everywhere(conn: db.Connection, run: Run) -> None:
    # These need numpy, which is slow to import.
    from fishway.network.drainage import drainage
    from fishway.pipeline.gaps import find_gaps
    from fishway.table import is_in
    from fishway.table_io import read_table, write_table

    log.debug("Deriving the drainage between groups from the streams")
    name = run.cfg.schema
    _on_each(conn, "DELETE FROM {}", name, layout.SURVEY_TABLES)
    found = _fill(conn, run, "everywhere", run.loaded)
    lines = sorted({line for line, _ in found})
    # Taken before the features are read, so that an edit in between is noticed next time.
    digests = _meeting_digests(conn, run, run.loaded, lines)
    features = read_table(conn, filled(run, "pipeline/survey/features"), {"lines": lines})
    may_receive = is_in(features.blue_line_key, [line for line, it_may in found if it_may])
    write_table(conn, name, "wsg_drainage", drainage(features, may_receive))
    write_table(conn, name, "wsg_gaps", find_gaps(features, may_receive))
    _on_each(conn, "ANALYZE {}", name, layout.STREAM_SURVEY_TABLES)
    conn.execute(
        db.query("pipeline/survey/record_meetings", schema=name), {"lines": lines, "digests": Jsonb(digests)}
    )


def _survey_observations(conn: db.Connection, run: Run, wsgs: list[str]) -> None:
    if not wsgs:
        return
    dates, count = run.lifting_limits
    _delete(conn, run.cfg.schema, ["leading_observations"], wsgs)
    conn.execute(filled(run, "pipeline/survey/observations"), {"wsgs": wsgs, "dates": dates, "count": count})
    if 2 * len(wsgs) > len(run.loaded):
        _on_each(conn, "ANALYZE {}", run.cfg.schema, ["leading_observations"])


def _fill(conn: db.Connection, run: Run, file: str, wsgs: list[str]) -> list[tuple[Any, ...]]:
    """Fill the survey's tables for these groups by one of the queries that do, and return its rows."""
    features, fills = (filled(run, f"pipeline/survey/{part}") for part in ("sound_features", "fills"))
    summary = filled(run, "pipeline/survey/summary", sound_features=features)
    query = filled(run, f"pipeline/survey/{file}", summary=summary, fills=fills)
    _allow_loops(conn, False)
    rows = conn.execute(query, {"wsgs": wsgs, "srid": run.frame.srid}).fetchall()
    _allow_loops(conn, True)
    return rows


def _allow_loops(conn: db.Connection, are_allowed: bool) -> None:
    """The planner cannot know the sizes of a survey's steps, and a nested loop over a province never ends."""
    conn.execute(f"SET LOCAL enable_nestloop = {are_allowed}; SET LOCAL enable_mergejoin = {are_allowed}")


def _meeting_digests(conn: db.Connection, run: Run, wsgs: list[str], lines: list[int]) -> dict[str, str]:
    query = filled(run, "pipeline/survey/meeting_features", features=filled(run, "pipeline/survey/features"))
    return dict(conn.execute(query, {"wsgs": wsgs, "lines": lines}).fetchall())


def _delete(conn: db.Connection, schema: str, tables: list[str], wsgs: list[str]) -> None:
    for table in tables:
        statement = sql.SQL("DELETE FROM {} WHERE watershed_group_code = ANY (%s)")
        conn.execute(statement.format(sql.Identifier(schema, table)), [wsgs])


def _on_each(conn: db.Connection, statement: str, schema: str, tables: Iterable[str]) -> None:
    for table in tables:
        conn.execute(sql.SQL(statement).format(sql.Identifier(schema, table)))
