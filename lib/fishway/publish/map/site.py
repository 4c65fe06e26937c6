"""Build the site. A local model is laid out like a bucket, so the page reads both in one way."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fishway import db, settings
from fishway.config import Config
from fishway.errors import UsageError
from fishway.files import drafts
from fishway.publish.bucket.public import public_folder
from fishway.publish.documents import file_digest
from fishway.publish.map.javascript import library_files
from fishway.publish.season import Season

PAGE = Path(__file__).with_name("page")
SETTINGS = "site.json"
EXAMPLE_BUDGET = 2_000_000  # in the unit of the costs
# The digests of the files of a site whose site.json lists none, as the first release built them.
_UNLISTED_DIGESTS = Path(__file__).with_name("unlisted_digests.json")
_LOCAL_BASE = "data"
_LOCAL_RELEASE = "local"
_LOCAL_RELEASE_FOLDER = Path(_LOCAL_BASE, "releases", _LOCAL_RELEASE)
_LEFT_TO_THE_USER = (f"{_LOCAL_BASE}/conditions/crossings.json", f"{_LOCAL_BASE}/photos/index.json")

Files = dict[str, bytes]  # by their place in the site


def is_site(folder: Path) -> bool:
    """Whether Fishway has built a map in the folder, or begun to."""
    return _settings(folder).get("generator") == "fishway"


def build_local(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None = None,
    *,
    allow_stale: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    season: Season | None = None,
) -> None:
    """Build, in the folder `out`, a site that holds the stored model.

    Args:
        wsgs: Group codes (default: every modelled group).
        allow_stale: Show stale groups as they are stored, under a notice, rather than refuse.
        replace: Write over files that are the user's, or that they edited.
        dry_run: Refuse whatever a build would, and write nothing.
        season: The costs, plan and crews' notes to show. With no budget or goal, the plan is an example.
    """
    from fishway.pipeline.inputs.modelled import modelled_groups
    from fishway.publish.export import folder, selection, write_map_export

    _require_ours(out, replace)
    _base_map()
    is_all = [word.lower() for word in wsgs or ["all"]] == ["all"]
    among = modelled_groups(conn, cfg.schema) if is_all else None
    season = season or Season()
    if not season.has_plan:
        season = dataclasses.replace(season, budget=EXAMPLE_BUDGET, is_example=True)
    with selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale, among=among, season=season) as snapshot:
        if dry_run:
            folder.check(out / _LOCAL_RELEASE_FOLDER, replace=replace)
            return
        files = _page_files() | {f"{_LOCAL_BASE}/latest.json": _json(release=_LOCAL_RELEASE)}
        # Marked first, so that a build that fails part-way can be run again.
        if not is_site(out):
            _write(out, {}, _LOCAL_BASE)
        write_map_export(snapshot, out / _LOCAL_RELEASE_FOLDER, replace=replace)
    for name in _LEFT_TO_THE_USER:
        if not (out / name).exists():
            _write_file(out / name, _json(crossings={}))
    _write(out, files, _LOCAL_BASE)


def build_published(
    out: Path, base_url: str, releases_url: str | None = None, *, replace: bool = False, dry_run: bool = False
) -> None:
    """Build, in the folder `out`, a site with no data, which reads whatever is published at `base_url`.

    `releases_url` is where releases are, if not where the pointer says. The rest is as for `build_local`.
    """
    from fishway.publish.export import folder

    base_url, releases_url = public_folder(base_url), releases_url and public_folder(releases_url)
    _require_ours(out, replace)
    _base_map()
    model = out / _LOCAL_RELEASE_FOLDER
    if dry_run:
        folder.check(model, replace=replace)
        return
    files = _page_files()
    # A model left by an earlier build would go public with the site, so an empty export takes its place.
    if model.exists():
        with folder.replacing(model, replace=replace):
            pass
    _write(out, files, base_url, releases_url)


def _require_ours(out: Path, replace: bool) -> None:
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder.")
    if replace or not out.exists():
        return
    cure = "or write over it with REPLACE=all (--replace=all). Nothing was written."
    if not is_site(out) and any(out.iterdir()):
        raise UsageError(
            f"{out} holds something other than a map. Choose a new or empty folder with OUT=, {cure}"
        )
    if edited := _edited(out):
        raise UsageError(
            f"In {out}, this is not as Fishway wrote it: {', '.join(edited)}. Choose another folder, {cure}"
        )


def _edited(out: Path) -> list[str]:
    """The site's own files that differ from what the last build wrote, and from what this one would."""
    recorded, unlisted = _settings(out), json.loads(_UNLISTED_DIGESTS.read_bytes())
    written = recorded.pop("digests", unlisted)
    edited = []
    if SETTINGS in written and written[SETTINGS] != _digest(_json(**recorded)):
        edited.append(SETTINGS)
    page = {path.name: file_digest(path) for path in PAGE.iterdir()}
    for name in sorted({*page, *unlisted}):
        known = (written.get(name), page.get(name), unlisted.get(name))
        if (out / name).exists() and file_digest(out / name) not in known:
            edited.append(name)
    return edited


def _settings(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SETTINGS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _base_map() -> dict[str, str] | None:
    """The outside base map that the settings offer, if any. Raises UsageError if it is unfit for a page."""
    if not (tiles := settings.get("MAP_BASE_TILES")):
        return None
    has_tile_numbers = all(part in tiles for part in ("{z}", "{x}", "{y}")) or "{bbox-epsg-3857}" in tiles
    if not (re.fullmatch(r"https?://[^/@\s{}]+/\S+", tiles) and has_tile_numbers):
        raise UsageError(
            "MAP_BASE_TILES should look like https://tiles.example.org/{z}/{x}/{y}.png, with no password. "
            "Nothing was written."
        )
    return {"tiles": tiles, "credit": settings.get("MAP_BASE_CREDIT") or ""}


def _page_files() -> Files:
    libraries = {f"libraries/{name}": path.read_bytes() for name, path in library_files().items()}
    return libraries | {path.name: path.read_bytes() for path in PAGE.iterdir()}


def _json(**content: object) -> bytes:
    return (json.dumps({"format": 1} | content) + "\n").encode()


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def _write(out: Path, files: Files, base: str, releases: str | None = None) -> None:
    """site.json goes first, so that what an interrupted build has written is known to be Fishway's."""
    site = {"generator": "fishway", "base": base, "releases": releases, "base_map": _base_map()}
    digests = {name: _digest(body) for name, body in sorted((files | {SETTINGS: _json(**site)}).items())}
    for name, body in ({SETTINGS: _json(**site, digests=digests)} | files).items():
        _write_file(out / name, body)


def _write_file(path: Path, body: bytes) -> None:
    draft = path.with_name(f".writing-{path.name}")
    with drafts.write_errors_in_words(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
