"""A network cut at its barriers into fragments, and the measures of how well they are connected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fishway.table import Column, Index


@dataclass(frozen=True)
class Tree:
    """Fragment 0 is the outlet. Every other starts at a barrier, and comes after the fragment below it.

    Barriers are numbered from 0, and each starts at least one fragment.
    """

    parent: Index
    barrier: Index

    def __len__(self) -> int:
        return len(self.parent)

    def reachable(self, passability: Column) -> Column:
        """The share of fish from the outlet that reach each fragment, given a row for each barrier."""
        share = np.ones((len(self), *passability.shape[1:]))
        for fragment in range(1, len(self)):
            share[fragment] = share[self.parent[fragment]] * passability[self.barrier[fragment]]
        return share

    def upstream(self, values: Column, passability: Column | None = None) -> Column:
        """Each fragment's value plus those above it, discounted by the barriers between if given."""
        total = values.astype(float)
        for fragment in range(len(self) - 1, 0, -1):
            share = 1 if passability is None else passability[self.barrier[fragment]]
            total[self.parent[fragment]] += share * total[fragment]
        return total

    def depths(self) -> Index:
        """How many barriers lie below each fragment."""
        depth = np.zeros(len(self), dtype=np.int64)
        for fragment in range(1, len(self)):
            depth[fragment] = depth[self.parent[fragment]] + 1
        return depth

    def main_fragments(self, habitat: Column) -> Index:
        """For each barrier, the fragment where it holds back the most habitat."""
        largest_first = 1 + np.argsort(-self.upstream(habitat)[1:], kind="stable")
        return largest_first[np.unique(self.barrier[largest_first], return_index=True)[1]]


def tree_of(paths: Iterable[Sequence[int]]) -> tuple[Tree, Index]:
    """The tree of these lists of barriers, each from the outlet up, and the fragment that ends each.

    The Atlas is not quite a tree: a side channel can lie above some of a river's barriers and not others.
    A barrier then starts more than one fragment, so that each is behind exactly the barriers listed.
    """
    fragments: dict[tuple[int, int], int] = {(-1, -1): 0}
    ends = []
    for path in paths:
        fragment = 0
        for barrier in path:
            fragment = fragments.setdefault((fragment, barrier), len(fragments))
        ends.append(fragment)
    parent, barrier_of = np.array(list(fragments)).T
    return Tree(parent, barrier_of), np.array(ends, dtype=np.int64)


def dci_diadromous(tree: Tree, length: Column, passability: Column) -> float:
    """The chance, in 100, that a fish from the outlet can reach a point picked at random."""
    return float(100 * tree.reachable(passability) @ length / length.sum())


def dci_potamodromous(
    tree: Tree, length: Column, passability: Column, at_outlets: Column | None = None
) -> float:
    """The chance, in 100, that a fish can move between two points picked at random.

    For several separate rivers, `at_outlets` gives the length that a fish can reach from the mouth of each.
    """
    within_reach = tree.upstream(length, passability)
    from_outlets = within_reach[:1] if at_outlets is None else at_outlets
    seen_from_below = passability[tree.barrier[1:]] * within_reach[1:]
    pairs = (from_outlets**2).sum() + (within_reach[1:] ** 2).sum() - (seen_from_below**2).sum()
    return float(100 * pairs / length.sum() ** 2)
