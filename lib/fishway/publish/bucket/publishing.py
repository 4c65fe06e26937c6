"""From an environment's database to the release that it serves."""

import logging
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from fishway import data_env, db, settings
from fishway.config import Config
from fishway.pipeline.inputs.run import read_run
from fishway.publish import documents
from fishway.publish.bucket import releases, safeguards
from fishway.publish.bucket.gate import Gate
from fishway.publish.bucket.gate_findings import read_limits
from fishway.publish.bucket.public import NotFound, Site
from fishway.publish.bucket.s3 import Writer
from fishway.publish.bucket.safeguards import NO_CONSENT, Consent
from fishway.publish.export import disk, selection, write_export
from fishway.publish.season import Season
from fishway.sources.fetch.versions import recorded_versions

log = logging.getLogger(__name__)

_MORE_DISK = "Point TMPDIR at a larger disk; on GitHub Actions, name a larger runner in the variable RUNNER."


def publish(
    writer: Writer,
    cfg: Config,
    wsgs: list[str] | None = None,
    *,
    allow_stale: bool = False,
    consent: Consent = NO_CONSENT,
    started: datetime | None = None,
    gate: Gate | None = None,
    season: Season | None = None,
) -> str:
    """Export the writer's own environment's model, and serve it there. Returns the release's id.

    Args:
        wsgs: The groups of the release (default: every run group).
        allow_stale: Take stale groups as they are stored, and leave out missing ones.
        consent: What the operator has allowed: groups to go, synthetic streams, or one release to pass.
        started: When the job began. If the pointer has moved since, as by a rollback, nothing is published.
        gate: How to report. By default no causes are given.
        season: The costs, plan and crews' notes of the map's files (default: no plan, and no notes).
    """
    environment = writer.environment
    url = data_env.database_url(environment)
    read_limits()  # a mistyped limit is refused before the export
    # Before the snapshot is taken, so that a slow run cannot replace a later model with an earlier one.
    before = releases.served(writer)
    safeguards.check_unmoved(environment, before.pointer, started, "If you still mean to, publish again.")
    with tempfile.TemporaryDirectory(prefix="fishway-publish-") as scratch:
        folder = Path(scratch, "release")
        with db.connect(url) as conn:
            upstream = [row | {"url": _without_login(row["url"])} for row in recorded_versions(conn)]
            with selection.snapshot(conn, cfg, wsgs, allow_stale=allow_stale, season=season) as snapshot:
                safeguards.check_synthetic(environment, any(snapshot.synthetic), consent)
                disk.require_room(folder, snapshot.segments, _MORE_DISK)
                write_export(snapshot, folder)
        return releases.publish_folder(writer, folder, before, upstream, consent, gate)


def check_ahead(cfg: Config, wsgs: list[str] | None, consent: Consent, *, before_fetch: bool) -> None:
    """Refuse now, before hours of modelling, a publish to DATA_ENV that lacks disk or would drop a group.

    It needs no bucket credentials: what is served is read from DATA_BASE_URL, if that is set.
    With `before_fetch` the database is not read, and `wsgs` of all (the default) is the province.
    """
    environment = data_env.required()
    groups = [word.upper() for word in wsgs or ["all"]]
    if not before_fetch:
        with db.connect() as conn:
            groups = read_run(conn, cfg).chosen(wsgs or ["all"])
    is_province = "ALL" in groups
    count = disk.PROVINCE_GROUPS if is_province else len(groups)
    segments = disk.PROVINCE_SEGMENTS * count // disk.PROVINCE_GROUPS
    disk.require_room(Path(tempfile.gettempdir()), segments, _MORE_DISK)
    if not is_province and settings.get("DATA_BASE_URL"):
        site = Site(environment=environment)
        with suppress(NotFound):  # nothing is served yet
            served = documents.read_manifest(site, site.pointer.release).groups
            safeguards.check_groups(environment, served, groups, consent)
    log.info("There is room to publish %d groups", count)


def _without_login(url: str) -> str:
    """A mirror's user name may itself be a token, so it goes with the password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
