"""Which files the database lacks or holds an older version of, and getting them ready to load."""

import logging
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fishway.errors import FishwayError
from fishway.source_tables import STREAMS
from fishway.sources.fetch import downloads, remote
from fishway.sources.fetch.downloads import Download, size_text
from fishway.sources.fetch.published_files import Source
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
class Due:
    """A file to download. If its host states no version, it may yet prove to be unchanged."""

    source: Source
    found: Stamp
    rematched: frozenset[str]  # groups whose rows are loaded even so, because their streams are new


@dataclass(frozen=True)
class Wanted:
    """What a fetch is after, and what the database already has."""

    groups: list[str]
    recorded: list[dict[str, Any]]
    is_loaded_anew: Callable[[Source], bool]  # whether a file is loaded whatever was recorded of it
    force: bool
    context: set[str]  # groups that are loaded only as neighbours

    def groups_of(self, source: Source) -> list[str]:
        """Optional sources only describe a group's own results, which a neighbour does not have."""
        return [group for group in self.groups if not (source.optional and group in self.context)]

    def parts(self, source: Source) -> list[str]:
        return [source.group] if source.group else self.groups_of(source) if source.by_group else [""]

    def outdated(self, source: Source, version: str | None, rematched: Collection[str] = ()) -> list[str]:
        """The parts of a file that are not loaded at this version, or are among `rematched`."""
        if self.force or self.is_loaded_anew(source):
            return self.parts(source)
        loaded = {
            part
            for entry in self.recorded
            if (entry["url"], entry["version"]) == (source.url, version)
            for part in entry["groups"] or [""]
        }
        return [part for part in self.parts(source) if part not in loaded or part in rematched]


def files_due(files: list[Source], wanted: Wanted) -> tuple[list[Due], list[Source]]:
    """Ask upstream, and download nothing. Returns the files that are due, and those that are unchanged."""
    stamps = _stamps(files)
    # Rows are matched to a group through its streams, so new streams need them matched again.
    new_streams = frozenset(
        part
        for source, found in stamps.items()
        if source.table == STREAMS.qualified and found.version
        for part in wanted.outdated(source, found.version)
    )
    due = {
        source: Due(source, found, new_streams)
        for source, found in stamps.items()
        if wanted.outdated(source, found.version, new_streams)
    }
    return list(due.values()), [source for source in stamps if source not in due]


def download_updates(due: list[Due], wanted: Wanted, folder: Path) -> tuple[list[Update], list[Source]]:
    """Download into `folder`. Returns the files to load, and those that proved to be unchanged."""
    _check_room({file.source: file.found for file in due}, folder)
    updates, unchanged = [], []
    for number, file in enumerate(due, 1):
        source = file.source
        try:
            download = downloads.download(source, file.found, folder)
        except FishwayError as error:
            raise _failure([source], [error]) from None
        parts = wanted.outdated(source, download.version, file.rematched)
        if not parts:
            unchanged.append(source)
            continue
        size = size_text(download.size_bytes)
        log.info("[%d/%d] %s: %s, %s rows", number, len(due), source.name, size, f"{download.row_count:,}")
        _check_row_count(source, download.row_count, wanted)
        updates.append(Update(source, download, downloads.path_of(source, folder), list(filter(None, parts))))
    return updates, unchanged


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
