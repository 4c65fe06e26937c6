"""The user's lines, read whole: their columns, and their vertices in a frame with true distances."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyproj
import shapely

from fishway.errors import UsageError
from fishway.files.limits import Limit
from fishway.frame import Frame
from fishway.network.lines import Lines, M, X, Y, Z
from fishway.sources.read.file_layers import Layer
from fishway.sources.read.projection import crs_of
from fishway.sources.rivers.conventions import PLAIN, Convention
from fishway.sources.rivers.frame_choice import choose_frame
from fishway.sources.rivers.import_options import ImportOptions
from fishway.sources.rivers.layer_choice import LINE_TYPES, gis_layers, river_layers, shapes_of
from fishway.sources.rivers.line_columns import LineColumns, one_table, storable, with_text_decoded
from fishway.sources.rivers.side_tables import convention_by_tables, side_tables, with_side_table
from fishway.table import Column, Index, null_unless, starts_run

log = logging.getLogger(__name__)

LINES = Limit(5_000_000, "lines in an import")
_ELLIPSOID = pyproj.Geod(ellps="WGS84")


@dataclass(frozen=True)
class UserLines:
    """What was read. A line of several parts has several rows of `parts`, and one with no geometry has none."""

    convention: Convention
    columns: LineColumns
    frame: Frame
    crs: str  # of the file
    parts: Lines  # as drawn; M is metres on the ground from the part's first vertex
    row_of_part: Index


def read_lines(path: Path, workspace: Path, options: ImportOptions) -> UserLines:
    """The rivers in a file, zip or folder. Zips are unpacked into `workspace`."""
    everything = gis_layers(path, workspace)
    layers, convention = river_layers(everything, options.layer, path)
    if convention is PLAIN:
        convention = convention_by_tables(everything, layers)
    LINES.check(sum(layer.rows or 0 for layer in layers), path.name)
    tables, vertices, sizes, rows, count = [], [], [], [], 0
    for layer in layers:
        assert layer.geometry
        to_degrees = _to_degrees(layer)
        for batch in layer.batches(layer.fields):
            shapes = shapes_of(batch[layer.geometry].to_numpy(zero_copy_only=False), layer)
            parts, row = _parts(shapes, is_whole=convention.has_unique_ids)
            vertices.append(_measured(parts, to_degrees, layer))
            sizes.append(shapely.get_num_coordinates(parts))
            rows.append(row + count)
            tables.append(storable(pa.Table.from_batches([batch]).drop_columns(layer.geometry)))
            count += batch.num_rows
            LINES.check(count, path.name)
    points = _joined(vertices)
    if not len(points):
        raise UsageError(f"{path} holds no lines.")
    name = options.name or re.sub(r"(\.(zip|gpkg|gdb|shp|fgb|\w*json|\w*parquet))+$", "", path.resolve().name)
    frame = choose_frame(name, convention.credit, points[:, X], points[:, Y])
    points[:, X], points[:, Y] = from_degrees(frame).transform(points[:, X], points[:, Y])

    columns = LineColumns(with_text_decoded(one_table(tables), layers[0].label), count, layers[0].label)
    for side_table in side_tables(convention, everything, layers):
        columns = with_side_table(columns, side_table, convention)
    lines = Lines(points, np.concatenate([[0], np.cumsum(np.concatenate(sizes))]), frame.srid)
    return UserLines(convention, columns, frame, crs_of(layers[0]), lines, np.concatenate(rows))


def from_degrees(frame: Frame) -> pyproj.Transformer:
    """Takes longitude and latitude to the frame's projection."""
    return pyproj.Transformer.from_crs(4326, frame.srid, always_xy=True)


def _to_degrees(layer: Layer) -> pyproj.Transformer:
    try:
        return pyproj.Transformer.from_crs(crs_of(layer), 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise UsageError(
            f"{layer.label} is in no projection that is known. Assign it its true one."
        ) from None


def _parts(shapes: Column, is_whole: bool) -> tuple[Column, Index]:
    """The single lines in the shapes, and the row of each. With `is_whole` a row's parts are chained into one."""
    # Clipping leaves a line that also touches the edge as a collection, with a point in it.
    for row in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        members = shapely.get_parts(shapely.get_parts(shapes[row]))
        lines = members[shapely.get_type_id(members) == shapely.GeometryType.LINESTRING]
        shapes[row] = shapely.multilinestrings(lines) if len(lines) else None
    shapes = null_unless(np.isin(shapely.get_type_id(shapes), LINE_TYPES), shapes)
    if is_whole:
        for row in np.flatnonzero(shapely.get_num_geometries(shapes) > 1):
            chain = shapely.line_merge(shapes[row], directed=True)
            whole = chain if chain.geom_type == "LineString" else shapes[row]
            shapes[row] = shapely.linestrings(shapely.get_coordinates(whole, include_z=True))
    parts, rows = shapely.get_parts(shapes, return_index=True)
    is_drawn = shapely.get_num_coordinates(parts) > 1
    return parts[is_drawn], rows[is_drawn]


def _measured(parts: Column, to_degrees: pyproj.Transformer, layer: Layer) -> Column:
    """Each vertex's longitude, latitude, Z in metres, and distance along its part on the ellipsoid."""
    xyz, part = shapely.get_coordinates(parts, include_z=True, return_index=True)
    longitude, latitude = to_degrees.transform(xyz[:, X], xyz[:, Y])
    if not ((np.abs(longitude) <= 360) & (np.abs(latitude) <= 90)).all():
        raise UsageError(
            f"{layer.label} has coordinates that are not on Earth. Is {_source(to_degrees).name} its true projection?"
        )
    if _source(to_degrees).is_projected and len(xyz) and _is_degrees_not_metres(xyz):
        raise UsageError(
            f"{layer.label} says that it is in {_source(to_degrees).name}, but its coordinates are degrees. "
            "Assign it its true projection."
        )
    vertices = np.zeros((len(xyz), 4))
    vertices[:, X], vertices[:, Y] = np.where(longitude > 180, longitude - 360, longitude), latitude
    vertices[:, Z] = xyz[:, Z] * _metres_in_z(_source(to_degrees))
    if len(xyz):
        is_first = starts_run(part)
        steps = np.append(0, _ELLIPSOID.line_lengths(longitude, latitude))
        travelled = np.cumsum(np.where(is_first, 0, steps))
        vertices[:, M] = travelled - travelled[is_first][part]
    return vertices


def _source(transformer: pyproj.Transformer) -> Any:
    return transformer.source_crs


def _is_degrees_not_metres(xyz: Column) -> bool:
    return bool(
        (np.abs(xyz[:, :2]) <= (180, 90)).all() and np.median(np.abs(np.diff(xyz[:, :2], axis=0))) < 0.1
    )


def _metres_in_z(crs: pyproj.CRS) -> float:
    """Heights are in the unit that the projection states for them, or else in that of its plan."""
    return crs.axis_info[-1].unit_conversion_factor if len(crs.axis_info) > 2 or crs.is_projected else 1


def _joined(blocks: list[Column]) -> Column:
    """One array of the blocks, each freed as it is copied: they are most of an import's memory."""
    whole, filled = np.empty((sum(map(len, blocks)), 4)), 0
    while blocks:
        block = blocks.pop(0)
        whole[filled : filled + len(block)] = block
        filled += len(block)
    return whole
