"""One group's streams on two sides, cut into stretches that are the same all along on each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from fishway.compare.changes.barrier_changes import read_barriers
from fishway.compare.changes.editions import Edition
from fishway.compare.changes.pairing import Pair
from fishway.compare.overlay import ROUNDING_M, overlay
from fishway.compare.sides import POSITION as EXTENT
from fishway.errors import UsageError
from fishway.plan import reaches
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Column, Index, Mask, Table, coalesce, concat, is_in, is_null, objects

MEASURES = ("accessible", "spawning", "rearing", "connected")
STAGES = ("spawning", "rearing")
NETWORK = (
    *("linear_feature_id", "watershed_key", "wscode", "localcode", "edge_type", "waterbody_key"),
    *("stream_order", "stream_order_parent"),
)
_FOR_HABITAT = (*EXTENT, "length_metre", "wscode", "localcode", "watershed_key", "edge_type", BARRIERS_BELOW)


def read_segments(pair: Pair, side: Edition, wsg: str, *, habitat_only: bool = False) -> Table:
    """A group's segments in order, with 0 for a missing code, and the barriers of side channels listed."""
    columns = side.columns("streams")
    if missing := [name for name in _FOR_HABITAT if name not in columns]:
        raise UsageError(
            f"{side.name} cannot show causes: it has no {', '.join(missing)}. Use `make compare`."
        )
    codes = [f"{kind}_{code}" for code in pair.species for kind in ("access", *STAGES)]
    others = [*NETWORK, "gnis_name", "gradient", "channel_width", "mad_m3s", *natural_lists(pair, side)]
    rows = side.read("streams", wsg, [*_FOR_HABITAT, *codes, *([] if habitat_only else others)]).sort(*EXTENT)
    rows = rows.assign(
        **{name: np.nan_to_num(rows[name]).astype(np.int64) if name in columns else 0 for name in codes},
        watershed_group_code=wsg,
        wscode_ltree=rows.wscode,
        localcode_ltree=rows.localcode,
    )
    return with_side_channels(pair, side, wsg, rows)


def with_side_channels(pair: Pair, side: Edition, wsg: str, places: Table) -> Table:
    """Places in a group, with the side channels' barriers that they lie behind added to their lists."""

    def described(ids: list[str]) -> Table:
        barriers = concat(*(read_barriers(side, each) for each in [wsg, *pair.below(wsg)]))
        return barriers.take(is_in(barriers.id, ids))

    if not len(places) or not side.columns("barriers"):
        return places
    return pair.start_points(side).listed_among(places, described)


def natural_lists(pair: Pair, side: Edition) -> list[str]:
    """The columns that list natural barriers, for every species: each kind cuts the streams of all."""
    names = {pair.access_list(side, code) for code in pair.rules.species}
    return sorted(names.intersection(side.columns("streams")))


def planned(pair: Pair, side: Edition, wsg: str, segments: Table) -> Table:
    """The segments with the habitat that a plan counts."""
    presence, counts_all = {wsg: pair.presence(side, wsg)}, pair.basis(side).counts_all_habitat
    return reaches.only_reachable(segments, pair.species, presence, counts_all_habitat=counts_all)


@dataclass(frozen=True)
class Half:
    """One side of the stretches."""

    edition: Edition
    wsg: str
    segments: Table
    counted: Table  # the segments as a plan counts them
    segment: Index  # of each stretch, or -1
    lengths: Column  # of each stretch, by its measures

    @cached_property
    def exists(self) -> Mask:
        return self.segment >= 0

    @cached_property
    def rows(self) -> Table:
        """Each stretch's segment, or nulls."""
        return self.segments.take_or_null(self.segment)

    @cached_property
    def km(self) -> Column:
        """Each stretch's share of its segment's length, so that they add up to just what the segments do."""
        segment, lengths = self.segment[self.exists], self.lengths[self.exists]
        share = lengths / np.bincount(segment, lengths, len(self.segments))[segment]
        km = np.zeros(len(self.segment))
        km[self.exists] = share * self.segments.length_metre[segment] / 1000
        return km

    def codes(self, name: str) -> Column:
        return np.append(self.segments[name], 0)[self.segment]

    def segment_flags(self, code: str) -> Mask:
        """For each segment, whether it counts for the species in each of MEASURES."""
        is_habitat = reaches.habitat_km(self.counted, [code], "either") > 0
        is_open = ~self.segments[BARRIERS_BELOW].astype(bool)
        counts = [self.segments[f"{kind}_{code}"] > 0 for kind in ("access", *STAGES)]
        return np.column_stack([*counts, is_habitat & is_open])

    def flags(self, code: str) -> Mask:
        return np.vstack([self.segment_flags(code), np.zeros(len(MEASURES), dtype=bool)])[self.segment]

    def total_km(self, code: str) -> Column:
        return self.segments.length_metre @ self.segment_flags(code) / 1000

    def has_modelled_spawning(self, code: str) -> bool:
        return bool(np.isin(self.segments[f"spawning_{code}"], (1, 2)).any())

    def listed(self, column: str, stretch: int) -> list[str]:
        """The ids in one of a stretch's lists, the nearest first."""
        text = self.rows[column][stretch] if column in self.rows.columns else None
        return text.split(";") if text else []

    @cached_property
    def shapes(self) -> Column:
        """Each segment's line. It is read only if something has changed."""
        if "geom" not in self.edition.columns("streams"):
            return objects([None] * len(self.segments))
        lines = self.edition.read("streams", self.wsg, [*EXTENT, "geom"]).sort(*EXTENT)
        return shapely.force_2d(shapely.from_wkb(lines.geom))


