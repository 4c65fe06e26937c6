"""Which groups the writes to a source table have touched, from the log of where they were."""

import logging
import re
from typing import Any, NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db
from fishway.pipeline.inputs.catalogue import earlier_version
from fishway.pipeline.inputs.fingerprints import fingerprint
from fishway.pipeline.inputs.queries import filled, parameters, search_reach_m
from fishway.pipeline.inputs.run import Run, Stamps
from fishway.source_tables import MODELLED_IDS_FROM, USER_IDS_FROM
from fishway.store.source_changes import Place, places_changed_since

log = logging.getLogger(__name__)

_KINDS_OF_PLACE = ("wsg", "line", "feature", "crossing", "pscis", "cabd", "observation", "box")


class Touched(NamedTuple):
    own: set[str]  # the groups that the changed rows lie in
    near: set[str]  # those, and any whose searches around its streams could find them


def touched_since(conn: db.Connection, run: Run, table: str, signal: str | None) -> Touched | None:
    """The groups touched since the source table had this signal, or None if it could be any."""
    now = run.catalogue.signals.get(table)
    if signal == now:
        return Touched(set(), set())
    version = earlier_version(signal, now)
    places = places_changed_since(conn, table, version) if version else None
    if places is None:
        return None
    given = _by_kind(places)
    if table == "user_pscis_barrier_status" and max(given["pscis"], default=0) >= USER_IDS_FROM:
        return None  # it may name a user's own crossing, by an id that only the model works out
    settings = parameters(run) | {"srid": run.frame.srid, "reach_m": search_reach_m(run)}
    try:
        with conn.transaction():
            found = conn.execute(filled(run, "pipeline/touched_groups"), settings | given).fetchall()
    except (psycopg.DataError, psycopg.InternalError) as error:  # such as a point that cannot be projected
        log.debug("Every group is checked for changes in %s: %s", table, error.diag.message_primary)
        return None
    return Touched({wsg for wsg, is_own in found if wsg and is_own}, {wsg for wsg, _ in found if wsg})


def _by_kind(places: list[Place]) -> dict[str, list[Any]]:
    """The values of each kind of place. An id may be given as the results print it, so both forms are taken."""
    found = {kind: {place.get(kind) for place in places} - {None} for kind in _KINDS_OF_PLACE}
    references = [str(place.get("reference")) for place in places]
    typed = {int(text) for text in references if re.fullmatch("[0-9]{1,10}", text)}
    found["pscis"] |= typed | {place["site"] for place in places if place.get("site")}
    found["pscis"] |= {MODELLED_IDS_FROM + number % MODELLED_IDS_FROM for number in typed}
    long_ids = {number for number in found["pscis"] if number and number >= MODELLED_IDS_FROM}
    found["crossing"] |= {number % MODELLED_IDS_FROM for number in found["crossing"] | long_ids if number}
    return {kind: list(values) for kind, values in found.items()}


def current_stamps(conn: db.Connection, run: Run) -> dict[str, Stamps]:
    """Each source table's stamps, moved on for the groups touched since they were stored. It needs the survey."""
    schema = run.cfg.schema
    rows = conn.execute(sql.SQL("SELECT * FROM {}.source_stamps").format(sql.Identifier(schema)))
    stored = {table: Stamps(*rest) for table, *rest in rows}
    moved = {}
    for table, signal in run.catalogue.signals.items():
        before = stored.get(table)
        if before and before.signal == signal:
            continue
        stamp = fingerprint(signal)
        if before and (touched := touched_since(conn, run, table, before.signal)) is not None:
            own = before.own | dict.fromkeys(touched.own, stamp)
            near = before.near | dict.fromkeys(touched.near, stamp)
            moved[table] = Stamps(signal, before.everywhere, own, near)
        else:
            moved[table] = Stamps(signal, stamp, {}, {})
    if moved and db.may_cache_in(conn, schema, "source_stamps"):
        records = [{"table_name": table, **stamps._asdict()} for table, stamps in moved.items()]
        conn.execute(db.query("pipeline/stamps_upsert", schema=schema), [Jsonb(records)])
    return {table: moved.get(table) or stored[table] for table in run.catalogue.signals}
