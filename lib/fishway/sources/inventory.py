"""What a load was given: each layer and sheet, under the table that it holds."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fishway.errors import UsageError
from fishway.sources import limits, recognise
from fishway.sources.files import FORMATS, SHEET_SUFFIXES, SourceFile, readable_files
from fishway.sources.kinds import KINDS, Kind
from fishway.sources.layers import Layer, open_layers
from fishway.sources.spreadsheet import WORKBOOK_SUFFIXES, Row, Sheet, column_name, read_sheets

log = logging.getLogger(__name__)

_KNOWN_HEADINGS = {
    *(column for kind in KINDS.values() for column in kind.columns),
    *recognise.LON_LAT,
    *recognise.UTM,
}


@dataclass
class Supply:
    """All that one load has for one table."""

    layers: list[Layer] = field(default_factory=list)
    sheets: list[tuple[SourceFile, Sheet]] = field(default_factory=list)

    @property
    def files(self) -> list[SourceFile]:
        return list(dict.fromkeys([layer.file for layer in self.layers] + [file for file, _ in self.sheets]))


def take_inventory(sources: Sequence[SourceFile], workspace: Path) -> tuple[dict[str, Supply], list[str]]:
    """The supply for each table, and the columns that are missing from it."""
    supplies: dict[str, Supply] = defaultdict(Supply)
    faults = []
    for source in sources:
        found = [part for file in readable_files(source, workspace) for part in _parts(file)]
        if not found:
            raise UsageError(f"{source.path} holds nothing that can be loaded: {FORMATS}.")
        unknown = [part.label for kind, _, part in found if kind is None]
        if len(unknown) == len(found):
            raise UsageError(
                f"Cannot tell by name or columns which table is in {', '.join(unknown)}. "
                "Name the file or layer after its table, as in user_barriers_definite.csv."
            )
        if unknown:
            log.warning("Not loaded, since neither name nor columns match a table: %s.", ", ".join(unknown))
        for kind, file, part in found:
            if kind is None:
                continue

            columns = recognise.field_map(kind, part) if isinstance(part, Layer) else part.columns
            if missing := recognise.missing_columns(kind, columns):
                faults.append(f"{part.label} has no column {', '.join(missing)}, which {kind.name} needs.")
            elif isinstance(part, Layer):
                supplies[kind.name].layers.append(part)
            else:
                supplies[kind.name].sheets.append((file, part))
            if not file.table and kind.name not in column_name(f"{file.path.parent.name} {part.label}"):
                log.info("Taking %s as %s", part.label, kind.name)
    return dict(supplies), faults


def _parts(file: SourceFile) -> Iterator[tuple[Kind | None, SourceFile, Layer | Sheet]]:
    stem = file.path.name[: -len(file.suffix)]
    # Excel saves tab-separated text as .txt, but most files that end so are notes.
    is_notes = file.suffix == ".txt" and not getattr(recognise.by_name([stem]), "is_fix", False)
    if is_notes or recognise.is_unused(stem):
        return
    named = KINDS[file.table] if file.table else recognise.by_name([stem, file.path.parent.name])
    is_large_table = named and not named.is_fix and file.path.stat().st_size > limits.SHEET_BYTES.most // 10
    if file.suffix in WORKBOOK_SUFFIXES or (file.suffix in SHEET_SUFFIXES and not is_large_table):
        yield from ((kind, file, sheet) for kind, sheet in _sheets(file, named))
    elif file.suffix != ".json" or _is_geojson(file.path):
        layers = open_layers(file)
        for layer in layers:
            if len(layers) == 1:
                kind = (named if file.table else recognise.by_name([layer.name])) or named
            else:
                kind = recognise.by_name([layer.name])
            if kind is None or (not file.table and recognise.is_misnamed_streams(kind, layer)):
                kind = recognise.layer_kind(layer)
            yield kind, file, _as_sheet(layer) if kind and kind.is_fix else layer


def _sheets(file: SourceFile, named: Kind | None) -> Iterator[tuple[Kind | None, Sheet]]:
    """A workbook may hold a table on each tab, beside tabs of notes."""
    aliases = {
        heading: column
        for heading, column in recognise.HEADINGS.items()
        if named is None or column in named.columns or column in (*recognise.LON_LAT, *recognise.UTM)
    }
    sheets = read_sheets(file.path, _KNOWN_HEADINGS, aliases)
    sheets = [sheet for sheet in sheets if sheet.columns] or sheets[:1]
    fallback = named and max(sheets, key=lambda sheet: len(named.columns.keys() & sheet.columns))
    for sheet in sheets:
        kind = recognise.by_name([sheet.title])
        if (
            kind is None
            and named
            and (sheet is fallback or not recognise.missing_columns(named, sheet.columns))
        ):
            kind = named
        yield recognise.sheet_kind(kind, sheet.columns), sheet


def _is_geojson(path: Path) -> bool:
    """Catalogue downloads come with metadata in .json files too."""
    with path.open("rb") as file:
        return b'"FeatureCollection"' in file.read(4096)


def _as_sheet(layer: Layer) -> Sheet:
    """Fixes are checked row by row whatever their format. Points stand in for coordinates."""
    import shapely

    from fishway.sources.projection import reprojected

    sheet = Sheet(layer.label)
    fields = [name for name in layer.fields if name != layer.geometry]
    sheet.columns = [recognise.HEADINGS.get(name, name) for name in map(column_name, fields)]
    sheet.columns += recognise.LON_LAT if layer.geometry else ()
    for batch in layer.batches(layer.fields):
        columns = [batch[name].to_pylist() for name in fields]
        if layer.geometry:
            points = shapely.centroid(reprojected(batch[layer.geometry], layer, "OGC:CRS84"))
            points[shapely.is_empty(points)] = None
            columns += [[getattr(point, axis, None) for point in points] for axis in "xy"]
        for values in zip(*columns, strict=True):
            texts = ("" if value is None else str(value).strip() for value in values)
            sheet.rows.append(Row(len(sheet.rows) + 1, dict(zip(sheet.columns, texts, strict=True))))
        limits.SHEET_ROWS.check(len(sheet.rows), layer.label)
    return sheet
