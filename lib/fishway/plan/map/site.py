"""Build the site. A local model is laid out like a bucket, so the page reads both in one way."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.plan.map.javascript import library_files
from fishway.publish.site import public_folder

PAGE = Path(__file__).with_name("page")
SETTINGS = "site.json"
_LOCAL_BASE = "data"
_LOCAL_RELEASE = "local"
_LOCAL_RELEASE_FOLDER = Path(_LOCAL_BASE, "releases", _LOCAL_RELEASE)


def is_site(folder: Path) -> bool:
    try:
        return json.loads((folder / SETTINGS).read_bytes())["generator"] == "fishway"
    except (OSError, ValueError, TypeError, KeyError):
        return False


def build_local(conn: db.Connection, cfg: Config, out: Path, wsgs: Sequence[str] | None = None) -> None:
    """A site that holds the stored model of `wsgs` (default: every modelled group), stale or not."""
    from fishway.publish.export import export_for_map

    _require_ours(out)
    libraries = library_files()
    base = out / _LOCAL_BASE
    # Marked first, so that a build that fails part-way can be run again.
    if not is_site(out):
        _write_settings(out, _LOCAL_BASE)
    export_for_map(conn, cfg, out / _LOCAL_RELEASE_FOLDER, wsgs)
    _write_json(base / "latest.json", release=_LOCAL_RELEASE)
    for extra in ("conditions/crossings.json", "photos/index.json"):
        if not (base / extra).exists():
            _write_json(base / extra, crossings={})
    _write_page(out, libraries)
    _write_settings(out, _LOCAL_BASE)


def build_published(out: Path, base_url: str, releases_url: str | None = None) -> None:
    """A site with no data of its own, which reads whatever is published at `base_url`."""
    base_url, releases_url = public_folder(base_url), releases_url and public_folder(releases_url)
    _require_ours(out)
    libraries = library_files()
    _write_settings(out, base_url, releases_url)
    _write_page(out, libraries)
    # A model left by an earlier build would go public with the site.
    if (out / _LOCAL_RELEASE_FOLDER).exists():
        shutil.rmtree(out / _LOCAL_RELEASE_FOLDER)


def _require_ours(out: Path) -> None:
    if out.exists() and not is_site(out) and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} holds something other than a map. Choose a new or empty folder with OUT=.")


def _write_json(path: Path, **content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": 1} | content) + "\n", encoding="utf-8")


def _write_settings(out: Path, base: str, releases: str | None = None) -> None:
    _write_json(out / SETTINGS, generator="fishway", base=base, releases=releases)


def _write_page(out: Path, libraries: dict[str, Path]) -> None:
    (out / "libraries").mkdir(exist_ok=True)
    for name, source in libraries.items():
        shutil.copyfile(source, out / "libraries" / name)
    for source in PAGE.iterdir():
        shutil.copyfile(source, out / source.name)
