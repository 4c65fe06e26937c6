"""Users' text and tables, made fit for a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tabulate import tabulate

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def printable(text: str) -> str:
    """The text with a space for each run of control characters, which a terminal would obey and XML refuses."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def some_of(words: Sequence[str], most: int = 5) -> str:
    """The first few words, and how many more there are."""
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def stale_notice(wsgs: Sequence[str]) -> str:
    """The line that heads figures which rest on these groups, with its line break; or nothing, for none."""
    return f"STALE: these figures rest on stale or unmodelled groups: {', '.join(wsgs)}.\n" if wsgs else ""


def marked_stale(frame: "pd.DataFrame", wsgs: Sequence[str]) -> "pd.DataFrame":
    """The frame, with any stale groups that its figures rest on in a last column and in `attrs`."""
    if wsgs:
        frame = frame.assign(stale_groups=";".join(wsgs))
        frame.attrs["stale_groups"] = list(wsgs)
    return frame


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
