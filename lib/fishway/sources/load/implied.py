"""Rows that no file gives but a load implies: species presence, run groups, and crews' observations."""

import logging
from collections.abc import Iterator
from typing import Any

from psycopg import sql

from fishway import db
from fishway.source_tables import SPECIES_NOTE
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, METHOD, OBSERVATIONS, PRESENCE, STREAMS, Kind
from fishway.sources.ledger import origins, registry, row_keys, upgrade
from fishway.sources.ledger.origins import Origin
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import merge, staging

log = logging.getLogger(__name__)

CREW_KEY_PREFIX = "user_"


def groups_with_rows(conn: db.Connection, kind: Kind) -> set[str]:
    """The group codes in a table that has that column."""
    if not registry.exists(conn, kind):
        return set()
    return {
        group
        for (group,) in conn.execute(
            db.query("sources/load/groups_with_rows", table=registry.identifier(kind))
        )
    }


def add_presence(
    conn: db.Connection, presence: Kind, species: list[str], groups: set[str]
) -> Iterator[Loaded]:
    """For every loaded group without a row, and for those of `groups` whose row came this way too."""
    listed = groups_with_rows(conn, PRESENCE)
    statement = (
        "SELECT cells ->> 'watershed_group_code' FROM fishway.fix_rows(%s)"
        " WHERE in_force AND origin_kind = 'implied'"
    )
    listed -= groups & {group for (group,) in conn.execute(statement, [PRESENCE.qualified])}
    if kept := sorted(groups & listed):
        log.warning(
            "SPECIES is not applied to %s, where wsg_species_presence gives the species.", ", ".join(kept)
        )
    flags = dict.fromkeys(species, True) | {"notes": SPECIES_NOTE}
    if rows := [{GROUP: group} | flags for group in sorted(registry.loaded_groups(conn) - listed)]:
        yield store_rows(conn, presence, upgrade.SPECIES, rows)


def add_run_groups(conn: db.Connection, groups: set[str]) -> Iterator[Loaded]:
    """Groups loaded without a method are run groups. Once the table has rows, they need rows of their own."""
    listed = groups_with_rows(conn, METHOD)
    if listed and groups - listed and not registry.is_foreign(conn, METHOD):
        upgrade.upgrade_registry(conn)
        rows = [{GROUP: group, "model": "cw"} for group in sorted(groups - listed)]
        yield store_rows(conn, METHOD, upgrade.RUN_GROUPS, rows)


def keep_run_groups(conn: db.Connection, groups: set[str]) -> Iterator[Loaded]:
    """These were run groups for want of a table of methods, and the first such table does not end that."""
    unlisted = groups - groups_with_rows(conn, METHOD)
    for loaded in add_run_groups(conn, unlisted):
        log.warning(
            "%s does not name %s: they stay run groups, modelled by channel width.",
            METHOD.name,
            ", ".join(sorted(unlisted)),
        )
        yield loaded


def store_rows(
    conn: db.Connection, kind: Kind, name: str, rows: list[dict[str, Any]], *, is_whole: bool = False
) -> Loaded:
    """Add `rows` to the implied origin `name`. With `is_whole` they take the place of its earlier rows."""
    origin = begin(conn, kind, origins.IMPLIED, name)
    if rows:
        staging.stage_records(conn, kind, rows)
    return finish(conn, kind, origin, is_whole=is_whole, restores=not is_whole)


def copy_crew_observations(conn: db.Connection) -> Iterator[Loaded]:
    """The model reads one table of observations, so crews' are kept there too, under keys of their own."""
    if registry.exists(conn, CREW_OBSERVATIONS) and registry.exists(conn, STREAMS):
        origin = begin(conn, OBSERVATIONS, origins.IMPLIED, upgrade.CREW_COPIES)
        conn.execute(db.query("sources/load/crew_observations"), [CREW_KEY_PREFIX])
        yield finish(conn, OBSERVATIONS, origin, is_whole=True, restores=False)


def warn_of_unflagged_observations(conn: db.Connection) -> None:
    """In one line, count the crews' observations of species that their groups are not said to have."""
    if all(registry.exists(conn, kind) for kind in (CREW_OBSERVATIONS, OBSERVATIONS, PRESENCE)):
        found = conn.execute(db.query("sources/load/unflagged_observations"))
        if counts := [f"{count:,} of {species} in {group}" for species, group, count in found]:
            log.warning(
                f"{CREW_OBSERVATIONS.name}: {', '.join(counts)} will not count "
                f"until {PRESENCE.name} flags that species there."
            )


def begin(conn: db.Connection, kind: Kind, origin_kind: str, name: str) -> Origin:
    """Open the table and an empty `staged`, for rows that Fishway itself makes. Returns their origin."""
    merge.open_table(conn, kind)
    origin = origins.find_or_add(conn, kind, origin_kind, name)
    merge.create_stage(conn, kind, origin)
    return origin


def finish(conn: db.Connection, kind: Kind, origin: Origin, *, is_whole: bool, restores: bool) -> Loaded:
    """Store the rows staged since `begin`, beneath all others.

    Args:
        is_whole: They take the place of the origin's earlier rows.
        restores: They come back where they were deleted in SQL.
    """
    merge.list_given(conn, kind)
    merge.define_incoming(conn, kind)
    change = merge.store(conn, kind, [origin], None if is_whole else ())
    if restores and (typed := [each.id for each in origins.recorded(conn, kind) if each.kind == origins.SQL]):
        deletions = sql.SQL(
            "SELECT origin_id, key FROM fishway.origin_rows"
            " WHERE origin_id = ANY ({}) AND cells IS NULL AND key IN (SELECT key FROM given)"
        )
        change += merge.withdraw(conn, kind, deletions.format(row_keys.id_array(typed)))
    origins.note_loaded(conn, origin)
    return merge.close_table(conn, kind, change, "derived" if origin.kind == origins.DERIVED else None)
