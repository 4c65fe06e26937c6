import numpy as np

from fishway.plan.sets import rank_sets
from fishway.table import Table, objects


def ranked(*lines):
    """Each line is (name, barriers below its mouth, gains from downstream)."""
    rows = [
        (f"{name}{place}", number, place, below + place, gain, sum(gains[place:]))
        for number, (name, below, gains) in enumerate(lines)
        for place, gain in enumerate(gains)
    ]
    names = ("line", "measure", "barriers_below", "gain", "upstream")
    numbers = np.array([row[1:] for row in rows], dtype=float).reshape(-1, len(names)).T
    return rank_sets(Table(id=objects(row[0] for row in rows), **dict(zip(names, numbers, strict=True))))


def test_a_set_is_the_leading_run_with_the_best_mean_gain():
    result = ranked(("a", 0, [1, 0, 8, 2, 2, 0.5]))
    assert list(result.set_id) == ["a0", "a0", "a0", "a3", "a4", "a5"]
    assert list(result.set_mean_gain) == [3, 3, 3, 2, 2, 0.5]


def test_immediate_rank_goes_by_barriers_below_then_gain_with_small_sets_last():
    result = ranked(("small", 0, [0.49]), ("far", 3, [50]), ("half", 0, [0.5]), ("pair", 0, [1, 5]))
    assert dict(zip(result.set_id, result.rank_immediate, strict=True)) == {
        "pair0": 1,
        "half0": 2,
        "far0": 4,  # the upper barrier of the pair takes third place
        "small0": 5,
    }
    assert list(result.id) == ["pair0", "pair1", "far0", "half0", "small0"]
    assert list(result.rank_potential) == [2, 2, 1, 3, 4]
    assert list(result.rank_combined) == [1, 1, 2, 3, 4]


def test_ties_go_by_id_whatever_the_row_order():
    lines = [(name, 0, [2.0]) for name in "cab"]
    assert list(ranked(*lines).id) == list(ranked(*lines[::-1]).id) == ["a0", "b0", "c0"]


def test_tiers_hold_ten_sets_each_and_the_last_holds_the_rest():
    result = ranked(*((f"s{gain}_", 0, [gain]) for gain in range(1, 46)))
    assert "".join(result.tier) == "A" * 10 + "B" * 10 + "C" * 10 + "D" * 15


def test_no_candidates_give_no_rows():
    assert len(ranked().rank_combined) == 0
