"""A projection and bounds for a network anywhere on Earth."""

import numpy as np
import pyproj

from fishway.errors import UsageError
from fishway.frame import Frame, utm_zone
from fishway.table import Column

_POLAR_STEREOGRAPHIC = (3413, 3031)
_SAMPLED = 2000
# The projection only draws and snaps: lengths are measured on the ellipsoid.
_GREATEST_SCALE = 2


def choose_frame(name: str, credit: str, longitude: Column, latitude: Column) -> Frame:
    """The bounds of these points, in degrees, and the projection that distorts them least.

    That is the UTM zone of their middle, or for land around a pole a polar stereographic projection.
    """
    west, east = _span(longitude)
    place = Frame(name, 0, west, float(latitude.min()), east, float(latitude.max()))
    middle = place.centre
    extremes = [latitude.argmin(), latitude.argmax(), *(np.abs(longitude - x).argmin() for x in (west, east))]
    sample = np.concatenate([np.linspace(0, len(longitude) - 1, _SAMPLED).astype(int), extremes])
    utm = place.utm_srid(utm_zone(middle[0]), is_south=middle[1] < 0)
    scales = {
        srid: _worst_scale(srid, longitude[sample], latitude[sample]) for srid in (utm, *_POLAR_STEREOGRAPHIC)
    }
    srid = utm if scales[utm] < 1.01 else min(scales, key=lambda each: scales[each])
    if scales[srid] > _GREATEST_SCALE:
        raise UsageError(
            f"{name} spans more of the Earth than one projection can draw (longitude {west:.0f} to {east:.0f}). "
            "Import a continent at a time, each into its own database, or remove the stray lines."
        )
    return Frame(name, srid, *place.bounds, credit)


def _span(longitude: Column) -> tuple[float, float]:
    """West and east, by the shorter way round."""
    west, east = float(longitude.min()), float(longitude.max())
    if east - west <= 180:
        return west, east
    least_east, most_west = float(longitude[longitude >= 0].min()), float(longitude[longitude < 0].max())
    return (least_east, most_west) if most_west + 360 - least_east < east - west else (west, east)


def _worst_scale(srid: int, longitude: Column, latitude: Column) -> float:
    scale = np.nan_to_num(
        pyproj.Proj(f"EPSG:{srid}").get_factors(longitude, latitude).parallel_scale, nan=np.inf
    )
    return float(max(scale.max(), 1 / scale.min()))
