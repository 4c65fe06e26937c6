"""Geometry from a layer's projection to another."""

import json
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

import pyarrow as pa

from fishway.errors import UsageError
from fishway.frame import ATLAS, Frame
from fishway.sources.read.coordinates import looks_like_degrees, looks_like_utm
from fishway.sources.read.file_layers import Layer


def in_frame(wkb: pa.Array, layer: Layer, frame: Frame = ATLAS) -> pa.Array:
    """The layer's WKB in the frame's projection: the very same bytes where it is in that already."""
    crs = crs_of(layer)
    if crs == frame.crs or _transformer(crs, frame.crs).source_crs.to_2d().to_epsg() == frame.srid:
        return wkb
    import shapely

    return pa.array(shapely.to_wkb(reprojected(wkb, layer, frame.crs), flavor="iso"), pa.binary())


def reprojected(wkb: pa.Array, layer: Layer, target: str) -> Any:
    """Shapely geometries. Z is kept as it is, and M is dropped."""
    import pyproj
    import shapely

    transformer = _transformer(crs_of(layer), target)

    try:
        with warnings.catch_warnings(action="ignore"):  # of coordinates that are not numbers
            return _moved(shapely.from_wkb(wkb.to_pylist()), transformer)
    except (pyproj.exceptions.ProjError, shapely.errors.GEOSException, NotImplementedError) as error:
        raise UsageError(
            f"{layer.label} has geometry that cannot be taken from {transformer.source_crs.name}; "
            f"is that its true projection? {error}"
        ) from None


def wkb_in_frame(geometry: Any, epsg: int, frame: Frame = ATLAS) -> bytes:
    """One shapely geometry that is in the projection `epsg`. A ValueError if it cannot be projected."""
    import pyproj
    import shapely

    if epsg != frame.srid:
        try:
            geometry = _moved(geometry, _transformer(f"EPSG:{epsg}", frame.crs))
        except pyproj.exceptions.ProjError:
            raise ValueError("the geometry is not all in one projection") from None
    return shapely.to_wkb(geometry, flavor="iso")


def check_label(wkb: pa.Array, layer: Layer, frame: Frame = ATLAS) -> None:
    """Refuse geometry, given in the frame's projection, whose first rows are plainly in some other."""
    import shapely

    # An imported network's projection is itself a UTM zone.
    others = {"degrees": looks_like_degrees} | ({"UTM": looks_like_utm} if frame.is_atlas else {})
    stated = "BC Albers" if frame.is_atlas else frame.crs
    with warnings.catch_warnings(action="ignore"), suppress(NotImplementedError):  # curves
        points = shapely.get_coordinates(shapely.from_wkb(wkb[:20].to_pylist(), on_invalid="ignore"))[:1000]
        for name, looks_so in others.items():
            if len(points) and all(looks_so(x, y, frame) for x, y in points):
                raise UsageError(
                    f"{layer.label} is taken to be in {stated}, but its coordinates are in {name}. "
                    "Assign it its true projection, and save it again."
                )


def _moved(geometry: Any, transformer: Any) -> Any:
    import shapely

    def move(x: Any, y: Any, *z: Any) -> tuple[Any, ...]:
        return (*transformer.transform(x, y, errcheck=True), *z)

    if shapely.has_m(geometry).any():  # shapely would lose Z along with M
        geometry = shapely.from_wkb(shapely.to_wkb(geometry, output_dimension=3))
    return shapely.transform(geometry, move, include_z=None, interleaved=False)


def crs_of(layer: Layer) -> str:
    """The projection that the layer states, as pyproj takes it."""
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
