"""Numbers and lists in plain words."""

import math
from collections.abc import Iterable


def measured(value: float | None, unit: str) -> str:
    if value is None or math.isnan(value):
        return "unknown"
    if unit == "%":
        return f"{100 * value:.6g}%"
    return f"{value:,.6g} {unit}" if value < 1e5 else f"{value:,.0f} {unit}"


def metres(value: float) -> str:
    return f"{value:,.0f} m"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def either(words: Iterable[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} or {last}" if first else last


def judged(passes: object, text: str) -> str:
    return f"{'yes' if passes else 'NO ':3}  {text}"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
