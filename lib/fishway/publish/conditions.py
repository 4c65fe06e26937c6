"""The present status of crossings, read from the sources and fix tables, so that it needs no model run."""

import json
import logging
from typing import Any

from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.publish import documents
from fishway.publish.bucket import Writer
from fishway.source_tables import SOURCE_TABLES

log = logging.getLogger(__name__)

KEY = "conditions/crossings.json"

_SOURCES = (
    "pscis_assessment_svw",
    "pscis_habitat_confirmation_svw",
    "pscis_design_proposal_svw",
    "pscis_remediation_svw",
    "user_pscis_barrier_status",
    "pscis_modelledcrossings_streams_xref",
    "modelled_stream_crossings",
    "user_modelled_crossing_fixes",
    "user_crossings_misc",
    "dams",
)


def crossing_ids(conn: db.Connection, schema: str) -> set[str]:
    statement = sql.SQL("SELECT aggregated_crossings_id::text FROM {}").format(_crossings(conn, schema))
    return {id for (id,) in conn.execute(statement)}


def present_conditions(conn: db.Connection, schema: str) -> dict[str, dict[str, Any]]:
    """By crossing id. Modelled crossings that nobody has reviewed, nine in ten, are left to the release."""
    sources = {name: _source(conn, name) for name in _SOURCES}
    rows = conn.execute(db.query("publish/conditions", crossings=_crossings(conn, schema), **sources))
    return {
        id: {"barrier_status": status, "pscis_status": pscis_status} | ({"removed": True} if removed else {})
        for id, status, pscis_status, removed in rows
    }


def publish_conditions(writer: Writer, conn: db.Connection, schema: str) -> None:
    crossings = present_conditions(conn, schema)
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


def _source(conn: db.Connection, name: str) -> sql.Composable:
    """A source table, or an empty stand-in for one that is absent."""
    table = SOURCE_TABLES[name]
    if db.table_exists(conn, table.schema, table.name):
        return sql.Identifier(table.schema, table.name)
    nulls = (
        sql.SQL("NULL::{} AS {}").format(sql.SQL(kind), sql.Identifier(column))
        for column, kind in table.columns.items()
    )
    return sql.SQL("(SELECT {} WHERE false)").format(sql.SQL(", ").join(nulls))
