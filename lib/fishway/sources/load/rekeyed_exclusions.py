"""Exclusions follow their records. A record's key is a hash of its fields, and changes when the province edits one."""

import logging
from collections.abc import Iterator

from fishway import db
from fishway.sources.kinds import KINDS, OBSERVATIONS
from fishway.sources.ledger import origins, registry
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import implied

log = logging.getLogger(__name__)

EXCLUSIONS = KINDS["observation_exclusions"]
_ORIGIN = "exclusions whose records have new keys"
_SAME_PLACE = {"metres": 10}


def remember_records(conn: db.Connection) -> None:
    """Note the species, date and place of each excluded record, while it still has the exclusion's key."""
    if _applies(conn):
        conn.execute(db.query("sources/load/origins/remember_excluded"), _SAME_PLACE)


def follow_records(conn: db.Connection) -> Iterator[Loaded]:
    """Give each exclusion whose record has a new key an implied row with that key."""
    if not _applies(conn):
        return
    remember_records(conn)
    new_keys: dict[str, str] = {}
    rows, newly_followed = {}, 0
    for old, new, cells, was_followed in conn.execute(
        db.query("sources/load/origins/rekeyed_records"), _SAME_PLACE
    ):
        if old not in new_keys and new not in rows:
            new_keys[old], rows[new] = new, cells | {"observation_key": new}
            newly_followed += not was_followed
    conn.execute("UPDATE fishway.excluded_records SET followed_to = NULL WHERE followed_to IS NOT NULL")
    conn.execute(
        "UPDATE fishway.excluded_records SET followed_to = new FROM unnest(%s::text[], %s::text[]) k (old, new)"
        " WHERE observation_key = old",
        [list(new_keys), list(new_keys.values())],
    )
    if newly_followed:
        log.info(
            f"{newly_followed:,} excluded observations have new keys, and were found by species, date and place."
        )
    if rows or any(origin.name == _ORIGIN for origin in origins.recorded(conn, EXCLUSIONS)):
        yield implied.store_rows(conn, EXCLUSIONS, _ORIGIN, list(rows.values()), is_whole=True)


def _applies(conn: db.Connection) -> bool:
    return all(
        registry.exists(conn, kind) and not registry.is_foreign(conn, kind)
        for kind in (OBSERVATIONS, EXCLUSIONS)
    )
