"""Whether every byte of a release is as published, and it passes the gate's test."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial

from fishway import data_env, keys
from fishway.errors import FishwayError, UsageError
from fishway.publish import documents
from fishway.publish.bucket.gate_findings import (
    MAX_SHRINK_PCT,
    Contents,
    Findings,
    Limits,
    hold_against,
    read_limits,
    some_faults,
)
from fishway.publish.bucket.public import HttpError, NotFound, Site
from fishway.publish.checks.verdicts import Result, Skipped, attempt
from fishway.publish.documents import Artifact

MAX_HASH_HOURS = 24 * 366
REHEARSAL = "ua"


def check_release(
    site: Site,
    release: str | None = None,
    max_shrink_pct: float = MAX_SHRINK_PCT,
    hash_hours: int | None = None,
) -> Iterator[Result]:
    """The served release against the one before it, or a candidate `release` against the served one.

    With `hash_hours`, the served release's files are read only if the pointer moved within that many hours.
    """
    release = release and keys.checked_release_name(release)
    limits = replace(read_limits(), shrink_pct=max_shrink_pct)
    if not 0 <= max_shrink_pct <= 100:
        raise UsageError("--max-shrink is a percentage, from 0 to 100.")
    if hash_hours is not None and not 0 <= hash_hours <= MAX_HASH_HOURS:
        raise UsageError(f"--hash-hours is from 0 to {MAX_HASH_HOURS:,}.")
    is_settled = not release and hash_hours is not None and _unmoved_for(site, timedelta(hours=hash_hours))
    is_rollback = _is_rollback(site, release) if release else False
    release = site.resolve(release) if release else site.pointer.release
    manifest = documents.read_manifest(site, release)
    yield Result("passed", "manifest", f"its digest is that of release {release}")
    if is_settled:
        yield Result("skipped", "hashes", f"the pointer has not moved for {hash_hours} hours")
    else:
        for name, artifact in manifest.artifacts.items():
            yield attempt(f"hash: {name}", _intact, site, keys.in_release(release, name), artifact)
    if is_rollback:
        yield Result("skipped", "the gate's test", "to serve this release would be a rollback")
    else:
        yield from _gate_checks(site, Contents(release, manifest, site), limits)


def _is_rollback(site: Site, name: str) -> bool:
    try:
        return site.pointer.is_rolled_back_by(name)
    except NotFound:  # nothing is served
        return False


def _unmoved_for(site: Site, period: timedelta) -> bool:
    moved = site.pointer.published_at
    return moved is not None and documents.now() - moved > period


def _intact(site: Site, key: str, artifact: Artifact) -> str:
    if fault := artifact.fault(site.chunks(key)):
        raise FishwayError(fault)
    return f"{artifact.size_bytes:,} bytes"


def _held_against_the_last(site: Site, candidate: Contents, limits: Limits) -> Findings:
    """The gate's test: of a candidate against the served release, or of that against the one before it."""
    pointer = site.pointer
    is_served = candidate.release == pointer.release
    last = pointer.previous if is_served else pointer.release
    if not last:
        raise Skipped("this is the first release here")
    if is_served and pointer.is_rollback:
        raise Skipped(f"this is a rollback from {last}")
    try:
        earlier = Contents(last, documents.read_manifest(site, last), site)
    except NotFound:
        raise Skipped(f"the release before, {last}, has been pruned") from None
    return hold_against(earlier, candidate, limits, pointer.dropped if is_served else ())


def _held_against_production(site: Site, candidate: Contents, limits: Limits) -> Findings | None:
    """ua rehearses production, so its km are held to production's, unless production has since moved on."""
    if not site.base_url.endswith(data_env.prefix(REHEARSAL)) or candidate.release != site.pointer.release:
        return None
    with suppress(HttpError):  # production serves nothing, or is not to be read from here
        live, rehearsed_at = site.beside(data_env.PRODUCTION).pointer, site.pointer.published_at
        is_older = live.published_at and rehearsed_at and live.published_at < rehearsed_at
        if is_older or live.release == candidate.release:
            served = Contents(live.release, documents.read_manifest(site, live.release), site)
            if {*served.manifest.groups} & {*candidate.manifest.groups}:
                return hold_against(served, candidate, limits, ())
    return None


def _gate_checks(site: Site, candidate: Contents, limits: Limits) -> Iterator[Result]:
    findings = cache(partial(_held_against_the_last, site, candidate, limits))
    accepted = site.pointer.accepted if candidate.release == site.pointer.release else None

    def verdict(part: str, within: str) -> str:
        production = _held_against_production(site, candidate, limits) if part == "moved" else None
        found = production or findings()
        since = f"{'beside production, which serves' if production else 'since'} {found.served_release}"
        if part == "shrunken" and found.dropped:
            raise Skipped(f"it was asked to drop {', '.join(found.dropped)}")
        if not (faults := getattr(found, part)):
            return f"{within}{since}"
        detail = f"{since}: {some_faults(faults, '; ')}"
        if accepted:
            return f"accepted on {accepted.accepted_at:%Y-%m-%d}, {detail}"
        raise FishwayError(detail)

    yield attempt("nothing lost", verdict, "lost", "")
    yield attempt("nothing shrunken", verdict, "shrunken", f"by more than {limits.shrink_pct:g}% ")
    yield attempt("km within limits", verdict, "moved", f"none moved by {limits} ")
