"""The quick sieve for lines near points never drops one that is."""

import numpy as np
import pytest
import shapely

from fishway.network import proximity
from fishway.network.lines import Lines


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("count", [1, 2, 40])
def test_every_line_within_reach_of_a_point_may_be_near(seed, count):
    rng = np.random.default_rng(seed)
    starts = np.repeat(rng.uniform(0, 20_000, (3000, 4)), 3, axis=0)
    lines = Lines(starts + rng.normal(0, 150, starts.shape), np.arange(0, 9001, 3), 3005)
    points = proximity.points(rng.uniform(5000, 15_000, (count, 2)))
    is_near = shapely.dwithin(proximity.line_shapes(lines), shapely.multipoints(points), 300)
    may_be = proximity.may_be_near(lines, points, 300)
    assert may_be[is_near].all()
    assert may_be.sum() < 3 * is_near.sum() + 10


def test_no_line_is_near_a_point_that_has_no_place():
    lines = Lines(np.array([[0.0, 0, 0, 0], [1, 1, 0, 1]]), np.array([0, 2]), 3005)
    nowhere = np.array([None, shapely.Point(), shapely.Point(np.inf, 0)])
    assert proximity.may_be_near(lines, nowhere, 10).tolist() == [False]
