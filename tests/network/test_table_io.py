"""Tables go to PostgreSQL and come back as they were."""

import random

import numpy as np
import pytest

from fishway import table_io
from fishway.errors import UsageError
from fishway.table import Table, objects
from fishway.table_io import read_table, write_table

CHOICES = {
    "small int2": [-32768, 0, 7],
    "whole int4": [-(2**31), 2**31 - 1, 0],
    "long int8": [2**62 + 1, -5],
    "real float8": [0.1, -1e300, 0.0],
    "flag bool": [True, False],
    "words text": ["", "Rivière", "a;b\\\n"],
    "code ltree": ["400.001200", "999"],
    "details jsonb": ['{"a": "é"}', "{}"],
    "names text[]": [(), ("co", "été")],
    "numbers int4[]": [(), (1, -2)],
    "day date": ["1899-12-31", "2020-02-29"],
    "blob bytea": [b"", b"\0\1\0"],
}


def test_random_rows_come_back_unchanged_and_a_number_too_large_is_refused(conn, monkeypatch):
    conn.execute(f"CREATE EXTENSION IF NOT EXISTS ltree; CREATE TABLE t (id int, {', '.join(CHOICES)})")
    names = [column.split()[0] for column in CHOICES]
    selected = ", ".join(f"{name}::text" if name in ("code", "details", "day") else name for name in names)
    monkeypatch.setattr(table_io, "_ROWS_AT_ONCE", 16)
    for seed, share_of_nulls in enumerate([0, 0.02, 0.3, 1]):
        rng = random.Random(seed)
        rows = [
            tuple(None if rng.random() < share_of_nulls else rng.choice(each) for each in CHOICES.values())
            for _ in range(50)
        ]
        columns = dict(zip(names, map(objects, zip(*rows, strict=True)), strict=True))
        columns |= {name: columns[name].astype(float) for name in ("whole", "real")}
        conn.execute("TRUNCATE t")
        write_table(conn, "public", "t", Table(id=np.arange(50), **columns))
        found = conn.execute(f"SELECT {selected} FROM t ORDER BY id").fetchall()
        assert [tuple(tuple(v) if isinstance(v, list) else v for v in row) for row in found] == rows
        back = read_table(conn, "SELECT whole, real, words FROM t ORDER BY id")
        for name in back.columns:
            np.testing.assert_array_equal(back[name], columns[name])
    with pytest.raises(UsageError, match="whole 2147483648 cannot be stored"):
        write_table(conn, "public", "t", Table(whole=np.array([1, 2**31])))
    assert conn.execute("SELECT count(*) FROM t").fetchone() == (50,)
