"""What is downstream and upstream of what, by the Freshwater Atlas's codes (docs/method.md, "Relations").

Both relations join an upper position to lower ones. Sorted well, the lower ones form a few ranges:

- By code. Lower positions are put in blocks of one watershed code and one length of local code. In each
  block whose watershed code begins the upper one's, the related ones are those under some local code.
- On the upper position's own blue line the clauses differ, and measure counts too. There the lower
  positions are put in stretches along which measure and local code both rise, and a range is added or
  taken away to correct what the blocks gave.
"""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from fishway.network.codes import NULL, Positions
from fishway.network.ranges import Relation
from fishway.table import Column, Index, Mask, expand, first_rows, matching_pairs, sort_order, starts_run

_RANKS = 2**32  # more than there can be of codes or of measures


def downstream(
    points: Positions, others: Positions, tolerance: float = 0.001, *, inclusive: bool = False
) -> Relation:
    """For each point, the others that are downstream of it."""
    return _relate(points, others, _Down(tolerance, inclusive))


def upstream(
    points: Positions, others: Positions, tolerance: float = 0.001, *, inclusive: bool = False
) -> Relation:
    """For each point, the others that are upstream of it. With malformed codes this is not the converse."""
    return _relate(others, points, _Up(tolerance, inclusive)).reversed()


@dataclass(frozen=True)
class _Down:
    tolerance: float
    inclusive: bool

    def localcode_limit(self, upper: Positions, lower: Positions, same_line: bool) -> Index:
        """A position in `lower`'s block is related when its local code is under this limit."""
        book = upper.book
        same_stream = upper.wscode == lower.wscode
        limit = book.cut(upper.localcode, book.depth[lower.localcode])  # D2
        limit = np.where(~same_stream & (lower.localcode == lower.wscode), len(book), limit)  # D3
        return limit if same_line else np.where(same_stream, upper.localcode, limit)  # D4

    def measure_counts(self, upper: Positions, lower: Positions) -> Mask:
        return np.ones(len(upper), dtype=bool)

    def is_clear_below(self, upper: Column, lower: Column) -> Mask:
        return lower <= upper - self.tolerance  # D1


class _Up(_Down):
    def localcode_limit(self, upper: Positions, lower: Positions, same_line: bool) -> Index:
        book = upper.book
        same_stream = upper.wscode == lower.wscode
        limit = book.cut(upper.wscode, book.depth[lower.localcode])  # U3
        limit = np.where(same_stream, np.maximum(limit, upper.localcode), limit)  # U4
        past_a_confluence = ~same_stream | ((upper.localcode != NULL) & (upper.localcode != lower.wscode))
        from_the_mouth = np.where(past_a_confluence & (not same_line), len(book), NULL)  # U2
        return np.where(lower.localcode == lower.wscode, from_the_mouth, limit)

    def measure_counts(self, upper: Positions, lower: Positions) -> Mask:
        return upper.book.is_prefix(lower.wscode, upper.wscode) & (lower.localcode != NULL)

    def is_clear_below(self, upper: Column, lower: Column) -> Mask:
        return upper >= lower + self.tolerance  # U1


class _Runs:
    """Lower positions in sorted runs, along each of which local codes rise."""

    def __init__(self, lower: Positions, order: Index, is_first: Mask) -> None:
        self.order = order
        self.start = np.flatnonzero(is_first)
        self.head = lower[order[self.start]]
        self._run = np.cumsum(is_first) - 1
        self.by_localcode = self.keyed(lower.localcode)

    def keyed(self, rank: Index) -> Index:
        """One rising number for each position, from its run and a rank that rises along each run."""
        return self._run * _RANKS + rank[self.order]

    @staticmethod
    def stop(keys: Index, run: Index, limit: Index) -> Index:
        """Where, in each run, the ranks under `limit` end."""
        return np.searchsorted(keys, run * _RANKS + np.maximum(limit, NULL))


class _Sorted:
    """Positions in their blocks and stretches, ready to be the lower side of any relation."""

    def __init__(self, lower: Positions) -> None:
        kind = np.where(lower.localcode == lower.wscode, -1, lower.book.depth[lower.localcode])
        has_codes = (lower.localcode != NULL) & (lower.wscode != NULL)
        order = sort_order(lower.wscode, kind, lower.localcode)
        order = order[has_codes[order]]
        self.blocks = _Runs(lower, order, starts_run(lower.wscode[order], kind[order]))

        self.measures, measure_rank = np.unique(lower.measure, return_inverse=True)
        order = sort_order(lower.line, lower.wscode, kind, measure_rank, lower.localcode)
        is_first = starts_run(lower.line[order], lower.wscode[order], kind[order])
        is_first[1:] |= np.diff(lower.localcode[order]) < 0
        self.stretches = _Runs(lower, order, is_first)
        self.by_measure = self.stretches.keyed(measure_rank)


# The same positions are often related to several others, and sorting them is half the work.
_sorted: WeakKeyDictionary[Positions, _Sorted] = WeakKeyDictionary()


