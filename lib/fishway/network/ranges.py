"""A relation kept as ranges, and the counts, totals and lists that come from it without visiting each pair."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fishway.table import Column, Index, Mask, expand, first_rows, kinds_of, marked, matching_pairs, objects


@dataclass(frozen=True)
class Relation:
    """Which "others" each "point" is related to.

    Upper position `upper[i]` is related to the lower positions `lower_at[start[i]:stop[i]]`, unless a range
    that `subtracts` takes them away again.
    """

    upper_count: int
    lower_count: int
    lower_at: Index
    upper: Index
    start: Index
    stop: Index
    subtracts: Mask
    points_are_upper: bool = True

    def reversed(self) -> "Relation":
        """The same pairs, with points and others swapped."""
        return replace(self, points_are_upper=not self.points_are_upper)

    def count(self) -> Index:
        """For each point, how many others it has."""
        return self.total(np.ones(self._other_count, dtype=np.int64))

    def any(self, among: Mask | None = None) -> Mask:
        """For each point, whether it has any other; or any of those that `among` marks."""
        if among is not None and not among.any():
            return np.zeros(self._point_count, dtype=bool)
        return (self.count() if among is None else self.total(among.astype(np.int64))) > 0

    def total(self, weights: Index) -> Index:
        """For each point, the sum of its others' weights. Whole numbers make it the same in any order."""
        sign = self._sign
        if self.points_are_upper:
            running = np.concatenate([[0], np.cumsum(weights.take(self.lower_at))])
            return _sum_by(
                self.upper, sign * (running.take(self.stop) - running.take(self.start)), self.upper_count
            )
        added = sign * weights.take(self.upper)
        steps = _sum_by(self.start, added, len(self.lower_at) + 1)
        np.subtract.at(steps, self.stop, added)
        return _sum_by(self.lower_at, np.cumsum(steps[:-1]), self.lower_count)

    def lengths(self, length: Column, counted: list[Mask]) -> list[Column]:
        """For each mask, the summed length of each point's others in it, correct to the last bit or so.

        Cuts at whole metres put many sums within a hair of where they round one way or the other.
        """
        coarse = np.floor(length * 2**24)
        parts = coarse.astype(np.int64), ((length * 2**24 - coarse) * 2**32).astype(np.int64)
        # Others that relate to the same points and are in the same masks are added up first.
        example, cell = kinds_of(self._kinds_of_others[1], *_as_bits(counted))
        in_cells = [_sum_by(cell, part, len(example)) for part in parts]
        sums = self._totals_of(example, [part * mask[example] for mask in counted for part in in_cells])
        return [(whole + rest / 2**32) / 2**24 for whole, rest in zip(sums[::2], sums[1::2], strict=True)]

    def distinct_totals(self, item: Index, weights: list[Index]) -> list[Index]:
        """Like `total` for several weights, counting each item once for a point however many of its others share it.

        `item` is -1 for an other that has none, and `weights` go by item.
        """
        rows = np.flatnonzero(item >= 0)
        kind = self._kinds_of_others[1]
        rows = rows[first_rows(item[rows], kind[rows])]
        is_split = np.bincount(item[rows])[item[rows]] > 1
        whole, split = rows[~is_split], rows[is_split]
        results = self._totals_of(whole, [weight[item[whole]] for weight in weights])
        point, its_kind = self._by_kind.among(marked(self._by_kind._other_count, kind[split])).pairs()
        pair, other = matching_pairs(its_kind, kind[split])
        point, its_item = point[pair], item[split[other]]
        once = first_rows(point, its_item)
        for result, weight in zip(results, weights, strict=True):
            np.add.at(result, point[once], weight[its_item[once]])
        return results

    def _totals_of(self, others: Index, weights: list[Index]) -> list[Index]:
        """`total` for weights that are given for some others only."""
        example, kind = self._kinds_of_others
        kind, by_kind = kind[others], self._by_kind
        summed = [_sum_by(kind, weight, len(example)) for weight in weights]
        # Species that share an access model, or are absent, have the same weights.
        distinct = {weight.tobytes(): weight for weight in summed}
        totals = {key: by_kind.total(weight) for key, weight in distinct.items()}
        return [totals[weight.tobytes()].copy() for weight in summed]

    @cached_property
    def _kinds_of_others(self) -> tuple[Index, Index]:
        return self.reversed().alike()

    @cached_property
    def _by_kind(self) -> "Relation":
        """The relation of the points to the kinds of others, which are far fewer than the others."""
        example, kind = self._kinds_of_others
        few = self.among(marked(self._other_count, example))
        if self.points_are_upper:
            return replace(few, lower_at=kind[few.lower_at], lower_count=len(example))
        return replace(few, upper=kind[few.upper], upper_count=len(example))

    @cached_property
    def _sign(self) -> Index:
        return np.where(self.subtracts, -1, 1)

    def among(self, others: Mask) -> "Relation":
        """The pairs whose other is one of these. Row numbers stay as they were."""
        if not self.points_are_upper:
            return self._ranges(others[self.upper])
        kept = others[self.lower_at]
        place = np.concatenate([[0], np.cumsum(kept)])
        result = replace(self, lower_at=self.lower_at[kept], start=place[self.start], stop=place[self.stop])
        return result._ranges(result.stop > result.start)

    def of(self, points: Mask) -> "Relation":
        """The pairs whose point is one of these."""
        return self.reversed().among(points).reversed()

    def nearest(self, rank: Index, length: Column, distance: float) -> "Relation":
        """Drop far ends: keep at least each point's highest-ranked others that make up `distance`."""
        assert self.points_are_upper
        running = np.concatenate([[0], np.cumsum(length[self.lower_at])])
        enough = np.searchsorted(running, running[self.stop] - distance - 1, side="right") - 1
        can_cut = (enough > self.start) & ~marked(self.upper_count, self.upper[self.subtracts])[self.upper]
        start = self.start.copy()
        ranked = rank[self.lower_at]
        for first in np.unique(self.start[can_cut]):
            ranges = np.flatnonzero(can_cut & (self.start == first))
            run = ranked[first : self.stop[ranges].max()]
            lowest_needed = np.minimum.accumulate(run[::-1])[::-1][enough[ranges] - first]
            start[ranges] += np.searchsorted(np.maximum.accumulate(run), lowest_needed)
        return replace(self, start=start)

    def until(self, order: Index, stops: Mask) -> "Relation":
        """Keep each point's others, as they come in `order`, up to and including the first of `stops`."""
        example, kind = self.alike()
        point, other = self.of(marked(len(kind), example)).ordered_pairs(order)
        start, end = (np.searchsorted(point, example + side) for side in (0, 1))
        stop_places = np.append(np.flatnonzero(stops[other]), len(other))
        end = np.minimum(end, stop_places[np.searchsorted(stop_places, start)] + 1)
        points = np.arange(len(kind))
        return Relation(
            len(kind), len(stops), other, points, start[kind], end[kind], np.zeros(len(kind), bool)
        )

    def pairs(self) -> tuple[Index, Index]:
        """Every (point, other), in no particular order."""
        which, place = expand(self.start, self.stop)
        upper, lower = self.upper[which], self.lower_at[place]
        if self.subtracts.any():
            pair = upper * self.lower_count + lower
            keep = ~np.isin(pair, pair[self.subtracts[which]], kind="sort")
            upper, lower = upper[keep], lower[keep]
        return (upper, lower) if self.points_are_upper else (lower, upper)

    def ordered_pairs(self, order: Index) -> tuple[Index, Index]:
        """Every (point, other), by point, with each point's others as they come in `order`."""
        point, other = self.pairs()
        bits = len(order).bit_length()
        packed = np.sort((point << bits) | np.argsort(order)[other])
        return packed >> bits, order[packed & ((1 << bits) - 1)]

    def alike(self) -> tuple[Index, Index]:
        """Points with the same others are of one kind: an example of each kind, and each point's kind."""
        # Two different sets have the same sum of random 64-bit numbers once in 2**64 times.
        random = np.random.default_rng(0).bit_generator.random_raw(self._other_count).view(np.int64)
        return kinds_of(self.total(random))

    def lists(self, names: Column, order: Index) -> Column:
        """For each point, its others' names joined with ";". Points with the same list share one string."""
        example, kind = self.alike()
        point, other = self.of(marked(len(kind), example)).ordered_pairs(order)
        flat = names[other].tolist()
        bounds = zip(*(np.searchsorted(point, example + end).tolist() for end in (0, 1)), strict=True)
        return objects(";".join(flat[start:stop]) for start, stop in bounds)[kind]

    def labels(self, label: Column) -> Column:
        """For each point, the distinct labels of its others, sorted and joined with ";"."""
        return joined_labels(
            {name: self.any(label == name) for name in set(label.tolist())}, self._point_count
        )

    @property
    def _other_count(self) -> int:
        return self.lower_count if self.points_are_upper else self.upper_count

    @property
    def _point_count(self) -> int:
        return self.upper_count if self.points_are_upper else self.lower_count

    def _ranges(self, keep: Mask) -> "Relation":
        rows = np.flatnonzero(keep)
        kept = {name: getattr(self, name)[rows] for name in ("upper", "start", "stop", "subtracts")}
        return replace(self, **kept)


def joined_labels(flags: dict[str, Mask], length: int) -> Column:
    """For each row, the names whose flag is set, sorted and joined with ";"."""
    names = sorted(flags)
    bits = sum((flags[name].astype(np.int64) << bit for bit, name in enumerate(names)), np.zeros(length, int))
    sets, which = np.unique(bits, return_inverse=True)
    joined = (";".join(name for bit, name in enumerate(names) if set_ >> bit & 1) for set_ in sets.tolist())
    return objects(joined)[which]


def _as_bits(masks: list[Mask]) -> list[Index]:
    """A few columns of numbers that differ wherever any of the masks do."""
    columns = []
    for first in range(0, len(masks), 32):
        bits: Column = np.zeros(len(masks[0]), dtype=np.uint32)
        for mask in masks[first : first + 32]:
            bits = bits << 1 | mask
        columns.append(bits.astype(np.int64))
    return columns


def _sum_by(rows: Index, values: Index, length: int) -> Index:
    result = np.zeros(length, dtype=np.int64)
    np.add.at(result, rows, values)
    return result
