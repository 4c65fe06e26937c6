"""What each stage reads. One query in sql/pipeline/inputs/ gives an input's rows and, hashed, its digest."""

import json
from functools import cache
from string import Formatter
from typing import Any

from psycopg import sql

from fishway import db
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.inputs.run import Run
from fishway.source_tables import SOURCE_TABLES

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
    "crew_visits": "crews' visits",
    "crossing_rulings": "tracked structures or fixes to crews' visits",
    "modelled_crossings": "modelled crossings",
    "crossing_fixes": "crossing fixes",
    "user_crossings": "user crossings",
    "nearby_roads": "roads",
    "barriers": "barriers",
    "other_barriers": "barriers",
    "observations_above": "species observed upstream",
    "meeting_codes": "the groups that it meets",
}
# These read the barriers stage's results.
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
    """What an input's digest is called: see `Digests`."""
    return f"{name} in {origin}" if origin else name


def input_of(key: str) -> str:
    """The input, or the setting, that a digest's key names."""
    return key.partition(" in ")[0]


def digest_of(count: int, total: int) -> str:
    """The digest of `count` rows whose hashes add up to `total`."""
    return f"{count}:{int(total) % 2**64:016x}"


def parameters(run: Run) -> dict[str, Any]:
    """The values, from the bundle, that the input queries name."""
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
        "cutoff_dates": run.lifting_limits[0],
        "most_counted": run.lifting_limits[1],
        "flagged": run.presence_text,
        "species_aliases": json.dumps(cfg.observation_aliases, sort_keys=True),
        "unloaded_groups": run.observed_only,
        "labelling_sources": cfg.sources_that("labels"),
        "built_sources": BUILT_SOURCES,
        "added_sources": cfg.own_sources(),
        "long_ids_match": not cfg.quirks.long_ids_match_nothing,
    }


def search_reach_m(run: Run) -> float:
    """How far from a group's streams, in metres, a source row can be and still be in one of its inputs."""
    given = parameters(run)
    around_points = given["pscis_halo_m"] + 2 * given["pscis_link_reach_m"] + 2 * given["cabd_snap_m"]
    return float(around_points + given["gradient_window_m"])


def hashed_digests(conn: db.Connection, run: Run, name: str, wsgs: list[str]) -> dict[str, Digests]:
    """For each group, the digests of one input, from its rows."""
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
def outline(file: str) -> tuple[str, frozenset[str]]:
    """The text of a query with that of its shared parts, and the source tables that they name."""
    parts = [
        outline(f"pipeline/inputs/shared/{name}") for name in _placeholders(file) if name not in SOURCE_TABLES
    ]
    tables = frozenset(name for name in _placeholders(file) if name in SOURCE_TABLES)
    return db.sql_text(file) + "".join(text for text, _ in parts), tables.union(
        *(named for _, named in parts)
    )


def filled(run: Run, file: str, **given: sql.Composable) -> sql.Composed:
    """A query, with the source tables and the shared parts that it names filled in, and any parts `given`."""
    parts = dict(given)
    for name in set(_placeholders(file)) - set(given):
        is_table = name in SOURCE_TABLES
        parts[name] = (
            run.catalogue.relation(name) if is_table else filled(run, f"pipeline/inputs/shared/{name}")
        )
    return db.query(file, schema=run.cfg.schema, **parts)
