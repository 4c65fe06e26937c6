"""The tiles' streams, natural barriers and crossings."""

from collections.abc import Generator, Iterator

import numpy as np
import pyarrow as pa
import shapely
from psycopg import sql

from fishway.config.bundle import BUILT_SOURCES
from fishway.model.barrier_sets import with_source_ids
from fishway.model.effects import BLOCKING
from fishway.network.measures import position_ids
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.cutting import MAX_ZOOM, Features
from fishway.table import is_in, starts_run
from fishway.table_io import read_table

_FIRST_ZOOM_BY_ORDER = np.array([9, 9, 8, 7, 6, 5, 3])
_FIRST_ZOOM_OF_LARGEST = 7  # so that a network of small streams is seen whole


def model_features(snapshot: Snapshot) -> Generator[Features, None, None]:
    """The features of each group in turn."""
    sources = sql.Literal(snapshot.cfg.sources_that("closes"))
    for wsg in snapshot.groups:
        yield from _streams(snapshot, wsg)
        barriers = snapshot.query("tile_barriers", wsg=sql.Literal(wsg), sources=sources)
        names = ["id", "barrier_source", "barrier_subtype", "blocks_species", "name"]
        yield from _points(snapshot, "barriers", barriers, names)
        crossings = snapshot.query(
            "tile_crossings",
            wsg=sql.Literal(wsg),
            blocking=sql.Literal(list(BLOCKING)),
            # On an imported network they are all its barriers, and it may be far larger than a group.
            first_zoom_of_dams=sql.Literal(6 if snapshot.frame.is_atlas else 3),
            built_sources=sql.Literal(list(BUILT_SOURCES)),
        )
        yield from _points(snapshot, "crossings", crossings, ["id", "crossing_source", "barrier_status"])


def _points(snapshot: Snapshot, layer: str, statement: sql.Composed, names: list[str]) -> Iterator[Features]:
    fields = dict.fromkeys(names, pa.string()) | {
        "min_zoom": pa.int32(),
        "x": pa.float64(),
        "y": pa.float64(),
    }
    if len(rows := snapshot.read(statement, pa.schema(fields))):
        points = shapely.points(snapshot.degrees.mercator(np.column_stack([rows["x"], rows["y"]])))
        yield Features(layer, points, rows.select(names), rows["min_zoom"].to_numpy())


def _streams(snapshot: Snapshot, wsg: str) -> Iterator[Features]:
    """Every segment at the greatest zoom. Below it, neighbours that look alike are one line."""
    attributes, lines = _segments(snapshot, wsg)
    exact, segment = shapely.get_coordinates(lines, return_index=True)
    xy = snapshot.degrees.mercator(exact)
    yield Features(
        "streams", shapely.linestrings(xy, indices=segment), attributes, np.full(len(lines), MAX_ZOOM)
    )

    first_vertex = np.flatnonzero(starts_run(segment))
    looks = (each.dictionary_encode().indices.fill_null(-1) for each in attributes.drop_columns("id").columns)
    starts_line = starts_run(*(each.to_numpy() for each in looks))
    starts_line |= (exact[first_vertex] != exact[first_vertex - 1]).any(axis=1)
    merged = attributes.filter(starts_line)
    merged = merged.set_column(0, "id", pa.nulls(len(merged), pa.string()))
    order = merged["stream_order"].fill_null(1).to_numpy()
    min_zoom = _FIRST_ZOOM_BY_ORDER.take(order, mode="clip")
    min_zoom[order == order.max()] = min(min_zoom.min(), _FIRST_ZOOM_OF_LARGEST)
    joined = shapely.linestrings(xy, indices=(np.cumsum(starts_line) - 1)[segment])
    yield Features("streams", joined, merged, min_zoom, MAX_ZOOM - 1)


def _segments(snapshot: Snapshot, wsg: str) -> tuple[pa.RecordBatch, np.ndarray]:
    """A group's segments in order up each line: their attributes, and their lines as stored."""
    models = sorted({model for model, _ in snapshot.cfg.mapping_subjects.values()})
    of_bundle = {f"mapping_code_{x}": f"mapping_code_{x}" for x in snapshot.mapped_species}
    of_bundle |= {f"closed_by_{model}": f"barriers_{model}_dnstr" for model in models}
    columns = sql.SQL(", ").join(map(sql.Identifier, of_bundle.values()))
    fields = dict.fromkeys(["id", "group", "gnis_name"], pa.string())
    fields |= dict.fromkeys(["watershed_key", "stream_order"], pa.int32())
    fields |= dict.fromkeys(["barrier_below", *of_bundle], pa.string()) | {"geom": pa.binary()}
    rows = snapshot.read(
        snapshot.query("tile_streams", wsg=sql.Literal(wsg), columns=columns), pa.schema(fields)
    )

    attributes = dict(zip(rows.schema.names, rows.columns, strict=True))
    lines = shapely.from_wkb(attributes.pop("geom").to_numpy(zero_copy_only=False))
    coded = {name: attributes[name].dictionary_encode() for name in of_bundle}
    texts = {name: [text or None for text in each.dictionary.to_pylist()] for name, each in coded.items()}
    lists = {model: texts[f"closed_by_{model}"] for model in models}
    texts |= {f"closed_by_{model}": each for model, each in _closing_barriers(snapshot, wsg, lists).items()}
    attributes |= {name: pa.array(texts[name], pa.string()).take(coded[name].indices) for name in of_bundle}
    return pa.record_batch(attributes), lines


def _closing_barriers(
    snapshot: Snapshot, wsg: str, lists: dict[str, list[str | None]]
) -> dict[str, list[str | None]]:
    """For each access model's lists of natural barriers, the lowest of each as `source;longitude;latitude;name`."""
    cfg = snapshot.cfg
    parameters = {"wsg": wsg, "sources": cfg.sources_that("closes")}
    barriers = with_source_ids(read_table(snapshot.conn, snapshot.query("closing_barriers"), parameters))
    points = snapshot.degrees.points(np.column_stack([barriers.x, barriers.y]))
    described = [
        f"{source};{longitude};{latitude};{name or ''}"
        for source, (longitude, latitude), name in zip(
            barriers.barrier_source, points, barriers.name, strict=True
        )
    ]
    found = {}
    for name, texts in lists.items():
        model = cfg.access_models[name]
        ids = position_ids(barriers).astype(str) if model.position_ids else barriers.id
        stopping = [
            each for each in set(barriers.blocks_species) if set(model.species) <= set(each.split(";"))
        ]
        rows = np.flatnonzero(is_in(barriers.blocks_species, stopping))
        by_id = {id_: described[row] for id_, row in zip(ids[rows].tolist(), rows.tolist(), strict=True)}
        found[name] = [text and by_id.get(text.rpartition(";")[2]) for text in texts]
    return found
