"""Rows that no file gives but a load implies: species presence, run groups, and crews' observations."""

import logging
from collections.abc import Iterator
from typing import Any

from fishway import db
from fishway.source_tables import SPECIES_NOTE
from fishway.sources import merge, registry, staging
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, METHOD, OBSERVATIONS, PRESENCE, STREAMS, Kind
from fishway.sources.registry import Loaded

log = logging.getLogger(__name__)


def groups_with_rows(conn: db.Connection, kind: Kind) -> set[str]:
    if not registry.exists(conn, kind):
        return set()
    return {
        group
        for (group,) in conn.execute(db.query("sources/groups_with_rows", table=registry.identifier(kind)))
    }


def add_presence(
    conn: db.Connection, presence: Kind, species: list[str], groups: set[str]
) -> Iterator[Loaded]:
    """For every loaded group without a row, and for those of `groups` whose row came this way too."""
    listed = groups_with_rows(conn, PRESENCE)
    if listed:
        statement = "SELECT watershed_group_code FROM bcfishpass.wsg_species_presence WHERE notes = %s"
        listed -= groups & {group for (group,) in conn.execute(statement, [SPECIES_NOTE])}
    if kept := sorted(groups & listed):
        log.warning(
            "SPECIES is not applied to %s, where wsg_species_presence gives the species.", ", ".join(kept)
        )
    flags = dict.fromkeys(species, True) | {"notes": SPECIES_NOTE}
    yield from _add(
        conn, presence, [{GROUP: group} | flags for group in sorted(registry.loaded_groups(conn) - listed)]
    )


def add_run_groups(conn: db.Connection, groups: set[str]) -> Iterator[Loaded]:
    """Groups loaded without a method are run groups. Once the table has rows, they need rows of their own."""
    listed = groups_with_rows(conn, METHOD)
    if listed and not registry.is_foreign(conn, METHOD):
        yield from _add(conn, METHOD, [{GROUP: group, "model": "cw"} for group in sorted(groups - listed)])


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


def _add(conn: db.Connection, kind: Kind, rows: list[dict[str, Any]]) -> Iterator[Loaded]:
    if rows:
        staging.create_stage(conn, kind)
        staging.stage_records(conn, kind, rows)
        yield _store(conn, kind, merge.Scope())


def copy_crew_observations(conn: db.Connection) -> Iterator[Loaded]:
    """The model reads one table of observations, so crews' are kept there too, under keys of their own."""
    if not registry.exists(conn, CREW_OBSERVATIONS) or not registry.exists(conn, STREAMS):
        return
    staging.create_stage(conn, OBSERVATIONS)
    conn.execute(db.query("sources/crew_observations"), [merge.CREW_KEY_PREFIX])
    earlier = []
    if registry.exists(conn, OBSERVATIONS):
        statement = (
            "SELECT observation_key FROM bcfishobs.observations WHERE starts_with(observation_key, %s)"
        )
        earlier = [key for (key,) in conn.execute(statement, [merge.CREW_KEY_PREFIX])]
    yield _store(conn, OBSERVATIONS, merge.Scope(keys=earlier))


def warn_of_unflagged_observations(conn: db.Connection) -> None:
    if all(registry.exists(conn, kind) for kind in (CREW_OBSERVATIONS, OBSERVATIONS, PRESENCE)):
        for species, group, count in conn.execute(db.query("sources/unflagged_observations")):
            log.warning(
                f"{CREW_OBSERVATIONS.name}: {count:,} of {species} in {group} will not count "
                f"until {PRESENCE.name} flags that species there."
            )


def _store(conn: db.Connection, kind: Kind, scope: merge.Scope) -> Loaded:
    merge.define_incoming(conn, kind)
    added, removed = merge.merge(conn, kind, scope)
    return Loaded(kind.qualified, registry.record(conn, kind), added, removed)
