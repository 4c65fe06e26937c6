"""Which releases there are, why each is kept, and the removal of what has outlived its use."""

import logging
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from fishway import keys
from fishway.data_env import ENVIRONMENTS, PRODUCTION
from fishway.errors import UsageError
from fishway.publish import documents
from fishway.publish.bucket import claims, photos, releases
from fishway.publish.bucket.s3 import Bucket, Writer

log = logging.getLogger(__name__)

MAX_DAYS = 36_500


@dataclass(frozen=True)
class Retention:
    production_days: int = 90  # after production last served a release
    other_days: int = 14  # for other releases, and for the data of ua and dev
    newest: int = 3  # of production's releases, however old

    def __post_init__(self) -> None:
        if not all(0 <= limit <= MAX_DAYS for limit in astuple(self)):
            raise UsageError(f"The days, and the number of releases to keep, must be from 0 to {MAX_DAYS:,}.")


@dataclass(frozen=True)
class Release:
    id: str
    keys: list[str]
    written: datetime
    kept_because: list[str]

    @property
    def is_whole(self) -> bool:
        return keys.in_release(self.id, documents.MANIFEST) in self.keys


def survey(bucket: Bucket, retention: Retention, now: datetime) -> list[Release]:
    """Every release, oldest first. One that is kept for no reason is due to be pruned."""
    reasons: dict[str | None, list[str]] = defaultdict(list)
    # Claims are read first, because a run gives up its claim only after writing its pointer or pin.
    for environment in ENVIRONMENTS:
        for release in claims.claimed(bucket, "use", environment, now):
            reasons[release].append(f"claimed by a run in {environment}")
    for environment in ENVIRONMENTS:
        reasons[releases.served(bucket, environment).release].append(f"served by {environment}")
    for release in _by_release(bucket, releases.PINS, PRODUCTION):
        reasons[release].append("pinned")
    history = {name: _by_release(bucket, keys.HISTORY, name) for name in ENVIRONMENTS}

    files: dict[str, dict[str, datetime]] = defaultdict(dict)
    for key, written in bucket.listing(keys.RELEASES).items():
        files[key.split("/")[1]][key] = written
    in_production = sorted(history[PRODUCTION].keys() & files, key=history[PRODUCTION].__getitem__)
    for release in in_production[::-1][: retention.newest]:
        reasons[release].append(f"among production's last {retention.newest}")

    found = []
    for release, times in files.items():
        entry = Release(release, list(times), max(times.values()), reasons[release])
        ends = [entry.written + timedelta(retention.other_days)]
        if not entry.is_whole:
            ends.append(entry.written + claims.LIFETIME)
        for environment, last_served in history.items():
            days = retention.production_days if environment == PRODUCTION else retention.other_days
            ends += [last_served[release] + timedelta(days)] if release in last_served else []
        if max(ends) > now and not entry.kept_because:
            entry.kept_because.append(f"recent, until {max(ends):%Y-%m-%d}")
        found.append(entry)
    return sorted(found, key=lambda entry: entry.written)


def accepted_releases(bucket: Bucket) -> dict[str, datetime]:
    """When each release that was let through production's gate was accepted."""
    return _by_release(bucket, keys.ACCEPTED, PRODUCTION)


def prune(writer: Writer, retention: Retention, now: datetime | None = None) -> None:
    """As production, remove shared releases. As another environment, remove its own old data."""
    now = now or documents.now()
    if writer.environment == PRODUCTION:
        _prune_releases(writer, retention, now)
    else:
        log.info("Shared releases are left to a production run")
        _prune_own_data(writer, now - timedelta(retention.other_days))
    _delete_older(writer, claims.FOLDER, now - claims.LIFETIME)


def _by_release(bucket: Bucket, folder: str, environment: str) -> dict[str, datetime]:
    return {PurePosixPath(key).stem: written for key, written in bucket.listing(folder, environment).items()}


def _prune_releases(writer: Writer, retention: Retention, now: datetime) -> None:
    found = survey(writer, retention, now)
    due = {release.id for release in found if not release.kept_because}
    with ExitStack() as stack:
        for release_id in due:
            stack.enter_context(claims.claim(writer, "prune", release_id))
        if due:
            # Look again: anything that began to use one of them before those claims shows now.
            found = survey(writer, retention, now)
        for release in found:
            if release.kept_because:
                log.info("Keeping %s: %s", release.id, ", ".join(release.kept_because))
            elif release.id in due:
                # The manifest goes first, so that what a killed pruner leaves is not taken for a release.
                for key in sorted(release.keys, key=lambda key: not key.endswith(f"/{documents.MANIFEST}")):
                    writer.delete(key)
                for record in (f"{folder}{release.id}.json" for folder in (keys.HISTORY, keys.ACCEPTED)):
                    if writer.read(record):
                        writer.delete(record)
    for key, upload_id, started in writer.unfinished_uploads():
        if now - started > claims.LIFETIME:
            writer.abort_upload(key, upload_id)


def _prune_own_data(writer: Writer, cutoff: datetime) -> None:
    """The pointer and its build state stay: readers of the environment keep their release."""
    photos.expire(writer, cutoff)
    for folder in ("conditions/", keys.HISTORY, keys.ACCEPTED):
        _delete_older(writer, folder, cutoff)


def _delete_older(writer: Writer, folder: str, cutoff: datetime) -> None:
    for key, written in writer.listing(folder).items():
        if written <= cutoff:
            writer.delete(key)
