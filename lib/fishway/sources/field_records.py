"""What is known of a crossing from the field: its ids, its latest visit, and its place in a restoration plan."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from psycopg import sql
from psycopg.rows import class_row, dict_row

from fishway import db
from fishway.errors import UsageError

# Furthest along first.
TRACKING_STATUSES = ("REHABILITATED", "EXCLUDED", "NON-ACTIONABLE", "CONFIRMED", "DATA DEFICIENT")


@dataclass(frozen=True)
class Tracked:
    """A structure in one of a restoration plan's lists."""

    barrier_id: str  # as it is listed
    crossing_id: str | None  # its aggregated_crossings_id, if it is in the model
    watershed_group_code: str | None
    status: str  # one of TRACKING_STATUSES
    exclusion_reason: str | None  # PASSABLE, NO STRUCTURE, NO KEY HABITAT or OTHER
    cost: float | None  # dollars: the estimate, or what a rehabilitation did cost
    stream_name: str | None
    road_name: str | None
    structure_type: str | None
    partial_passability: str | None
    habitat_quality: str | None
    next_steps: str | None
    rehabilitation_type: str | None
    rehabilitated_date: datetime.date | None
    reason: str | None
    notes: str | None

    @property
    def is_ruled_out(self) -> bool:
        """Whether no plan should buy its repair."""
        return self.status in ("REHABILITATED", "EXCLUDED", "NON-ACTIONABLE")


def crossings_by_id(conn: db.Connection, schema: str, ids: Iterable[str]) -> dict[str, str]:
    """The `aggregated_crossings_id` of the crossing that each id names. Ids that name none are left out.

    Args:
        schema: An output schema.
        ids: Any that a crossing has or has had: its PSCIS id, its modelled id or a crew's number (short or
            long), the number of its site, a crew's reference in any case, or its id in a tracking list.

    Raises:
        UsageError: An id could be either of two crossings.
    """
    typed = list(dict.fromkeys(ids))
    current = sql.SQL(
        "SELECT aggregated_crossings_id FROM {}.crossings WHERE aggregated_crossings_id = ANY (%s)"
    )
    found = {each: each for (each,) in conn.execute(current.format(sql.Identifier(schema)), [typed])}
    others = [each for each in typed if each not in found]
    if not others:
        return found
    statement = db.query("sources/field_records/by_id", ids=ids_relation(conn, schema))
    claims: dict[str, list[str]] = dict(
        conn.execute(statement, [[each.lower() for each in others]]).fetchall()
    )
    for each in others:
        crossings = claims.get(each.lower(), [])
        if len(crossings) > 1:
            raise UsageError(f"The id {each} could be {' or '.join(crossings)}. Give one of those.")
        if crossings:
            found[each] = crossings[0]
    if unknown := set(others) - found.keys():
        # A list may know a crossing by a PSCIS id that is not loaded.
        for listed in _listed_structures(conn, schema):
            if listed.barrier_id in unknown and listed.crossing_id:
                found.setdefault(listed.barrier_id, listed.crossing_id)
    return found


def ids_of(conn: db.Connection, schema: str, crossing_ids: Iterable[str]) -> dict[str, list[str]]:
    """The other ids of each of these crossings that has any, PSCIS ids first and crews' references last."""
    statement = sql.SQL(
        "SELECT aggregated_crossings_id, other_id FROM {} i"
        " WHERE aggregated_crossings_id = ANY (%s) AND other_id <> aggregated_crossings_id"
        " GROUP BY 1, 2 ORDER BY min(preference), 2"
    )
    found = defaultdict(list)
    for crossing_id, other_id in conn.execute(
        statement.format(ids_relation(conn, schema)), [list(crossing_ids)]
    ):
        found[crossing_id].append(other_id)
    return dict(found)


def deciding_visits(
    conn: db.Connection, schema: str, crossing_ids: Iterable[str] | None = None, *, with_notes: bool = False
) -> dict[str, dict[str, Any]]:
    """The latest visit to each crossing that has had one: its row of `crossing_visits_vw`, by the crossing's id.

    Args:
        crossing_ids: Only these crossings; None stands for all.
        with_notes: Add `crew_members` and `assessment_comment`, which are not for the public.
    """
    if not db.table_exists(conn, schema, "crossing_visits"):
        return {}
    notes = "JOIN {0}.crossing_visit_notes_vw USING (aggregated_crossings_id, watershed_group_code)"
    statement = sql.SQL(
        f"SELECT * FROM {{0}}.crossing_visits_vw {notes if with_notes else ''}"
        " WHERE %(ids)s::text[] IS NULL OR aggregated_crossings_id = ANY (%(ids)s::text[])"
    ).format(sql.Identifier(schema))
    wanted = None if crossing_ids is None else list(crossing_ids)
    rows = conn.cursor(row_factory=dict_row).execute(statement, {"ids": wanted})
    return {row["aggregated_crossings_id"]: row for row in rows}


def tracked_structures(conn: db.Connection, schema: str) -> list[Tracked]:
    """The structures in the lists that are loaded, those that are not in the model included.

    One that is in several lists is given once, from the list that is furthest along.
    """
    structures: dict[str, Tracked] = {}
    for row in _listed_structures(conn, schema):
        structures.setdefault(row.crossing_id or row.barrier_id, row)
    return list(structures.values())


def _listed_structures(conn: db.Connection, schema: str) -> list[Tracked]:
    """Every row of the lists, those of the list that is furthest along first."""
    if not db.table_exists(conn, "bcfishpass", "user_tracked_structures"):
        return []
    crossings = db.query("sources/corrections/shared/tracked_crossings", ids=ids_relation(conn, schema))
    statement = db.query("sources/field_records/tracked", tracked_crossings=crossings)
    return (
        conn.cursor(row_factory=class_row(Tracked)).execute(statement, [list(TRACKING_STATUSES)]).fetchall()
    )


def ids_relation(conn: db.Connection, schema: str) -> sql.Composable:
    """`crossing_ids_vw`, or its like in a schema that an earlier release wrote."""
    if db.table_exists(conn, schema, "crossing_visits"):
        return sql.Identifier(schema, "crossing_ids_vw")
    return db.query("sources/field_records/ids_before_visits", schema=schema)
