"""From group codes to loaded sources."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fishway import db
from fishway.errors import UsageError
from fishway.frame import read_frame
from fishway.sources.extensions import require_current_ltree
from fishway.sources.fetch import download_folder, published_files, scope, versions
from fishway.sources.fetch.published_files import Source
from fishway.sources.fetch.scope import Groups
from fishway.sources.fetch.updates import Due, Update, Wanted, download_updates, files_due
from fishway.sources.kinds import KINDS, METHOD, STREAMS, Kind
from fishway.sources.ledger import registry
from fishway.sources.load import SourceFile, implied, load_sources

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    groups: Groups
    due: list[Due]  # out of date, or from a host that does not say
    loaded: list[Update]  # none in a dry run
    unchanged: list[Source]


def fetch_sources(
    conn: db.Connection,
    wsgs: list[str],
    *,
    skip: Iterable[str] = (),
    force: bool = False,
    replace: list[str] | None = None,
    dry_run: bool = False,
) -> Fetched:
    """Download and load what the groups need, all or nothing, beneath the user's own rows.

    Args:
        wsgs: Group codes, or `["all"]` for the province.
        skip: Datasets to leave out.
        force: Load files again although they are unchanged or have shrunk.
        replace: Group codes, or `["all"]`, in which the user's own source rows give way. Fixes never do.
        dry_run: Only find what is due.
    """
    if not wsgs:
        raise UsageError("Name the watershed groups to fetch, as in WSGS=BULK,MORR, or WSGS=all.")
    sources = _sources_without(skip)
    if not (frame := read_frame(conn)).is_atlas:
        raise UsageError(
            f"This database holds {frame.name}, and a fetch brings British Columbia. A database never mixes two "
            "networks: name another with DATABASE_URL, or FISHWAY_SERVER=bc. Nothing was fetched."
        )
    # A missing right or extension is better found before the downloads than after them.
    require_current_ltree(conn)
    with conn.transaction(force_rollback=True):
        registry.prepare(conn, [])
    with download_folder.stand_in() if dry_run else download_folder.held() as downloads:
        groups, drainage = scope.groups_needed(wsgs, downloads)
        context = scope.context_after(conn, groups, registry.loaded_groups(conn))
        is_replacing = _is_replacing(replace, groups)
        wanted = Wanted(
            groups.codes, versions.recorded_versions(conn), _loaded_anew(conn, is_replacing), force, context
        )
        files = [
            file
            for source in _ours_to_load(conn, sources)
            for file in source.files_for(wanted.groups_of(source))
        ]
        due, unchanged = files_due(files, wanted)
        if dry_run:
            return Fetched(groups, due, [], unchanged)
        updates, the_same = download_updates(due, wanted, downloads)
        with conn.transaction():
            _load(conn, updates, scope.is_all(wsgs), replace)
            scope.record_scope(conn, drainage, context)
            if not scope.is_all(wsgs):
                _make_run_groups(conn, groups)
    _warn_of_deleted_streams(conn, files)
    return Fetched(groups, due, updates, unchanged + the_same)


def reference_due(conn: db.Connection, groups: list[str], *, afresh: bool = False) -> list[Due]:
    """The file of bcfishpass's published results, unless these groups are loaded from its present version."""
    return files_due(_reference_files(), _reference_wanted(conn, groups, afresh))[0]


def fetch_reference(
    conn: db.Connection, groups: list[str], load: Callable[[Path, list[str]], object], *, afresh: bool = False
) -> list[Update]:
    """Download bcfishpass's published results, and `load` the groups that are out of date from them.

    `afresh` disregards what was recorded of earlier loads.
    """
    with download_folder.held() as downloads:
        due = reference_due(conn, groups, afresh=afresh)
        updates, _ = download_updates(due, _reference_wanted(conn, groups, afresh), downloads)
        for update in updates:
            with conn.transaction():
                load(update.path, update.groups)
                versions.forget(conn, [update.source.table] if afresh else [])
                versions.record(conn, update.source.table, update.groups, update.download)
    return updates


def _reference_files() -> list[Source]:
    return [
        source for source in published_files.sources().values() if source.dataset == published_files.REFERENCE
    ]


