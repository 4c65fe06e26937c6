"""What a repair plan chooses from: barriers with costs, and the habitat between them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fishway.errors import UsageError, did_you_mean
from fishway.plan.tree import Tree
from fishway.table import Column, Mask, is_in


@dataclass(frozen=True)
class Problem:
    """A target is something that has habitat: usually a species."""

    tree: Tree
    ids: Column
    cost: Column  # NaN: cannot be repaired
    passability: Column  # barrier × target
    habitat: Column  # fragment × target
    weights: Mapping[str, float]  # by target
    forced_in: tuple[str, ...] = ()

    @property
    def weighted_habitat(self) -> Column:
        return self.habitat * np.array(list(self.weights.values()))

    def reached(self, repaired: Mask) -> Column:
        """Each target's habitat, counted by the share of its fish that reach it."""
        share = self.tree.reachable(np.where(repaired[:, None], 1, self.passability))
        return (share * self.habitat).sum(axis=0)

    def value(self, repaired: Mask) -> float:
        return float(self.reached(repaired) @ np.array(list(self.weights.values())))

    def at_stake(self, repaired: Mask) -> Column:
        """For each barrier and target, the weighted habitat that hangs on whether it passes all fish or none."""
        tree, passability = self.tree, np.where(repaired[:, None], 1, self.passability)
        arriving = tree.reachable(passability)[tree.parent[1:]]
        stake = np.zeros(self.passability.shape)
        np.add.at(stake, tree.barrier[1:], arriving * tree.upstream(self.weighted_habitat, passability)[1:])
        return stake

    def owed_to(self, repaired: Mask) -> Column:
        """For each barrier, the habitat that a plan would lose by not repairing it. It is 0 if the plan does not."""
        return (self.at_stake(repaired) * (1 - self.passability)).sum(axis=1) * repaired

    def least_useful_budget(self) -> float | None:
        """The cost of the cheapest repairs that open any habitat, or None if none that can be bought do."""
        tree, least = self.tree, np.inf
        price = np.where(np.isnan(self.cost), np.inf, self.cost)
        for passability, habitat in zip(self.passability.T, self.weighted_habitat.T, strict=True):
            # The way to a fragment is dearer by each barrier that stops every fish.
            way_in, cheapest_below = np.zeros(len(tree)), np.full(len(tree), np.inf)
            for fragment in range(1, len(tree)):
                parent, barrier = tree.parent[fragment], tree.barrier[fragment]
                way_in[fragment] = way_in[parent] + (price[barrier] if passability[barrier] == 0 else 0)
                cheapest_below[fragment] = min(
                    cheapest_below[parent], price[barrier] if passability[barrier] < 1 else np.inf
                )
            is_shut_off = tree.reachable(passability) == 0
            least = np.where(is_shut_off, way_in, cheapest_below)[habitat > 0].min(initial=least)
        return None if np.isinf(least) else float(least)

    def mask(self, ids: Iterable[str]) -> Mask:
        return is_in(self.ids, ids)

    def weighted(self, weights: Mapping[str, float]) -> "Problem":
        """Targets that are not named keep their weights."""
        if unknown := sorted(weights.keys() - self.weights.keys()):
            raise UsageError(
                f"There is no {unknown[0]} to weight. The choices are: {', '.join(self.weights)}."
            )
        return replace(self, weights={**self.weights, **weights})

    def forcing(self, forced_in: Collection[str] = (), forced_out: Collection[str] = ()) -> "Problem":
        """The same problem, with barriers that every plan repairs and barriers that none may."""
        known = set(self.ids)
        for barrier in (*forced_in, *forced_out):
            if barrier not in known:
                raise UsageError(f"{barrier} is not one of these barriers.{did_you_mean(barrier, known)}")
        if both := sorted(set(forced_in) & set(forced_out)):
            raise UsageError(f"{', '.join(both)} cannot be forced both in and out.")
        if unpriced := list(self.ids[self.mask(forced_in) & np.isnan(self.cost)]):
            raise UsageError(f"{', '.join(unpriced)} cannot be forced in without a cost.")
        return replace(
            self,
            cost=np.where(self.mask(forced_out), np.nan, self.cost),
            forced_in=(*self.forced_in, *forced_in),
        )


def spendable(budget: float) -> float:
    """Costs of 0.1 and 0.2 fit a budget of 0.3, although their floating-point sum does not."""
    return budget * (1 + 1e-12)
