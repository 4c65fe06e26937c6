"""Streams, barriers and crossings as files. The same model gives the same bytes."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fishway import db
from fishway.config import Config
from fishway.publish.export import additions, disk, folder, layers, manifest, selection
from fishway.publish.export.map_data import write_map_data
from fishway.publish.export.qgis_styles import add_styles
from fishway.publish.export.summary import write_summary

log = logging.getLogger(__name__)

_MORE_DISK = "Choose a folder on a larger disk, or fewer groups with WSGS=."


def export(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None = None,
    *,
    allow_stale: bool = False,
    replace: bool = False,
) -> dict[str, Any]:
    """Write the stored model into the folder `out`, and return the manifest.

    Args:
        wsgs: Group codes (default: every run group).
        allow_stale: Write stale groups as stored and leave out missing ones. The manifest names both.
        replace: Write over files under an export's names that are the user's, or that they edited.
    """
    out = Path(out).absolute()
    with selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale) as snapshot:
        disk.require_room(out, snapshot.segments, _MORE_DISK)
        return write_export(snapshot, out, replace=replace)


def check_export(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None,
    *,
    allow_stale: bool,
    replace: bool,
) -> list[str]:
    """Refuse whatever `export` would, and change nothing. Returns the groups that it would write."""
    with selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale) as snapshot:
        disk.require_room(out.absolute(), snapshot.segments, _MORE_DISK)
        folder.check(out.absolute(), replace=replace)
        return snapshot.groups


def write_export(snapshot: selection.Snapshot, out: Path, *, replace: bool = False) -> dict[str, Any]:
    """Write every file of a snapshot into the folder `out`, and return the manifest."""
    with folder.replacing(out, replace=replace) as draft:
        rows = _write_data(snapshot, draft.folder)
        if draft.added_to:
            log.info("Keeping what was added to %s", draft.added_to)
            additions.carry_over(draft.added_to, draft.folder)
        return _write_map_and_manifest(snapshot, rows, draft)


def write_map_export(snapshot: selection.Snapshot, out: Path, *, replace: bool = False) -> dict[str, Any]:
    """As `write_export`, but only the files that the web map reads."""
    with folder.replacing(out, replace=replace) as draft:
        return _write_map_and_manifest(snapshot, {}, draft)


def _write_map_and_manifest(
    snapshot: selection.Snapshot, rows: dict[str, int], draft: folder.Draft
) -> dict[str, Any]:
    provenance = manifest.provenance(snapshot)
    log.info("Writing the tiles and the map's data")
    credits = [credit["credit"] for credit in provenance["credits"]]
    return manifest.write_manifest(provenance, rows | write_map_data(snapshot, credits, draft.folder), draft)


def _write_data(snapshot: selection.Snapshot, staging: Path) -> dict[str, int]:
    geopackage = staging / additions.GEOPACKAGE
    rows = {geopackage.name: 0}
    for layer in layers.LAYERS:
        log.info("Writing %s", layer.name)
        parquet, flatgeobuf = staging / f"{layer.name}.parquet", staging / f"{layer.name}.fgb"
        count = rows[parquet.name] = rows[flatgeobuf.name] = layers.write_parquet(snapshot, layer, parquet)
        layers.convert(parquet, layer, flatgeobuf)
        layers.convert(parquet, layer, geopackage)
        rows[geopackage.name] += count
    add_styles(geopackage, snapshot.mapped_species)
    return rows | {"summary.csv": write_summary(snapshot, staging / "summary.csv")}