class Stretches:
    """`line`, `start` and `end` place each stretch, in metres. They run in order up each line."""

    def __init__(self, pair: Pair, wsg: str) -> None:
        self.pair, self.wsg = pair, wsg
        sides = [(side, read_segments(pair, side, wsg)) for side in (pair.before, pair.after)]
        pieces: list[Any] = list(overlay(*(_numbered(segments) for _, segments in sides)))
        self.line = np.array([piece[0] for piece in pieces], dtype=np.int64)
        self.start, self.end = (np.array([piece[end] for piece in pieces], dtype=float) for end in (1, 2))
        self.before, self.after = (
            Half(
                side,
                wsg,
                segments,
                planned(pair, side, wsg, segments),
                np.array([(piece[column] or (-1,))[0] for piece in pieces], dtype=np.int64),
                self.end - self.start,
            )
            for column, (side, segments) in enumerate(sides, 3)
        )

    def __len__(self) -> int:
        return len(self.line)

    def differ(self, name: str) -> Mask:
        """The stretches on both sides whose value of a column is not the same."""
        if not all(name in half.segments.columns for half in (self.before, self.after)):
            return np.zeros(len(self), dtype=bool)
        before, after = self.before.rows[name], self.after.rows[name]
        if object in (before.dtype, after.dtype):
            differ = coalesce(before, "") != coalesce(after, "")
        else:
            differ = ~np.isclose(before, after, rtol=0, atol=1e-6, equal_nan=True)
        return differ & self.before.exists & self.after.exists

    @cached_property
    def network_differs(self) -> Mask:
        return np.any([self.differ(name) for name in NETWORK], axis=0)

    @cached_property
    def is_recut(self) -> Mask:
        """The stretches whose segment has other ends on the other side."""
        apart = [np.abs(self.before.rows[name] - self.after.rows[name]) for name in EXTENT[1:]]
        return np.any(np.array(apart) > ROUNDING_M, axis=0)

    def known_differs(self, code: str) -> Mask:
        """The stretches of which biologists have said something else, for a species."""
        columns = [f"{stage}_{code}" for stage in STAGES]
        return np.any(
            [_known(self.before.codes(name)) != _known(self.after.codes(name)) for name in columns], axis=0
        )

    @cached_property
    def known_habitat_changes(self) -> dict[int, list[str]]:
        """The lines on which what is known differs, and the species that it differs for."""
        found: dict[int, list[str]] = {}
        for code in self.pair.species:
            for line in set(self.line[self.known_differs(code)].tolist()):
                found.setdefault(line, []).append(code)
        return found

    def either(self, name: str) -> Column:
        """A column of the later side, or of the earlier where the later has no segment."""
        before, after = (
            half.rows.columns.get(name, objects([None] * len(self))) for half in (self.before, self.after)
        )
        return np.where(self.after.exists, after, before)

    @cached_property
    def places(self) -> Table:
        """Where each stretch begins, for the relations of fishway.network."""
        codes = {name: self.either(name) for name in ("wscode_ltree", "localcode_ltree")}
        return Table(blue_line_key=self.line, downstream_route_measure=self.start, **codes)

    def segment_shapes(self, rows: Index) -> Column:
        """The line of the whole segment that each of these stretches is part of."""
        shapes = objects([None] * len(rows))
        for half in (self.after, self.before):
            if (wanted := is_null(shapes) & half.exists[rows]).any():
                shapes[wanted] = half.shapes[half.segment[rows[wanted]]]
        return shapes

    def shapes(self, rows: Index) -> Column:
        """The lines of these stretches themselves."""
        from shapely.ops import substring

        shapes = self.segment_shapes(rows)
        low, high = (self.either(name)[rows].astype(float) for name in EXTENT[1:])
        first, last = (self.start[rows] - low) / (high - low), (self.end[rows] - low) / (high - low)
        for row in np.flatnonzero((last - first < 0.999) & ~is_null(shapes)):
            shapes[row] = substring(shapes[row], first[row], last[row], normalized=True)
        return shapes


def _known(codes: Column) -> Column:
    """What a habitat code says is known: 1 habitat, -1 not habitat, -4 mined, or 0 nothing."""
    return np.select([codes > 1, codes == -1, np.isin(codes, (-4, -5))], [1, -1, -4], 0)


def _numbered(segments: Table) -> list[Any]:
    extents = zip(*(segments[name].tolist() for name in EXTENT), strict=True)
    return [(*extent, (number,)) for number, extent in enumerate(extents)]
