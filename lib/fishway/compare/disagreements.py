"""The reaches where the model and the reference disagree, as a GeoPackage for QGIS."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fishway import db
from fishway.compare.overlay import ROUNDING_M, overlay
from fishway.compare.segments import Codes, Segments, split_column
from fishway.compare.table import HABITAT_TYPES, MAPPING_CODE, value_reader
from fishway.drafts import replacing

LAYER = "disagreements"


class Reach(NamedTuple):
    """A mapping code is None where that side has no segment."""

    watershed_group_code: str
    blue_line_key: int
    downstream_route_measure: float
    upstream_route_measure: float
    species: str
    differs_in: str
    model_code: str | None
    reference_code: str | None


def disagreeing_reaches(wsg: str, model: Segments, reference: Segments) -> list[Reach]:
    """For each species, the unbroken stretches of one stream that disagree in one way."""
    ours, theirs = value_reader(model), value_reader(reference)
    shared = [(name, *split_column(name)) for name in model.columns if name in reference.columns]

    @cache
    def differences(our_codes: Codes | None, their_codes: Codes | None) -> list[tuple]:
        our_values, their_values = ours(our_codes), theirs(their_codes)
        by_species: dict[str, list[str]] = {}
        for name, prefix, species in shared:
            if our_values[name] != their_values[name]:
                by_species.setdefault(species, []).append(HABITAT_TYPES[prefix])
        return [
            (
                species,
                ";".join(types),
                *(v.get(f"{MAPPING_CODE}_{species}") for v in (our_values, their_values)),
            )
            for species, types in by_species.items()
        ]

    runs: dict[tuple, list[list[float]]] = {}
    for line, start, end, our_codes, their_codes in overlay(model.rows, reference.rows):
        for difference in differences(our_codes, their_codes):
            spans = runs.setdefault((line, difference), [])
            if spans and start - spans[-1][1] < ROUNDING_M:
                spans[-1][1] = end
            else:
                spans.append([start, end])
    return [
        Reach(wsg, line, start, end, *difference)
        for (line, difference), spans in runs.items()
        for start, end in spans
    ]


def write_geopackage(conn: db.Connection, reaches: list[Reach], path: Path) -> None:
    """Lines are cut from the source streams, so a reach that only the reference has is drawn too."""
    import pyarrow as pa
    import pyogrio

    types = {"blue_line_key": pa.int64()} | dict.fromkeys(Reach._fields[2:4], pa.float64())
    columns = {
        name: pa.array([getattr(reach, name) for reach in reaches], types.get(name, pa.string()))
        for name in Reach._fields
    }
    lengths = [reach.upstream_route_measure - reach.downstream_route_measure for reach in reaches]
    columns |= {
        "length_metre": pa.array(lengths, pa.float64()),
        "geom": pa.array(_lines(conn, reaches), pa.binary()),
    }
    with replacing(path) as draft:
        shape = {"geometry_name": "geom", "geometry_type": "MultiLineString", "crs": "EPSG:3005"}
        pyogrio.write_arrow(pa.table(columns), draft, layer=LAYER, **shape)


def _lines(conn: db.Connection, reaches: list[Reach]) -> Iterator[bytes | None]:
    # Several species usually disagree on the same stretch.
    stretches = list(dict.fromkeys(reach[:4] for reach in reaches))
    arrays = [[stretch[column] for stretch in stretches] for column in range(4)]
    found = conn.execute(db.query("compare/reach_lines"), arrays, binary=True)
    lines = {stretches[number - 1]: line for number, line in found}
    return (lines.get(reach[:4]) for reach in reaches)
