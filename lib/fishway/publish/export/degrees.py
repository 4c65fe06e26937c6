"""A network's coordinates as a web map wants them."""

import numpy as np
from pyproj import CRS, Transformer

from fishway.frame import Frame

_MERCATOR_LIMIT = 85.05
_DECIMALS = 5  # about a metre


class Degrees:
    """Longitudes run on past 180 where the network does, so that it stays in one piece."""

    def __init__(self, frame: Frame) -> None:
        crs = CRS(frame.crs)
        # A frame's datum is WGS 84, or NAD83, which maps take to be the same.
        self._transformer = Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
        self._centre = frame.centre[0]

    def exact(self, xy: np.ndarray) -> np.ndarray:
        """Longitude and latitude for each row of x and y."""
        return self.unwrapped(*self._transformer.transform(*np.reshape(xy, (-1, 2)).T))

    def unwrapped(self, longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
        """Rows of longitude and latitude, each on the network's own side of the antimeridian."""
        turns = np.round((longitude - self._centre) / 360)
        return np.column_stack([longitude - 360 * turns, latitude])

    def points(self, xy: object) -> list[list[float]]:
        """Longitude and latitude for each pair of x and y, rounded for JSON."""
        return self.exact(np.array(xy, dtype=float)).round(_DECIMALS).tolist()

    def boxes(self, boxes: object) -> list[list[float]]:
        """West, south, east and north for each box of least x and y and greatest x and y, rounded for JSON."""
        corners = np.array(boxes, dtype=float).reshape(-1, 4)[:, [0, 1, 0, 3, 2, 1, 2, 3]]
        degrees = self.exact(corners).reshape(-1, 4, 2)
        return np.hstack([degrees.min(axis=1), degrees.max(axis=1)]).round(_DECIMALS).tolist()

    def mercator(self, xy: np.ndarray) -> np.ndarray:
        """Each row of x and y on the square of the world, from 0 at its top left to 1."""
        longitude, latitude = self.exact(xy).T
        north = np.arcsinh(np.tan(np.radians(latitude.clip(-_MERCATOR_LIMIT, _MERCATOR_LIMIT))))
        return np.column_stack([longitude / 360 + 0.5, 0.5 - north / (2 * np.pi)])


def around(boxes: list[list[float]]) -> list[float]:
    """The box that holds all of these."""
    west, south, east, north = zip(*boxes, strict=True)
    return [min(west), min(south), max(east), max(north)]
