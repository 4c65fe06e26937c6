"""Which groups drain through which, found upstream before any streams are downloaded.

No published table says so. A few columns of each group's stream file give its mouths, and the Atlas's
codes relate one group's mouths to another's. This holds for a coastal group with many outlets, and for a
river that leaves the province and comes back, as a group's own code or outline would not.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fishway.errors import FishwayError
from fishway.network.codes import is_connected, positions
from fishway.network.relations import downstream
from fishway.sources.fetch import catalogue, downloads, remote
from fishway.sources.fetch.catalogue import Source
from fishway.table import Table, concat, objects

_CODES = {"wscode_ltree": "fwa_watershed_code", "localcode_ltree": "local_watershed_code"}
_NUMBERS = ("blue_line_key", "watershed_key", "downstream_route_measure")


@dataclass(frozen=True)
class Groups:
    asked: list[str]
    below: list[str]  # their barriers and crossings lie on the way up
    above: list[str]  # they flow straight into an asked group, whose lines go on in them

    @property
    def codes(self) -> list[str]:
        return self.asked + self.below + self.above


def province(folder: Path) -> list[str]:
    """Every group's code."""
    column = "watershed_group_code"
    note = folder / ".notes" / "groups.json"
    codes = _summary(catalogue.group_list_url(), [column], lambda table: table[column].to_pylist(), note)
    # Codes become file names.
    return sorted({code for code in codes if code and code.isalnum()})


def groups_needed(asked: list[str], streams: list[Source], folder: Path) -> Groups:
    """`streams` is the stream file of every group in the province."""

    def mouths_of(source: Source) -> Table:
        note = folder / ".notes" / "mouths" / f"{source.group}.json"
        columns = _summary(source.url, [*_NUMBERS, *_CODES.values()], _mouths, note)
        return Table(
            **{name: np.array(columns[name], dtype=float) for name in _NUMBERS},
            **{name: objects(columns[name]) for name in _CODES},
            group=source.group,
        )

    below = _groups_below(concat(*remote.ask_each(mouths_of, streams, "Tracing drainage").values()))
    drained = {lower for group in asked for lower in below.get(group, ())}.difference(asked)
    feeding = {upper for upper in below if _next_below(upper, below).intersection(asked)}
    return Groups(asked, sorted(drained), sorted(feeding - drained - set(asked)))


def _summary(url: str, columns: list[str], summarise: Callable[[pa.Table], Any], note: Path) -> Any:
    """Something small, made from a few columns of a Parquet file, and kept while the file is unchanged."""
    found = remote.stamp(url)
    summary = downloads.read_note(note, url, found.version)
    if summary is None:
        try:
            file = pq.ParquetFile(remote.open_in_parts(url, found), pre_buffer=False)
            summary = summarise(file.read(columns, use_threads=False).select(columns))
        except (pa.ArrowException, OSError, KeyError) as error:
            raise FishwayError(f"Cannot read the columns {', '.join(columns)} of {url}: {error}") from None
        downloads.write_note(note, url, found.version, summary)
    return summary


def _mouths(streams: pa.Table) -> dict[str, list[Any]]:
    """The lowest point of each line that has no main flow of its own group below it."""
    streams = streams.drop_null().sort_by("downstream_route_measure")
    lowest = streams.take(np.unique(streams["blue_line_key"].to_numpy(), return_index=True)[1])
    lines = Table(
        **{name: lowest[name].to_numpy() for name in _NUMBERS},
        **{
            name: objects(code.replace("-000000", "").replace("-", ".") for code in lowest[long].to_pylist())
            for name, long in _CODES.items()
        },
    )
    lines = lines.take(is_connected(lines))
    [starts] = positions(lines)
    # One side channel with too low a local code would otherwise hide the river's own mouth.
    main_flows = starts[lines.blue_line_key == lines.watershed_key]
    mouths = lines.take(~downstream(starts, main_flows).any())
    return {name: column.tolist() for name, column in mouths.columns.items()}


def _groups_below(mouths: Table) -> dict[str, set[str]]:
    [points] = positions(mouths)
    upper, lower = downstream(points, points).pairs()
    below: dict[str, set[str]] = {group: set() for group in mouths.group}
    for group, other in zip(mouths.group[upper], mouths.group[lower], strict=True):
        if other != group:
            below[group].add(other)
    return below


def _next_below(group: str, below: dict[str, set[str]]) -> set[str]:
    """The groups below this one with no third between. Two groups can each drain through the other."""
    return {
        lower
        for lower in below[group]
        if not any(
            lower in below[third] and third not in below[lower] and group not in below[third]
            for third in below[group]
        )
    }
