"""A table as named numpy columns: what the model takes and gives.

Null is NaN in a number column (so a comparison with it is false, as in SQL) and None in any other.
Integer columns that hold a null are therefore floats.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
Mask = NDArray[np.bool_]
Index = NDArray[np.int64]


class Table:
    def __init__(self, **columns: Any) -> None:
        """A single value stands for a whole column of it."""
        length = next((len(column) for column in columns.values() if isinstance(column, np.ndarray)), 0)
        self.columns: dict[str, Column] = {
            name: column if isinstance(column, np.ndarray) else _filled(length, column)
            for name, column in columns.items()
        }

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getattr__(self, name: str) -> Column:
        try:
            return self.__dict__["columns"][name]
        except KeyError:
            raise AttributeError(f"no column {name}") from None

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def take(self, rows: Mask | Index) -> "Table":
        """A copy of these rows: a mask, or row numbers."""
        numbers = np.arange(len(self))[rows]  # once, since taking by number is quickest
        return Table(**{name: column.take(numbers, axis=0) for name, column in self.columns.items()})

    def take_or_null(self, rows: Index) -> "Table":
        """Like `take`, with a row of nulls for -1."""
        return Table(**{name: take_or_null(column, rows) for name, column in self.columns.items()})

    def assign(self, **columns: Any) -> "Table":
        """The table with these columns added or replaced."""
        return Table(**(self.columns | columns))

    def select(self, *names: str) -> "Table":
        """Only these columns, in this order."""
        return Table(**{name: self.columns[name] for name in names})

    def drop(self, *names: str) -> "Table":
        """All but these columns."""
        return self.select(*(name for name in self.columns if name not in names))

    def left_join(self, other: "Table", key: str) -> "Table":
        """Add the other columns of `other`'s first row with the same key, or nulls."""
        return self.assign(**other.drop(key).take_or_null(lookup(self[key], other[key])).columns)

    def sort(self, *keys: str | Column) -> "Table":
        """In order of the keys, each a column or its name. Ties stay as they were."""
        return self.take(sort_order(*self._keys(keys)))

    def distinct(self, *keys: str | Column) -> "Table":
        """The first row of each value of the keys, in the present order."""
        return self.take(first_rows(*self._keys(keys)))

    def rows(self) -> Iterator[SimpleNamespace]:
        """Each row, with its values as attributes."""
        for values in zip(*(column.tolist() for column in self.columns.values()), strict=True):
            yield SimpleNamespace(**dict(zip(self.columns, values, strict=True)))

    def _keys(self, keys: Sequence[str | Column]) -> list[Column]:
        return [self[key] if isinstance(key, str) else key for key in keys]


def objects(values: Iterable[Any]) -> Column:
    """A column of text, or of anything else that is not a number."""
    return np.fromiter(values, dtype=object)


def _filled(length: int, value: Any) -> Column:
    column = np.empty(length, dtype=type(value) if isinstance(value, int | float) else object)
    column.fill(value)
    return column


def concat(*tables: Table) -> Table:
    """One table after another; a column that a table lacks is null in its rows."""
    columns = {}
    for name, like in {name: column for table in tables for name, column in table.columns.items()}.items():
        null = None if like.dtype == object else np.nan
        parts = [table[name] if name in table.columns else _filled(len(table), null) for table in tables]
        columns[name] = np.concatenate([part for part in parts if len(part)] or [like])
    return Table(**columns)


def is_null(column: Column) -> Mask:
    """The rows that are NaN or None."""
    return np.equal(column, None) if column.dtype == object else np.isnan(column)  # type: ignore[call-overload]


def coalesce(column: Column, otherwise: Any) -> Column:
    """The column, with `otherwise` (a value or a column) where it is null."""
    return np.where(is_null(column), otherwise, column)


def null_unless(kept: Mask, values: Column, null: Any = None) -> Column:
    """The values that are `kept`, and `null` in place of the rest."""
    return np.where(kept, values, null)


def null_if_blank(texts: Column, null: Any = None) -> Column:
    """The texts, with `null` in place of any that is empty."""
    return null_unless(texts.astype(bool), texts, null)


def is_in(column: Column, values: Iterable[Any]) -> Mask:
    """The rows that are among `values`. None can be one of them."""
    if column.dtype != object:
        return np.isin(column, values if isinstance(values, np.ndarray) else list(values))
    return np.frombuffer(bytearray(map(set(values).__contains__, column.tolist())), dtype=bool)


def take_or_null(column: Column, rows: Index) -> Column:
    """These rows of the column, with null for -1."""
    if (rows >= 0).all():
        return column[rows]
    return np.concatenate([column, _filled(1, None if column.dtype == object else np.nan)])[rows]