def _reference_wanted(conn: db.Connection, groups: list[str], afresh: bool) -> Wanted:
    return Wanted(groups, versions.recorded_versions(conn), lambda _: False, afresh, set())


def _sources_without(skip: Iterable[str]) -> list[Source]:
    datasets = [name for name in published_files.datasets() if name != published_files.REFERENCE]
    skipped = [name.lower() for name in skip]
    for name in skipped:
        if name not in datasets:
            raise UsageError(f'Cannot skip "{name}": it is not one of {", ".join(datasets)}.')
    return [
        source
        for source in published_files.sources().values()
        if source.dataset in set(datasets) - set(skipped)
    ]


def _is_replacing(replace: list[str] | None, groups: Groups) -> bool:
    words = {word.upper() for word in replace or []} - {"NONE"}
    if strangers := sorted(words - {"ALL", *groups.codes}):
        raise UsageError(
            f"REPLACE names {', '.join(strangers)}, which this fetch does not load. "
            "Give groups that it does, or all, or none."
        )
    return bool(words)


def _kind(source: Source) -> Kind:
    return KINDS[source.table.partition(".")[2]]


def _ours_to_load(conn: db.Connection, sources: list[Source]) -> list[Source]:
    """Without the tables of an existing database."""
    has_registry = db.table_exists(conn, "fishway", "source_tables")
    present = [source for source in sources if registry.exists(conn, _kind(source))]
    foreign = [source for source in present if not has_registry or registry.is_foreign(conn, _kind(source))]
    if foreign:
        names = ", ".join(source.table for source in foreign)
        log.info("Left as they are, since Fishway did not load them: %s", names)
    return [source for source in sources if source not in foreign]


def _loaded_anew(conn: db.Connection, is_replacing: bool) -> Callable[[Source], bool]:
    """Whether a file must be loaded even if it is unchanged: its rows are gone, or are to take over."""
    tables = {kind.qualified for kind in KINDS.values() if registry.exists(conn, kind)}
    groups = {None, *registry.loaded_groups(conn)}

    def is_loaded_anew(source: Source) -> bool:
        is_gone = source.table not in tables or source.group not in groups
        return is_gone or (is_replacing and not _kind(source).is_fix)

    return is_loaded_anew


def _load(
    conn: db.Connection, updates: list[Update], whole_province: bool, replace: list[str] | None
) -> None:
    if not updates:
        return
    versions.forget(conn, [kind.qualified for kind in KINDS.values() if not registry.exists(conn, kind)])
    load_sources(conn, [_source_file(update, whole_province) for update in updates], replace=replace)
    for update in updates:
        versions.record(conn, update.source.table, update.groups, update.download)


def _source_file(update: Update, whole_province: bool) -> SourceFile:
    source, download = update.source, update.download
    some_groups = source.by_group and not whole_province
    return SourceFile(
        update.path,
        table=_kind(source).name,
        origin=download.url,
        version=download.version,
        groups=tuple(update.groups) if some_groups else None,
        rows=download.row_count,
        whole=not (some_groups or source.group or _kind(source).is_fix),
        is_published=True,
    )


def _warn_of_deleted_streams(conn: db.Connection, files: list[Source]) -> None:
    fetched = {file.group for file in files if file.table == STREAMS.qualified and file.group}
    if deleted := ",".join(sorted(fetched - registry.loaded_groups(conn))):
        log.warning(
            f"The streams of {deleted} were deleted in SQL, and a fetch keeps your edits. "
            f"To bring them back, fetch with REPLACE={deleted}."
        )


def _make_run_groups(conn: db.Connection, groups: Groups) -> None:
    """bcfishpass leaves some groups out, but one that is asked for by name is meant to be run."""
    listed = implied.groups_with_rows(conn, METHOD)
    # Only a run group's barriers block anything, so the groups below come too.
    unlisted = set(groups.modelled) - listed
    if unlisted.intersection(groups.asked) and list(implied.add_run_groups(conn, unlisted)):
        log.warning(
            "Added %s to %s, to be modelled by channel width.", ", ".join(sorted(unlisted)), METHOD.name
        )
