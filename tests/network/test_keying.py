"""Keys, codes, sums and flow on seeded random networks, against plain walks of the graph."""

import numpy as np
import pytest

from fishway.network import flow_graph
from fishway.network.codes import positions
from fishway.network.draping import falling_profile
from fishway.network.flow_direction import UNKNOWN, Evidence, find_flow
from fishway.network.keying import key_network
from fishway.network.relations import downstream, upstream

NO_OUTLETS = np.empty(0, dtype=int)


def random_network(seed, nodes=60, forks=14, outlets=3):
    """Each node drains to an earlier one, and some to a second, so arms split, cross and end elsewhere."""
    random = np.random.default_rng(seed)
    upper = np.concatenate([np.arange(outlets, nodes), random.integers(outlets, nodes, forks)])
    lower = np.maximum(upper - random.geometric(0.2, len(upper)), 0)
    shuffled = random.permutation(len(upper))
    upper, lower = np.unique([upper[shuffled], lower[shuffled]], return_inverse=True)[1].reshape(2, -1)
    return upper, lower, random.uniform(5, 900, len(upper)), random.random(len(upper)) < 0.15


def walk(line, below):
    while (line := below[line]) >= 0:
        yield line


def related(relation, count):
    """The pairs (a, b) that a relation holds for."""
    return {(a, b) for b in range(count) for a in np.flatnonzero(relation.any(np.arange(count) == b))}


@pytest.mark.parametrize("seed", range(25))
def test_upstream_and_downstream_on_the_codes_are_a_walk_along_the_main_flow(seed):
    upper, lower, length, is_minor = random_network(seed)
    keyed = key_network(upper, lower, length, is_minor, group_lines=12)
    count = len(upper)
    for line, below in enumerate(keyed.below):
        leaving = np.flatnonzero(upper == lower[line])
        assert below in leaving if len(leaving) else below == -1
        assert below == -1 or not is_minor[below] or is_minor[leaving].all()
    walked = {(line, lower_line) for line in range(count) for lower_line in walk(line, keyed.below)}
    (places,) = positions(keyed)
    assert related(downstream(places, places), count) == walked
    assert related(upstream(places, places), count) == {(b, a) for a, b in walked}
    assert np.array_equal(keyed.is_side_channel, keyed.blue_line_key != keyed.watershed_key)
    assert 1 < len(set(keyed.watershed_group_code)) < count / 5


@pytest.mark.parametrize("seed", range(25))
def test_totals_count_each_line_above_once(seed):
    upper, lower, length, _ = random_network(seed, forks=2 * seed)
    order = flow_graph.flow_order(upper, lower)
    above = {}
    for line in order:
        above[line] = {line}.union(*(above[each] for each in np.flatnonzero(lower == upper[line])))
    (totals,) = flow_graph.upstream_totals(upper, lower, order, [length])
    assert totals == pytest.approx([length[list(above[line])].sum() for line in range(len(upper))])


def test_a_long_river_with_thousands_of_tributaries_has_short_codes_in_order():
    stem = np.arange(12_000)
    upper, lower = np.concatenate([stem + 1, stem + 12_001]), np.concatenate([stem, stem + 1])
    # The tributaries are the longer, which must not make each one the main stem.
    length = np.concatenate([np.full(12_000, 100.0), np.full(12_000, 5e6)])
    keyed = key_network(upper, lower, length, np.zeros(24_000, dtype=bool), group_lines=5000)
    assert max(code.count(".") for code in keyed.localcode_ltree) == 1
    assert list(keyed.localcode_ltree[stem]) == sorted(set(keyed.localcode_ltree[stem]))
    assert np.unique(keyed.watershed_group_code, return_counts=True)[1].max() <= 10_000


@pytest.mark.parametrize("seed", range(20))
def test_lines_drawn_either_way_flow_to_the_outlet_or_downhill(seed):
    upper, lower, length, _ = random_network(seed, forks=8, outlets=1)
    is_flipped = np.random.default_rng(seed).random(len(upper)) < 0.5
    first, last = np.where(is_flipped, lower, upper), np.where(is_flipped, upper, lower)
    unknown, heights = np.full(len(upper), UNKNOWN), np.arange(upper.max() + 1.0)

    downhill = find_flow(first, last, length, Evidence(unknown, NO_OUTLETS, heights))
    assert np.array_equal(downhill.upper, upper)
    to_outlet = find_flow(first, last, length, Evidence(unknown, np.array([0]), heights * np.nan))
    assert np.flatnonzero(flow_graph.sinks(to_outlet.upper, to_outlet.lower)).tolist() == [0]
    as_drawn = find_flow(first, last, length, Evidence(unknown, NO_OUTLETS, heights * np.nan))
    for flow in (to_outlet, as_drawn):
        assert len(flow_graph.flow_order(flow.upper, flow.lower)) == len(upper)


def test_a_draped_profile_is_the_mean_of_filling_up_and_carving_down():
    # One line from node 1 to 0, and above it two more; each has its vertices from the foot up.
    upper, lower, offsets = np.array([1, 2, 3]), np.array([0, 1, 1]), np.array([0, 3, 6, 8])
    heights = np.array([10, 16, 12, 12, 11, 20, 12, 30.0])
    profile = falling_profile(heights, offsets, upper, lower, np.array([1, 2, 0]))
    assert profile == pytest.approx([10, 13.5, 13.5, 13.5, 13.5, 20, 13.5, 30])
