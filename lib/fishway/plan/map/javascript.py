"""The map's JavaScript libraries: pinned by hash in libraries/, and installed once per machine and user."""

import hashlib
import logging
import os
import shutil
import subprocess
from pathlib import Path

from fishway.embedded import programs
from fishway.errors import FishwayError

log = logging.getLogger(__name__)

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
    """The files that the page loads, by name. Only the first call on a machine needs the internet."""
    digest = hashlib.sha256((PINS / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = programs.home() / "programs" / f"map-{digest}"
    done = folder / ".installed"
    if not done.exists():
        with programs.locked(folder.with_suffix(".lock")):
            if not done.exists():
                _install(folder)
                done.touch()
    return {name: folder / "node_modules" / path for name, path in _FILES.items()}


def _install(folder: Path) -> None:
    path = os.environ.get("PATH", os.defpath)
    if not shutil.which("npm"):
        path = f"{programs.install('nodejs-22', ['nodejs 22.*']) / 'bin'}{os.pathsep}{path}"
    log.info("Installing MapLibre and PMTiles into %s", folder)
    folder.mkdir(exist_ok=True)
    for pin in PINS.iterdir():
        shutil.copyfile(pin, folder / pin.name)
    # `npm ci` takes exactly the locked versions, and refuses a download whose hash differs.
    npm = subprocess.run(
        ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if npm.returncode:
        cause = "\n".join(npm.stderr.strip().splitlines()[:4])
        raise FishwayError(f"Cannot install the map's libraries, which needs the internet once:\n{cause}")
