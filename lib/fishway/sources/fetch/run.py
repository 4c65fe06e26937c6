"""From group codes to loaded sources."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fishway import db
from fishway.embedded.programs import locked
from fishway.errors import UsageError
from fishway.sources import implied, registry
from fishway.sources.audit.extensions import require_current_ltree
from fishway.sources.fetch import catalogue, downloads, scope, versions
from fishway.sources.fetch.catalogue import Source
from fishway.sources.fetch.scope import Groups
from fishway.sources.fetch.updates import Update, Wanted, find_updates
from fishway.sources.kinds import KINDS, METHOD, STREAMS, Kind
from fishway.sources.load import SourceFile, load_sources

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    groups: Groups
    loaded: list[Update]
    unchanged: list[Source]


def fetch_sources(
    conn: db.Connection, wsgs: list[str], *, skip: Iterable[str] = (), force: bool = False
) -> Fetched:
    """Download and load what the groups need, all or nothing. `wsgs` may be `["all"]`.

    `skip` names datasets to leave out. `force` loads files again although they are unchanged, have shrunk,
    or would replace the user's own fixes.
    """
    if not wsgs:
        raise UsageError("Name the watershed groups to fetch, as in WSGS=BULK,MORR, or WSGS=all.")
    sources = _sources_without(skip)
    require_current_ltree(conn)
    with _download_dir() as folder:
        # A missing right or extension is better found before the downloads than after them.
        with conn.transaction(force_rollback=True):
            registry.prepare(conn, [])
        groups, drainage = scope.groups_needed(wsgs, folder)
        complete = registry.loaded_groups(conn) - scope.context_groups(conn)
        context = scope.context_groups(conn).union(groups.neighbours) - complete - set(groups.modelled)
        recorded = versions.recorded_versions(conn)
        sources = _ours_to_load(conn, sources, {entry["url"] for entry in recorded}, force)
        files = [file for source in sources for file in source.files_for(groups.codes)]
        updates, unchanged = find_updates(files, Wanted(groups.codes, recorded, _intact(conn), force), folder)
        with conn.transaction():
            _load(conn, updates, scope.is_all(wsgs))
            scope.record_scope(conn, drainage, context)
            if not scope.is_all(wsgs):
                _make_run_groups(conn, groups)
    return Fetched(groups, updates, unchanged)


def fetch_reference(
    conn: db.Connection, groups: list[str], load: Callable[[Path, list[str]], object], *, afresh: bool = False
) -> list[Update]:
    """Download bcfishpass's published results, and `load` the groups that are out of date from them.

    `afresh` disregards what was recorded of earlier loads.
    """
    files = [source for source in catalogue.sources().values() if source.dataset == catalogue.REFERENCE]
    with _download_dir() as folder:
        wanted = Wanted(groups, versions.recorded_versions(conn), lambda _: True, afresh)
        updates, _ = find_updates(files, wanted, folder)
        for update in updates:
            with conn.transaction():
                load(update.path, update.groups)
                versions.forget(conn, [update.source.table] if afresh else [])
                versions.record(conn, update.source.table, update.groups, update.download)
    return updates


@contextmanager
def _download_dir() -> Iterator[Path]:
    """Two fetches take turns, so that neither writes a file that the other is reading."""
    folder = downloads.download_dir()
    with locked(folder / ".lock"):
        yield folder


def _sources_without(skip: Iterable[str]) -> list[Source]:
    datasets = [name for name in catalogue.datasets() if name != catalogue.REFERENCE]
    skipped = [name.lower() for name in skip]
    for name in skipped:
        if name not in datasets:
            raise UsageError(f'Cannot skip "{name}": it is not one of {", ".join(datasets)}.')
    return [
        source for source in catalogue.sources().values() if source.dataset in set(datasets) - set(skipped)
    ]


def _kind(source: Source) -> Kind:
    return KINDS[source.table.partition(".")[2]]


def _ours_to_load(conn: db.Connection, sources: list[Source], urls: set[str], force: bool) -> list[Source]:
    """Without the tables of an existing database, or the fixes that the user has loaded."""
    origins: dict[str, str | None] = {}
    if db.table_exists(conn, "fishway", "source_tables"):
        origins = dict(conn.execute("SELECT table_name, origin FROM fishway.source_tables").fetchall())
    present = [source for source in sources if registry.exists(conn, _kind(source))]
    foreign = [source for source in present if not origins or registry.is_foreign(conn, _kind(source))]
    fixes = [source for source in present if _kind(source).is_fix and source not in foreign]
    edited = [source for source in fixes if not force and origins[source.table] not in {None, *urls}]
    if foreign:
        log.info("Left as they are, since Fishway did not load them: %s", _names(foreign))
    if edited:
        log.warning("Kept your own %s. FORCE=1 loads bcfishpass's instead.", _names(edited))
    return [source for source in sources if source not in foreign + edited]


def _names(sources: list[Source]) -> str:
    return ", ".join(source.table for source in sources)


def _intact(conn: db.Connection) -> Callable[[Source], bool]:
    tables = {kind.qualified for kind in KINDS.values() if registry.exists(conn, kind)}
    groups = {None, *registry.loaded_groups(conn)}
    return lambda source: source.table in tables and source.group in groups


def _load(conn: db.Connection, updates: list[Update], whole_province: bool) -> None:
    if not updates:
        return
    versions.forget(conn, [kind.qualified for kind in KINDS.values() if not registry.exists(conn, kind)])
    run_groups = implied.groups_with_rows(conn, METHOD)
    load_sources(conn, [_source_file(update, whole_province) for update in updates])
    is_method_as_before = all(update.source.table != METHOD.qualified for update in updates)
    if is_method_as_before and (added := implied.groups_with_rows(conn, METHOD) - run_groups):
        # A load makes each new group a run group. Here that would depend on the order of the fetches.
        conn.execute(db.query("fetch/drop_run_groups"), [sorted(added), METHOD.qualified])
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
        is_published=True,
        whole=not (some_groups or source.group or _kind(source).is_fix),
    )


def _make_run_groups(conn: db.Connection, groups: Groups) -> None:
    """bcfishpass leaves some groups out, but one that is asked for by name is meant to be run."""
    listed = implied.groups_with_rows(conn, METHOD)
    # Only a run group's barriers block anything, so the groups below come too.
    unlisted = {*groups.asked, *groups.below} - listed
    if unlisted.intersection(groups.asked) and list(implied.add_run_groups(conn, unlisted)):
        log.warning(
            "Added %s to %s, to be modelled by channel width.", ", ".join(sorted(unlisted)), METHOD.name
        )
