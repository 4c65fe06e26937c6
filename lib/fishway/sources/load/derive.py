"""The lookup tables that fwapg derives from streams and polygons, for groups where no file gives them."""

import logging
from collections.abc import Iterator

from psycopg import sql

from fishway import db
from fishway.sources.kinds import KINDS, STREAMS, WATERBODY_POLYGONS, Kind
from fishway.sources.ledger import locate, origins, registry, upgrade
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import implied

log = logging.getLogger(__name__)

# Each derived table, and the polygons that it is derived from besides streams.
DERIVED = {
    "fwa_waterbodies": list(WATERBODY_POLYGONS.values()),
    "fwa_stream_networks_order_max": [],
    "fwa_stream_networks_order_parent": [],
    "fwa_streams_watersheds_lut": [KINDS["fwa_watersheds_poly"]],
}


def derive_tables(conn: db.Connection, groups: dict[str, set[str]], changed: set[str]) -> Iterator[Loaded]:
    """`groups` has the groups that this load supplied, by table; `changed` the tables that it wrote."""
    if not registry.exists(conn, STREAMS):
        return
    for name, polygons in DERIVED.items():
        kind, sources = KINDS[name], [STREAMS, *polygons]
        if registry.is_foreign(conn, kind):
            continue
        # Groups derived before are derived again, since a line's order depends on the groups next to it.
        wanted = set(registry.recall(conn, kind, "derived groups"))
        wanted |= {group for source in sources if source.name in changed for group in groups[source.name]}
        wanted -= groups.get(name, set())
        is_due = bool(changed & {name, *(source.name for source in sources)}) or not registry.exists(
            conn, kind
        )
        if wanted and is_due and (not polygons or any(registry.exists(conn, each) for each in polygons)):
            yield _derive(conn, kind, sorted(wanted))
        registry.remember(conn, kind, "derived groups", sorted(wanted))


def mark_bare_groups(conn: db.Connection, kind: Kind) -> None:
    """After a file is withdrawn from a derived table, have the groups that it leaves without rows derived."""
    if kind.name in DERIVED:
        rows = locate.located(conn, kind, locate.all_rows(kind), None)
        found = conn.execute(sql.SQL("SELECT DISTINCT watershed_group_code FROM ({}) l").format(rows))
        bare = registry.loaded_groups(conn) - {group for (group,) in found}
        derived = registry.recall(conn, kind, "derived groups")
        registry.remember(conn, kind, "derived groups", sorted({*derived, *bare}))


def _derive(conn: db.Connection, kind: Kind, groups: list[str]) -> Loaded:
    log.info("Deriving %s", kind.name)
    polygons = sql.SQL(" UNION ").join(
        sql.SQL("SELECT waterbody_key, {}::text AS waterbody_type FROM {}").format(
            code, registry.identifier(table)
        )
        for code, table in WATERBODY_POLYGONS.items()
        if registry.exists(conn, table)
    )
    origin = implied.begin(conn, kind, origins.DERIVED, upgrade.DERIVATION)
    conn.execute(db.query(f"sources/load/derive_{kind.name}", polygons=polygons), {"groups": groups})
    return implied.finish(conn, kind, origin, is_whole=True, restores=True)
