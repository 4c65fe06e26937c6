"""What each stage reads. One query in sql/pipeline/inputs/ gives an input's rows and, hashed, its digest."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from string import Formatter
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.inputs.run import Run
from fishway.source_tables import SOURCE_TABLES, STREAMS

# Each input, and what an operator calls it.
INPUTS = {
    "features": "streams",
    "neighbour_features": "neighbouring streams",
    "feature_attributes": "channel widths, discharge or other stream attributes",
    "waterbodies": "waterbodies",
    "large_lakes": "lakes",
    "observations": "observations",
    "upstream_observations": "observations",
    "known_habitat": "known habitat",
    "barrier_controls": "barrier control rows",
    "user_barriers": "definite barriers",
    "barrier_points": "barriers of your own sources",
    "waterfalls": "waterfalls",
    "dams": "dams",
    "cabd_additions": "added dams or waterfalls",
    "pscis_records": "PSCIS assessments or their fixes",
    "modelled_crossings": "modelled crossings",
    "crossing_fixes": "crossing fixes",
    "user_crossings": "user crossings",
    "nearby_roads": "roads",
    "barriers": "barriers",
    "other_barriers": "barriers",
    "observations_above": "species observed upstream",
    "meeting_codes": "the groups that it meets",
}
# These read the barriers stage's results. No signal watches those, so they are hashed at every check.
RESULTS = ("barriers", "other_barriers", "observations_above")
# These have an `origin` column, so that a change can be put down to the group that it was made in.
BY_ORIGIN = ("upstream_observations", "other_barriers")

Digests = dict[str, str]  # "input" or "input in GROUP": a digest of its rows


def hashed_rows(run: Run, name: str) -> sql.Composed:
    """The input's rows with a `row_hash`. A record's own hash is linear, so it is mixed before being summed."""
    return sql.SQL(
        "SELECT hashtextextended(hash_record_extended(r, 0)::text, 0) AS row_hash, r.* FROM ({}\nOFFSET 0) r"
    ).format(filled(run, f"pipeline/inputs/{name}"))


def digest_key(name: str, origin: str | None) -> str:
    return f"{name} in {origin}" if origin else name


def digest_of(count: int, total: int) -> str:
    return f"{count}:{int(total) % 2**64:016x}"


def parameters(run: Run) -> dict[str, Any]:
    cfg, pscis = run.cfg, run.cfg.pscis
    group = run.group("")
    lakes = [area for code in cfg.habitat_species if (area := group.smallest_nursery_lake(code)) is not None]
    near_lakes = [s.spawning.near_lake for s in cfg.species.values() if s.spawning and s.spawning.near_lake]
    return {
        "gradient_window_m": cfg.gradient.window_m,
        "cabd_snap_m": cfg.structures.cabd_snap_m,
        "pscis_snap_m": pscis.snap_m,
        "pscis_link_reach_m": pscis.snap_m + pscis.link_m + 2,
        # A record that lands here, its duplicate, and a record that contests the duplicate's link.
        "pscis_halo_m": 5 * pscis.snap_m + pscis.duplicate_m + 2 * pscis.link_m,
        "road_reach_m": max(cfg.structures.road_m, cfg.structures.rail_m, cfg.structures.rail_label_m),
        "nursery_lake_ha": min(lakes, default=None),
        "lake_touch_m": max((rule.above_touches_lake_m or 0.0 for rule in near_lakes), default=0.0),
        "unloaded_groups": run.observed_only,
        "labelling_sources": cfg.sources_that("labels"),
        "built_sources": BUILT_SOURCES,
        "added_sources": cfg.own_sources(),
        "long_ids_match": not cfg.quirks.long_ids_match_nothing,
    }


def current_digests(
    conn: db.Connection, run: Run, names: Iterable[str], wsgs: list[str]
) -> dict[str, Digests]:
    """For each group, the digests of these inputs as they are now. Only those whose signal moved are hashed."""
    cached = conn.execute(
        sql.SQL("SELECT * FROM {}.input_digests WHERE watershed_group_code = ANY (%s)").format(
            sql.Identifier(run.cfg.schema)
        ),
        [wsgs],
    )
    known = {(wsg, name, signal): digests for wsg, name, signal, digests in cached}
    result: dict[str, Digests] = {wsg: {} for wsg in wsgs}
    fresh: dict[tuple[str, str], Digests] = {}
    for name in names:
        now = signal(run, name)
        unknown = [wsg for wsg in wsgs if (wsg, name, now) not in known]
        fresh |= {(wsg, name): digests for wsg, digests in _hashed(conn, run, name, unknown).items()}
        for wsg in wsgs:
            result[wsg] |= fresh[wsg, name] if (wsg, name) in fresh else known[wsg, name, now]
    remember(conn, run, fresh)
    return result


def remember(conn: db.Connection, run: Run, digests: dict[tuple[str, str], Digests]) -> None:
    """Cache digests by (group, input). Inside a caller's transaction this would hold row locks, so it does not."""
    signals = {name: signal(run, name) for name in {name for _, name in digests} - set(RESULTS)}
    rows = [
        {"wsg": wsg, "input": name, "signal": signals[name], "digests": found}
        for (wsg, name), found in digests.items()
        if name in signals
    ]
    table = sql.Identifier(run.cfg.schema, "input_digests").as_string()
    if rows and db.is_idle(conn) and db.value(conn, "SELECT has_table_privilege(%s, 'UPDATE')", [table]):
        conn.execute(db.query("pipeline/digests_upsert", schema=run.cfg.schema), [Jsonb(rows)])


