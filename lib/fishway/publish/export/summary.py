"""Kilometres of stream and habitat, by group and species."""

import csv
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fishway.publish.export import layers
from fishway.table import Column, Mask

COLUMNS = (
    "watershed_group_code",
    "species_code",
    "network_km",
    "accessible_km",
    "spawning_km",
    "rearing_km",
    "spawningrearing_km",
    "spawningrearing_above_barriers_km",
)
_ABSENT = -9
_BARRIERS_BELOW = "barriers_anthropogenic_dnstr"


def write_summary(streams: Path, species: Sequence[str], path: Path) -> int:
    """Add up the GeoParquet file `streams` into the CSV file `path`, and return its count of rows.

    A species has rows only where it is modelled.
    """
    rows = []
    with pq.ParquetFile(streams) as source:
        codes = [
            name for name in source.schema.names if name.startswith(("access_", "spawning_", "rearing_"))
        ]
        names = ["length_metre", _BARRIERS_BELOW, *codes]
        for wsg, row_groups in layers.row_groups(streams).items():
            segments = source.read_row_groups(row_groups, names, use_threads=False)
            rows += [(wsg, x, *lengths) for x, lengths in _lengths(segments, sorted(species))]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])
    return len(rows)


def _lengths(segments: pa.Table, species: list[str]) -> Iterator[tuple[str, list[Decimal]]]:
    def has(name: str) -> Mask:
        if name not in segments.column_names:
            return np.zeros(len(segments), dtype=bool)
        return segments[name].fill_null(0).to_numpy() > 0

    # Whole micrometres, so that the order of the sum cannot change the last digit.
    micrometres = np.rint(segments["length_metre"].to_numpy() * 1e6).astype(np.int64)
    is_above_barrier = pc.not_equal(segments[_BARRIERS_BELOW].fill_null(""), "").to_numpy()
    for x in species:
        is_modelled = segments[f"access_{x}"].fill_null(_ABSENT).to_numpy() != _ABSENT
        if is_modelled.any():
            spawning, rearing = has(f"spawning_{x}"), has(f"rearing_{x}")
            habitat = spawning | rearing
            kinds = [is_modelled, has(f"access_{x}"), spawning, rearing, habitat, habitat & is_above_barrier]
            yield x, [_km(micrometres[is_modelled & kind]) for kind in kinds]


def _km(micrometres: Column) -> Decimal:
    return Decimal(int(micrometres.sum())).scaleb(-9).quantize(Decimal("0.001"), ROUND_HALF_UP)
