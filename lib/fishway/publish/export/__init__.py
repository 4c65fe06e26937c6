"""Streams, barriers and crossings as files. The same model gives the same bytes."""

import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from fishway import db
from fishway.config import Config
from fishway.publish.basis import BASIS, write_basis
from fishway.publish.export import additions, disk, folder, layers, manifest, selection
from fishway.publish.export.gdal_copies import convert
from fishway.publish.export.helper_process import Submit, helping
from fishway.publish.export.qgis_styles import add_styles
from fishway.publish.export.summary import write_summary
from fishway.publish.export.tiles.archive import TILES, tile_count
from fishway.publish.season import Season

log = logging.getLogger(__name__)

SEGMENTS_WORTH_A_HELPER = 20_000  # with fewer, a second process takes longer to start than it saves
_MORE_DISK = "Choose a folder on a larger disk, or fewer groups with WSGS=."


def export(
    conn: db.Connection,
    cfg: Config,
    out: Path,
    wsgs: Sequence[str] | None = None,
    *,
    allow_stale: bool = False,
    replace: bool = False,
    season: Season | None = None,
) -> dict[str, Any]:
    """Write the stored model into the folder `out`, and return the manifest.

    Args:
        wsgs: Group codes (default: every run group).
        allow_stale: Write stale groups as stored and leave out missing ones. The manifest names both.
        replace: Write over files under an export's names that are the user's, or that they edited.
        season: The costs, plan and crews' notes of the map's files (default: no plan, and no notes).
    """
    out = Path(out).absolute()
    with selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale, season=season) as snapshot:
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
    """Write every file of a snapshot into the folder `out`, and return the manifest. `replace` is as for `export`."""
    with folder.replacing(out, replace=replace) as draft:
        provenance, staging = manifest.provenance(snapshot), draft.folder
        geopackage, rows = staging / additions.GEOPACKAGE, {additions.GEOPACKAGE: 0}
        with _helping(snapshot, "the GeoPackage and FlatGeobuf") as copy, _helping(snapshot, TILES) as cut:
            for layer in layers.LAYERS:
                log.info("Writing %s", layer.name)
                parquet, flatgeobuf = staging / f"{layer.name}.parquet", staging / f"{layer.name}.fgb"
                rows[parquet.name] = rows[flatgeobuf.name] = layers.write_parquet(snapshot, layer, parquet)
                rows[geopackage.name] += rows[parquet.name]
                copy(partial(convert, parquet, flatgeobuf))
                copy(partial(convert, parquet, geopackage))
            copy(partial(add_styles, geopackage, snapshot.mapped_species))
            streams = staging / f"{layers.STREAMS.name}.parquet"
            rows |= _write_map_data(snapshot, provenance, staging, streams, cut)
            rows["summary.csv"] = write_summary(
                streams, snapshot.cfg.habitat_species, staging / "summary.csv"
            )
            rows[BASIS] = write_basis(
                snapshot.conn, snapshot.cfg, snapshot.groups, snapshot.stale, staging / BASIS
            )
        rows[TILES] = tile_count(staging / TILES)
        if draft.added_to:
            log.info("Keeping what was added to %s", draft.added_to)
            additions.carry_over(draft.added_to, staging)
        return manifest.write_manifest(provenance, rows, draft)


def write_map_export(snapshot: selection.Snapshot, out: Path, *, replace: bool = False) -> dict[str, Any]:
    """As `write_export`, but only the files that the web map reads."""
    with folder.replacing(out, replace=replace) as draft:
        provenance = manifest.provenance(snapshot)
        with _helping(snapshot, TILES) as cut:
            rows = _write_map_data(snapshot, provenance, draft.folder, None, cut)
        rows[TILES] = tile_count(draft.folder / TILES)
        return manifest.write_manifest(provenance, rows, draft)


def _helping(snapshot: selection.Snapshot, what: str) -> AbstractContextManager[Submit]:
    return helping(what, aside=snapshot.segments >= SEGMENTS_WORTH_A_HELPER)


def _write_map_data(
    snapshot: selection.Snapshot, provenance: dict[str, Any], staging: Path, streams: Path | None, cut: Submit
) -> dict[str, int]:
    # Here, since it brings in pandas, and every helper process imports this module.
    from fishway.publish.export.map_data import write_map_data

    log.info("Writing the tiles and the map's data")
    credits = [credit["credit"] for credit in provenance["credits"]]
    return write_map_data(snapshot, credits, staging, streams, cut)
