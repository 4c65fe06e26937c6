"""Derive from the streams which lines lie in each group, and which groups drain through which."""

import logging

import numpy as np
from psycopg import sql

from fishway import db
from fishway.network.drainage import drainage
from fishway.pipeline import schema
from fishway.pipeline.catalogue import Catalogue
from fishway.pipeline.locks import lock_for_transaction
from fishway.source_tables import STREAMS
from fishway.table_io import read_table, write_table

log = logging.getLogger(__name__)
_TABLES = ("wsg_network", "wsg_lines", "wsg_drainage", "shared_waterbodies")


def survey(conn: db.Connection, name: str, catalogue: Catalogue) -> None:
    streams, signal = catalogue.relation(STREAMS.name), catalogue.signals[STREAMS.name]
    tables = [sql.Identifier(name, table) for table in _TABLES]
    with conn.transaction():
        lock_for_transaction(conn, name, "schema")
        if schema.recorded(conn, name, "survey_signal") == signal:
            return
        log.debug("Deriving the drainage between groups from the streams")
        for table in tables:
            conn.execute(sql.SQL("DELETE FROM {}").format(table))
        # The planner cannot know the sizes of the steps, and a nested loop over a province never ends.
        conn.execute("SET LOCAL enable_nestloop = off; SET LOCAL work_mem = '256MB'")
        lines = read_table(conn, db.query("pipeline/survey", schema=name, streams=streams))
        conn.execute("RESET enable_nestloop")
        keys = np.unique(lines.blue_line_key).tolist()
        features = read_table(conn, db.query("pipeline/survey_features", streams=streams), [keys])
        may_receive = np.isin(features.blue_line_key, lines.blue_line_key[lines.may_receive])
        write_table(conn, name, "wsg_drainage", drainage(features, may_receive))
        schema.record(conn, name, "survey_signal", signal)
        conn.execute(sql.SQL("ANALYZE {}").format(sql.SQL(", ").join(tables)))
