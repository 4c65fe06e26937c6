"""Numbers and lists in plain words."""

import math
from collections.abc import Iterable


def measured(value: float | None, unit: str) -> str:
    """A value with its unit, or "unknown". For % the value is a fraction."""
    if value is None or math.isnan(value):
        return "unknown"
    if unit == "%":
        return f"{100 * value:.6g}%"
    return f"{value:,.6g} {unit}" if value < 1e5 else f"{value:,.0f} {unit}"


def metres(value: float) -> str:
    """As in "1,250 m"."""
    return f"{value:,.0f} m"


def counted(count: int, noun: str) -> str:
    """As in "1 segment" or "2 segments"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def either(words: Iterable[object]) -> str:
    """As in "a, b or c"."""
    *first, last = map(str, words)
    return f"{', '.join(first)} or {last}" if first else last


def judged(passes: object, text: str) -> str:
    """The text after a yes or a NO."""
    return f"{'yes' if passes else 'NO ':3}  {text}"


def indented(lines: Iterable[str]) -> list[str]:
    """The lines, two spaces in."""
    return [f"  {line}" for line in lines]
