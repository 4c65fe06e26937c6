"""The two encodings that the export does itself, each against a library that does it too."""

import datetime
import random
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import shapely

from fishway import db
from fishway.publish.export.arrow_rows import record_batches
from fishway.publish.export.tiles import mvt
from fishway.publish.export.tiles.cutting import MAX_ZOOM, Cutter, Features

WORLD_M = 2 * 20_037_508.342789244


def test_copied_rows_equal_those_that_the_driver_reads(loaded_url):
    rng = random.Random(3)
    choices = {
        ("bool", pa.bool_()): [True, False],
        ("int4", pa.int32()): [0, -1, 2**31 - 1],
        ("int8", pa.int64()): [-(2**62), 7],
        ("text", pa.string()): ["", "Tŝilhqox", "x" * 70_000],
        ("bytea", pa.binary()): [b"", b"\xff\xff"],
        ("date", pa.date32()): [datetime.date(1969, 7, 20), datetime.date(2031, 1, 1)],
        ("float8", pa.float64()): [0.1, -1e300],
    }
    schema = pa.schema(list(choices))
    rows = [tuple(rng.choice([*values, None]) for values in choices.values()) for _ in range(40)]
    values = ", ".join(["(" + ", ".join(f"%s::{name}" for name in schema.names) + ")"] * len(rows))
    with db.connect(loaded_url) as conn:
        for count, size in [(0, 5), (1, 1), (40, 8), (40, 7), (40, 100)]:
            statement = f"COPY (VALUES {values} LIMIT {count}) TO STDOUT (FORMAT binary)"
            with conn.cursor().copy(statement, [cell for row in rows for cell in row]) as copy:
                batches = list(record_batches(copy, schema, size))
            assert [tuple(row.values()) for batch in batches for row in batch.to_pylist()] == rows[:count]
            assert all(0 < len(batch) <= size for batch in batches)


@pytest.mark.parametrize("dimensions", [0, 1, 2])
def test_gdal_reads_back_from_the_tiles_each_shape_with_its_own_attributes(dimensions, tmp_path):
    rng, side = np.random.default_rng(dimensions), 1 / 2**MAX_ZOOM
    middles = shapely.points((1000 + rng.uniform(-0.5, 0.5, (60, 2))) * side)
    discs = shapely.buffer(middles, rng.uniform(0.05, 0.4, 60) * side)
    with_islands = shapely.difference(discs, shapely.buffer(middles, 0.03 * side))
    shapes = [
        middles,
        shapely.linestrings([shapely.get_coordinates(each)[:40] for each in discs]),
        with_islands,
    ][dimensions]
    names = [rng.choice([None, "", "Rivière", "long " * 60]) for _ in shapes]
    attributes = pa.record_batch({"number": np.arange(60) ** 4, "name": pa.array(names, pa.string())})

    cutter, parts = Cutter(), defaultdict(list)
    for half in (slice(0, 30), slice(30, 60)):
        for tile, part in cutter.parts(
            Features("things", shapes[half], attributes[half], np.full(30, MAX_ZOOM))
        ):
            parts[tile].append(part)
    found = defaultdict(list)
    for (zoom, x, y), of_tile in parts.items():
        (tmp_path / "tile.pbf").write_bytes(mvt.layer("things", attributes.schema.names, of_tile))
        _, table = pyogrio.read_arrow(tmp_path / "tile.pbf", X=x, Y=y, Z=zoom)
        for *_, number, name, wkb in (row.values() for row in table.to_pylist()):
            found[number, name].append(shapely.from_wkb(wkb))

    assert found.keys() == {(row**4, name) for row, name in enumerate(names)}
    for row, shape in enumerate(shapes):
        expected = shapely.transform(shape, lambda xy: (xy - 0.5) * [WORLD_M, -WORLD_M])
        whole = shapely.union_all(found[row**4, names[row]])
        assert whole.area == pytest.approx(expected.area, rel=0.01)
        assert whole.buffer(3).contains(expected) and expected.buffer(3).contains(whole)


def test_numbers_of_every_length_are_written_seven_bits_to_a_byte():
    def plainly(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + plainly(number >> 7)

    for longest in range(63):
        numbers = [2**bits + step for bits in range(longest + 1) for step in (0, -1)]
        entries = [b"\x20" + plainly(number) for number in numbers]
        assert mvt.values(pa.array(numbers)).to_pylist() == [
            bytes([0x22, len(each)]) + each for each in entries
        ]
