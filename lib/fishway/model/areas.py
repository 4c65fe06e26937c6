"""The area of the lakes and wetlands above each crossing."""

from collections import defaultdict

import numpy as np

from fishway.model.group import Group
from fishway.model.segments import LAKES, WETLANDS
from fishway.network.ranges import Relation
from fishway.table import Column, Index, Mask, Table, is_in, is_null, lookup

# Areas are summed as whole numbers, so that they are the same in any order.
_UNITS_PER_HA = 10**9


class Areas:
    """Whole waterbodies above each crossing. One that spans groups is listed apart, to be counted once."""

    def __init__(self, above: Relation, streams: Table, waterbodies: Table, crossing_count: int) -> None:
        self.above, self.sums = above, dict[str, Column]()
        self.shared: list[dict[str, dict[str, float]]] = [defaultdict(dict) for _ in range(crossing_count)]
        polygons = waterbodies.take(~is_null(waterbodies.mapped_ha)).distinct(
            "waterbody_key", "polygon_type", "mapped_ha"
        )
        self.keys, key = np.unique(polygons.waterbody_key, return_inverse=True)
        area = np.rint(polygons.mapped_ha * _UNITS_PER_HA)
        self.area = {
            name: np.bincount(key, area * is_in(polygons.polygon_type, kinds), len(self.keys)).astype(
                np.int64
            )
            for name, kinds in (("lakes", LAKES), ("wetlands", WETLANDS))
        }
        self.is_shared = is_in(self.keys, polygons.waterbody_key[polygons.is_shared])
        self.waterbody = lookup(streams.waterbody_key, self.keys)

    def add_reachable(self, reachable: dict[str, Mask]) -> None:
        """A waterbody counts once for each model that can reach some of it."""
        for prefix, mask in reachable.items():
            self._add(mask.astype(np.int64), _of_both_kinds({prefix: mask}))

    def add_by_set_of_models(self, reachable: dict[str, Mask]) -> None:
        """As in bcfishpass, a waterbody counts once for each different set of models that reach some of it."""
        models = sum(mask.astype(np.int64) << bit for bit, mask in enumerate(reachable.values()))
        self._add(np.asarray(models), _of_both_kinds(reachable))

    def add_rearing(self, group: Group, streams_habitat: Table) -> None:
        """For each species that rears in lakes or wetlands, those that hold some of its rearing."""
        for code, species in group.cfg.species.items():
            if species.rearing and species.rearing.area_of:
                rears = streams_habitat[f"rearing_{code}"] > 0
                self._add(rears.astype(np.int64), {f"{code}_rearing_ha": (species.rearing.area_of, rears)})

    def _add(self, variant: Index, wanted: dict[str, tuple[str, Mask]]) -> None:
        rows = np.flatnonzero(self.waterbody >= 0)
        _, first, which = np.unique(
            self.waterbody[rows] << 20 | variant[rows], return_index=True, return_inverse=True
        )
        example, item = rows[first], np.full(len(variant), -1)
        item[rows] = which
        waterbody = self.waterbody[example]
        weights = {name: self.area[kind][waterbody] * mask[example] for name, (kind, mask) in wanted.items()}
        is_shared = np.append(self.is_shared[waterbody], False)[item]
        totals = self.above.distinct_totals(np.where(is_shared, -1, item), list(weights.values()))
        self.sums |= {name: total / _UNITS_PER_HA for name, total in zip(weights, totals, strict=True)}
        crossing, segment = self.above.among(is_shared).pairs()
        for row, each in set(zip(crossing.tolist(), item[segment].tolist(), strict=True)):
            label = f"{int(self.keys[waterbody[each]])}/{variant[example[each]]}"
            self.shared[row][label] |= {
                name: area[each] / _UNITS_PER_HA for name, area in weights.items() if area[each]
            }


def _of_both_kinds(reachable: dict[str, Mask]) -> dict[str, tuple[str, Mask]]:
    return {
        f"{prefix}_{suffix}_ha": (kind, mask)
        for prefix, mask in reachable.items()
        for suffix, kind in (("lakereservoir", "lakes"), ("wetland", "wetlands"))
    }
