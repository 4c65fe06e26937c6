"""The whole audit."""

import logging

from fishway import db
from fishway.config import Config
from fishway.frame import read_frame
from fishway.sources.audit.coverage import coverage_faults
from fishway.sources.audit.server_checks import output_faults, server_faults
from fishway.sources.audit.tables import inspect_tables
from fishway.sources.findings import Finding
from fishway.sources.plausibility import wrong_values

log = logging.getLogger(__name__)


def check_database(conn: db.Connection, cfg: Config) -> list[Finding]:
    """Everything missing or implausible, with what stops a run first. Call it outside a transaction."""
    findings = list(server_faults(conn))
    has_types = db.value(
        conn, "SELECT to_regtype('geometry') IS NOT NULL AND to_regtype('ltree') IS NOT NULL"
    )
    findings += output_faults(conn, cfg)
    if has_types:
        frame = read_frame(conn)
        table_findings, sound = inspect_tables(conn, frame)
        log.info("Reading %d source tables", len(sound.columns))
        findings += table_findings + wrong_values(conn, set(sound.columns), sound.relation)
        findings += coverage_faults(conn, sound, cfg, frame)
    else:
        log.warning("The source tables cannot be checked without postgis and ltree.")
    return sorted(findings, key=lambda finding: not finding.stops_a_run)
