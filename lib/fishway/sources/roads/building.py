"""Building the modelled crossings from roads, and loading them like any other source."""

import json
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.parquet
import shapely

from fishway import db, frame
from fishway.errors import UsageError
from fishway.sources.kinds import KINDS, STREAMS
from fishway.sources.ledger import origins, registry
from fishway.sources.load import SourceFile, load_sources
from fishway.sources.roads import meetings
from fishway.sources.roads.road_files import read_bridges, read_roads
from fishway.sources.roads.road_rules import ROADS_TABLE, rules

# One origin for every build, so that the next takes this one's place whatever its file is called.
ORIGIN = "crossings from roads"
_CROSSINGS = KINDS["modelled_stream_crossings"]
# Above the ids that bcfishpass publishes, and below where they would run into those of users' own crossings.
_FIRST_NEW_ID = 100_000_001
_POINT_ZM = 3001  # in ISO WKB


@dataclass(frozen=True)
class Built:
    crossings: int
    open_bottomed: int
    new: int  # those that took no earlier crossing's id
    gone: int  # earlier crossings that were removed


def build_crossings(
    conn: db.Connection,
    roads: Sequence[Path],
    *,
    layers: Sequence[str] = (),
    bridges: Sequence[Path] = (),
    replace: Sequence[str] | None = None,
    dry_run: bool = False,
) -> Built:
    """Find where roads and railways cross the loaded streams, and store those points as the modelled crossings.

    They take the place of the last build's, in one transaction. The roads are stored too, for their names.

    Args:
        roads: Files of lines, in any projection.
        layers: Their layers to read. With none, they are told by their names and columns.
        bridges: Files of points or lines. The crossing nearest to each, within 15 m, is open-bottomed.
        replace: Groups, `["all"]` or `["none"]`: where crossings that came from elsewhere may be removed.
        dry_run: Undo it all at the end.

    Returns:
        How many crossings there are, and how they differ from the earlier ones.
    """
    if not registry.has_rows(conn, STREAMS):
        raise UsageError("No streams are loaded. Run `make import`, `make fetch` or `make load` first.")
    crs = frame.read_frame(conn).crs
    with tempfile.TemporaryDirectory(prefix="fishway-") as folder, conn.transaction(force_rollback=dry_run):
        workspace = Path(folder)
        registry.prepare(conn, [_CROSSINGS])
        if registry.is_foreign(conn, _CROSSINGS):
            raise UsageError(f"{_CROSSINGS.qualified} was not made by Fishway, so it is left as it is.")
        lines = read_roads(roads, layers, crs, _extent(conn), workspace)
        found = meetings.crossings(_meeting_points(conn, lines), read_bridges(bridges, crs, workspace))
        earlier = _earlier_crossings(conn)
        found["modelled_crossing_id"] = _ids(found, earlier)
        # Another origin's roads only label its crossings, so there is no reason to remove them.
        load_sources(conn, _road_files(lines, crs, workspace), replace=["none"])
        load_sources(conn, [_crossings_file(found, crs, workspace)], replace=replace)
        origins.note_converted(conn, ORIGIN, "crossings", "ROADS", [*roads, *bridges])
        now = _earlier_crossings(conn)
    was_removed = earlier.is_standing & ~earlier.index.isin(now.index[now.is_standing])
    return Built(
        crossings=len(found),
        open_bottomed=int((found.modelled_crossing_type == "OBS").sum()),
        new=int((~found.modelled_crossing_id.isin(earlier.index)).sum()),
        gone=int(was_removed.sum()),
    )


def _extent(conn: db.Connection) -> shapely.Geometry:
    return shapely.from_wkb(db.value(conn, f"SELECT ST_AsBinary(ST_Extent(geom)) FROM {STREAMS.qualified}"))


