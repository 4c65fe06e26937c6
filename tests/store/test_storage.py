import numpy as np
import pytest

from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.store import packing, sparse_sums, upkeep
from fishway.table import Table, objects, sort_order

SPATIAL_INDEXES = (
    "SELECT count(*) FROM pg_indexes WHERE schemaname = 'fresh' AND indexdef LIKE '%USING gist (geom)'"
)


def test_indexes_that_an_interrupted_first_run_left_out_are_built_by_the_next(
    new_database, loaded_url, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    url = new_database(loaded_url)
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "_FEATURES_WORTH_A_REBUILD", 1)
        patch.setattr(upkeep, "restore_spatial_indexes", interrupt)
        with pytest.raises(KeyboardInterrupt):
            dispatch(url, load_config(), ["all"], jobs=1)
    with db.connect(url) as conn:
        assert db.value(conn, SPATIAL_INDEXES) == 0
        assert {result.model for result in dispatch(url, load_config(), ["all"])} == {"cached"}
        assert db.value(conn, SPATIAL_INDEXES) == 3


def test_sums_of_two_widths_come_back_to_the_bit_from_a_fraction_of_the_bytes():
    rng = np.random.default_rng(2)
    matrices = [rng.normal(size=(50, width)) * (rng.random((50, width)) < 0.2) + 0.0 for width in (183, 8)]
    matrices[0][0], matrices[0][1, :2] = 0, (-0.0, np.nan)
    sums = [objects(row.tobytes() for row in matrix) for matrix in matrices]
    stored = np.concatenate([sparse_sums.packed(each) for each in sums])
    assert sparse_sums.unpacked(stored[::-1]).tolist() == np.concatenate(sums)[::-1].tolist()
    assert sum(map(len, stored)) < sum(matrix.nbytes for matrix in matrices) / 3


def test_the_packed_sort_is_the_stable_sort_by_each_key():
    rng = np.random.default_rng(5)
    count = 3000
    measures = np.where(rng.random(count) < 0.1, np.nan, rng.integers(-20, 20, count) / 3)
    wide, narrow = rng.choice([-(2**50), 0, 2**50], count), rng.integers(-1, 4, count)
    names = rng.choice(["400", "400.1", "41"], count)
    unique = [rng.permutation(count) for _ in range(6)]
    for keys in ([narrow, measures], [wide, wide[::-1], narrow > 1, measures], unique):
        assert sort_order(*keys).tolist() == np.lexsort(keys[::-1]).tolist()
    assert sort_order(objects(names.tolist()), narrow).tolist() == np.lexsort([narrow, names]).tolist()


@pytest.mark.parametrize("spelling", ["{:010x}", "survey 2019, site {}"])
def test_the_growing_lists_of_a_river_share_their_pieces_however_keys_are_spelt(spelling):
    keys = [spelling.format(number) for number in np.random.default_rng(3).integers(16**10, size=1000)]
    lists = [";".join(sorted(keys[:count])) for count in range(500, 1000)]
    stored = packing._in_pieces(Table(observation_key_upstr=objects(lists)))
    pieces = stored["list_pieces"].piece
    assert [";".join(pieces[list(ids)]) for ids in stored["upstream_lists"].piece_ids] == lists
    assert sum(map(len, pieces)) < sum(map(len, lists)) / 10
