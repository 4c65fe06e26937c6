"""Points as waypoints: GPX for a handheld GPS, and KML for Google Earth and phones."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from fishway.files.presentation import Layer, shown
from fishway.files.terminal import printable


@dataclass(frozen=True)
class _Waypoint:
    name: str
    longitude: str
    latitude: str
    facts: list[tuple[str, str]]  # heading, value
    colour: str | None


def write_gpx(path: Path, layer: Layer, described: Sequence[str]) -> None:
    """Write the layer's points as GPX 1.1 waypoints, each with the columns `described` as its note."""
    root = Element("gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="Fishway")
    for point in _waypoints(layer, described):
        waypoint = SubElement(root, "wpt", lat=point.latitude, lon=point.longitude)
        note = "; ".join(f"{heading}: {value}" for heading, value in point.facts)
        # A handheld shows the comment, and a desktop program the description.
        for tag, text in (("name", point.name), ("cmt", note), ("desc", note)):
            SubElement(waypoint, tag).text = text
    _save(root, path)


def write_kml(path: Path, layer: Layer, described: Sequence[str]) -> None:
    """Write the layer's points as KML placemarks, each with the columns `described` in its balloon."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = layer.name
    for colour in dict.fromkeys(layer.colours.by_value.values() if layer.colours else ()):
        icon = SubElement(SubElement(document, "Style", id=f"c{colour[1:]}"), "IconStyle")
        SubElement(icon, "color").text = f"ff{colour[5:7]}{colour[3:5]}{colour[1:3]}"  # opacity, then BGR
    for point in _waypoints(layer, described):
        mark = SubElement(document, "Placemark")
        # Viewers read a description as HTML, so its text is escaped for that as well as for XML.
        lines = [html.escape(f"{heading}: {value}", quote=False) for heading, value in point.facts]
        SubElement(mark, "name").text = point.name
        SubElement(mark, "description").text = "<br>".join(lines)
        if point.colour:
            SubElement(mark, "styleUrl").text = f"#c{point.colour[1:]}"
        SubElement(SubElement(mark, "Point"), "coordinates").text = f"{point.longitude},{point.latitude}"
    _save(root, path)


def _waypoints(layer: Layer, described: Sequence[str]) -> Iterator[_Waypoint]:
    names = list(layer.frame.columns)
    label = layer.label or names[0]
    columns = {name: layer.column(name) for name in described}
    for values in layer.rows():
        row = dict(zip(names, values, strict=True))
        if row["longitude"] is None or row["latitude"] is None:
            continue
        texts = {column.heading: shown(row[name], column.number_format) for name, column in columns.items()}
        yield _Waypoint(
            printable(shown(values[0] if row[label] is None else row[label], "0")),
            shown(row["longitude"], "0.0000000"),
            shown(row["latitude"], "0.0000000"),
            [(heading, printable(text)) for heading, text in texts.items() if text],
            layer.colours.by_value.get(str(row[layer.colours.column])) if layer.colours else None,
        )


def _save(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)
