"""The columns of the user's lines, found however their names are spelt."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from fishway import text_files
from fishway.errors import UsageError, did_you_mean
from fishway.table import Column, objects


def plain_name(name: str) -> str:
    """`FromNode`, `from_node` and `FROMNODE` are one name."""
    return re.sub(r"[\W_]", "", name).lower()


class LineColumns:
    """A row for each of the user's lines. Where several names are given, the first that is there counts."""

    def __init__(self, table: pa.Table, count: int, label: str) -> None:
        self.table, self.count, self.label = table, count, label
        self._names = {plain_name(name): name for name in reversed(table.column_names)}

    def find(self, *names: str) -> str | None:
        """The column's name as the file spells it."""
        for name in names:
            if name in self.table.column_names:
                return name
            if plain_name(name) in self._names:
                return self._names[plain_name(name)]
        return None

    def require(self, name: str) -> str:
        """The column that the user named, or a UsageError."""
        if found := self.find(name):
            return found
        there = self.table.column_names
        raise UsageError(
            f"{self.label} has no column {name}.{did_you_mean(name, there)} "
            f"Its columns are: {', '.join(there) or 'none'}."
        )

    def numbers(self, *names: str) -> Column:
        """NaN where there is no number, or no such column."""
        if not (name := self.find(*names)):
            return np.full(self.count, np.nan)
        values = pd.to_numeric(self.table[name].to_pandas(), errors="coerce").to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def amounts(self, *names: str) -> Column:
        """Numbers that cannot be negative. Publishers write -9999 and the like for a missing one."""
        values = self.numbers(*names)
        return np.where(values >= 0, values, np.nan)

    def required_numbers(self, name: str) -> Column:
        """The numbers in a column that the user named. Text that is no number is refused."""
        values, texts = self.numbers(self.require(name)), self.texts(name)
        for row in np.flatnonzero(np.isnan(values)):
            if texts[row] and texts[row].lower() not in ("na", "n/a", "nan", "null", "none"):
                raise UsageError(f'{self.label}, row {row}: {name} "{texts[row][:40]}" is not a number.')
        if np.isnan(values).all():
            raise UsageError(f"{self.label}: the column {name} is empty.")
        return values

    def texts(self, *names: str) -> Column:
        """None where blank. A whole number has no decimals, since ids are often stored as floats."""
        if not (name := self.find(*names)):
            return np.full(self.count, None)
        return objects(map(as_text, self.table[name].to_pylist()))


def with_text_decoded(table: pa.Table, label: str) -> pa.Table:
    """GDAL passes on the bytes of a shapefile that does not state its encoding, UTF-8 or not."""
    for at, kind in enumerate(table.schema.types):
        if pa.types.is_string(kind):
            try:
                table[at].validate(full=True)
            except pa.ArrowInvalid:
                values = table[at].cast(pa.binary()).to_pylist()
                encoding = text_files.encoding_of(b"\n".join(filter(None, values)), label)
                texts = [None if value is None else value.decode(encoding, "replace") for value in values]
                table = table.set_column(at, table.column_names[at], pa.array(texts, pa.string()))
    return table


def as_text(value: object) -> str | None:
    """A value as an id or a name: None if it is blank."""
    if isinstance(value, float):
        return None if np.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return None if value is None else str(value).replace("\0", "").strip() or None


def storable(table: pa.Table) -> pa.Table:
    """The columns that are numbers, text, flags or dates."""
    unfit = (pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary)
    return table.select(
        [at for at, kind in enumerate(table.schema.types) if not any(test(kind) for test in unfit)]
    )


def one_table(tables: list[pa.Table]) -> pa.Table:
    """Tiles may spell a column's name differently."""
    spelling: dict[str, str] = {}
    for table in tables:
        spelling = {name.lower(): name for name in table.column_names} | spelling
    if len(spelling) >= max(table.num_columns for table in tables):
        tables = [
            table.rename_columns([spelling[name.lower()] for name in table.column_names]) for table in tables
        ]
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise UsageError(f"The layers' columns do not agree: {error}. Merge them into one first.") from None
