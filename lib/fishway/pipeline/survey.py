"""Derive what groups need to know of one another: which drain through which, and the fish seen above."""

import logging

import numpy as np
from psycopg import sql

from fishway import db
from fishway.network.drainage import drainage
from fishway.pipeline.gaps import find_gaps
from fishway.pipeline.inputs import reading
from fishway.pipeline.inputs.queries import filled
from fishway.pipeline.inputs.run import Run, is_surveyed
from fishway.source_tables import STREAMS
from fishway.store import layout, output_schema
from fishway.store.locks import lock_for_transaction
from fishway.table_io import read_table, write_table

log = logging.getLogger(__name__)


def survey(conn: db.Connection, run: Run, *, force: bool = False) -> None:
    """With `force`, no signal is trusted: the sources are read again here, and hashed again when next checked."""
    name, signal = run.cfg.schema, run.catalogue.signals[STREAMS.name]
    with conn.transaction():
        lock_for_transaction(conn, name, "schema")
        if force:
            _on_each(conn, "DELETE FROM {}", name, ("input_digests",))
            reading.forget_what_was_read()
        elif is_surveyed(conn, run):
            return
        conn.execute("SET LOCAL work_mem = '512MB'")
        if force or output_schema.recorded(conn, name, "survey_signal") != signal:
            log.debug("Deriving the drainage between groups from the streams")
            _survey_streams(conn, run)
            output_schema.record(conn, name, "survey_signal", signal)
        dates, count = run.lifting_limits
        _on_each(conn, "DELETE FROM {}", name, ("leading_observations",))
        conn.execute(filled(run, "pipeline/survey_observations"), {"dates": dates, "count": count})
        _on_each(conn, "ANALYZE {}", name, ("leading_observations",))
        output_schema.record(conn, name, "observations_signal", run.observations_signal)


def _survey_streams(conn: db.Connection, run: Run) -> None:
    _on_each(conn, "DELETE FROM {}", run.cfg.schema, layout.STREAM_SURVEY_TABLES)
    # The planner cannot know the sizes of the steps, and a nested loop over a province never ends.
    conn.execute("SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off")
    lines = read_table(conn, filled(run, "pipeline/survey"), {"srid": run.frame.srid})
    conn.execute("SET LOCAL enable_nestloop = on; SET LOCAL enable_mergejoin = on")
    features = read_table(
        conn, filled(run, "pipeline/survey_features"), [np.unique(lines.blue_line_key).tolist()]
    )
    may_receive = np.isin(features.blue_line_key, lines.blue_line_key[lines.may_receive])
    write_table(conn, run.cfg.schema, "wsg_drainage", drainage(features, may_receive))
    write_table(conn, run.cfg.schema, "wsg_gaps", find_gaps(features, may_receive))
    _on_each(conn, "ANALYZE {}", run.cfg.schema, layout.STREAM_SURVEY_TABLES)


def _on_each(conn: db.Connection, statement: str, schema_name: str, tables: tuple[str, ...]) -> None:
    for table in tables:
        conn.execute(sql.SQL(statement).format(sql.Identifier(schema_name, table)))
