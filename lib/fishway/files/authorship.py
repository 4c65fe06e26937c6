"""Whether a file, a tab or a layer is still as Fishway wrote it.

A CSV or a picture has nowhere to carry a mark, so the digest of everything written is kept under FISHWAY_HOME.
What has a known digest can be made again, wherever it has been moved. Anything else is the user's.
"""

import hashlib
import sqlite3
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from fishway.embedded import programs

# Parts of a workbook that do not come through being opened and saved again.
_FRAGILE_PARTS = ("xl/slicers/", "xl/threadedComments/", "xl/embeddings/", "xl/model/")
_DRAWINGS = "xl/drawings/drawing"
_LAYERED = (".gpkg", ".xlsx")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, TypeError, ValueError)
_NOT_OURS = "was not written by Fishway, or has been edited since"


def record(path: Path, layers: list[str]) -> None:
    """Note the file as Fishway's; or, if it has layers or tabs, those that are named (all, if none is)."""
    is_layered = path.suffix.lower() in _LAYERED
    digests = list(_layer_digests(path, layers).values()) if is_layered else [_file_digest(path)]
    # Without the record the file is only safer: the next command asks before it writes over it.
    with suppress(OSError):
        _ledger().mkdir(parents=True, exist_ok=True)
        for digest in digests:
            (_ledger() / digest).touch()


def what_would_be_lost(path: Path, layers: list[str]) -> str | None:
    """Why these layers or tabs of an existing file must not be written, in words; or None if they may."""
    if not has_layers(path):
        return None if _is_known(_file_digest(path)) else _NOT_OURS
    is_workbook = path.suffix.lower() == ".xlsx"
    digests = _layer_digests(path, [] if is_workbook else layers)
    written = {name.lower() for name in layers}
    for name, digest in digests.items():
        if (not layers or name.lower() in written) and not _is_known(digest):
            return f'has a {"tab" if is_workbook else "layer"} "{name}" that {_NOT_OURS}'
    if is_workbook:
        if not any(map(_is_known, digests.values())):
            return _NOT_OURS
        with zipfile.ZipFile(path) as parts:
            if any(_is_fragile(parts, name) for name in parts.namelist()):
                return "has charts, pictures or threaded comments, which writing to it could damage"
    return None


def _is_fragile(parts: zipfile.ZipFile, name: str) -> bool:
    if name.startswith(_DRAWINGS):
        return b"Anchor" in parts.read(name)  # LibreOffice gives an empty drawing to a tab with filters
    return name.startswith(_FRAGILE_PARTS)


def has_layers(path: Path) -> bool:
    """Whether the file really is the GeoPackage or the workbook that its name says."""
    if path.suffix.lower() == ".gpkg":
        with suppress(sqlite3.DatabaseError), _opened(path) as geopackage:
            return bool(geopackage.execute("SELECT count(*) FROM gpkg_contents"))
    if path.suffix.lower() == ".xlsx":
        with suppress(*_DAMAGED):
            return bool(open_workbook(path).sheetnames)
    return False


def open_workbook(path: Path) -> Any:
    """An openpyxl workbook, without the library's warnings about Excel's extensions."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        return load_workbook(path, rich_text=True)


def _layer_digests(path: Path, wanted: list[str]) -> dict[str, str]:
    """Of those that the file has. Both formats take names in any letter case as one."""
    layers = _tabs(path) if path.suffix.lower() == ".xlsx" else _tables(path)
    names = {name.lower() for name in wanted}
    return {name: _digest(rows) for name, rows in layers if not wanted or name.lower() in names}


def _tables(path: Path) -> Iterator[tuple[str, Iterable[Any]]]:
    def rows(geopackage: sqlite3.Connection, table: str) -> Iterator[Any]:
        cursor = geopackage.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
        yield [column[0] for column in cursor.description]
        yield from cursor

    with _opened(path) as geopackage:
        for (table,) in geopackage.execute("SELECT table_name FROM gpkg_contents").fetchall():
            yield table, rows(geopackage, table)


def _tabs(path: Path) -> Iterator[tuple[str, Iterable[Any]]]:
    for sheet in open_workbook(path).worksheets:
        # The cells that exist: a walk by rows would make every one up to the farthest.
        contents = ((place, _content(cell)) for place, cell in sorted(sheet._cells.items()))
        yield sheet.title, (entry for entry in contents if any(entry[1]))


def _content(cell: Any) -> tuple[object, ...]:
    """What a person may have put in a cell, in a form that only saving it in Excel does not change."""
    value = f"{cell.value:.12g}" if cell.data_type == "n" and cell.value is not None else cell.value
    note = cell.comment.text if cell.comment else None
    if value in (None, ""):
        return None, note, cell.fill.fill_type == "solid"
    font = cell.font
    marks = (cell.fill.fill_type == "solid", font.strike, font.bold, font.italic, _is_coloured(font.color))
    return value, note, *map(bool, marks)


def _is_coloured(colour: Any) -> bool:
    """Programs write plain black in several ways."""
    if colour is None or colour.type in ("auto", "indexed"):
        return False
    return bool(colour.theme != 1 if colour.type == "theme" else colour.rgb[-6:] != "000000")


def _opened(geopackage: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{geopackage.absolute().as_uri()}?immutable=1", uri=True))


def _digest(rows: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(repr(row).encode())
    return digest.hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_known(digest: str) -> bool:
    return (_ledger() / digest).exists()


def _ledger() -> Path:
    return programs.home() / "written"
