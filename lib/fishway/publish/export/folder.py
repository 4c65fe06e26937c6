"""An export's folder: files are made aside, and moved in only when all are whole."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fishway.drafts import refuse_if_open
from fishway.errors import FishwayError, UsageError
from fishway.publish.documents import MANIFEST

_STAGING = ".fishway-unfinished"
_OUR_NAMES = re.compile(
    r"(streams|barriers|crossings)\.(parquet|fgb)|fishway\.(pmtiles|gpkg)|summary\.csv"
    r"|(manifest|map|map_streams|map_crossings_\d+|map_ranking_\w+)\.json",
    re.IGNORECASE,
)


def _earlier_export(out: Path) -> set[str]:
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        return {MANIFEST, *manifest["artifacts"]} if "bundle" in manifest else set()
    except (OSError, ValueError, TypeError, KeyError):
        return set()


def _replaceable(out: Path) -> list[Path]:
    """The files of an earlier export. Anything else under one of an export's names is a refusal."""
    earlier = _earlier_export(out)
    in_the_way = sorted(path for path in out.iterdir() if _OUR_NAMES.fullmatch(path.name))
    if foreign := [path.name for path in in_the_way if path.name not in earlier or path.is_dir()]:
        raise UsageError(
            f"{out} already holds {', '.join(foreign)}, which no export there wrote. "
            "Move that away or choose another folder. Nothing was written."
        )
    refuse_if_open(out / "fishway.gpkg")
    return in_the_way


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder whose files replace the earlier export in `out`, if the block succeeds."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, not a folder.")
    out.mkdir(parents=True, exist_ok=True)
    staging = out / _STAGING
    with _sole_writer(out):
        _replaceable(out)
        # Left by an export that was killed.
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            for path in _replaceable(out):
                if not (staging / path.name).exists():
                    path.unlink()
            for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
                path.replace(out / path.name)
        finally:
            shutil.rmtree(staging)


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
