"""The present status of crossings, read from the sources and fix tables, so that it needs no model run."""

import json
import logging
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.pipeline.catalogue import read_catalogue
from fishway.publish import documents
from fishway.publish.bucket import Writer
from fishway.source_tables import SOURCE_TABLES

log = logging.getLogger(__name__)

KEY = "conditions/crossings.json"


def crossing_ids(conn: db.Connection, schema: str) -> set[str]:
    statement = sql.SQL("SELECT aggregated_crossings_id::text FROM {}").format(_crossings(conn, schema))
    return {id for (id,) in conn.execute(statement)}


def present_conditions(conn: db.Connection, cfg: Config) -> dict[str, dict[str, Any]]:
    """By crossing id. Modelled crossings that nobody has reviewed are left to the release."""
    crossings, catalogue = _crossings(conn, cfg.schema), read_catalogue(conn, with_signals=False)
    sources = {name: catalogue.relation(name) for name in SOURCE_TABLES}
    rules = {
        "cabd_passability": Jsonb(cfg.structures.cabd_passability),
        "dams_take_fixes": not cfg.quirks.dams_ignore_fixes,
        "structures_kept": ["OBS"] if cfg.quirks.culvert_fix_deletes_crossing else ["OBS", "CBS"],
    }
    rows = conn.execute(db.query("publish/conditions", crossings=crossings, **sources), rules)
    return {
        id: {"barrier_status": status, "pscis_status": pscis_status} | ({"removed": True} if removed else {})
        for id, status, pscis_status, removed in rows
    }


def publish_conditions(writer: Writer, conn: db.Connection, cfg: Config) -> None:
    crossings = present_conditions(conn, cfg)
    repaired = {"barrier_status": "PASSABLE", "pscis_status": "REMEDIATED"}
    remediations = [id for id, condition in crossings.items() if condition == repaired]
    log.info("%d crossings, of which %d are remediated", len(crossings), len(remediations))
    document = {
        "format": 1,
        "generated_at": documents.now().isoformat(timespec="seconds"),
        "crossings": crossings,
        "remediations": remediations,
    }
    writer.put(KEY, json.dumps(document, separators=(",", ":")).encode())


def _crossings(conn: db.Connection, schema: str) -> sql.Identifier:
    if not db.table_exists(conn, schema, "crossings"):
        raise UsageError(f"This database has no {schema}.crossings. Model it first: make dispatch WSGS=all")
    return sql.Identifier(schema, "crossings")