def lookup(keys: Column, among: Column) -> Index:
    """For each key, the first row of `among` that equals it, or -1. Null equals nothing."""
    if keys.dtype == object or among.dtype == object:
        row_of = dict(zip(among[::-1].tolist(), range(len(among) - 1, -1, -1), strict=True)) | {None: -1}
        return np.fromiter(map(row_of.get, keys.tolist(), repeat(-1)), dtype=np.int64, count=len(keys))
    if not len(among):
        return np.full(len(keys), -1)
    order = np.argsort(among, kind="stable")
    found = order[np.minimum(np.searchsorted(among[order], keys), len(among) - 1)]
    return np.where(among[found] == keys, found, -1)


def matching_pairs(keys: Column, among: Column) -> tuple[Index, Index]:
    """Every (row of `keys`, row of `among`) with equal numbers."""
    order = np.argsort(among, kind="stable")
    ordered = among[order]
    rows, places = expand(np.searchsorted(ordered, keys), np.searchsorted(ordered, keys, side="right"))
    return rows, order[places]


def expand(start: Index, stop: Index) -> tuple[Index, Index]:
    """Every (i, j) with start[i] <= j < stop[i]."""
    sizes = stop - start
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + np.repeat(stop - np.cumsum(sizes), sizes)


def ranks(column: Column) -> Column:
    """Numbers that sort as the column does, with null text first."""
    if column.dtype != object:
        return column
    values = column.tolist()
    rank_of = {value: rank for rank, value in enumerate(sorted(set(values) - {None}))} | {None: -1}
    return np.fromiter(map(rank_of.__getitem__, values), dtype=np.int64, count=len(values))


def sort_order(*keys: Column) -> Index:
    """A stable order, by the first key first."""
    count = len(keys[0])
    if count < 1000:
        return np.lexsort([ranks(key) for key in reversed(keys)])
    if _is_sorted(keys):
        return np.arange(count)
    # Sorting one integer that holds every key and the row is several times faster than sorting by each key.
    packed, room = np.zeros(count, dtype=np.int64), 63 - count.bit_length()
    for key in map(ranks, keys):
        numbers = _from_zero(
            key, dense=key.dtype.kind not in "ib" or int(key.max()) - int(key.min()) >= 2**room
        )
        if _bits(packed) + _bits(numbers) > room:
            packed = _from_zero(packed, dense=True)
        if _bits(packed) + _bits(numbers) > room:
            numbers = _from_zero(numbers, dense=True)
        if _bits(packed) + _bits(numbers) > room:
            return np.lexsort([ranks(key) for key in reversed(keys)])
        packed = packed << _bits(numbers) | numbers
    return np.sort(packed << count.bit_length() | np.arange(count)) & ((1 << count.bit_length()) - 1)


def _is_sorted(keys: Sequence[Column]) -> bool:
    is_tied = np.ones(len(keys[0]) - 1, dtype=bool)
    for key in keys:
        if key.dtype == object or (is_tied & ~(key[:-1] <= key[1:])).any():
            return False
        is_tied &= key[:-1] == key[1:]
    return True


def _from_zero(key: Column, *, dense: bool) -> Index:
    return np.unique(key, return_inverse=True)[1] if dense else key.astype(np.int64) - int(key.min())


def _bits(numbers: Index) -> int:
    return int(numbers.max()).bit_length()


def starts_run(*keys: Column) -> Mask:
    """Whether each row differs from the one before it."""
    result = np.ones(len(keys[0]), dtype=bool)
    result[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return result


def first_like(values: Iterable[Any], count: int) -> Index:
    """For each value, the first row that has it."""
    seen: dict[Any, int] = {}
    return np.fromiter(map(seen.setdefault, values, range(count)), dtype=np.int64, count=count)


def first_alike(*columns: Column) -> Index:
    """For each row, the first row that has the same value in every column."""
    example, kind = kinds_of(*columns)
    return example[kind]


def kinds_of(*columns: Column) -> tuple[Index, Index]:
    """Rows with the same value in every column are of one kind: each kind's first row, and each row's kind."""
    # Neighbouring rows are mostly alike, so only the first of each run is sorted.
    is_head = starts_run(*columns)
    heads = np.flatnonzero(is_head)
    numbers = [_as_numbers(column[heads]) for column in columns]
    order = sort_order(*numbers)
    is_first = starts_run(*(each[order] for each in numbers))
    kind = np.empty(len(heads), dtype=np.int64)
    kind[order] = np.cumsum(is_first) - 1
    return heads[order[is_first]], kind[np.cumsum(is_head) - 1]


def _as_numbers(column: Column) -> Column:
    """Numbers that are equal where the column's values are."""
    return first_like(column.tolist(), len(column)) if column.dtype == object else column


def first_rows(*keys: Column) -> Index:
    """The first row of each value of the keys, in rising order."""
    numbers = [_as_numbers(key) for key in keys]
    order = sort_order(*numbers)
    return np.sort(order[starts_run(*(key[order] for key in numbers))])


def marked(length: int, rows: Index) -> Mask:
    """A mask of this length that is true at `rows`."""
    mask = np.zeros(length, dtype=bool)
    mask[rows] = True
    return mask
