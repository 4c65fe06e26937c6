"""Install JavaScript libraries from a lock file once per machine and user, with no Node.js on the machine."""

import hashlib
import logging
import os
import shutil
import subprocess
from pathlib import Path

from fishway.embedded import programs
from fishway.errors import FishwayError

log = logging.getLogger(__name__)


def node_modules(name: str, pins: Path) -> Path:
    """The libraries that the package files in `pins` name. Only the first call needs the internet."""
    digest = hashlib.sha256((pins / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = programs.home() / "programs" / f"{name}-{digest}"
    done = folder / ".installed"
    if not done.exists():
        with programs.locked(folder.with_suffix(".lock")):
            if not done.exists():
                _install(name, pins, folder)
                done.touch()
    return folder / "node_modules"


def _install(name: str, pins: Path, folder: Path) -> None:
    path = os.environ.get("PATH", os.defpath)
    if not shutil.which("npm"):
        path = f"{programs.install('nodejs-22', ['nodejs 22.*']) / 'bin'}{os.pathsep}{path}"
    log.info("Installing the %s's JavaScript libraries into %s", name, folder)
    folder.mkdir(exist_ok=True)
    for pin in pins.iterdir():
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
        raise FishwayError(f"Cannot install the {name}'s libraries, which needs the internet once:\n{cause}")
