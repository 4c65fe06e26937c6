"""The present status of crossings, read from the sources and fix tables, so that it needs no model run."""

import json
import logging
from typing import Any

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.model import statuses
from fishway.pipeline.inputs.queries import filled, parameters
from fishway.pipeline.inputs.run import read_run
from fishway.publish import documents
from fishway.publish.bucket.field_conditions import field_conditions
from fishway.publish.bucket.s3 import Writer
from fishway.table import Column, Table, is_in, is_null, lookup, objects, take_or_null
from fishway.table_io import read_table

log = logging.getLogger(__name__)

KEY = "conditions/crossings.json"


def present_conditions(conn: db.Connection, cfg: Config) -> dict[str, dict[str, Any]]:
    """The status that the model's own rules give each stored crossing today, by its id.

    Modelled crossings that nobody has reviewed are left to the release. A crossing whose source record has
    gone keeps its stored status.
    """
    require_model(conn, cfg.schema)
    run = read_run(conn, cfg)

    def read(name: str) -> Table:
        return read_table(conn, filled(run, name), parameters(run) | {"wsgs": run.loaded})

    stored = read("publish/bucket/condition_crossings")
    modelled, dams = read("publish/bucket/condition_modelled"), read("publish/bucket/condition_dams")
    crews = read("pipeline/inputs/user_crossings")
    crews = crews.assign(barrier_status=statuses.known_status(cfg, crews.barrier_status))
    added = statuses.added_dams(cfg, read("pipeline/inputs/cabd_additions"))
    of_modelled = np.where(stored.is_modelled, stored.modelled_crossing_id, np.nan)

    status = stored.barrier_status
    status = _updated(status, of_modelled, modelled.modelled_crossing_id, statuses.modelled_status(modelled))
    status = _updated(status, stored.dam_id, dams.cabd_id, statuses.dam_status(cfg, dams))
    status = _updated(status, stored.dam_id, added.dam_id, added.barrier_status)
    status = _updated(status, stored.user_crossing_misc_id, crews.user_crossing_misc_id, crews.barrier_status)
    now = _with_assessments(
        cfg, stored.assign(barrier_status=status), read("publish/bucket/condition_pscis"), crews
    )

    fixed = modelled.modelled_crossing_id[~is_null(modelled.structure)]
    is_reviewed = ~stored.is_modelled | is_in(of_modelled, fixed) | now.is_assessed
    listed = now.take(is_reviewed | (now.barrier_status != stored.barrier_status))
    conditions: dict[str, dict[str, Any]] = {
        row.id: {"barrier_status": row.barrier_status, "pscis_status": row.pscis_status}
        for row in _worst_of_each(listed).rows()
    }
    # What a fix has deleted is gone from the model once that has run, but may still be in the served release.
    standing = stored.modelled_crossing_id[~stored.is_modelled | now.is_assessed]
    is_deleted = ~statuses.is_kept(cfg, modelled) & ~is_in(modelled.modelled_crossing_id, standing)
    for id in [
        *statuses.modelled_ids(modelled.modelled_crossing_id[is_deleted]),
        *dams.cabd_id[dams.is_excluded],
    ]:
        conditions[id] = {"barrier_status": "PASSABLE", "pscis_status": None, "removed": True}
    conditions |= field_conditions(conn, run)
    return dict(sorted(conditions.items()))


def _updated(values: Column, keys: Column, source_keys: Column, source_values: Column) -> Column:
    """`values`, with that of the source's row in place of each whose key the source has."""
    row = lookup(keys, source_keys)
    return np.where(row >= 0, take_or_null(source_values, row), values)


def _with_assessments(cfg: Config, crossings: Table, records: Table, crews: Table) -> Table:
    """The crossings with `is_assessed`, and with the statuses of the PSCIS records of those that are."""
    ids, known = crossings.stream_crossing_id, records.stream_crossing_id
    assessed = _updated(crossings.barrier_status, ids, known, statuses.assessed_status(cfg, records))
    fix = take_or_null(statuses.in_capitals(records.user_barrier_status), lookup(ids, known))
    crew = lookup(crossings.user_crossing_misc_id, crews.user_crossing_misc_id)
    crews_status = take_or_null(crews.barrier_status, crew)
    return crossings.assign(
        barrier_status=np.where(statuses.crew_overrules(fix, crews_status), crews_status, assessed),
        pscis_status=_updated(crossings.pscis_status, ids, known, statuses.pscis_status(records)),
        is_assessed=is_in(ids, known),
    )


def _worst_of_each(crossings: Table) -> Table:
    """Two assessments may have been matched to one modelled crossing."""
    severity = lookup(crossings.barrier_status, objects(statuses.STATUSES))
    return crossings.sort(severity < 0, severity, "stream_crossing_id").distinct("id")


def publish_conditions(writer: Writer, conn: db.Connection, cfg: Config) -> None:
    """Write the present conditions of the bundle's model to the writer's environment."""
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


def require_model(conn: db.Connection, schema: str) -> None:
    """Raises UsageError unless the output schema has crossings."""
    if not db.table_exists(conn, schema, "crossings"):
        raise UsageError(f"This database has no {schema}.crossings. Model it first: make dispatch WSGS=all")
