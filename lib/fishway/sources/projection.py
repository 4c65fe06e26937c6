"""Geometry from a layer's projection to another."""

import json
from functools import cache
from typing import Any

import pyarrow as pa

from fishway.errors import UsageError
from fishway.sources.layers import BC_ALBERS, Layer


def in_bc_albers(wkb: pa.Array, layer: Layer) -> pa.Array:
    """The very same bytes where the layer is in BC Albers already."""
    crs = _crs(layer)
    if crs == BC_ALBERS or _transformer(crs, BC_ALBERS).source_crs.to_2d().to_epsg() == 3005:
        return wkb
    import shapely

    return pa.array(shapely.to_wkb(reprojected(wkb, layer, BC_ALBERS), flavor="iso"), pa.binary())


def reprojected(wkb: pa.Array, layer: Layer, target: str) -> Any:
    """Shapely geometries. Z is kept as it is, and M is dropped."""
    import pyproj
    import shapely

    transformer = _transformer(_crs(layer), target)

    def move(x: Any, y: Any, *z: Any) -> tuple[Any, ...]:
        return (*transformer.transform(x, y, errcheck=True), *z)

    try:
        return shapely.transform(shapely.from_wkb(wkb.to_pylist()), move, include_z=None, interleaved=False)
    except (pyproj.exceptions.ProjError, shapely.errors.GEOSException, NotImplementedError) as error:
        raise UsageError(
            f"{layer.label} has geometry that cannot be taken from {transformer.source_crs.name}; "
            f"is that its true projection? {error}"
        ) from None


def _crs(layer: Layer) -> str:
    if not layer.crs:
        raise UsageError(
            f"{layer.label} does not say what its projection is. A shapefile needs its .prj file."
        )
    if isinstance(layer.crs, str):
        return layer.crs
    identity = layer.crs.get("id")
    return f"{identity['authority']}:{identity['code']}" if identity else json.dumps(layer.crs)


@cache
def _transformer(source: str, target: str) -> Any:
    import pyproj

    try:
        return pyproj.Transformer.from_crs(source, target, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise UsageError(f"The projection {source[:80]} is not a known one.") from None
