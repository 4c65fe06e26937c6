"""The reaches where the model and the reference disagree, as a GeoPackage for QGIS."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fishway import db
from fishway.compare.agreement import HABITAT_TYPES, MAPPING_CODE
from fishway.compare.differences import Difference
from fishway.compare.overlay import ROUNDING_M
from fishway.compare.sides import split_column
from fishway.files.drafts import replacing
from fishway.frame import read_frame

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
    corrections: str | None  # None unless they explain all that differs


def disagreeing_reaches(wsg: str, found: list[Difference]) -> list[Reach]:
    """For each species, the unbroken stretches of one stream that disagree in one way."""
    runs: dict[tuple, list[list[float]]] = {}
    for each in found:
        for description in _by_species(each):
            spans = runs.setdefault((each.line, description), [])
            if spans and each.start - spans[-1][1] < ROUNDING_M:
                spans[-1][1] = each.end
            else:
                spans.append([each.start, each.end])
    return [
        Reach(wsg, line, start, end, *description)
        for (line, description), spans in runs.items()
        for start, end in spans
    ]


def _by_species(difference: Difference) -> Iterator[tuple]:
    """The columns of a Reach from `species` on."""
    by_species: dict[str, list[str]] = {}
    for column in difference.columns:
        by_species.setdefault(split_column(column)[1], []).append(column)
    for species, columns in by_species.items():
        types = ";".join(HABITAT_TYPES[split_column(column)[0]] for column in columns)
        codes = (side.get(f"{MAPPING_CODE}_{species}") for side in (difference.model, difference.reference))
        names = [difference.corrections.get(column, frozenset()) for column in columns]
        yield species, types, *codes, ";".join(sorted(set().union(*names))) if all(names) else None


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
    with replacing(path, LAYER) as draft:
        shape = {"geometry_name": "geom", "geometry_type": "MultiLineString", "crs": read_frame(conn).crs}
        pyogrio.write_arrow(pa.table(columns), draft, layer=LAYER, **shape)


def _lines(conn: db.Connection, reaches: list[Reach]) -> Iterator[bytes | None]:
    # Several species usually disagree on the same stretch.
    stretches = list(dict.fromkeys(reach[:4] for reach in reaches))
    arrays = [[stretch[column] for stretch in stretches] for column in range(4)]
    found = conn.execute(db.query("compare/reach_lines"), arrays, binary=True)
    lines = {stretches[number - 1]: line for number, line in found}
    return (lines.get(reach[:4]) for reach in reaches)