def _meeting_points(conn: db.Connection, roads: pd.DataFrame) -> pd.DataFrame:
    index, points = shapely.STRtree(roads.geometry.to_numpy()), []
    for wsg in sorted(registry.loaded_groups(conn)):
        given = {"wsg": wsg, "skipped": rules()["streams"]["skipped_edge_types"]}
        streams = _rows(conn.execute(db.query("sources/roads/streams"), given, binary=True))
        streams["line"] = shapely.from_wkb(streams.line.to_numpy(object))
        points.append(meetings.meeting_points(streams, roads, index))
    if not any(map(len, points)):
        raise UsageError(
            "No road crosses a loaded stream. Are these the roads of that place, and is their projection right? "
            "Nothing was changed."
        )
    return pd.concat([each for each in points if len(each)], ignore_index=True)


def _earlier_crossings(conn: db.Connection) -> pd.DataFrame:
    """Every crossing that there has been, by id."""
    conn.execute(db.query("sources/roads/create_ids"))
    standing = []
    if registry.exists(conn, _CROSSINGS):
        conn.execute(db.query("sources/roads/remember_ids"))
        standing = [
            id_ for (id_,) in conn.execute(f"SELECT modelled_crossing_id FROM {_CROSSINGS.qualified}")
        ]
    earlier = _rows(conn.execute("SELECT * FROM fishway.crossing_places ORDER BY 1"))
    return earlier.assign(is_standing=earlier.modelled_crossing_id.isin(standing)).set_index(
        "modelled_crossing_id"
    )


def _ids(found: pd.DataFrame, earlier: pd.DataFrame) -> np.ndarray:
    """Crossings that stand hand on their ids first, then those that an earlier build removed."""
    points, ids = found[["x", "y"]].to_numpy(), np.zeros(len(found), dtype=np.int64)
    for before in (earlier[earlier.is_standing], earlier[~earlier.is_standing]):
        places = before[["x", "y"]].to_numpy(float)
        ids[ids == 0] = meetings.inherited_ids(points[ids == 0], places, before.index.to_numpy())
    first = max([_FIRST_NEW_ID, *(earlier.index[-1:] + 1)])
    ids[ids == 0] = first + np.arange((ids == 0).sum())
    return ids


def _crossings_file(found: pd.DataFrame, crs: str, folder: Path) -> SourceFile:
    places = (
        found[["x", "y", "z", "measure"]].fillna({"z": 0}).to_numpy().tolist()
    )  # a river may lack elevations
    geom = [struct.pack("<BI4d", 1, _POINT_ZM, *place) for place in places]
    return _saved(
        found.assign(downstream_route_measure=found.measure, geom=geom), _CROSSINGS.name, crs, folder
    )


def _road_files(roads: pd.DataFrame, crs: str, folder: Path) -> list[SourceFile]:
    files = []
    for table, rows in roads.groupby("table"):
        ids = {rules()["sources"][table]["id"]: rows.road_id}
        files.append(
            _saved(rows.assign(**ids, geom=shapely.to_wkb(rows.geometry.to_numpy())), table, crs, folder)
        )
    classes = [
        (entry["code"], entry["description"]) for entry in rules()["classes"].values() if entry["code"]
    ]
    surfaces = [(entry["code"], name) for name, entry in rules()["surfaces"].items()]
    for table, codes in ((f"{ROADS_TABLE}_type_code", classes), (f"{ROADS_TABLE}_surface_code", surfaces)):
        files.append(_saved(pd.DataFrame(codes, columns=[table, "description"]), table, crs, folder))
    return files


def _saved(rows: pd.DataFrame, table: str, crs: str, folder: Path) -> SourceFile:
    """The table's columns as a file for the loader. Those that the rows lack are empty."""
    path = folder / f"{table}.parquet"
    columns = {
        name: pa.array(rows[name], from_pandas=True) if name in rows else pa.nulls(len(rows), pa.string())
        for name in KINDS[table].columns
    }
    geo = {"primary_column": "geom", "columns": {"geom": {"encoding": "WKB", "crs": crs}}}
    metadata = {"geo": json.dumps(geo)} if "geom" in columns else None
    pyarrow.parquet.write_table(pa.table(columns, metadata=metadata), path)
    return SourceFile(path, table=table, origin=f"{ORIGIN}/{table}")


def _rows(cursor: psycopg.Cursor[Any]) -> pd.DataFrame:
    return pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description or ()])
