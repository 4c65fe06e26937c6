"""An export's folder: files are made aside, and moved in only when all are whole and none is the user's."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fishway.errors import FishwayError, UsageError
from fishway.files import authorship, drafts
from fishway.publish.documents import MANIFEST, file_digest
from fishway.publish.export.additions import GEOPACKAGE, edited_layers

# On the GeoPackage's entry in a manifest: its hash then no longer shows that it could be made again.
HAS_ADDITIONS = "has_additions"

_STAGING = ".fishway-unfinished"
_OUR_NAMES = re.compile(
    r"(streams|barriers|crossings)\.(parquet|fgb)|fishway\.(pmtiles|gpkg)|(summary|crossing_gains)\.csv"
    r"|(manifest|basis|map|map_streams|map_plan|map_(crossings|places|terms)_\d+|map_(ranking|sites)_\w+)\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Draft:
    folder: Path
    added_to: Path | None  # the GeoPackage in the way, if it holds more than an export wrote


def check(out: Path, *, replace: bool = False) -> Path | None:
    """Refuse unless an export may be written into `out`. This changes nothing.

    Args:
        replace: Allow the loss of files under an export's names that are the user's, or that they edited.

    Returns:
        The GeoPackage there, if it has layers or styles of the user's to carry over.
    """
    if not out.exists():
        return None
    if not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder.")
    drafts.refuse_if_open(out / GEOPACKAGE)
    in_the_way = _in_the_way(out)
    if folders := [path.name for path in in_the_way if path.is_dir()]:
        raise UsageError(
            f"{out} already holds a folder named {folders[0]}. Move it away. Nothing was written."
        )
    # An export that was killed while it moved its files in has left its manifest behind.
    listed = [_artifacts(out), _artifacts(out / _STAGING)]
    foreign, edited, added_to = [], [], None
    for path in in_the_way:
        entries = [artifacts[path.name] for artifacts in listed if path.name in artifacts]
        if _is_as_exported(path, entries):
            continue
        can_carry_over = path.name == GEOPACKAGE and authorship.has_layers(path)
        if can_carry_over:
            added_to = path
        if not entries:
            foreign.append(path.name)
        elif not can_carry_over:
            edited.append(path.name)
        elif not replace:
            edited += [f"the layer {name} of {path.name}" for name in edited_layers(out)]
    faults = []
    if foreign:
        faults.append(f"{out} already holds {', '.join(foreign)}, which no export there wrote.")
    if edited:
        faults.append(f"In {out}, this has been edited since it was exported: {', '.join(edited)}.")
    if faults and not replace:
        cure = "Move that away, choose another folder, or write over it with REPLACE=all (--replace=all)."
        raise UsageError(" ".join([*faults, cure, "Nothing was written."]))
    return added_to


@contextmanager
def replacing(out: Path, *, replace: bool = False) -> Iterator[Draft]:
    """An empty folder whose files replace the earlier export in `out`, if the block succeeds."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder.")
    staging = out / _STAGING
    with drafts.write_errors_in_words(out):
        out.mkdir(parents=True, exist_ok=True)
        with _sole_writer(out):
            checked = _stamps(out)
            added_to = check(out, replace=replace)
            shutil.rmtree(staging, ignore_errors=True)  # left by an export that was killed
            staging.mkdir()
            try:
                yield Draft(staging, added_to)
                drafts.refuse_if_open(out / GEOPACKAGE)
                if saved := sorted(path.name for path, _ in _stamps(out).items() - checked.items()):
                    raise FishwayError(
                        f"{', '.join(saved)} in {out} changed during the export. Run it again."
                    )
                _move_in(staging, out)
            finally:
                shutil.rmtree(staging)


def _move_in(staging: Path, out: Path) -> None:
    earlier = {MANIFEST, *_artifacts(out)}
    for path in _in_the_way(out):
        if path.name in earlier and not (staging / path.name).exists():
            path.unlink()
    for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
        path.replace(out / path.name)


def _in_the_way(out: Path) -> list[Path]:
    return sorted(path for path in out.iterdir() if _OUR_NAMES.fullmatch(path.name))


def _stamps(out: Path) -> dict[Path, tuple[int, int]]:
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in _in_the_way(out)}


def _artifacts(folder: Path) -> dict[str, dict[str, Any]]:
    """The entries of an export's manifest, and a blank one for itself. Empty if there is no such manifest."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        entries = {name: dict(entry) for name, entry in manifest["artifacts"].items()}
        return entries | {MANIFEST: {}} if "bundle" in manifest else {}
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def _is_as_exported(path: Path, entries: list[dict[str, Any]]) -> bool:
    if path.name == MANIFEST or not entries:
        return bool(entries)
    digest = file_digest(path)
    return any(entry.get("sha256") == digest and not entry.get(HAS_ADDITIONS) for entry in entries)


@contextmanager
def _sole_writer(out: Path) -> Iterator[None]:
    descriptor = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FishwayError(f"Another export is writing to {out}.") from None
        yield
    finally:
        os.close(descriptor)
