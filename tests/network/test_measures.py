"""Ids, codes and lengths hold on networks other than the Atlas."""

import numpy as np
import pytest

from fishway.errors import UsageError
from fishway.network.codes import is_connected
from fishway.network.lines import Lines
from fishway.network.measures import position_ids
from fishway.table import Table, objects


def ids(lines, measures):
    return position_ids(Table(blue_line_key=np.array(lines), downstream_route_measure=np.array(measures)))


def test_every_place_has_an_id_of_its_own_or_is_refused():
    lines, measures = [1, 1, 2, 2**31 - 1, 9 * 10**11], [0, 9_999_999, 0, 5, 9_999_999]
    exact = [(line - 354087610) * 10**7 + metre for line, metre in zip(lines, measures, strict=True)]
    assert ids(lines, measures).tolist() == exact
    for line, measure in ((55_000_900_130_309, 0), (-(10**13), 0), (7, 9_999_999.6)):
        with pytest.raises(UsageError, match=f"Blue line {line}, .* cannot be given an id"):
            ids([line], [measure])


def test_only_the_label_999_is_off_the_network():
    codes = objects(["999", "999.999999", "9990", "999123.000100", "400.999", None])
    table = Table(wscode_ltree=codes, localcode_ltree=codes)
    assert is_connected(table).tolist() == [False, False, True, True, True, False]


def test_off_the_atlas_a_line_keeps_its_projection_and_is_as_long_as_its_measures():
    vertices = np.array([[0, 0, 5, 0], [60, 80, 6, 96]], dtype=float)
    for srid, length in ((3005, 50), (32755, 48)):
        lines = Lines.from_ewkb(Lines(vertices, np.array([0, 2]), srid).to_ewkb())
        half = lines.pieces(np.array([0]), np.array([0.0]), np.array([48.0]))
        assert (half.srid, half.lengths.tolist()) == (srid, [length])
