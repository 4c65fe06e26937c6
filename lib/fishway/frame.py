"""Where on Earth a database's network is: its projection and bounds, and what its data has."""

from dataclasses import asdict, dataclass, fields

from psycopg import sql

from fishway import db

_NAD83_UTM, _WGS84_UTM_NORTH, _WGS84_UTM_SOUTH = 26900, 32600, 32700  # each plus the zone is an EPSG code


@dataclass(frozen=True)
class Frame:
    """One network's place. Lengths along streams come from measures, which are right in any frame."""

    name: str  # for messages and titles
    srid: int  # an EPSG code; the projection is in metres
    west: float  # degrees; greater than `east` if the network crosses the antimeridian
    south: float
    east: float
    north: float
    credit: str = ""
    is_atlas: bool = False
    has_gradients: bool = True
    has_widths: bool = True
    has_discharge: bool = True

    @property
    def crs(self) -> str:
        """The projection as pyproj, GDAL and geopandas take it."""
        return f"EPSG:{self.srid}"

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north, in degrees."""
        return self.west, self.south, self.east, self.north

    @property
    def width_degrees(self) -> float:
        return (self.east - self.west) % 360

    @property
    def centre(self) -> tuple[float, float]:
        """Longitude and latitude."""
        return _wrapped(self.west + self.width_degrees / 2), (self.south + self.north) / 2

    def contains(self, longitude: float, latitude: float, margin_degrees: float = 1.0) -> bool:
        """Whether a point is within the bounds, or within `margin_degrees` of them."""
        east_of_edge = (longitude - self.west + margin_degrees) % 360
        return (
            abs(longitude) <= 180
            and east_of_edge <= self.width_degrees + 2 * margin_degrees
            and self.south - margin_degrees <= latitude <= self.north + margin_degrees
        )

    def utm_srid(self, zone: int, is_south: bool = False) -> int:
        """The EPSG code of a UTM zone: NAD83 on the Atlas, and WGS 84 elsewhere."""
        if self.is_atlas:
            return _NAD83_UTM + zone
        return (_WGS84_UTM_SOUTH if is_south else _WGS84_UTM_NORTH) + zone

    def utm(self, longitude: float, latitude: float) -> tuple[int, int]:
        """The UTM zone of any point on Earth, and that zone's EPSG code."""
        zone = utm_zone(longitude)
        return zone, self.utm_srid(zone, latitude < 0)


# Its bounds are generous: they only have to catch swapped columns and lost minus signs.
ATLAS = Frame(
    "British Columbia",
    3005,
    -144,
    45,
    -106,
    65,
    "Freshwater Atlas, Province of British Columbia",
    is_atlas=True,
)


def utm_zone(longitude: float) -> int:
    """From 1 to 60, for a longitude in degrees."""
    return int((longitude + 180) % 360 // 6) + 1


def _wrapped(longitude: float) -> float:
    return (longitude + 180) % 360 - 180


def read_frame(conn: db.Connection) -> Frame:
    """The frame of the database's network. With no record of one, it is the Atlas."""
    if not db.table_exists(conn, "fishway", "network"):
        return ATLAS
    columns = sql.SQL(", ").join(sql.Identifier(field.name) for field in fields(Frame))
    row = conn.execute(sql.SQL("SELECT {} FROM fishway.network").format(columns)).fetchone()
    return Frame(*row) if row else ATLAS


def record_frame(conn: db.Connection, frame: Frame) -> None:
    """Make `frame` the database's. Call it in the transaction that writes the network."""
    conn.execute(db.sql_text("frame/create"))
    conn.execute("DELETE FROM fishway.network")
    conn.execute(db.sql_text("frame/record"), asdict(frame))
