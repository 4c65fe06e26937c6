"""What a load was given: each layer and sheet, under the table that it holds."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fishway.errors import UsageError
from fishway.field import form
from fishway.files import limits
from fishway.files.sheet import Cells, Row, Sheet, places_of
from fishway.files.spreadsheet import R_BLANK, WORKBOOK_SUFFIXES, column_name, named_columns, read_sheets
from fishway.sources.kinds import KINDS, TRACKED, VISITS, Kind
from fishway.sources.read import coordinates, recognise, tracking_lists
from fishway.sources.read.backups import versions_of_one
from fishway.sources.read.layer import Layer
from fishway.sources.read.unpacking import FORMATS, SHEET_SUFFIXES, SourceFile, readable_files

log = logging.getLogger(__name__)

_NAMES_LISTED = 50
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".heic")
# These come in others' layouts, and have readers of their own, which name any column that is missing.
_OWN_HEADINGS = {VISITS: form.HEADINGS, TRACKED: tracking_lists.HEADINGS}


@dataclass
class Supply:
    """All that one load has for one table."""

    layers: list[Layer] = field(default_factory=list)
    sheets: list[tuple[SourceFile, Sheet]] = field(default_factory=list)

    @property
    def files(self) -> list[SourceFile]:
        return list(dict.fromkeys([layer.file for layer in self.layers] + [file for file, _ in self.sheets]))


def take_inventory(sources: Sequence[SourceFile], workspace: Path) -> tuple[dict[str, Supply], list[str]]:
    """The supply for each table, and what is wrong with its files as wholes, such as a missing column.

    Every file, layer and tab that is left out is named in the log. Zips are unpacked into `workspace`.
    """
    supplies: dict[str, Supply] = defaultdict(Supply)
    faults = []
    for source in sources:
        for kind, file, part in _recognised(source, workspace):
            columns = recognise.field_map(kind, part) if isinstance(part, Layer) else part.columns
            # GeoJSON takes its columns from its features, so an empty layer may have none.
            is_empty = isinstance(part, Layer) and part.rows == 0
            if (
                not is_empty
                and kind not in _OWN_HEADINGS
                and (missing := recognise.missing_columns(kind, columns))
            ):
                faults.append(_lacking(kind, part, missing))
            elif isinstance(part, Layer):
                supplies[kind.name].layers.append(part)
            else:
                supplies[kind.name].sheets.append((file, part))
            if not file.table and kind.name not in column_name(f"{file.path.parent.name} {part.label}"):
                log.info("Taking %s as %s", part.label, kind.name)
    for name, supply in supplies.items():
        faults += versions_of_one(
            KINDS[name], [*((part.file, part) for part in supply.layers), *supply.sheets]
        )
    return dict(supplies), faults


def _lacking(kind: Kind, part: Layer | Sheet, missing: list[str]) -> str:
    fault = f"{part.label} has no column {', '.join(missing)}, which {kind.name} needs."
    if "geom" in missing:
        fault += " Give geom as WKT, or longitude and latitude, or utm_zone, easting and northing."
    return fault + _barriers_hint([part])


def _barriers_hint(parts: list[Layer | Sheet]) -> str:
    if any(isinstance(part, Sheet) and recognise.looks_like_barriers(part.columns) for part in parts):
        return (
            " Falls or dams to add go in cabd_additions.csv, with the columns feature_type and barrier_ind."
        )
    return ""


def _recognised(source: SourceFile, workspace: Path) -> list[tuple[Kind, SourceFile, Layer | Sheet]]:
    others: list[str] = []
    found: list[tuple[Kind | None, SourceFile, Layer | Sheet]] = []
    for file in readable_files(source, workspace, others):
        if _is_table(file):
            found += _parts(file)
        else:
            others.append(file.path.name)
    if not found:
        raise UsageError(f"{source.path} holds nothing that can be loaded: {FORMATS}.")
    forms = {file for kind, file, _ in found if kind is VISITS}
    if beside_forms := [part.label for kind, file, part in found if kind is None and file in forms]:
        log.info("Not loaded, being the rest of a PSCIS form: %s.", _listed(beside_forms))
    found = [(kind, file, part) for kind, file, part in found if kind or file not in forms]
    unknown = [part for kind, _, part in found if kind is None]
    labels = _listed([part.label for part in unknown])
    if len(unknown) == len(found):
        raise UsageError(
            f"Cannot tell by name or columns which table is in {labels}. "
            f"Name the file or layer after its table, as in user_barriers_definite.csv.{_barriers_hint(unknown)}"
        )
    if unknown:
        log.warning(
            "Not loaded, since neither name nor columns match a table: %s.%s", labels, _barriers_hint(unknown)
        )
    if forms and (photos := sum(name.lower().endswith(_PHOTO_SUFFIXES) for name in others)):
        log.info("Not loaded: %s photos, which `make photos` publishes.", f"{photos:,}")
        others = [name for name in others if not name.lower().endswith(_PHOTO_SUFFIXES)]
    if others and not source.is_published:
        log.warning("Not loaded, being no table that Fishway reads: %s.", _listed(others))
    return [(kind, file, part) for kind, file, part in found if kind]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(names[:_NAMES_LISTED]) + more


def _stem(file: SourceFile) -> str:
    return file.path.name[: -len(file.suffix)]


def _is_table(file: SourceFile) -> bool:
    if file.suffix == ".txt":  # Excel saves tab-separated text so, but most files that end so are notes
        named = recognise.by_name([_stem(file)])
        return named is not None and named.is_fix
    if file.suffix == ".json":
        return _is_geojson(file.path)
    return not recognise.is_unused(_stem(file))


def _parts(file: SourceFile) -> Iterator[tuple[Kind | None, SourceFile, Layer | Sheet]]:
    named = KINDS[file.table] if file.table else recognise.by_name([_stem(file), file.path.parent.name])
    is_plain_table = named and not named.is_fix and "geom" not in named.required
    is_streamed = is_plain_table and file.path.stat().st_size > limits.SHEET_BYTES.most // 10
    if file.suffix in WORKBOOK_SUFFIXES or (file.suffix in SHEET_SUFFIXES and not is_streamed):
        yield from ((kind, file, sheet) for kind, sheet in _sheets(file, named))
        return
    from fishway.sources.read.file_layers import open_layers

    layers = open_layers(file)
    for layer in layers:
        if not file.table and (own := _known_by_layout(layer.fields)):
            yield own, file, _as_sheet(own, layer) if own is TRACKED else _phone_form(layer)
            continue
        if len(layers) == 1:
            kind = (named if file.table else recognise.by_name([layer.name])) or named
        else:
            kind = recognise.by_name([layer.name])
        if kind is None or (not file.table and recognise.is_misnamed_streams(kind, layer)):
            kind = recognise.layer_kind(layer)
        if kind and (kind.is_fix or _is_placed_by_fields(kind, layer)):
            yield kind, file, _as_sheet(kind, layer)
        else:
            yield kind, file, layer


def _known_by_layout(headings: list[str]) -> Kind | None:
    names = [column_name(heading) for heading in headings]
    # The province publishes the form's fields too.
    if form.is_form(names) and not any(name.startswith("current_ps") for name in names):
        return VISITS
    return TRACKED if tracking_lists.is_tracking_list(names) else None


def _phone_form(layer: Layer) -> Sheet:
    if layer.file.suffix != ".gpkg":
        return _as_sheet(VISITS, layer)
    from fishway.field.phone_form import layers_as_sheets

    return next(sheet for sheet in layers_as_sheets(layer.file.path) if sheet.title == layer.name)


def _is_placed_by_fields(kind: Kind, layer: Layer) -> bool:
    columns = named_columns(layer.fields, recognise.headings_for(kind))
    return "geom" in kind.required and not layer.geometry and coordinates.has_coordinates(columns)


def _sheets(file: SourceFile, named: Kind | None) -> Iterator[tuple[Kind | None, Sheet]]:
    """A workbook may hold a table on each tab, beside tabs of notes."""
    known = {*recognise.KNOWN_HEADINGS, *form.HEADINGS, *tracking_lists.HEADINGS}
    aliases = recognise.headings_for(named)
    computed = [heading for heading, name in form.HEADINGS.items() if name in form.COMPUTED]
    sheets = read_sheets(file.path, known - aliases.keys(), aliases, {*computed, *form.COMPUTED})
    sheets = [sheet for sheet in sheets if sheet.columns] or sheets[:1]
    fallback = named and max(sheets, key=lambda sheet: len(named.columns.keys() & sheet.columns))
    for sheet in sheets:
        kind = recognise.by_name([sheet.title])
        if not file.table and (own := _known_by_layout(sheet.headings)):
            sheet.name_columns(named_columns(sheet.headings, _OWN_HEADINGS[own]))
            yield own, sheet
            continue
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


def _as_sheet(kind: Kind, layer: Layer) -> Sheet:
    """Fixes are checked row by row whatever their format. Their geometry stands in for coordinates."""
    import shapely

    from fishway.sources.read.projection import reprojected

    fields = [name for name in layer.fields if name != layer.geometry]
    header = named_columns(fields, _OWN_HEADINGS.get(kind) or recognise.headings_for(kind))
    if layer.rows == 0:
        return Sheet(layer.label, columns=list(kind.columns))
    if layer.geometry:
        header = [*coordinates.LON_LAT, *header]
    places = places_of(header)
    sheet = Sheet(layer.label, columns=list(places))
    for batch in layer.batches(layer.fields):
        limits.SHEET_ROWS.check(len(sheet.rows) + batch.num_rows, layer.label)
        limits.SHEET_CELLS.check((len(sheet.rows) + batch.num_rows) * len(header), layer.label)
        columns = [batch[name].to_pylist() for name in fields]
        if layer.geometry:
            points = shapely.centroid(reprojected(batch[layer.geometry], layer, "OGC:CRS84"))
            points[shapely.is_empty(points)] = None
            columns = [*([getattr(point, axis, None) for point in points] for axis in "xy"), *columns]
        for values in zip(*columns, strict=True):
            texts = ["" if value in (None, R_BLANK) else str(value).strip() for value in values]
            sheet.rows.append(Row(len(sheet.rows) + 1, Cells(places, texts)))
    return sheet
