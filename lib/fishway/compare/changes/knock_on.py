"""Habitat that changed because other stream did: rearing needs spawning, and some spawning needs a lake."""

from collections import defaultdict

import numpy as np
import shapely

from fishway.compare.changes.reasons import UNEXPLAINED, Reason
from fishway.compare.changes.stretches import STAGES, Stretches
from fishway.network.codes import positions
from fishway.network.proximity import clusters
from fishway.network.relations import above_confluence, downstream, upstream
from fishway.table import Column, Index, Mask, first_rows, is_null, marked, objects

# How a change reaches a patch of habitat, the most direct first.
_TOUCHES_AND_CHANGED, _ALONG_THE_RIVER, _TOUCHES, _ON_THE_WAY_DOWN, _UNRELATED = range(5)


def knock_on(stretches: Stretches, code: str, unexplained: Mask, seeds: Column) -> Column:
    """For each of the `unexplained` stretches, the reason of the nearest seed that can reach it, or None.

    Args:
        code: The species.
        seeds: The reason for each stretch at which something that the rules read has changed, or None.
    """
    rules = stretches.pair.rules
    before, after = (
        {stage: half.codes(f"{stage}_{code}") for stage in STAGES}
        for half in (stretches.before, stretches.after)
    )
    for stage in set(STAGES) - set(rules.species[code].linked_stages):
        unexplained = unexplained & ((before[stage] > 0) == (after[stage] > 0))
    by_reason: dict[Reason, list[int]] = defaultdict(list)
    for row in np.flatnonzero(~is_null(seeds)).tolist():
        by_reason[seeds[row]].append(row)
    by_reason.pop(UNEXPLAINED, None)
    found = objects([None] * len(stretches))
    if not by_reason or not unexplained.any():
        return found

    has_changed = (before["spawning"] != after["spawning"]) | (before["rearing"] != after["rearing"])
    is_near_lakes = "spawning" in rules.species[code].linked_stages
    supports = has_changed if is_near_lakes else before["spawning"] != after["spawning"]
    # What is known of a stretch hides whether the rules make it habitat, so it may be part of a patch too.
    is_known = np.any([(codes != 0) & (codes != 1) for codes in after.values()], axis=0) & is_null(seeds)
    patches = _Patches(
        stretches, unexplained, unexplained | is_known, ~is_null(seeds), is_near_lakes=is_near_lakes
    )

    best = np.full((len(patches.lowest), 2), np.inf)
    chosen = objects([None] * len(best))
    for reason, rows in by_reason.items():
        ties, distance = patches.ties(marked(len(stretches), np.array(rows)), has_changed, supports)
        is_better = (ties < _UNRELATED) & (
            (ties < best[:, 0]) | ((ties == best[:, 0]) & (distance < best[:, 1]))
        )
        best[is_better], chosen[is_better] = np.column_stack([ties, distance])[is_better], reason
    found[unexplained] = chosen[patches.patch[unexplained]]
    return found


class _Patches:
    """Stretches that touch one another, as the model's clusters do."""

    def __init__(
        self, stretches: Stretches, unexplained: Mask, members: Mask, is_seed: Mask, *, is_near_lakes: bool
    ) -> None:
        self.rules, self.is_near_lakes = stretches.pair.rules, is_near_lakes
        rows = np.flatnonzero(members | is_seed)
        self.shapes = objects([None] * len(stretches))
        self.shapes[rows] = stretches.shapes(rows)
        own = np.flatnonzero(members)
        this, that = shapely.STRtree(self.shapes[rows]).query(
            self.shapes[own], "dwithin", self.rules.cluster_m
        )
        self.member, self.neighbour = own[this], rows[that]
        label = clusters(members, self.member, self.neighbour)

        (self.places,) = positions(stretches.places)
        order = self.places.upward_order()
        order = order[members[order] & np.isin(label[order], label[unexplained])]
        self.lowest: Index = order[first_rows(label[order])]
        number = np.full(len(stretches), -1)
        number[label[self.lowest]] = np.arange(len(self.lowest))
        self.patch: Index = number[label]
        self.feet = self.places[self.lowest]
        self.above, self.below = upstream(self.feet, self.places), downstream(self.feet, self.places)

    def ties(self, seeds: Mask, has_changed: Mask, supports: Mask) -> tuple[Column, Column]:
        """How each patch is tied to these seeds, and how many metres lie between them."""
        _, distance = shapely.STRtree(self.shapes[seeds]).query_nearest(
            self.shapes[self.lowest], return_distance=True, all_matches=False
        )
        distance = distance if len(distance) == len(self.lowest) else np.zeros(len(self.lowest))
        strong = seeds & supports
        is_along = self.above.any(strong) | self.below.any(strong)
        if strong.any():
            is_along |= above_confluence(self.feet, self.places[strong]) & self._at_a_mouth
        # A steep place ends the trace down from a patch to spawning, or down from a lake to a patch.
        is_on_the_way = self.below.any(seeds) | (self.above.any(seeds) & self.is_near_lakes)
        is_on_the_way &= distance <= self.rules.gap_m
        ties = [self._touch(seeds & has_changed), is_along, self._touch(seeds), is_on_the_way]
        return np.select(ties, range(_UNRELATED), _UNRELATED), distance

    @property
    def _at_a_mouth(self) -> Mask:
        return self.feet.measure < self.rules.confluence_m

    def _touch(self, seeds: Mask) -> Mask:
        patches = self.patch[self.member[seeds[self.neighbour]]]
        return marked(len(self.lowest), patches[patches >= 0])
