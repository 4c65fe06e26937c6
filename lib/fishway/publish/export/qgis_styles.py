"""Styles in a GeoPackage's `layer_styles` table, which QGIS applies when it opens a layer."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import pyarrow as pa

from fishway.publish.export.gdal_copies import gdal_writing
from fishway.publish.export.symbology import BELOW, CLOSED, CLOSED_WIDTH_PX, HABITATS

_MM_PER_PX = 0.26
_PALE_RED = "#f2b49b"  # not amber, which on a stream means that nobody has assessed what is below
# The value in the data, its label in the legend, and the symbol's properties.
Category = tuple[str, str, dict[str, str]]


def _line(colour: str, width_px: float, style: str = "solid") -> dict[str, str]:
    width = f"{width_px * _MM_PER_PX:.2f}"
    return {"line_color": colour, "line_width": width, "line_style": style, "capstyle": "round"}


def _marker(shape: str, colour: str, size_mm: float) -> dict[str, str]:
    return {"name": shape, "color": colour, "outline_color": "#1c2529", "size": str(size_mm)}


def _mapping_codes() -> Iterator[Category]:
    for habitat in HABITATS:
        for below in BELOW:
            code, label = f"{habitat.token};{below.token}", f"{habitat.label}; {below.label.lower()}"
            yield code, label, _line(below.colour, habitat.width_px)
            yield (
                f"{code};INTERMITTENT",
                f"{label}; intermittent",
                _line(below.colour, habitat.width_px, "dash"),
            )
        if habitat.token != "ACCESS":
            label = f"{habitat.label}; {CLOSED.label.lower()}"
            yield habitat.token, label, _line(CLOSED.colour, habitat.width_px)
    # To QGIS the empty value means every other value too.
    yield "", CLOSED.label, _line(CLOSED.colour, CLOSED_WIDTH_PX)


def _statuses(shape: str, size_mm: float) -> Iterator[Category]:
    colours = {below.token: below.colour for below in BELOW}
    yield "BARRIER", "Barrier", _marker(shape, colours["ASSESSED"], size_mm)
    yield "POTENTIAL", "Potential barrier", _marker(shape, _PALE_RED, size_mm)
    yield "PASSABLE", "Passable", _marker(shape, "#ffffff", size_mm)
    yield "", "Unknown", _marker(shape, CLOSED.colour, size_mm)


def _qml(column: str, categories: Iterator[Category], *, lines: bool) -> str:
    symbol_type, layer_class = ("line", "SimpleLine") if lines else ("marker", "SimpleMarker")
    root = Element("qgis", version="3.22.0", styleCategories="Symbology")
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=column)
    entries, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for number, (value, label, properties) in enumerate(categories):
        SubElement(entries, "category", value=value, label=label, symbol=str(number), render="true")
        symbol = SubElement(symbols, "symbol", name=str(number), type=symbol_type, alpha="1")
        options = SubElement(SubElement(symbol, "layer", {"class": layer_class}), "Option", type="Map")
        for name, setting in properties.items():
            SubElement(options, "Option", name=name, value=setting, type="QString")
    return tostring(root, encoding="unicode")


def add_styles(geopackage: Path, species: list[str]) -> None:
    """A style of the streams for each species. The first is the one that QGIS opens with."""
    import pyogrio

    columns = [f"mapping_code_{code}" for code in species]
    styles = [("streams", column, _qml(column, _mapping_codes(), lines=True)) for column in columns]
    styles += [
        ("barriers", "passability", _qml("passability", _statuses("triangle", 1.8), lines=False)),
        ("crossings", "barrier_status", _qml("barrier_status", _statuses("circle", 2.0), lines=False)),
    ]
    rows = [
        {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer,
            "f_geometry_column": "geom",
            "styleName": column,
            "styleQML": qml,
            "styleSLD": "",
            "useAsDefault": column not in columns[1:],
            "description": f"{layer} by {column}",
            "owner": "",
            "ui": "",
            "update_time": None,
        }
        for layer, column, qml in styles
    ]
    table = pa.Table.from_pylist(rows)
    table = table.cast(table.schema.set(len(table.schema) - 1, pa.field("update_time", pa.timestamp("ms"))))
    with gdal_writing(geopackage):
        pyogrio.write_arrow(table, geopackage, layer="layer_styles", layer_options={"FID": "id"})
