"""Heights for the lines: from their Z, from a DEM, or from the elevations of their ends."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyproj

from fishway.errors import UsageError
from fishway.network.flow_graph import pieces
from fishway.network.lines import Lines, M, X, Y, Z
from fishway.network.noding import end_nodes
from fishway.table import Column, starts_run

log = logging.getLogger(__name__)

_LOWEST_M, _HIGHEST_M = -500, 9000  # anything else stands for "not known"
_STEP_M = 10  # ends that meet do not differ by this much
_TILE = 1024
_FOOT_M = 0.3048
_POINTS_AT_ONCE = 2_000_000


def on_earth(elevation_m: Column) -> Column:
    """NaN in place of values, such as -9999, that stand for a missing elevation."""
    return np.where((elevation_m > _LOWEST_M) & (elevation_m < _HIGHEST_M), elevation_m, np.nan)


def clean_z(lines: Lines) -> None:
    """Make NaN, in place, every Z that is a filler: off the Earth, the same everywhere, or a stray zero."""
    z = lines.vertices[:, Z]
    z[:] = on_earth(z)
    if np.isnan(z).all() or np.nanmin(z) == np.nanmax(z):
        z[:] = np.nan
        return
    starts, ends = lines.offsets[:-1], lines.offsets[1:] - 1
    is_zero = np.logical_and.reduceat(z == 0, starts)
    if is_zero.any():
        first, last = end_nodes(lines)
        at_node = np.zeros(max(first.max(), last.max()) + 1)
        np.fmax.at(at_node, np.concatenate([first, last]), np.abs(np.concatenate([z[starts], z[ends]])))
        # Zeros that hang from a height were never measured, and nor were the zeros joined to those.
        patch = pieces(first[is_zero], last[is_zero], len(at_node))
        is_stray = is_zero & np.isin(patch[first], patch[at_node > _STEP_M])
        z[np.repeat(is_stray, np.diff(lines.offsets))] = np.nan
    # No stream drops to sea level and climbs again between two of its vertices.
    zeros = np.flatnonzero(z == 0)
    line = np.searchsorted(lines.offsets, zeros, side="right") - 1
    z[zeros[np.minimum(z[starts[line]], z[ends[line]]) > _STEP_M]] = np.nan
    _bridge_gaps(lines)


def _bridge_gaps(lines: Lines) -> None:
    """Give, in place, an even slope to vertices with no Z that lie between two of their line's that have one."""
    z, measure = lines.vertices[:, Z], lines.vertices[:, M]
    gaps = np.flatnonzero(np.isnan(z))
    if not len(gaps):
        return
    is_first = np.diff(gaps, prepend=-2) > 1
    is_last = np.append(is_first[1:], True)
    run = np.cumsum(is_first) - 1
    before, after = gaps[is_first][run] - 1, gaps[is_last][run] + 1
    line = np.searchsorted(lines.offsets, gaps, side="right") - 1
    is_between = (before >= lines.offsets[line]) & (after < lines.offsets[line + 1])
    gaps, before, after = gaps[is_between], before[is_between], after[is_between]
    share = (measure[gaps] - measure[before]) / np.maximum(measure[after] - measure[before], 1e-9)
    z[gaps] = z[before] + share * (z[after] - z[before])


def drape(lines: Lines, dem: Path) -> None:
    """Set each vertex's Z, in place, from a raster. It is NaN where a line leaves the raster's values."""
    import rasterio

    if not dem.exists():
        raise UsageError(f"There is no file {dem}.")
    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(dem.resolve()) as raster:
            if not raster.crs:
                raise UsageError(f"{dem.name} does not say what its projection is.")
            to_raster = pyproj.Transformer.from_crs(lines.srid, raster.crs.to_wkt(), always_xy=True)
            unit_m = _unit_m(raster, dem.name)
            for start in range(0, len(lines.vertices), _POINTS_AT_ONCE):
                some = lines.vertices[start : start + _POINTS_AT_ONCE]
                some[:, Z] = _sampled(raster, unit_m, *to_raster.transform(some[:, X], some[:, Y]))
    except (rasterio.errors.RasterioError, pyproj.exceptions.ProjError) as error:
        raise UsageError(f"{dem.name} cannot be read as a DEM, such as a GeoTIFF: {error}") from None
    if np.isnan(lines.vertices[:, Z]).all():
        raise UsageError(f"{dem.name} has no elevation under any of the lines. Is it of the same place?")
    _bridge_gaps(lines)


def _unit_m(raster: Any, name: str) -> float:
    """Metres in a unit of the raster's heights: 1, unless its band or its projection states another."""
    axes = pyproj.CRS(raster.crs.to_wkt()).axis_info
    if stated := (raster.units[0] or "").lower():
        return _FOOT_M if any(word in stated for word in ("ft", "foot", "feet")) else 1
    if len(axes) > 2:
        return axes[-1].unit_conversion_factor
    if "foot" in axes[0].unit_name.lower():
        log.warning(
            "%s is projected in feet, and states no unit for its heights, so they are taken for metres. "
            "If they are feet, say so: gdal_edit -units ft %s",
            name,
            name,
        )
    return 1


def _sampled(raster: Any, unit_m: float, x: Column, y: Column) -> Column:
    """Between the centres of the four nearest cells, a tile at a time so that any raster fits in memory."""
    from scipy.ndimage import map_coordinates

    inverse = ~raster.transform
    column, row = inverse.a * x + inverse.b * y + inverse.c, inverse.d * x + inverse.e * y + inverse.f
    values = np.full(len(x), np.nan)
    inside = np.flatnonzero((column >= 0) & (column < raster.width) & (row >= 0) & (row < raster.height))
    tile = (row[inside] // _TILE * raster.width + column[inside] // _TILE).astype(np.int64)
    order = np.argsort(tile, kind="stable")
    for points in np.split(inside[order], np.flatnonzero(starts_run(tile[order])))[1:]:
        top, left = (max(int(axis[points].min()) - 1, 0) for axis in (row, column))
        bottom, right = (
            min(int(row[points].max()) + 2, raster.height),
            min(int(column[points].max()) + 2, raster.width),
        )
        cells = (
            raster.read(1, window=((top, bottom), (left, right)), masked=True).astype(float).filled(np.nan)
        )
        cells = on_earth((cells * raster.scales[0] + raster.offsets[0]) * unit_m)
        places = [row[points] - top - 0.5, column[points] - left - 0.5]
        smooth, nearest = (map_coordinates(cells, places, order=degree, mode="nearest") for degree in (1, 0))
        values[points] = np.where(np.isnan(smooth), nearest, smooth)
    return values


def slope_between(lines: Lines, bottom_m: Column, top_m: Column) -> None:
    """Give each line, in place, an even slope from `bottom_m` at its first vertex to `top_m` at its last."""
    line = lines.line_of_vertex
    lines.vertices[:, Z] = bottom_m[line] + (top_m - bottom_m)[line] * lines.fractions()
