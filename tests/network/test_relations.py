import random

import numpy as np
import pytest

from fishway.network.codes import positions
from fishway.network.relations import downstream, upstream
from fishway.table import Table, objects
from literal_relations import is_downstream, is_upstream, places

LABELS = ["100000", "250000", "400000", "800000"]


def random_places(rng, lines, count, malformed):
    rows = []
    for _ in range(count):
        line, wscode = rng.choice(lines)
        reach = rng.randrange(len(LABELS) + 1)
        measure = reach * 3 + rng.choice([0, 0.001, 0.1, 1, 1.1, 2.1, 2.999])
        localcode = ".".join([wscode, *LABELS[max(reach - 1, 0) : reach]])
        if rng.random() < malformed:
            label, elsewhere = rng.choice(LABELS), rng.choice(lines)[1]
            localcode = rng.choice([None, wscode, f"{wscode}.{label}", f"{localcode}.{label}", elsewhere])
            wscode = rng.choice([wscode, wscode, wscode, elsewhere])
        rows.append((line, measure, wscode, localcode))
    return Table(
        blue_line_key=np.array([row[0] for row in rows], dtype=int),
        downstream_route_measure=np.array([row[1] for row in rows], dtype=float),
        wscode_ltree=objects(row[2] for row in rows),
        localcode_ltree=objects(row[3] for row in rows),
    )


def random_case(seed):
    """Two sets of places on a small river with side channels; two seeds in three have broken codes."""
    rng = random.Random(seed)
    wscodes = ["400", "999.999999"]
    for _ in range(rng.randrange(8)):
        parent = rng.choice(wscodes)
        wscodes.append(parent if rng.random() < 0.25 else f"{parent}.{rng.choice(LABELS)}")
    lines = list(enumerate(wscodes))
    return [random_places(rng, lines, rng.choice([0, 1, 25, 40, 40]), seed % 3 * 0.25) for _ in range(2)]


def literal_matrix(literal, points, others, *options):
    related = [[literal(a, b, *options) for b in places(others)] for a in places(points)]
    return np.array(related, dtype=bool).reshape(len(points), len(others))


RELATIONS = pytest.mark.parametrize(
    ("fast", "literal"), [(downstream, is_downstream), (upstream, is_upstream)]
)


@RELATIONS
@pytest.mark.parametrize(("tolerance", "inclusive"), [(0.001, False), (1, False), (1, True), (20, False)])
def test_the_fast_relation_equals_the_literal_one(fast, literal, tolerance, inclusive):
    for seed in range(120):
        points, others = random_case(seed)
        expected = literal_matrix(literal, points, others, tolerance, inclusive)
        relation = fast(*positions(points, others), tolerance, inclusive=inclusive)
        assert sorted(zip(*relation.pairs(), strict=True)) == list(zip(*np.nonzero(expected), strict=True)), (
            seed
        )
        assert relation.count().tolist() == expected.sum(axis=1).tolist(), seed
        assert relation.reversed().count().tolist() == expected.sum(axis=0).tolist(), seed


@RELATIONS
def test_totals_and_lists_equal_those_made_pair_by_pair(fast, literal):
    for seed in range(90):
        points, others = random_case(seed)
        rng = np.random.default_rng(seed)
        expected = literal_matrix(literal, points, others)
        relation = fast(*positions(points, others))
        weights, order = rng.integers(0, 1000, len(others)), rng.permutation(len(others))
        item, item_weights = rng.integers(-1, 12, len(others)), rng.integers(0, 1000, 12)
        names = objects(map(str, range(len(others))))

        assert relation.total(weights).tolist() == (expected @ weights).tolist()
        masks = list(rng.random((40, len(others))) < 0.5)
        lengths = relation.lengths(weights / 8, masks)
        assert [each.tolist() for each in lengths] == [(expected @ (weights / 8 * m)).tolist() for m in masks]
        assert relation.lists(names, order).tolist() == [
            ";".join(names[order][row[order]]) for row in expected
        ]
        assert relation.distinct_totals(item, [item_weights])[0].tolist() == [
            sum(item_weights[each] for each in set(item[row]) - {-1}) for row in expected
        ]


def test_cutting_off_far_ends_keeps_everything_within_the_distance():
    dropped = 0
    for seed in range(200):
        points, others = random_case(seed)
        at_points, at_others = positions(points, others)
        order = np.lexsort([at_others.measure, at_others.wscode])[::-1]
        relation = downstream(at_points, at_others)
        cut = relation.nearest(np.argsort(order[::-1]), np.full(len(others), 10.0), 25)
        dropped += len(relation.pairs()[0]) - len(cut.pairs()[0])
        names = objects(map(str, range(len(others))))
        point, other = cut.ordered_pairs(order)
        for row, whole in enumerate(relation.lists(names, order)):
            assert ";".join(names[other[point == row][:3]]) == ";".join(whole.split(";")[:3]), seed
    assert dropped > 0


def test_a_relation_cut_at_the_first_stop_equals_walking_each_list():
    for seed in range(60):
        points, others = random_case(seed)
        at_points, at_others = positions(points, others)
        order, stops = at_others.upward_order()[::-1], np.random.default_rng(seed).random(len(others)) < 0.2
        expected = set()
        for point, is_related in enumerate(literal_matrix(is_downstream, points, others, 1, True)):
            for other in order[is_related[order]]:
                expected.add((point, other))
                if stops[other]:
                    break
        cut = downstream(at_points, at_others, 1, inclusive=True).until(order, stops)
        assert set(zip(*cut.pairs(), strict=True)) == expected, seed
        counts = np.bincount([other for _, other in expected], minlength=len(others))
        assert cut.reversed().count().tolist() == counts.tolist(), seed