def signal(run: Run, name: str) -> str:
    """Moves whenever the input could have changed. Every input rests on the survey, and so on the streams."""
    text, tables = _outline(f"pipeline/inputs/{name}")
    used = {key: value for key, value in parameters(run).items() if f"%({key})s" in text}
    signals = [run.catalogue.signals.get(table) for table in sorted({*tables, STREAMS.name})]
    if "leading_observations" in text:
        signals.append(run.observations_signal)
    return hashlib.sha256(json.dumps([text, used, signals]).encode()).hexdigest()[:16]


def _hashed(conn: db.Connection, run: Run, name: str, wsgs: list[str]) -> dict[str, Digests]:
    found: dict[str, Digests] = {wsg: {} for wsg in wsgs}
    if wsgs:
        statement = sql.SQL("SELECT wsg, {}, count(*), sum(row_hash) FROM ({}) r GROUP BY 1, 2").format(
            sql.SQL("origin" if name in BY_ORIGIN else "NULL::text"), hashed_rows(run, name)
        )
        for wsg, origin, count, total in conn.execute(statement, parameters(run) | {"wsgs": wsgs}):
            found[wsg][digest_key(name, origin)] = digest_of(count, total)
    return found


@cache
def _placeholders(file: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(db.sql_text(file)) if name and name != "schema"]


@cache
def _outline(file: str) -> tuple[str, frozenset[str]]:
    """The text of a query with that of its shared parts, and the source tables that they name."""
    parts = [
        _outline(f"pipeline/inputs/shared/{name}")
        for name in _placeholders(file)
        if name not in SOURCE_TABLES
    ]
    tables = frozenset(name for name in _placeholders(file) if name in SOURCE_TABLES)
    return db.sql_text(file) + "".join(text for text, _ in parts), tables.union(
        *(named for _, named in parts)
    )


def filled(run: Run, file: str) -> sql.Composed:
    """A query, with the source tables and the shared parts that it names filled in."""
    parts = {
        name: run.catalogue.relation(name)
        if name in SOURCE_TABLES
        else filled(run, f"pipeline/inputs/shared/{name}")
        for name in _placeholders(file)
    }
    return db.query(file, schema=run.cfg.schema, **parts)
