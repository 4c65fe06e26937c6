"""Streams, barriers and crossings as files. The same model gives the same bytes."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fishway import db
from fishway.config import Config
from fishway.publish.export import folder, layers, manifest, selection
from fishway.publish.export.map_data import write_map_data
from fishway.publish.export.qgis_styles import add_styles
from fishway.publish.export.summary import write_summary

log = logging.getLogger(__name__)


def export(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None = None,
    *,
    allow_stale: bool = False,
) -> dict[str, Any]:
    """Write `wsgs` (default: every run group) into the folder `out`, and return the manifest.

    With `allow_stale`, stale groups are written as stored and missing ones are left out.
    """
    return _export(conn, cfg, out, wsgs, allow_stale, _write_data)


def export_for_map(conn: db.Connection, cfg: Config, out: Path, wsgs: Sequence[str] | None) -> dict[str, Any]:
    """Only the files that the web map reads, of whatever is stored."""
    return _export(conn, cfg, out, wsgs, True, lambda *_: {})


def _export(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None,
    allow_stale: bool,
    write_data: Callable[[selection.Snapshot, Path], dict[str, int]],
) -> dict[str, Any]:
    with (
        selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale) as snapshot,
        folder.replacing(Path(out).absolute()) as staging,
    ):
        provenance = manifest.provenance(snapshot)
        rows = write_data(snapshot, staging)
        log.info("Writing the tiles and the map's data")
        rows |= write_map_data(snapshot, [credit["credit"] for credit in provenance["credits"]], staging)
        return manifest.write_manifest(provenance, rows, staging)


def _write_data(snapshot: selection.Snapshot, staging: Path) -> dict[str, int]:
    geopackage = staging / "fishway.gpkg"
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
