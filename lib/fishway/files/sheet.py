"""A table that a user wrote: its rows by line number, what is wrong with them, and how it writes numbers."""

import datetime
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from fishway.files import cells

log = logging.getLogger(__name__)

_RANGES_LISTED = 20
_WORDY_COLUMN = re.compile(r"(^|_)(notes?|comments?|remarks?|description|name|source|reviewer|id)($|_)")


class Cells(Mapping[str, str]):
    """A row's text by column. It keeps nothing for the blanks at the end of a short row."""

    __slots__ = ("_places", "_texts")

    def __init__(self, places: Mapping[str, int], texts: list[str]) -> None:
        self._places, self._texts = places, texts

    def __getitem__(self, column: str) -> str:
        place = self._places[column]
        return self._texts[place] if place < len(self._texts) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def filled(self) -> Iterator[tuple[str, str]]:
        """The columns that hold something, with their text."""
        for column, place in self._places.items():
            if place >= len(self._texts):
                return
            if self._texts[place]:
                yield column, self._texts[place]


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Cells


@dataclass
class Sheet:
    label: str
    title: str = ""  # the tab's name, in a workbook
    separator: str = ","
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    # Set these before reading any value. Without them, every column counts but ids, names and notes.
    number_columns: Collection[str] | None = None
    date_columns: Collection[str] | None = None
    headings: list[str] = field(default_factory=list)  # as typed
    places: dict[str, int] = field(default_factory=dict)  # where each column is; the rows share it
    _remarks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def fault(self, line: int, message: str) -> None:
        self.problems.append((line, message))

    @property
    def faults(self) -> list[str]:
        return [f"{self.label}, line {line}: {message}" for line, message in sorted(self.problems)]

    def name_columns(self, header: list[str]) -> None:
        """Give the columns these names, from left to right. One with a blank name is not read."""
        self.columns = [name for name in header if name]
        self.places.clear()
        self.places.update(places_of(header))

    def remark(self, line: int, message: str) -> None:
        """Note something about a row that is no fault, such as why it is left out."""
        self._remarks[message].append(line)

    def warn_of_remarks(self) -> None:
        """Log each remark once, with all its lines."""
        for message, lines in self._remarks.items():
            count = f"{len(lines):,} rows" if len(lines) > 1 else "1 row"
            log.warning("%s: %s %s: %s.", self.label, count, message, line_list(lines))
        self._remarks.clear()

    def number(self, text: str) -> float:
        return cells.number(text, self._decimal_mark(text))

    def integer(self, text: str) -> int:
        return cells.integer(text, self._decimal_mark(text))

    def boolean(self, text: str) -> bool:
        return cells.boolean(text)

    def date(self, text: str) -> datetime.date:
        return cells.date(text, self._date_order)

    def _decimal_mark(self, text: str) -> str | None:
        """Whether 1,234 is a thousand or so is settled by the sheet's other numbers, or its separator."""
        if "," not in text and "." not in text:
            return "."
        if self.separator == "," and "," not in text and "," in self._decimal_marks:
            return None  # a point is the usual mark here, yet another number has a comma
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        # Excel separates with semicolons where the decimal mark is a comma, but people do so anywhere.
        is_usual = self.separator == "," or (self.separator != ";" and "," not in text)
        return "." if is_usual and not self._decimal_marks else None

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return cells.decimal_marks(self._texts(self.number_columns))

    @cached_property
    def _date_order(self) -> str | None:
        orders = cells.date_orders(self._texts(self.date_columns))
        return orders.pop() if len(orders) == 1 else None

    def _texts(self, columns: Collection[str] | None) -> set[str]:
        if columns is None:
            columns = [column for column in self.columns if not _WORDY_COLUMN.search(column)]
        wanted = set(columns)
        return {text for row in self.rows for column, text in row.cells.filled() if column in wanted}


def places_of(header: list[str]) -> dict[str, int]:
    """Where each named column is, from left to right. Of two with one name, the first counts."""
    places: dict[str, int] = {}
    for place, name in enumerate(header):
        if name:
            places.setdefault(name, place)
    return places


def line_list(numbers: Iterable[int]) -> str:
    """`lines 2-40, 45`."""
    runs = [
        [line for _, line in run]
        for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    ]
    listed = ", ".join(
        f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_RANGES_LISTED]
    )
    more = sum(map(len, runs[_RANGES_LISTED:]))
    return f"line{'' if listed.isdecimal() else 's'} {listed}" + (f" and {more:,} more" if more else "")
