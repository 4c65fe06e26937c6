"""The province's groups, and which of them share a ridge."""

import json
import logging
from pathlib import Path

import pyarrow.parquet as pq
import shapely

from fishway.sources.fetch import downloads, published_files
from fishway.sources.fetch.summaries import read_columns, summary

log = logging.getLogger(__name__)

# Well over twice the farthest that a dam, a falls or an assessment is snapped.
NEIGHBOUR_WITHIN_M = 1000
_SIMPLIFIED_BY_M = 100
_GROUP = "watershed_group_code"


def neighbours(folder: Path) -> dict[str, list[str]]:
    """Every group's code, in order, with the groups that lie beside it. `folder` keeps the answer."""
    return summary(
        published_files.group_list_url(), _neighbours, folder / downloads.NOTES / "neighbours.json"
    )


def _neighbours(file: pq.ParquetFile) -> dict[str, list[str]]:
    codes = read_columns(file, [_GROUP])[_GROUP].to_pylist()
    # Codes become file names.
    beside: dict[str, set[str]] = {code: set() for code in codes if code and code.isalnum()}
    for one, other in _pairs_near(file):
        if codes[one] in beside and codes[other] in beside:
            beside[codes[one]].add(codes[other])
    return {code: sorted(beside[code] - {code}) for code in sorted(beside)}


def _pairs_near(file: pq.ParquetFile) -> list[tuple[int, int]]:
    geo = (file.metadata.metadata or {}).get(b"geo")
    if not geo:
        log.warning("The list of groups has no outlines, so groups that only share a ridge cannot be found.")
        return []
    column = json.loads(geo)["primary_column"]
    outlines = shapely.from_wkb(read_columns(file, [column])[column].to_pylist())
    # Unlike a polygon, a line keeps its place however small it is.
    edges = shapely.simplify(shapely.boundary(outlines), _SIMPLIFIED_BY_M, preserve_topology=False)
    near = shapely.STRtree(edges).query(edges, "dwithin", distance=NEIGHBOUR_WITHIN_M)
    return [(one, other) for one, other in near.T.tolist()]
