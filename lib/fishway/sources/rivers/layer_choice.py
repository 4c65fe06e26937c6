"""Which layers of a user's file, zip or folder hold the rivers, or the barriers."""

import logging
import re
import warnings
from pathlib import Path

import numpy as np
import shapely

from fishway.errors import UsageError, did_you_mean
from fishway.sources.read.file_layers import Layer, open_layers
from fishway.sources.read.unpacking import GDAL_SUFFIXES, PARQUET_SUFFIXES, SourceFile, readable_files
from fishway.sources.rivers.conventions import PLAIN, PUBLISHED, Convention
from fishway.table import Column

log = logging.getLogger(__name__)

LINE_TYPES = (shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING)
_POINT_TYPES = (shapely.GeometryType.POINT, shapely.GeometryType.MULTIPOINT)
_RIVER_WORDS = re.compile(r"riv|stream|flow|reach|water(way|course)|creek|hydro|drain", re.IGNORECASE)
_BARRIER_WORDS = re.compile(r"bar|dam|weir|culvert|obst|crossing", re.IGNORECASE)


def gis_layers(path: Path, workspace: Path) -> list[Layer]:
    """Every layer of the GIS files at `path`. Zips are unpacked into `workspace`."""
    files = readable_files(SourceFile(path), workspace)
    mapped = [file for file in files if file.suffix in (*GDAL_SUFFIXES, *PARQUET_SUFFIXES)]
    return [layer for file in mapped for layer in open_layers(file)]


def shapes_of(wkb: Column, layer: Layer) -> Column:
    """Shapely geometries, with None for those that are no geometry at all."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return shapely.from_wkb(wkb, on_invalid="ignore")
    except NotImplementedError:
        raise UsageError(f"{layer.label} has curves. Save it with plain lines (QGIS: Segmentize).") from None


def river_layers(layers: list[Layer], wanted: str | None, path: Path) -> tuple[list[Layer], Convention]:
    """The layers to import, and whose they are. All of one publisher's are taken, as it ships them in tiles."""
    named = [layer for layer in layers if not wanted or layer.name.lower() == wanted.lower()]
    if wanted and not named:
        names = [layer.name for layer in layers]
        raise UsageError(f"{path} has no layer {wanted}.{did_you_mean(wanted, names)}")
    for convention in PUBLISHED:
        if found := [layer for layer in named if convention.fits(layer.fields) and holds(layer, LINE_TYPES)]:
            return found, convention
    lines = [layer for layer in named if holds(layer, LINE_TYPES)]
    if not lines:
        raise UsageError(
            f"{path} holds no lines. Give a shapefile, GeoPackage, FileGDB, FlatGeobuf, GeoJSON or GeoParquet."
        )
    return lines if wanted else [
        _likeliest(lines, _RIVER_WORDS, "Name the rivers with LAYER (--layer).")
    ], PLAIN


def barrier_layer(layers: list[Layer], path: Path) -> Layer:
    """The layer of points that holds the barriers."""
    points = [layer for layer in layers if holds(layer, _POINT_TYPES)]
    if not points:
        raise UsageError(f"{path} holds no points. Give a layer of points, or a CSV or Excel file.")
    return _likeliest(points, _BARRIER_WORDS, "Save the barriers in a file of their own.")


def _likeliest(layers: list[Layer], words: re.Pattern[str], cure: str) -> Layer:
    if len(layers) == 1:
        return layers[0]
    likely = [layer for layer in layers if words.search(layer.name)]
    if len(likely) != 1:
        raise UsageError(f"It could be any of the layers {', '.join(each.name for each in layers)}. {cure}")
    others = [layer.name for layer in layers if layer is not likely[0]]
    log.info("Reading %s, and not %s.", likely[0].name, ", ".join(others))
    return likely[0]


def holds(layer: Layer, types: tuple[int, ...]) -> bool:
    """Whether any of the layer's first geometries is of one of these types."""
    if not layer.geometry:
        return False
    for batch in layer.batches([layer.geometry]):
        if len(sample := batch[layer.geometry].drop_null()[:100]):
            shapes = shapes_of(sample.to_numpy(zero_copy_only=False), layer)
            return bool(np.isin(shapely.get_type_id(shapes), types).any())
    return False
