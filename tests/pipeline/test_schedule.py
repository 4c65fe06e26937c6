"""A group's sources are read once where that holds no worker up, and no task ever waits for ever."""

import random
from graphlib import TopologicalSorter

import pytest

from fishway.pipeline.schedule import in_one_task

CHAIN = {"A": [], "B": ["A"], "C": ["A", "B"]}


def test_one_worker_reads_each_group_once_and_two_do_not_queue_up_a_river():
    assert in_one_task(CHAIN, CHAIN, CHAIN, jobs=1) == {"A", "B", "C"}
    assert in_one_task(CHAIN, CHAIN, CHAIN, jobs=2) == {"C"}
    four_rivers = {f"{wsg}{n}": [f"{lower}{n}" for lower in CHAIN[wsg]] for wsg in CHAIN for n in range(4)}
    assert in_one_task(four_rivers, four_rivers, four_rivers, jobs=2) == set(four_rivers)


def test_barriers_come_first_where_they_decide_whether_a_group_above_is_modelled():
    assert in_one_task(["A", "B"], CHAIN, CHAIN, jobs=1) == set()
    assert in_one_task(["A", "B"], ["A", "B"], CHAIN, jobs=1) == {"A", "B"}


def test_barriers_come_first_where_a_failure_beyond_a_second_outlet_would_leave_them_unmade():
    below = CHAIN | {"B": ["A", "X"], "X": []}
    assert in_one_task(below, below, below, jobs=1) == {"A", "C", "X"}


@pytest.mark.parametrize("seed", range(20))
def test_groups_that_are_below_each_other_never_wait_in_a_circle(seed):
    rng, wsgs = random.Random(seed), list("ABCDEFGH")
    below = {wsg: rng.sample([other for other in wsgs if other != wsg], rng.randrange(4)) for wsg in wsgs}
    together = in_one_task(wsgs, wsgs, below, jobs=1)
    order = TopologicalSorter({wsg: together.intersection(below[wsg]) for wsg in wsgs}).static_order()
    assert sorted(order) == wsgs
