"""A converted network into the source tables, beneath any rows that the user has loaded there."""

from collections.abc import Iterable, Iterator

import numpy as np
from psycopg import sql

from fishway import db, table_io
from fishway.network.noding import in_batches
from fishway.sources.kinds import KINDS, METHOD, STREAMS, Kind
from fishway.sources.ledger import origins, registry
from fishway.sources.ledger.registry import Loaded
from fishway.sources.load import implied, merge, with_consequences
from fishway.sources.rivers.conversion import Network
from fishway.sources.rivers.repairs import Repairs
from fishway.table import Table, is_null, objects

ORIGIN = "the import"
_WIDTHS, _DISCHARGE = KINDS["fwa_stream_networks_channel_width"], KINDS["fwa_stream_networks_discharge"]
_WATERSHEDS, _AREAS = KINDS["fwa_streams_watersheds_lut"], KINDS["fwa_watersheds_upstream_area"]
_DAMS, _FALLS = KINDS["dams"], KINDS["waterfalls"]
WRITTEN = [STREAMS, _WIDTHS, _DISCHARGE, _WATERSHEDS, _AREAS, _DAMS, _FALLS, METHOD]

_CABD_BARRIER, _CABD_PARTIAL, _CABD_PASSABLE = 1, 2, 3
_ROWS_AT_ONCE = 50_000


def store_sources(conn: db.Connection, network: Network, barriers: Table) -> list[Loaded]:
    """Write the tables that the model reads. Rows that are as they were stay, so their results stay current."""
    features = network.features
    streams = (
        features.take(np.arange(start, start + len(lines))).assign(geom=lines.to_ewkb())
        for start, lines in in_batches(network.lines)
    )
    results = [_store(conn, STREAMS, streams)]
    for kind, rows in _other_tables(network, barriers):
        if len(rows) or registry.exists(conn, kind):
            results.append(_store(conn, kind, _slices(rows)))
    groups = set(features.watershed_group_code.tolist())
    return with_consequences(conn, results, {STREAMS.name: groups})


def _other_tables(network: Network, barriers: Table) -> Iterator[tuple[Kind, Table]]:
    features = network.features
    ids = features.select("linear_feature_id", "watershed_group_code")
    ids = ids.assign(watershed_feature_id=ids.linear_feature_id)
    for kind, column in (
        (_WIDTHS, "channel_width"),
        (_DISCHARGE, "mad_m3s"),
        (_WATERSHEDS, "upstream_area_ha"),
        (_AREAS, "upstream_area_ha"),
    ):
        yield kind, ids.assign(**{column: features[column]}).take(~is_null(features[column]))

    # Without a row, a group's habitat goes by channel width.
    groups = ids.distinct("watershed_group_code").assign(model="mad")
    yield (
        METHOD,
        groups.take(np.full(len(groups), network.frame.has_discharge and not network.frame.has_widths)),
    )

    placed = barriers.take(~is_null(barriers.geom))
    codes = np.select(
        [placed.passability == 1, placed.passability > 0], [_CABD_PASSABLE, _CABD_PARTIAL], _CABD_BARRIER
    )
    placed = placed.assign(cabd_id=placed.barrier_id, passability_status_code=codes)
    # The model's falls stop all fish or none, so one that stops some is a structure, whose share counts in plans.
    is_natural = placed.is_natural & (codes != _CABD_PARTIAL)
    yield _DAMS, placed.assign(dam_name_en=placed.name, dam_use=placed.kind).take(~is_natural)
    yield _FALLS, placed.assign(fall_name_en=placed.name).take(is_natural)


def _slices(rows: Table) -> Iterator[Table]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield rows.take(np.arange(start, min(start + _ROWS_AT_ONCE, len(rows))))


def _store(conn: db.Connection, kind: Kind, batches: Iterable[Table]) -> Loaded:
    origin = implied.begin(conn, kind, origins.IMPLIED, ORIGIN)
    for batch in batches:
        table_io.write_table(conn, "pg_temp", "staged", batch)
    merge.list_given(conn, kind)
    columns = sql.SQL(", ").join(map(sql.Identifier, kind.columns))
    conn.execute(sql.SQL("CREATE TEMP VIEW incoming AS SELECT {} FROM staged").format(columns))
    change = merge.store(conn, kind, [origin])
    origins.note_loaded(conn, origin)
    return merge.close_table(conn, kind, change)


def store_account(conn: db.Connection, network: Network, barriers: Table, repairs: Repairs) -> None:
    """Write the tables that tie the model to the user's lines and barriers."""
    conn.execute(db.query("sources/rivers/create_tables"))
    start = 0
    for rows in _slices(network.reaches):
        columns = network.columns.table.slice(start, len(rows)).to_pandas(integer_object_nulls=True)
        lines = columns.to_json(
            orient="records", lines=True, double_precision=15, date_format="iso", default_handler=str
        )
        texts = lines.replace("\\u0000", "").splitlines() if len(columns.columns) else ["{}"] * len(rows)
        table_io.write_table(conn, "fishway", "imported_reaches", rows.assign(attributes=objects(texts)))
        start += len(rows)
    for rows in _slices(network.features.select("linear_feature_id", "source_id", "share")):
        table_io.write_table(conn, "fishway", "imported_features", rows)
    table_io.write_table(conn, "fishway", "imported_barriers", barriers)
    table_io.write_table(conn, "fishway", "import_repairs", repairs.table(network.frame))
    conn.execute(db.query("sources/rivers/index_tables"))
