"""Which groups drain through which, found upstream before any streams are downloaded.

No published table says so. A few columns of each group's stream file give its mouths, and the Atlas's
codes relate one group's mouths to another's. This holds for a coastal group with many outlets, and for a
river that leaves the province and comes back, as a group's own code or outline would not.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fishway.network.codes import is_connected, positions
from fishway.network.relations import downstream
from fishway.sources.fetch import downloads, remote
from fishway.sources.fetch.published_files import Source
from fishway.sources.fetch.summaries import read_columns, summary
from fishway.table import Table, concat, objects

_CODES = {"wscode_ltree": "fwa_watershed_code", "localcode_ltree": "local_watershed_code"}
_NUMBERS = ("blue_line_key", "watershed_key", "downstream_route_measure")
# Enough features to outvote a miscoded one at the mouth, and too few to meet one far up the line.
_FEATURES_AT_A_MOUTH = 5


@dataclass(frozen=True)
class Drainage:
    """For each group, the groups below it."""

    through: dict[str, set[str]]  # those that it drains through
    reached: dict[str, set[str]]  # those too that only a side channel's code puts below it
    outlets: Table  # the lowest point of each line by which a group drains into another

    def all_below(self, groups: list[str]) -> set[str]:
        """The groups below these, and those below any other outlet of theirs."""
        found, unseen = set(), set(groups)
        while unseen:
            found |= unseen
            unseen = {lower for group in unseen for lower in self.reached.get(group, ())} - found
        return found.difference(groups)

    def just_above(self, groups: set[str]) -> set[str]:
        """The groups that flow straight into one of these."""
        return {upper for upper in self.through if self._next_below(upper) & groups} - groups

    def _next_below(self, group: str) -> set[str]:
        """The groups below this one with no third between. Two groups can each drain through the other."""
        below = self.through
        return {
            lower
            for lower in below[group]
            if not any(
                lower in below[third] and third not in below[lower] and group not in below[third]
                for third in below[group]
            )
        }


def trace_drainage(streams: list[Source], folder: Path) -> Drainage:
    """`streams` is the stream file of every group in the province. `folder` keeps each file's mouths."""

    def mouths_of(source: Source) -> Table:
        columns = summary(source.url, _mouths, folder / downloads.NOTES / "outlets" / f"{source.group}.json")
        return Table(
            **{name: np.array(columns[name], dtype=float) for name in _NUMBERS},
            **{name: objects(columns[name]) for name in _CODES},
            beside_main_flow=np.array(columns["beside_main_flow"], dtype=bool),
            group=source.group,
        )

    mouths = concat(*remote.ask_each(mouths_of, streams, "Tracing drainage").values())
    through, outlets = _groups_below(mouths.take(~mouths.beside_main_flow))
    reached, _ = _groups_below(mouths)
    return Drainage(through, reached, outlets)


def _mouths(file: pq.ParquetFile) -> dict[str, list[Any]]:
    """The lowest point of each line that has no main flow of its own group below it."""
    lines = _line_starts(_features(file))
    [starts] = positions(lines)
    is_main_flow = lines.blue_line_key == lines.watershed_key
    beside_main_flow = ~is_main_flow & np.isin(lines.watershed_key, lines.blue_line_key)
    # One side channel with too low a local code would otherwise hide the river's own mouth.
    is_mouth = ~downstream(starts, starts[is_main_flow]).any()
    mouths = lines.assign(beside_main_flow=beside_main_flow).take(is_mouth)
    return {name: column.tolist() for name, column in mouths.columns.items()}


def _features(file: pq.ParquetFile) -> Table:
    """Those on the network, line by line from the bottom up."""
    streams = read_columns(file, [*_NUMBERS, *_CODES.values()]).drop_null()
    streams = streams.sort_by([("blue_line_key", "ascending"), ("downstream_route_measure", "ascending")])
    codes = {
        name: pc.replace_substring(pc.replace_substring(streams[long], "-000000", ""), "-", ".")
        for name, long in _CODES.items()
    }
    features = Table(
        **{name: streams[name].to_numpy() for name in _NUMBERS},
        **{name: objects(column.to_pylist()) for name, column in codes.items()},
    )
    return features.take(is_connected(features))


def _line_starts(features: Table) -> Table:
    """Each line's lowest feature, under the least of the sound local codes that are found near it."""
    first = np.unique(features.blue_line_key, return_index=True)[1].tolist()
    local_codes = features.localcode_ltree.tolist()
    starts = features.take(np.array(first, dtype=np.int64))
    is_outlet = (starts.downstream_route_measure == 0) & (starts.blue_line_key == starts.watershed_key)
    mended = []
    for line, (begin, end) in enumerate(zip(first, [*first[1:], len(local_codes)], strict=False)):
        wscode = starts.wscode_ltree[line]
        sound = [code for code in local_codes[begin:end] if code.startswith(wscode)]
        if is_outlet[line] and not local_codes[begin].startswith(wscode):
            sound = [wscode]  # which is what a stream's local code is below its first tributary
        mended.append(min(sound[:_FEATURES_AT_A_MOUTH], default=local_codes[begin]))
    return starts.assign(localcode_ltree=objects(mended))


def _groups_below(mouths: Table) -> tuple[dict[str, set[str]], Table]:
    """The groups below each group, and the mouths that have one below them."""
    [points] = positions(mouths)
    upper, lower = downstream(points, points).pairs()
    crosses = mouths.group[upper] != mouths.group[lower]
    below: dict[str, set[str]] = {group: set() for group in mouths.group}
    for group, other in zip(mouths.group[upper[crosses]], mouths.group[lower[crosses]], strict=True):
        below[group].add(other)
    return below, mouths.take(np.unique(upper[crosses]))
