"""Users' text and tables, made fit for a terminal."""

import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def as_text(headings: Sequence[str], values: Iterable[Sequence[object]]) -> str:
    """Ids stay text, however much they look like numbers. None and NaN are blank."""

    def cell(value: object) -> str:
        if value is None or value != value:
            return ""
        return f"{value:,.2f}" if isinstance(value, float) else printable(str(value))

    rows = list(values)
    is_text = [any(isinstance(value, str) for value in column) for column in zip(*rows, strict=True)]
    sides = ["left" if text else "right" for text in is_text]
    return tabulate([list(map(cell, row)) for row in rows], headings, disable_numparse=True, colalign=sides)
