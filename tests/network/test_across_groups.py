"""The shortcuts that let a group read little of the others lose nothing."""

import random

import numpy as np

from fishway.network.codes import positions
from fishway.network.drainage import drainage
from fishway.network.measures import rounded
from fishway.network.relations import above_confluence, furthest_upstream
from fishway.table import Table, objects
from literal_relations import begins, is_downstream, is_upstream, places


def random_features(seed):
    """A branching river with side channels, whose group changes now and then on the way up."""
    rng, rows, lines = random.Random(seed), [], iter(range(1000))

    def grow(wscode, group, depth):
        line, localcode = next(lines), wscode
        for step in range(rng.randrange(1, 6)):
            group = rng.choice("ABCD") if rng.random() < 0.25 else group
            rows.append((line, step * 100.0, wscode, localcode, group))
            if rng.random() < 0.15:
                rows.append((next(lines), 0.0, wscode, localcode, rng.choice([group, "D"])))
            if depth < 3 and rng.random() < 0.6:
                localcode = f"{wscode}.{step + 1}00000"
                grow(localcode, group, depth + 1)

    grow("400", "A", 0)
    line, measure, wscode, localcode, group = zip(*rows, strict=True)
    return Table(
        blue_line_key=np.array(line),
        downstream_route_measure=np.array(measure),
        upstream_route_measure=np.array(measure) + 100,
        wscode_ltree=objects(wscode),
        localcode_ltree=objects(localcode),
        watershed_group_code=objects(group),
    )


def test_drainage_is_exactly_the_features_of_other_groups_that_are_downstream():
    for seed in range(60):
        features = random_features(seed)
        pairs = list(zip(features.rows(), places(features), strict=True))
        expected = {}
        for upper, a in pairs:
            for lower, b in pairs:
                if upper.watershed_group_code != lower.watershed_group_code and is_downstream(a, b):
                    key = (upper.watershed_group_code, lower.watershed_group_code, b.line)
                    expected[key] = max(expected.get(key, 0), lower.upstream_route_measure)
        found = drainage(features, np.ones(len(features), dtype=bool)).rows()
        assert {
            (r.watershed_group_code, r.below_group_code, r.blue_line_key): r.measure_max for r in found
        } == expected


def test_the_furthest_observations_are_upstream_of_whatever_any_is():
    for seed in range(120):
        features = random_features(seed)
        local, others = (
            features.take((features.watershed_group_code == "A") == side) for side in (True, False)
        )
        kind = np.random.default_rng(seed).integers(0, 2, len(others))
        at_local, at_others = positions(local, others)
        kept, fish = furthest_upstream(at_others, kind, at_local), places(others)
        for a in places(local):
            seen = {kind[row] for row in range(len(fish)) if is_upstream(a, fish[row], 1)}
            assert {kind[row] for row in kept if is_upstream(a, fish[row], 1)} == seen, seed


def test_above_the_confluence_equals_its_definition():
    def literal(code, s):
        parent = code[:-1]
        on_a_higher_branch = (
            begins(parent, s.wscode) and begins(parent, s.localcode) and not begins(code, s.wscode)
        )
        return (s.wscode == parent and s.localcode >= code) or (
            on_a_higher_branch and min(s.wscode, s.localcode) > code
        )

    for seed in range(60):
        features = random_features(seed)
        spawning = features.take(np.random.default_rng(seed).random(len(features)) < 0.15)
        expected = [any(literal(a.wscode, s) for s in places(spawning)) for a in places(features)]
        assert above_confluence(*positions(features, spawning)).tolist() == expected, seed


def test_rounding_is_that_of_postgresql(conn):
    rng = np.random.default_rng(1)
    halves = rng.integers(-(10**6), 10**6, 3000) / 100 + 0.005
    values = np.concatenate([halves, halves * (1 + rng.normal(0, 1e-14, 3000)), rng.normal(0, 100, 1000)])
    statement = "SELECT round(x::numeric, 2)::float8 FROM unnest(%b::float8[]) x"
    expected = np.array([value for (value,) in conn.execute(statement, [values.tolist()])])
    assert rounded(values, 2).tolist() == expected.tolist()
