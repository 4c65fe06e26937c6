"""Which files the database lacks or holds an older version of, and getting them ready to load."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fishway.errors import FishwayError
from fishway.source_tables import STREAMS
from fishway.sources.fetch import downloads, remote
from fishway.sources.fetch.catalogue import Source
from fishway.sources.fetch.downloads import Download, size_text
from fishway.sources.fetch.remote import NotPublishedError, Stamp

log = logging.getLogger(__name__)

SMALLEST_SHARE = 0.5  # of the rows that a file had, or usually has
FEW_ROWS = 20  # a file of no more may well lose half


@dataclass(frozen=True)
class Update:
    source: Source
    download: Download
    path: Path
    groups: list[str]  # empty: the whole file


@dataclass(frozen=True)
class Wanted:
    """What a fetch is after, and what the database already has."""

    groups: list[str]
    recorded: list[dict[str, Any]]
    is_intact: Callable[[Source], bool]  # whether what was once loaded from a file is still there
    force: bool

    def parts(self, source: Source) -> list[str]:
        return [source.group] if source.group else self.groups if source.by_group else [""]

    def outdated(self, source: Source, version: str | None) -> list[str]:
        """The parts of a file that are not loaded at this version."""
        if self.force or not self.is_intact(source):
            return self.parts(source)
        loaded = {
            part
            for entry in self.recorded
            if (entry["url"], entry["version"]) == (source.url, version)
            for part in entry["groups"] or [""]
        }
        return [part for part in self.parts(source) if part not in loaded]


def find_updates(files: list[Source], wanted: Wanted, folder: Path) -> tuple[list[Update], list[Source]]:
    """Download what is out of date. Returns those files, and the ones that are unchanged."""
    stamps = _stamps(files)
    # Rows are matched to a group through its streams, so new streams need them matched again.
    new_streams = {
        source.group
        for source, found in stamps.items()
        if source.table == STREAMS.qualified and found.version and wanted.outdated(source, found.version)
    }

    def due(source: Source, version: str | None) -> list[str]:
        outdated = wanted.outdated(source, version)
        return [part for part in wanted.parts(source) if part in outdated or part in new_streams]

    queue = [source for source, found in stamps.items() if due(source, found.version)]
    _check_room({source: stamps[source] for source in queue}, folder)
    updates = []
    for number, source in enumerate(queue, 1):
        try:
            download = downloads.download(source, stamps[source], folder)
        except FishwayError as error:
            raise _failure([source], [error]) from None
        if parts := due(source, download.version):
            size = size_text(download.size_bytes)
            log.info(
                "[%d/%d] %s: %s, %s rows", number, len(queue), source.name, size, f"{download.row_count:,}"
            )
            _check_row_count(source, download.row_count, wanted)
            path = downloads.path_of(source, folder)
            updates.append(Update(source, download, path, [part for part in parts if part]))
    changed = {update.source for update in updates}
    return updates, [source for source in stamps if source not in changed]


def _stamps(files: list[Source]) -> dict[Source, Stamp]:
    """Ask after every file first, so that one which is gone is known before gigabytes are downloaded."""

    def ask(source: Source) -> Stamp | NotPublishedError:
        try:
            return downloads.stamp(source)
        except NotPublishedError as error:
            return error
        except FishwayError as error:
            raise _failure([source], [error]) from None

    answers = remote.ask_each(ask, files, "Asking upstream")
    gone = {source: error for source, error in answers.items() if isinstance(error, FishwayError)}
    if needed := [source for source in gone if not source.optional]:
        raise _failure(needed, [gone[source] for source in needed])
    for error in {source.table: error for source, error in gone.items()}.values():
        log.warning("%s Going on without it, since access and habitat do not depend on it.", error)
    return {source: found for source, found in answers.items() if isinstance(found, Stamp)}


def _failure(sources: list[Source], errors: list[FishwayError]) -> FishwayError:
    datasets = ",".join(dict.fromkeys(source.dataset for source in sources))
    essential = any(source.table == STREAMS.qualified for source in sources)
    cure = "Fetch again" + ("." if essential else f", or do without: SKIP={datasets}.")
    return FishwayError(
        "\n".join([*map(str, errors), f"Nothing was loaded; what has arrived is kept. {cure}"])
    )


def _check_room(stamps: dict[Source, Stamp], folder: Path) -> None:
    needed = sum(
        found.size_bytes or 0
        for source, found in stamps.items()
        if not downloads.path_of(source, folder).exists()
    )
    needed -= sum(path.stat().st_size for path in (folder / downloads.PARTIAL).rglob("*") if path.is_file())
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise FishwayError(
            f"The downloads need {size_text(needed)}, and {folder} has {size_text(free)} free. "
            "Make room, or set DOWNLOAD_DIR."
        )


def _check_row_count(source: Source, rows: int, wanted: Wanted) -> None:
    """A table that a failed job upstream has emptied would quietly give less habitat."""
    earlier = [
        entry["row_count"]
        for entry in wanted.recorded
        if entry["table"] == source.table and source.group in (None, *entry["groups"])
    ]
    before = min(earlier, default=0)
    if before > FEW_ROWS and rows < before * SMALLEST_SHARE and not wanted.force:
        raise FishwayError(
            f"{source.url} has {rows:,} rows, where the loaded version had {before:,}. Nothing was loaded. "
            f"Keep the loaded version with SKIP={source.dataset}, or accept this one with FORCE=1."
        )
    if rows < source.usual_rows * SMALLEST_SHARE:
        log.warning(
            "%s has %s rows, where about %s are usual.", source.url, f"{rows:,}", f"{source.usual_rows:,}"
        )
