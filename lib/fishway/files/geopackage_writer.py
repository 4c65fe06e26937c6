"""Tables as layers of a GeoPackage, with styles that QGIS and QField apply when they open it."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import geopandas
import pyogrio

from fishway.files.presentation import Layer

_GREY = "#8a949b"
_STYLES_TABLE = """
    CREATE TABLE IF NOT EXISTS layer_styles (
        id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT, f_table_schema TEXT,
        f_table_name TEXT, f_geometry_column TEXT, styleName TEXT, styleQML TEXT, styleSLD TEXT,
        useAsDefault BOOLEAN, description TEXT, owner TEXT, ui TEXT, update_time DATETIME);
    INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier, srs_id)
    VALUES ('layer_styles', 'attributes', 'layer_styles', 0)"""
_ADD_STYLE = """
    INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName,
        styleQML, styleSLD, useAsDefault, description)
    VALUES ('', '', :layer, 'geom', 'fishway', :qml, '', 1, :mark)"""


def write_geopackage(path: Path, layers: Sequence[Layer], epsg: int) -> None:
    """Write the layers in the projection `epsg`. Other layers, and styles that the user saved, are kept."""
    for layer in layers:
        if layer.has_lines:
            lines = geopandas.GeoDataFrame(layer.frame, geometry="geometry", crs=epsg)
            pyogrio.write_dataframe(lines, path, layer=layer.name, geometry_type="LineString")
        elif layer.has_points:
            places = geopandas.points_from_xy(layer.frame.longitude, layer.frame.latitude, crs=4326)
            points = geopandas.GeoDataFrame(layer.frame, geometry=places.to_crs(epsg))
            pyogrio.write_dataframe(points, path, layer=layer.name, geometry_type="Point")
        else:
            pyogrio.write_dataframe(layer.frame, path, layer=layer.name)
    styled = [layer for layer in layers if layer.colours or layer.label]
    if styled:
        with closing(sqlite3.connect(path)) as geopackage, geopackage:
            geopackage.executescript(_STYLES_TABLE)
            for layer in styled:
                _set_style(geopackage, layer.name, _qml(layer))


def _set_style(geopackage: sqlite3.Connection, layer: str, qml: str) -> None:
    stored = geopackage.execute(
        "SELECT id, styleQML, description FROM layer_styles WHERE f_table_name = ?", [layer]
    ).fetchall()
    if all(description == _mark(old_qml or "") for _, old_qml, description in stored):
        geopackage.execute("DELETE FROM layer_styles WHERE f_table_name = ?", [layer])
        geopackage.execute(_ADD_STYLE, {"layer": layer, "qml": qml, "mark": _mark(qml)})


def _mark(qml: str) -> str:
    """A description that fits only a style that nobody has changed."""
    return f"Fishway {hashlib.sha256(qml.encode()).hexdigest()[:12]}"


def _qml(layer: Layer) -> str:
    root = Element("qgis", version="3.22.0", labelsEnabled="1" if layer.label else "0")
    root.set("styleCategories", "Symbology|Labeling|Fields")
    if layer.colours:
        renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=layer.colours.column)
        categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
        # To QGIS the empty value means every other value too.
        for number, (value, colour) in enumerate({**layer.colours.by_value, "": _GREY}.items()):
            label = value.capitalize() or "Other"
            SubElement(categories, "category", value=value, label=label, symbol=str(number), render="true")
            _add_symbol(symbols, number, colour, layer.has_lines)
    else:
        renderer = SubElement(root, "renderer-v2", type="singleSymbol")
        _add_symbol(SubElement(renderer, "symbols"), 0, _GREY, layer.has_lines)
    if layer.label:
        settings = SubElement(SubElement(root, "labeling", type="simple"), "settings")
        text = SubElement(settings, "text-style", fieldName=layer.label, fontSize="9", textColor="0,0,0,255")
        SubElement(text, "text-buffer", bufferDraw="1", bufferSize="1", bufferColor="255,255,255,255")
        SubElement(settings, "placement", placement="0", dist="2")
    aliases = SubElement(root, "aliases")
    for name in layer.frame.columns.drop("geometry", errors="ignore"):
        SubElement(aliases, "alias", field=name, name=layer.column(name).heading)
    return tostring(root, encoding="unicode")


def _add_symbol(symbols: Element, number: int, colour: str, is_line: bool) -> None:
    if is_line:
        kind, drawn_by = "line", "SimpleLine"
        properties = {"line_color": colour, "line_width": "0.8", "capstyle": "round"}
    else:
        kind, drawn_by = "marker", "SimpleMarker"
        properties = {"name": "circle", "color": colour, "outline_color": "#1c2529", "size": "3.2"}
    symbol = SubElement(symbols, "symbol", name=str(number), type=kind, alpha="1")
    options = SubElement(SubElement(symbol, "layer", {"class": drawn_by}), "Option", type="Map")
    for name, setting in properties.items():
        SubElement(options, "Option", name=name, value=setting, type="QString")