def _relate(upper: Positions, lower: Positions, rule: _Down) -> Relation:
    if lower not in _sorted:
        _sorted[lower] = _Sorted(lower)
    book, ready = upper.book, _sorted[lower]
    blocks, stretches = ready.blocks, ready.stretches

    by_code, block = _blocks_on_the_way_down(upper, blocks.head)
    limit = rule.localcode_limit(upper[by_code], blocks.head[block], same_line=False)
    block_stop = blocks.stop(blocks.by_localcode, block, limit)

    by_line, stretch = matching_pairs(upper.line, stretches.head.line)
    above, head = upper[by_line], stretches.head[stretch]
    codes_count = book.is_prefix(head.wscode, above.wscode) & (head.localcode != NULL)
    given, due = (
        stretches.stop(
            stretches.by_localcode,
            stretch,
            np.where(codes_count, rule.localcode_limit(above, head, same_line), NULL),
        )
        for same_line in (False, True)
    )
    limit = np.where(rule.measure_counts(above, head), _count_below(ready.measures, above.measure, rule), 0)
    due = np.maximum(due, stretches.stop(ready.by_measure, stretch, limit))

    offset = len(blocks.order)
    start = np.concatenate([blocks.start[block], offset + np.minimum(given, due)])
    stop = np.concatenate([block_stop, offset + np.maximum(given, due)])
    keep = stop > start
    return Relation(
        upper_count=len(upper),
        lower_count=len(lower),
        lower_at=np.concatenate([blocks.order, stretches.order]),
        upper=np.concatenate([by_code, by_line])[keep],
        start=start[keep],
        stop=stop[keep],
        subtracts=np.concatenate([np.zeros(len(block), dtype=bool), due < given])[keep],
    )


def _blocks_on_the_way_down(upper: Positions, heads: Positions) -> tuple[Index, Index]:
    """Every (upper position, block) where the block's watershed code begins the position's."""
    book = upper.book
    first_block = np.searchsorted(heads.wscode, np.arange(len(book) + 1))
    has_blocks = np.diff(first_block) > 0
    depths = np.arange(book.prefixes.shape[1])
    # Worked out for each code or for each position, whichever are fewer.
    codes, which = (upper.wscode, slice(None)) if len(upper) < len(book) else (slice(None), upper.wscode)
    on_the_way = has_blocks[book.prefixes[codes]] & (depths <= book.depth[codes][:, None])
    rows, depth = np.nonzero(on_the_way[which])
    prefix = book.cut(upper.wscode[rows], depth)
    which, block = expand(first_block[prefix], first_block[prefix + 1])
    return rows[which], block


def _count_below(measures: Column, upper: Column, rule: _Down) -> Index:
    """How many of the sorted measures pass the measure clause, to the last bit of floating point."""
    tolerance = rule.tolerance
    passes: Callable[[Column, Column], Mask] = rule.is_clear_below
    if rule.inclusive:
        passes = lambda upper, lower: lower - upper <= tolerance  # noqa: E731
    count = np.searchsorted(measures, upper + (tolerance if rule.inclusive else -tolerance) - 1e-6)
    padded = np.append(measures, np.inf)
    while (one_more := passes(upper, padded[count])).any():
        count += one_more
    return count


def above_confluence(tributaries: Positions, others: Positions) -> Mask:
    """For each position, whether any other lies on its parent stream's network above its own mouth."""
    book = others.book
    # For each stream, the highest tributary code that some other position is above, or level with.
    highest = np.full(len(book), NULL)
    np.maximum.at(highest, others.wscode, others.localcode)
    for depth in range(book.prefixes.shape[1] - 1):
        stream, branch = book.prefixes[others.wscode, depth], book.prefixes[others.wscode, depth + 1]
        counts = book.is_prefix(stream, others.localcode) & (branch != stream)
        np.maximum.at(highest, stream[counts], np.minimum(branch, others.localcode)[counts] - 1)
    return highest[book.parent[tributaries.wscode]] >= tributaries.wscode


def furthest_upstream(others: Positions, kind: Column, local: Positions) -> Index:
    """A few of `others` that stand for them all: of each kind, one is upstream of whatever any is in `local`."""
    book = others.book
    is_local = np.zeros(len(book), dtype=bool)
    is_local[local.wscode] = True
    prefixes = book.prefixes[others.wscode]
    joins = np.where(is_local[prefixes], prefixes, NULL).max(axis=1)
    line = np.where(np.isin(others.line, local.line), others.line, NULL)
    best = []
    for keys in ((others.wscode, others.localcode), (others.localcode, others.wscode), (others.measure,)):
        order = sort_order(*keys, others.measure, others.line)[::-1]
        order = order[(joins[order] != NULL) & ((line[order] != NULL) | (len(keys) > 1))]
        best.append(
            order[first_rows(kind[order], joins[order], line[order], (others.wscode == joins)[order])]
        )
    return np.unique(np.concatenate(best))
