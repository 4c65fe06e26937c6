"""The versions that were loaded, as the database records them, and which have since moved upstream."""

import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from psycopg.rows import dict_row

from fishway import db
from fishway.errors import FishwayError
from fishway.sources.fetch import downloads, published_files, remote
from fishway.sources.fetch.downloads import Download
from fishway.sources.fetch.published_files import Source


@dataclass(frozen=True)
class Version:
    name: str
    url: str
    groups: list[str]
    loaded: str
    upstream: str | None
    state: str  # current, moved, pinned or unreachable
    detail: str = ""


def record(conn: db.Connection, table: str, groups: list[str], download: Download) -> None:
    if not db.table_exists(conn, "fishway", "downloads"):
        conn.execute(db.query("sources/fetch/create_downloads"))
    row = {"table": table, "parts": groups or [""], **asdict(download)}
    conn.execute(db.query("sources/fetch/record_download"), row)


def forget(conn: db.Connection, tables: list[str]) -> None:
    """What was recorded of a table that has since been dropped must not vouch for its successor."""
    if db.table_exists(conn, "fishway", "downloads"):
        conn.execute("DELETE FROM fishway.downloads WHERE table_name = ANY (%s)", [tables])


def recorded_versions(conn: db.Connection) -> list[dict[str, Any]]:
    """Each version of a file that is in the database, with the groups loaded from it, as plain data."""
    if not db.table_exists(conn, "fishway", "downloads"):
        return []
    return conn.cursor(row_factory=dict_row).execute(db.query("sources/fetch/recorded_versions")).fetchall()


def check_versions(recorded: list[dict[str, Any]]) -> list[Version]:
    """Ask after each file of `recorded_versions`, at the address that it came from."""
    if not recorded:
        return []
    sources = published_files.sources()
    hosts_down: dict[str, FishwayError] = {}

    def check(index: int) -> Version:
        entry = recorded[index]
        url, host = entry["url"], urlsplit(entry["url"]).netloc
        version = Version(entry["table"], url, entry["groups"], entry["version"], None, "unreachable")
        if entry["table"] not in sources:
            return replace(version, detail="it is no longer in data-raw/sources.yaml")
        if host in hosts_down:
            return replace(version, detail=str(hosts_down[host]))
        try:
            return _compared(version, replace(sources[entry["table"]], url=url), entry["sha256"])
        except FishwayError as error:
            if isinstance(error, remote.HostDownError):
                hosts_down[host] = error
            return replace(version, detail=str(error))

    return list(remote.ask_each(check, range(len(recorded)), "Asking upstream").values())


def _compared(version: Version, source: Source, sha256: str) -> Version:
    commit, branch = source.host.commit, source.host.branch
    if not commit:
        upstream = downloads.stamp(source).version or _peek(source).version
        return replace(version, upstream=upstream, state="current" if upstream == version.loaded else "moved")
    if commit not in source.url:
        return replace(version, state="moved", detail="data-raw/sources.yaml now names another commit")
    # A commit never changes. What can move is the branch that it was taken from.
    latest = _peek(replace(source, url=source.url.replace(commit, branch)))
    if latest.sha256 == sha256:
        return replace(version, upstream=version.loaded, state="current")
    detail = f"it differs on {branch}; to follow, change the commit in data-raw/sources.yaml"
    return replace(version, upstream=latest.version, state="pinned", detail=detail)


def _peek(source: Source) -> Download:
    with tempfile.TemporaryDirectory() as folder:
        return downloads.download(source, remote.Stamp(None, None), Path(folder))
