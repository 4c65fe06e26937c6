"""Which groups a fetch loads, and the record of which of them can be modelled."""

import logging
from dataclasses import dataclass
from pathlib import Path

from fishway import db
from fishway.errors import UsageError, did_you_mean
from fishway.source_tables import STREAMS
from fishway.sources.fetch import outlines, published_files
from fishway.sources.fetch.published_drainage import Drainage, trace_drainage

log = logging.getLogger(__name__)

_TABLES = ("published_drainage", "published_outlets", "context_groups")


@dataclass(frozen=True)
class Groups:
    asked: list[str]
    below: list[str]  # their barriers and crossings lie on the way up
    above: list[str]  # they flow straight into one of those, whose lines go on in them
    beside: list[str]  # they only share a ridge, over which a dam could be snapped

    @property
    def modelled(self) -> list[str]:
        return self.asked + self.below

    @property
    def neighbours(self) -> list[str]:
        return self.above + self.beside

    @property
    def codes(self) -> list[str]:
        return self.modelled + self.neighbours


def is_all(wsgs: list[str]) -> bool:
    return "ALL" in map(str.upper, wsgs)


def groups_needed(wsgs: list[str], folder: Path) -> tuple[Groups, Drainage]:
    """The groups that `wsgs` (codes in any case, or `["all"]`) need, and the drainage of the province."""
    neighbours = outlines.neighbours(folder)
    province = list(neighbours)
    asked = province if is_all(wsgs) else list(dict.fromkeys(map(str.upper, wsgs)))
    if unknown := [code for code in asked if code not in province]:
        faults = (f'"{code}" is not a watershed group.{did_you_mean(code, province)}' for code in unknown)
        raise UsageError("\n".join(faults))
    log.info("Finding which groups drain through which")
    drainage = trace_drainage(published_files.sources()[STREAMS.qualified].files_for(province), folder)
    below = drainage.all_below(asked)
    modelled = below.union(asked)
    above = drainage.just_above(modelled)
    beside = {other for group in modelled for other in neighbours[group]} - modelled - above
    return Groups(asked, sorted(below), sorted(above), sorted(beside)), drainage


def context_after(conn: db.Connection, groups: Groups, loaded: set[str]) -> set[str]:
    """The groups that will be only neighbours after this fetch. A `loaded` group is never demoted."""
    earlier = set()
    if db.table_exists(conn, "fishway", "context_groups"):
        earlier = {group for (group,) in conn.execute("TABLE fishway.context_groups")}
    return (earlier | (set(groups.neighbours) - loaded)) - set(groups.modelled)


def record_scope(conn: db.Connection, drainage: Drainage, context: set[str]) -> None:
    """Store the province's drainage, and every group that is loaded only as a neighbour."""
    if not all(db.table_exists(conn, "fishway", name) for name in _TABLES):
        conn.execute(db.query("sources/fetch/create_drainage"))
    pairs = [(upper, lower) for upper, below in drainage.through.items() for lower in below]
    columns = {"upper": [upper for upper, _ in pairs], "lower": [lower for _, lower in pairs]}
    conn.execute(db.query("sources/fetch/record_drainage"), columns)
    outlets = {name: column.tolist() for name, column in drainage.outlets.columns.items()}
    conn.execute(db.query("sources/fetch/record_outlets"), outlets)
    conn.execute(db.query("sources/fetch/record_context"), {"groups": sorted(context)})
