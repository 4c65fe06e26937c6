"""What an import would cost a database that holds a network already, and making way for it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from psycopg import sql

from fishway import db, table_io, waits
from fishway.errors import UsageError
from fishway.frame import Frame, read_frame
from fishway.network.lines import X, Y
from fishway.sources.kinds import GROUP, KINDS, STREAMS, Kind
from fishway.sources.ledger import origins, ownership, registry
from fishway.sources.load.derive import DERIVED
from fishway.sources.rivers.conversion import Network
from fishway.sources.rivers.storing import ORIGIN, WRITTEN
from fishway.table import Table, is_in, lookup, take_or_null

_KEYED_COLUMNS = {
    GROUP,
    "blue_line_key",
    "linear_feature_id",
    "waterbody_key",
    "wscode_ltree",
    "watershed_feature_id",
}


@dataclass(frozen=True)
class ImportRecord:
    """Where an import came from."""

    source: str
    barriers_source: str | None
    digest: str  # of the keys, measures and places: rows placed on one network fit another with its digest


def record_of(network: Network, source: Path, barriers_source: str | None) -> ImportRecord:
    """The record that this import would leave."""
    features, lines = network.features, network.lines
    digest = hashlib.sha256(str(network.frame.srid).encode())
    ends = lines.vertices[lines.offsets[:-1]]
    for numbers in (
        features.blue_line_key,
        features.watershed_key,
        features.upstream_route_measure,
        ends[:, X],
        ends[:, Y],
    ):
        digest.update(np.rint(numbers * 100).astype(np.int64).tobytes())
    for texts in (features.localcode_ltree, features.watershed_group_code):
        digest.update(" ".join(texts.tolist()).encode())
    return ImportRecord(str(source.resolve()), barriers_source, digest.hexdigest())


def earlier_import(conn: db.Connection) -> ImportRecord | None:
    """The record of the database's import, if its network is an imported one."""
    if not db.table_exists(conn, "fishway", "import_record"):
        return None
    row = conn.execute("SELECT source, barriers_source, digest FROM fishway.import_record").fetchone()
    return ImportRecord(*row) if row else None


def save_record(conn: db.Connection, record: ImportRecord) -> None:
    """Keep the record for the next import."""
    values = [record.source, record.barriers_source, record.digest]
    conn.execute("INSERT INTO fishway.import_record VALUES (%s, %s, %s)", values)


def earlier_barriers(conn: db.Connection) -> Table:
    """The list that was imported last, as `read_barriers` gave it."""
    return table_io.read_table(conn, db.query("sources/rivers/listed_barriers"))


def is_same_place(earlier: Frame, frame: Frame) -> bool:
    """Whether geometry that was loaded for the one network serves the other."""
    overlaps = earlier.contains(*frame.centre, 0) or frame.contains(*earlier.centre, 0)
    return earlier.srid == frame.srid and overlaps


def make_way(
    conn: db.Connection, frame: Frame, record: ImportRecord, barriers: Table, may_replace: bool
) -> list[str]:
    """Drop the tables whose rows would be wrong on the new network. Returns what was lost, in words.

    Raises UsageError instead if anything would be lost and not `may_replace`. Call it in the import's transaction.
    """
    earlier, earlier_frame = earlier_import(conn), read_frame(conn)
    has_network = registry.has_rows(conn, STREAMS)
    is_same = bool(earlier and earlier.digest == record.digest)
    stays_here = is_same_place(earlier_frame, frame)
    unfit = (
        []
        if is_same
        else [kind for kind in KINDS.values() if registry.exists(conn, kind) and _is_unfit(kind, stays_here)]
    )
    if foreign := [
        kind.qualified for kind in unfit if registry.is_foreign(conn, kind) and registry.has_rows(conn, kind)
    ]:
        raise UsageError(
            f"This database has {', '.join(foreign[:3])}, which Fishway did not create and never replaces. "
            "A database holds one network: import into another (DATABASE_URL)."
        )
    unfit = [kind for kind in unfit if not registry.is_foreign(conn, kind)]

    losses = []
    if has_network and not is_same and not (earlier and earlier.source == record.source and stays_here):
        losses.append(f"the network that it holds, {earlier_frame.name}")
    elif earlier:
        for has, name in (
            ("has_gradients", "gradients"),
            ("has_widths", "widths"),
            ("has_discharge", "discharge"),
        ):
            if getattr(earlier_frame, has) and not getattr(frame, has):
                losses.append(f"the {name} that the last import gave")
    if earlier:
        is_same_list = earlier.barriers_source == record.barriers_source and stays_here
        losses += _barrier_losses(earlier_barriers(conn), barriers, earlier, is_same_path=is_same_list)
    losses += [f"the rows of {kind.name}" for kind in unfit if _has_users_rows(conn, kind)]
    if losses and not may_replace:
        raise UsageError(
            f"This import would remove from the database {'; '.join(losses)}. A database holds one network, and "
            "rows placed on other lines do not fit these. Give REPLACE=all (--replace=all) to go ahead, "
            "or import into another database (DATABASE_URL)."
        )
    for kind in unfit:
        waits.lock_out_readers(conn, kind.schema, [kind.name])
        conn.execute(sql.SQL("DROP TABLE {}").format(registry.identifier(kind)))
        registry.forget(conn, kind)
    if not is_same:
        conn.execute(db.query("sources/rivers/forget_fetches"))
    return losses


def _is_unfit(kind: Kind, stays_here: bool) -> bool:
    if stays_here:
        is_keyed = _KEYED_COLUMNS.intersection(kind.required)
        return bool(is_keyed) or kind.located_by == "modelled"
    return kind.name != "parameters_habitat_thresholds"


def _barrier_losses(before: Table, now: Table, earlier: ImportRecord, *, is_same_path: bool) -> list[str]:
    """A list at the same path is the last one, edited, unless it has none of its barriers."""
    is_lost = ~is_in(before.barrier_id, now.barrier_id.tolist())
    # Another list may use the same ids for other barriers.
    moved = take_or_null(now.longitude, lookup(before.barrier_id, now.barrier_id)) - before.longitude
    count = int((is_lost | (np.abs(moved) > 0.001)).sum())
    if is_same_path and count < len(before):
        return []
    return [f"{count:,} barriers of {Path(earlier.barriers_source or '').name}"] if count else []


def _has_users_rows(conn: db.Connection, kind: Kind) -> bool:
    """Whether the table holds anything that an import does not make again."""
    if not registry.has_rows(conn, kind):
        return False
    if kind not in WRITTEN and kind.name not in DERIVED:
        return True
    ownership.gather_sql_edits(conn, kind)
    return any(each.name != ORIGIN and each.kind != origins.DERIVED for each in origins.recorded(conn, kind))
