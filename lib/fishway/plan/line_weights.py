"""Weighing stream by a column of the user's own lines, in place of its length."""

import logging
from dataclasses import dataclass

import numpy as np

from fishway import db
from fishway.errors import UsageError, did_you_mean
from fishway.files import cells
from fishway.files.terminal import some_of
from fishway.frame import Frame
from fishway.table import Column, lookup
from fishway.table_io import read_table

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LineWeights:
    """A line's value is spread evenly along it, so that a barrier part of the way up divides it."""

    column: str
    features: Column
    per_km: Column

    def of(self, linear_feature_ids: Column) -> Column:
        """The value of a km of each feature."""
        return np.append(self.per_km, 0)[lookup(linear_feature_ids, self.features)]


def read_line_weights(conn: db.Connection, frame: Frame, column: str) -> LineWeights:
    """The weights in a column of an imported network, named in any letter case. A blank weighs nothing."""
    if frame.is_atlas:
        raise UsageError(
            "WEIGHT_BY (--weight-by) names a column of lines that `make import` loaded. There are none."
        )
    names = [name for (name,) in conn.execute(db.query("plan/line_columns"))]
    matching = [name for name in names if name.lower() == column.lower()]
    if not matching:
        hint = did_you_mean(column, names)
        raise UsageError(
            f"The lines have no column {column}. They have {some_of(names, 30) or 'none'}.{hint}"
        )
    column = column if column in matching else matching[0]
    lines = read_table(conn, db.query("plan/line_weights"), {"column": column})
    values = np.array([_weight(column, *line) for line in zip(lines.source_id, lines.text, strict=True)])
    if blank := sorted(set(lines.source_id[np.isnan(values)])):
        log.warning("Lines with no %s, which weigh nothing: %s.", column, some_of(blank))
    per_km = np.divide(
        np.nan_to_num(values), lines.length_km, np.zeros(len(lines)), where=lines.length_km > 0
    )
    return LineWeights(column, lines.linear_feature_id, per_km)


def _weight(column: str, line: str, text: str | None) -> float:
    if not (text := (text or "").strip()):
        return np.nan
    try:
        value = cells.number(text, ".")
    except ValueError as error:
        raise UsageError(f"Line {line}: {column} {error}. Weigh by a column of numbers.") from None
    if value < 0:
        raise UsageError(
            f"Line {line}: {column} is {text}, but a weight cannot be negative. "
            "If that stands for no value, leave it blank and import the lines again."
        )
    return value
