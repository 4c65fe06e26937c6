"""A change report as one screen of a terminal, and as Markdown."""

import re
import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from fishway.compare.changes.change_account import Changes
from fishway.files.terminal import printable
from fishway.report.changes import phrases

SCREEN_LINES, SCREEN_WIDTH = 40, 120
RANKS_ON_SCREEN = 5
ROWS_IN_MARKDOWN = 25


def screen(changes: Changes) -> str:
    """At most SCREEN_LINES lines, unless there are a great many species: the causes get the room that is left."""
    head = [
        *_wrapped(phrases.title(changes)),
        *(line for note in phrases.cautions(changes) for line in _wrapped(note)),
    ]
    head += [
        "",
        "Net change, in km",
        *_table(phrases.NET_HEADINGS, phrases.net_rows(changes), 1).splitlines(),
        "",
    ]
    tail = []
    if moves := changes.rank_moves:
        rows = [phrases.rank_row(move) for move in moves[:RANKS_ON_SCREEN]]
        tail = ["", f"Crossings that moved most in rank, of {len(moves):,}"]
        tail += _table(phrases.RANK_HEADINGS, rows, 3).splitlines()
    elif moves is not None:
        tail = ["", "No crossing moved in rank."]
    shown = min(len(changes.causes), SCREEN_LINES)
    while shown > 1 and len(head) + len(cause_lines(changes, shown)) + len(tail) > SCREEN_LINES:
        shown -= 1
    return "\n".join([*head, *cause_lines(changes, shown), *tail])


def cause_lines(changes: Changes, shown: int) -> list[str]:
    """The first `shown` causes, and what is left."""
    lines = ["Causes, largest first, in km of stream"] if changes.causes else []
    figures = [phrases.cause_km(cause) for cause in changes.causes[:shown]]
    width = max(map(len, figures), default=0) + 2
    indent = " " * (width + 2)
    for figure, cause in zip(figures, changes.causes, strict=False):
        what = cause.reason.what
        first, *others = _wrapped(f"{what[0].upper()}{what[1:]} ({phrases.effect(cause)})", indent)
        place = "; ".join([f"{cause.place.stream_name}, {phrases.where(cause.place)}", *cause.rows])
        lines += [f"{figure:>{width}}  {first.lstrip()}", *others, *_wrapped(place, indent)]
    if more := phrases.more_causes(changes, shown):
        lines.append(f"{indent}{more}")
    return [*lines, *_wrapped(phrases.remainder(changes))]


def markdown(changes: Changes, level: int = 1) -> str:
    """For a job's summary. `level` is that of its first heading."""
    heading = "#" * (level + 1)
    parts = [f"{'#' * level} {_escaped(phrases.title(changes))}"]
    parts += [f"> {_escaped(note)}" for note in phrases.cautions(changes)]
    parts += [f"{heading} Net change, in km", _pipes(phrases.NET_HEADINGS, phrases.net_rows(changes), 1)]
    parts.append(f"{heading} Causes, largest first")
    rows = [
        [
            *(phrases.cause_km(cause), cause.reason.what, cause.place.stream_name or ""),
            *(phrases.where(cause.place), "; ".join(cause.rows), phrases.effect(cause)),
        ]
        for cause in changes.causes[:ROWS_IN_MARKDOWN]
    ]
    parts += [_pipes(("km", "Cause", "Stream", "Place", "Your row", "Moved"), rows, 6)] if rows else []
    parts += [phrases.more_causes(changes, ROWS_IN_MARKDOWN), _escaped(phrases.remainder(changes))]
    if changes.rank_moves is not None:
        rows = [phrases.rank_row(move) for move in changes.rank_moves[:ROWS_IN_MARKDOWN]]
        parts += [
            f"{heading} Crossings that moved most in rank",
            _pipes(phrases.RANK_HEADINGS, rows, 3) if rows else "None.",
        ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _wrapped(text: str, indent: str = "") -> list[str]:
    options = {"initial_indent": indent, "subsequent_indent": indent}
    return textwrap.wrap(printable(text), SCREEN_WIDTH, break_on_hyphens=False, **options)  # type: ignore[arg-type]


def _table(headings: Sequence[str], rows: list[list[str]], words: int, style: str = "plain") -> str:
    """The first `words` columns are words, and the others figures."""
    sides = ["left" if column < words else "right" for column in range(len(headings))]
    cells = [list(map(printable, row)) for row in rows]
    return tabulate(cells, headings, style, disable_numparse=True, colalign=sides if rows else None)


def _pipes(headings: Sequence[str], rows: list[list[str]], words: int) -> str:
    return _table(headings, [list(map(_escaped, row)) for row in rows], words, "pipe")


def _escaped(text: str) -> str:
    """Names are the users', and must not become links, tags or more columns. An underscore within a word is safe."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
