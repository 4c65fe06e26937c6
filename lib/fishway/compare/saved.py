"""The comparison file. It is plain CSV, and says what it was made from in its last column."""

import csv
import hashlib
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from fishway import settings
from fishway.compare.agreement import Row

FORMAT = 2
_WORDS = ("wsg", "species", "habitat_type", "label", "corrections")


def folder(schema: str, reference: str) -> Path:
    return settings.log_dir() / "compare" / quote(schema, safe="") / quote(reference, safe=":")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def write_whole(path: Path, text: str) -> None:
    """A reader, or another dispatch, finds the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def write(path: Path, rows: list[Row], made_from: str) -> None:
    write_whole(path, _stamped(rows, made_from))


def write_failure(path: Path, wsg: str, message: str) -> None:
    write_whole(path, csv_text(["wsg", "error"], [[wsg, f"Not compared: {message}"]]))


def read(path: Path, made_from: str) -> list[Row] | None:
    """The rows, if the file is whole, unedited and made from the same things."""
    try:
        text = path.read_text(encoding="utf-8")
        rows = [_row(cells) for cells in list(csv.reader(io.StringIO(text)))[1:]]
    except (OSError, ValueError, TypeError, csv.Error):
        return None
    return rows if rows and text == _stamped(rows, made_from) else None


def _row(cells: list[str]) -> Row:
    named = zip(Row._fields, cells[:-1], strict=True)
    return Row._make(cell if name in _WORDS else float(cell) if cell else None for name, cell in named)


def _stamped(rows: list[Row], made_from: str) -> str:
    """The stamp covers the rows too, so a file that lost some no longer matches it."""
    digest = hashlib.sha256((made_from + csv_text(Row._fields, rows)).encode()).hexdigest()
    stamp = f"v{FORMAT}-{digest[:16]}"
    return csv_text([*Row._fields, "stamp"], [[*row, stamp] for row in rows])
