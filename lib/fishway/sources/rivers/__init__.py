"""Any river network, converted to the Atlas's keys, measures and codes as it is loaded."""

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fishway import cli, db, settings
from fishway.errors import UsageError
from fishway.files import drafts
from fishway.frame import Frame, read_frame, record_frame
from fishway.sources.extensions import require_current_ltree
from fishway.sources.ledger import origins, registry
from fishway.sources.ledger.registry import Loaded
from fishway.sources.ledger.upgrade import upgrade_registry
from fishway.sources.rivers import storing, takeover
from fishway.sources.rivers.barrier_list import read_barriers
from fishway.sources.rivers.barrier_places import place_barriers, require_some_placed
from fishway.sources.rivers.channel_widths import formula_named
from fishway.sources.rivers.conversion import Network, convert
from fishway.sources.rivers.import_options import ImportOptions
from fishway.sources.rivers.line_files import read_lines
from fishway.sources.rivers.repairs import LAYER, Repairs
from fishway.store import source_changes
from fishway.table import Table, is_null, objects

__all__ = ["ImportOptions", "Imported", "default_repairs_file", "import_network"]

log = logging.getLogger(__name__)

_NO_OPTIONS = ImportOptions()


@dataclass(frozen=True)
class Imported:
    """What an import found and did."""

    frame: Frame
    lines: int  # in the user's file
    length_km: float  # of those that were kept
    rivers: int
    longest_river_km: float  # with its tributaries
    groups: list[str]
    barriers: int  # that are on a stream
    facts: dict[str, str]  # the format, ids, flow, gradients, widths and discharge, in words
    repairs: dict[str, int]  # how many of each; fishway.import_repairs has their places
    removed: list[str]  # what `replace` let go, in words
    tables: list[Loaded]


def import_network(
    conn: db.Connection,
    path: Path | str,
    options: ImportOptions = _NO_OPTIONS,
    *,
    repairs_file: Path | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> Imported:
    """Make the lines in a file, zip or folder the database's network, in one transaction.

    Args:
        path: The file, zip or folder of lines.
        options: Columns, outlets, barriers and a DEM. With no barriers, those of the last import stay.
        repairs_file: A GeoPackage in which to put the layer `repairs`.
        replace: Allow the loss of another network, and of rows that do not fit this one.
        dry_run: Undo it all at the end, and write no file.
    """
    try:
        source = cli.path(path)
        if repairs_file:
            may_replace = replace or repairs_file == default_repairs_file()
            drafts.check_replaceable(repairs_file, LAYER, [source, options.barriers], may_replace)
        repairs = Repairs()
        network, listed, snap_m = _read(source, options, repairs)
        with conn.transaction(force_rollback=dry_run):
            require_current_ltree(conn)
            registry.prepare(conn, storing.WRITTEN)
            upgrade_registry(conn)
            listed, listed_in = _barriers_in_force(conn, network.frame, listed, options)
            barriers = place_barriers(listed, network, snap_m, repairs)
            if options.barriers:
                require_some_placed(barriers, network.frame, snap_m)
            record = takeover.record_of(network, source, listed_in)
            removed = takeover.make_way(conn, network.frame, record, barriers, replace)
            log.info("Storing %s lines", f"{len(network.features):,}")
            record_frame(conn, network.frame)
            tables = storing.store_sources(conn, network, barriers)
            storing.store_account(conn, network, barriers, repairs)
            takeover.save_record(conn, record)
            source_changes.watch_loaded_tables(conn)
            origins.note_converted(conn, storing.ORIGIN, "import", "SRC", [source])
            if options.barriers or not listed_in:
                lists = [options.barriers] if options.barriers else []
                origins.note_converted(conn, storing.ORIGIN, "import", "BARRIERS", lists)
            if repairs_file and not dry_run:
                repairs.write(repairs_file, network.frame)
    except UsageError as error:
        raise UsageError(f"{str(error).strip()} Nothing was imported.") from None
    features = network.features
    return Imported(
        network.frame,
        len(network.reaches),
        float(features.length_metre.sum()) / 1000,
        int(features.river.max()),
        float(features.length_metre[features.river == 1].sum()) / 1000,
        sorted(set(features.watershed_group_code.tolist())),
        int((~is_null(barriers.geom)).sum()),
        network.facts,
        repairs.counts(),
        removed,
        tables,
    )


def default_repairs_file() -> Path:
    """Where the repairs go if no file is named. Like all default output, it is simply replaced."""
    return settings.log_dir() / "import_repairs.gpkg"


def _read(source: Path, options: ImportOptions, repairs: Repairs) -> tuple[Network, Table | None, float]:
    """The network, the listed barriers, and how far those may be moved. Every file is read before the long work."""
    if options.width_formula:
        formula_named(options.width_formula)
    with tempfile.TemporaryDirectory(prefix="fishway-") as folder:
        given = read_lines(source, Path(folder), options)
        listed = None
        if options.barriers:
            listed = read_barriers(
                options.barriers, Path(folder), given.frame, given.crs, options.passability
            )
    snap_m = given.convention.snap_m if options.snap_m is None else options.snap_m
    return convert(given, options, repairs), listed, snap_m


def _barriers_in_force(
    conn: db.Connection, frame: Frame, listed: Table | None, options: ImportOptions
) -> tuple[Table, str | None]:
    """The list that was given, or else the last import's; and the file that it is from."""
    if listed is not None and options.barriers:
        return listed, str(options.barriers.resolve())
    earlier = takeover.earlier_import(conn)
    if earlier and takeover.is_same_place(read_frame(conn), frame):
        return takeover.earlier_barriers(conn), earlier.barriers_source
    texts, numbers = objects([]), np.empty(0)
    empty = Table(barrier_id=texts, name=texts, kind=texts, attributes=texts)
    return empty.assign(passability=numbers, cost=numbers, longitude=numbers, latitude=numbers), None
