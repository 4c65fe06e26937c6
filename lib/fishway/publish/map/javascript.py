"""The map's JavaScript libraries: pinned by hash in libraries/, and installed once per machine and user."""

from pathlib import Path

from fishway.embedded import npm

PINS = Path(__file__).with_name("libraries")
# A file's name in the site, and its place under node_modules.
_FILES = {
    "maplibre-gl.mjs": "maplibre-gl/dist/maplibre-gl.mjs",
    "maplibre-gl-worker.mjs": "maplibre-gl/dist/maplibre-gl-worker.mjs",
    "maplibre-gl.css": "maplibre-gl/dist/maplibre-gl.css",
    "maplibre-gl-licence.txt": "maplibre-gl/LICENSE.txt",
    "pmtiles.js": "pmtiles/dist/pmtiles.js",
    "pmtiles-package.json": "pmtiles/package.json",
}


def library_files() -> dict[str, Path]:
    """The files that the page loads, by name."""
    modules = npm.node_modules("map", PINS)
    return {name: modules / path for name, path in _FILES.items()}
