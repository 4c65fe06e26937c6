"""Each input's digests are kept with a signal, and its rows are hashed again only where that signal has moved."""

import hashlib
import json
import secrets
from collections.abc import Iterable

from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.inputs.queries import RESULTS, Digests, hashed_digests, outline, parameters
from fishway.pipeline.inputs.run import Run
from fishway.source_tables import STREAMS
from fishway.store import layout, output_schema

# These inputs hold only source rows that lie in their group.
_OF_THE_GROUP = (
    *("features", "feature_attributes", "waterbodies", "large_lakes", "meeting_codes", "known_habitat"),
    *("observations", "upstream_observations", "barrier_controls", "user_barriers", "barrier_points"),
    *("cabd_additions", "crossing_fixes", "user_crossings", *RESULTS),
)
# These search around it, in the ways that sql/pipeline/touched_groups.sql follows back. An input that is in
# neither list is hashed again for every group when one of its tables changes.
_AROUND_THE_GROUP = (
    *("neighbour_features", "waterfalls", "dams", "pscis_records", "modelled_crossings", "nearby_roads"),
    *("crew_visits", "crossing_rulings"),
)


def signals(
    conn: db.Connection, run: Run, names: Iterable[str], wsgs: list[str]
) -> dict[tuple[str, str], str]:
    """By (group, input), a text that moves whenever the input could have changed. Take it before the rows."""
    names, given = list(names), parameters(run)
    barriers = _barrier_versions(conn, run) if set(names) & set(RESULTS) else {}
    found = {}
    for name in names:
        text, tables = outline(f"pipeline/inputs/{name}")
        settings = {key: value for key, value in given.items() if f"%({key})s" in text}
        derived = [table for table in layout.SURVEY_TABLES if f"}}.{table}" in text]
        if run.stamps and name in (*_OF_THE_GROUP, *_AROUND_THE_GROUP):
            stamps = [run.stamps[table] for table in sorted(tables) if table in run.stamps]
            shared: list[str | None] = [each.everywhere for each in stamps]
            by_group = [each.own if name in _OF_THE_GROUP else each.near for each in stamps]
            if "unloaded_groups" in settings:
                shared += [each.own.get(wsg) for each in stamps for wsg in run.observed_only]
        else:
            shared = [run.catalogue.signals.get(table) for table in sorted({*tables, STREAMS.name})]
            by_group = []
        common = _short(json.dumps([text, settings, shared]))
        for wsg in wsgs:
            survey = run.survey_digests.get(wsg, {})
            parts = [common, *(stamps.get(wsg, "") for stamps in by_group)]
            parts += [survey.get(table) or secrets.token_hex(8) for table in derived]
            if name in RESULTS:
                groups = [wsg, *run.below[wsg]] if "wsg_drainage" in derived else [wsg]
                parts += [barriers.get(code) or secrets.token_hex(8) for code in groups]
            found[wsg, name] = _short(" ".join(parts))
    return found


def current_digests(
    conn: db.Connection, run: Run, names: Iterable[str], wsgs: list[str]
) -> dict[str, Digests]:
    """For each group, the digests of these inputs as they are now."""
    if not wsgs:
        return {}
    names = list(names)
    now = signals(conn, run, names, wsgs)
    cached = conn.execute(db.query("pipeline/cached_digests", schema=run.cfg.schema), [wsgs, names])
    known = {
        (wsg, name): digests
        for wsg, rows in cached
        for name, signal, digests in rows
        if signal == now[wsg, name]
    }
    hashed: dict[tuple[str, str], Digests] = {}
    for name in names:
        unknown = [wsg for wsg in wsgs if (wsg, name) not in known]
        hashed |= {(wsg, name): digests for wsg, digests in hashed_digests(conn, run, name, unknown).items()}
    remember(conn, run, hashed, now)
    result: dict[str, Digests] = {wsg: {} for wsg in wsgs}
    for (wsg, _), digests in (known | hashed).items():
        result[wsg] |= digests
    return result


def remember(
    conn: db.Connection,
    run: Run,
    digests: dict[tuple[str, str], Digests],
    taken_at: dict[tuple[str, str], str],
) -> None:
    """Keep digests with the signals that they were taken at, both by (group, input), if this session can."""
    # The signals of a run that was not surveyed match nothing later, and would only displace good ones.
    if digests and run.stamps and db.may_cache_in(conn, run.cfg.schema, "input_digests"):
        rows = [
            {"wsg": wsg, "input": name, "signal": taken_at[wsg, name], "digests": found}
            for (wsg, name), found in digests.items()
        ]
        conn.execute(db.query("pipeline/digests_upsert", schema=run.cfg.schema), [Jsonb(rows)])


def _barrier_versions(conn: db.Connection, run: Run) -> dict[str, str]:
    schema = run.cfg.schema
    if not output_schema.watched_tables(conn, schema) >= set(layout.STAGE_TABLES["barriers"]):
        return {}
    statement = db.query("pipeline/barrier_versions", schema=schema, built_sources=sql.Literal(BUILT_SOURCES))
    return dict(conn.execute(statement).fetchall())


def _short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
