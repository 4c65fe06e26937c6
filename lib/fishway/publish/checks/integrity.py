"""Whether every byte of a release is as published, and nothing has gone since the release before."""

from collections.abc import Iterator
from datetime import timedelta

from fishway import keys
from fishway.errors import FishwayError, UsageError
from fishway.publish import documents
from fishway.publish.bucket.public import NotFound, Site
from fishway.publish.checks.verdicts import Result, Skipped, attempt
from fishway.publish.documents import Artifact, Manifest

MAX_SHRINK_PCT = 10.0
MAX_HASH_HOURS = 24 * 366


def check_release(
    site: Site,
    release: str | None = None,
    max_shrink_pct: float = MAX_SHRINK_PCT,
    hash_hours: int | None = None,
) -> Iterator[Result]:
    """The served release against the one before it, or a candidate `release` against the served one.

    With `hash_hours`, the served release's files are read only if the pointer moved within that many hours.
    """
    if release and not keys.RELEASE_ID.fullmatch(release):
        raise UsageError(f'"{release}" is not the id of a release. See: make releases')
    if not 0 <= max_shrink_pct <= 100:
        raise UsageError("--max-shrink is a percentage, from 0 to 100.")
    if hash_hours is not None and not 0 <= hash_hours <= MAX_HASH_HOURS:
        raise UsageError(f"--hash-hours is from 0 to {MAX_HASH_HOURS:,}.")
    is_settled = not release and hash_hours is not None and _unmoved_for(site, timedelta(hours=hash_hours))
    release = release or site.pointer.release
    manifest = documents.read_manifest(site, release)
    yield Result("passed", "manifest", f"its digest is that of release {release}")
    if is_settled:
        yield Result("skipped", "hashes", f"the pointer has not moved for {hash_hours} hours")
    else:
        for name, artifact in manifest.artifacts.items():
            yield attempt(f"hash: {name}", _intact, site, keys.in_release(release, name), artifact)
    yield attempt("nothing lost", _nothing_lost, site, release, manifest)
    yield attempt("nothing shrunken", _nothing_shrunken, site, release, manifest, max_shrink_pct)


def _unmoved_for(site: Site, period: timedelta) -> bool:
    moved = site.pointer.published_at
    return moved is not None and documents.now() - moved > period


def _intact(site: Site, key: str, artifact: Artifact) -> str:
    if fault := artifact.fault(site.chunks(key)):
        raise FishwayError(fault)
    return f"{artifact.size_bytes:,} bytes"


def _last_release(site: Site, release: str) -> tuple[str, Manifest]:
    last = site.pointer.previous if release == site.pointer.release else site.pointer.release
    if not last:
        raise Skipped("this is the first release here")
    if release == site.pointer.release and site.pointer.is_rollback:
        raise Skipped(f"this is a rollback from {last}")
    try:
        return last, documents.read_manifest(site, last)
    except NotFound:
        raise Skipped(f"the release before, {last}, has been pruned") from None


def _data_files(manifest: Manifest) -> dict[str, Artifact]:
    """The map's JSON files are cut from the same data, in pieces that come and go with it."""
    return {name: artifact for name, artifact in manifest.artifacts.items() if not name.startswith("map_")}


def _dropped(site: Site, release: str) -> list[str]:
    return site.pointer.dropped if release == site.pointer.release else []


def _nothing_lost(site: Site, release: str, manifest: Manifest) -> str:
    last, earlier = _last_release(site, release)
    lost = [name for name in _data_files(earlier) if name not in manifest.artifacts]
    dropped = _dropped(site, release)
    lost += [f"group {group}" for group in earlier.groups if group not in [*manifest.groups, *dropped]]
    if lost:
        raise FishwayError(f"since {last}: {', '.join(lost)}")
    return f"since {last}"


def _nothing_shrunken(site: Site, release: str, manifest: Manifest, max_shrink_pct: float) -> str:
    last, earlier = _last_release(site, release)
    if dropped := _dropped(site, release):
        raise Skipped(f"it was asked to drop {', '.join(dropped)}")
    shrunken = []
    for name, then in _data_files(earlier).items():
        now = manifest.artifacts.get(name, then)
        for unit, before, after in (
            ("rows", then.rows, now.rows),
            ("bytes", then.size_bytes, now.size_bytes),
        ):
            if before and after is not None and 100 * (before - after) > max_shrink_pct * before:
                shrunken.append(f"{name} went from {before:,} to {after:,} {unit}")
                break
    if shrunken:
        raise FishwayError(f"since {last}: {'; '.join(shrunken)}")
    return f"by more than {max_shrink_pct:g}% since {last}"
