"""Small rivers drawn in metres, in Tasmania."""

import geopandas
import pyproj
import shapely

from fishway.sources.rivers import ImportOptions
from fishway.sources.rivers.conversion import convert
from fishway.sources.rivers.line_files import read_lines
from fishway.sources.rivers.repairs import Repairs

SRID, ORIGIN = 32755, (500_000, 5_300_000)
# A stem of three lines that flows south, with a tributary at each junction.
STEM = {
    "low": [(0, 1000), (0, 0)],
    "middle": [(0, 2000), (0, 1000)],
    "top": [(0, 3500), (0, 2000)],
    "east": [(800, 1000), (0, 1000)],
    "west": [(-600, 2000), (0, 2000)],
}


def shape(vertices):
    if vertices is None or isinstance(vertices, shapely.Geometry):
        return vertices
    return shapely.LineString([(x + ORIGIN[0], y + ORIGIN[1], *z) for x, y, *z in vertices])


def degrees(x, y):
    return pyproj.Transformer.from_crs(SRID, 4326, always_xy=True).transform(x + ORIGIN[0], y + ORIGIN[1])


def write_lines(path, lines, crs=SRID, layer=None, **columns):
    frame = geopandas.GeoDataFrame(
        {"id": list(lines), **columns}, geometry=list(map(shape, lines.values())), crs=SRID
    )
    frame.to_crs(crs).to_file(path, layer=layer)
    return path


def write_barriers(path, header, *rows):
    """Each row is an id, x and y in the sketch, and any other cells."""
    lines = [",".join(map(str, (name, *degrees(x, y), *rest))) for name, x, y, *rest in rows]
    path.write_text("\n".join([f"id,longitude,latitude{header}", *lines]))
    return path


def converted(path, workspace, **options):
    """The network, its reaches by id, and the repairs' counts. It needs no database."""
    options, repairs = ImportOptions(**options), Repairs()
    network = convert(read_lines(path, workspace, options), options, repairs)
    return network, {row.source_id: row for row in network.reaches.rows()}, repairs.counts()
