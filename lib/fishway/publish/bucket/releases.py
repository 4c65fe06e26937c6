"""Releases are shared and written once. An environment serves one by pointing at it."""

import logging
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

from fishway import data_env, keys
from fishway.errors import FishwayError, UsageError, did_you_mean
from fishway.publish import documents
from fishway.publish.bucket import claims, safeguards
from fishway.publish.bucket.gate import Gate, Passage
from fishway.publish.bucket.gate_findings import Contents
from fishway.publish.bucket.s3 import CHUNK_BYTES, RACE_ATTEMPTS, Bucket, Conflict, Document, Writer
from fishway.publish.bucket.safeguards import NO_CONSENT, Consent
from fishway.publish.documents import MANIFEST, Acceptance, BuildState, Manifest, Pointer, Stored

log = logging.getLogger(__name__)

PINS = "_internal/pins/"
MOST_FALLBACKS = 50


@dataclass(frozen=True)
class Served:
    """An environment's pointer as it was at one moment. Both parts are None before its first release."""

    document: Document | None
    pointer: Pointer | None

    @property
    def release(self) -> str | None:
        return self.pointer.release if self.pointer else None


def served(bucket: Bucket, environment: str | None = None) -> Served:
    document = bucket.read(keys.POINTER, environment)
    place = keys.located(environment or bucket.environment, keys.POINTER)
    return Served(document, Pointer.parse(document.body, place) if document else None)


def resolve(bucket: Bucket, name: str, now: Served | None = None) -> str:
    """The id of a whole release, from itself, from an environment that serves it, or from `previous`.

    `previous` is taken from `now`, or else from the pointer as it stands.
    """
    name = name.strip()
    if name in data_env.ENVIRONMENTS:
        if release := served(bucket, name).release:
            return release
        raise UsageError(f"Nothing is published in {name}.")
    if name == keys.PREVIOUS:
        pointer = (now or served(bucket)).pointer
        if not pointer or not pointer.previous:
            raise UsageError(f"{bucket.environment} has no previous release.")
        name = pointer.previous
    whole = [key.split("/")[1] for key in bucket.listing(keys.RELEASES) if key.endswith(f"/{MANIFEST}")]
    if name not in whole:
        raise UsageError(f'There is no release "{name}".{did_you_mean(name, whole)} See: make releases')
    return name


def verify(bucket: Bucket, release: str) -> Manifest:
    """Read every byte of a release back through the S3 API."""
    log.info("Verifying release %s", release)
    manifest = documents.read_manifest(bucket, release)
    present = bucket.listing(keys.in_release(release))
    faults = []
    for name, artifact in manifest.artifacts.items():
        key = keys.in_release(release, name)
        if fault := artifact.fault(bucket.chunks(key)) if key in present else "it is missing":
            faults.append(f"{key}: {fault}.")
    if faults:
        cure = "To mend it, delete any altered file from the bucket and publish the same model again."
        raise FishwayError("\n".join([f"Release {release} is damaged, so no pointer moved.", *faults, cure]))
    return manifest


def publish_folder(
    writer: Writer,
    folder: Path,
    before: Served,
    upstream: Sequence[dict[str, Any]] = (),
    consent: Consent = NO_CONSENT,
    gate: Gate | None = None,
) -> str:
    """Publish an export, unless the pointer has moved since `before`. Returns the release's id.

    A release that the gate stops for its km stays in the bucket, so that it can be accepted with no new export.
    """
    gate = gate or Gate()
    body = (folder / MANIFEST).read_bytes()
    manifest = Manifest.parse(body, str(folder / MANIFEST))
    release = _release_id(writer, documents.manifest_digest(body))
    # The manifest goes last: a release that has one is whole.
    files = {keys.in_release(release, name): folder / name for name in (*manifest.artifacts, MANIFEST)}
    keys.validate(files)
    safeguards.check_not_withdrawn(writer.environment, before.pointer, release)
    safeguards.check_synthetic(writer.environment, manifest.synthetic, consent)
    _check_local_files(folder, manifest)
    findings = gate.examine(writer, before.release, Contents(release, manifest, folder), consent)

    def lacking() -> list[str]:
        present = writer.listing(keys.in_release(release))
        return [key for key in files if key not in present]

    if release == before.release and not lacking():
        verify(writer, release)
        _confirm(writer, release)
        log.info("The model is unchanged: nothing to upload")
    else:
        with claims.using(writer, release):
            for key in lacking():
                log.info("%s %s", "Would upload" if writer.dry_run else "Uploading", key)
                writer.create(key, files[key])
            if not writer.dry_run:
                verify(writer, release)
            _point(writer, release, before, gate.judge(writer.environment, findings, consent))
    _record_build(writer, BuildState(release=release, upstream=list(upstream)))
    return release


def promote(
    writer: Writer,
    name: str,
    consent: Consent = NO_CONSENT,
    started: datetime | None = None,
    gate: Gate | None = None,
) -> str:
    """Point the writer's environment at a release that exists. Returns the release's id.

    Args:
        name: The release's id, an environment that serves it, or `previous`.
        consent: What the operator has allowed: groups to go, synthetic streams, or one release to pass.
        started: When this was asked for. If the pointer has moved since, `previous` has changed its meaning.
        gate: How to report. By default no causes are given.
    """
    environment, before, is_previous = writer.environment, served(writer), name.strip() == keys.PREVIOUS
    gate = gate or Gate()
    if is_previous:
        cure = "Name the release that you want; see: make releases"
        safeguards.check_unmoved(environment, before.pointer, started, cure)
    release, pointer = resolve(writer, name, before), before.pointer
    is_rollback = pointer is not None and pointer.is_rolled_back_by(name.strip())
    state, findings, dropped = _build_state(writer, release), None, []
    if release != before.release:
        manifest = documents.read_manifest(writer, release)
        safeguards.check_synthetic(environment, manifest.synthetic, consent)
        if not is_previous and not is_rollback:
            findings = gate.examine(writer, before.release, Contents(release, manifest, writer), consent)
        elif pointer and release != pointer.previous:
            dropped = _groups_rolled_back(
                writer, pointer.release, Contents(release, manifest, writer), consent
            )
    with claims.using(writer, release):
        verify(writer, release)
        passage = gate.judge(environment, findings, consent) if findings else Passage(dropped)
        if is_previous and not is_rollback:  # it returns to the release that it was rolled back from
            passage = Passage(accepted=acceptance(writer, release))
        if is_previous and is_rollback:
            _roll_back(writer, release, before)
        else:
            _point(writer, release, before, passage, is_rollback=is_rollback)
    _record_build(writer, state)
    return release


def acceptance(bucket: Bucket, release: str) -> Acceptance | None:
    """The record of a release's having been let through the gate of the bucket's environment, if it was."""
    document = bucket.read(key := f"{keys.ACCEPTED}{release}.json")
    return Acceptance.parse(document.body, key) if document else None


def pin(writer: Writer, name: str, *, remove: bool = False) -> str:
    """Keep a release from being pruned, or stop keeping it."""
    if writer.environment != data_env.PRODUCTION:
        raise UsageError("Pins are production's, as pruning releases is. Use DATA_ENV=production.")
    release = resolve(writer, name)
    if remove:
        writer.delete(f"{PINS}{release}.json")
    else:
        with claims.using(writer, release):
            documents.read_manifest(writer, release)
            writer.put(f"{PINS}{release}.json", Stored().encoded())
    return release


def _groups_rolled_back(bucket: Bucket, served_now: str, older: Contents, consent: Consent) -> list[str]:
    """A rollback beyond `previous` is not gated, but must still ask before it loses a group."""
    try:
        groups = documents.read_manifest(bucket, served_now).groups
    except FishwayError:  # its damage may be the very reason for the rollback
        return []
    return safeguards.check_groups(bucket.environment, groups, older.manifest.groups, consent, older.release)


def _release_id(bucket: Bucket, digest: str) -> str:
    """The release that has these bytes, or some of them, whoever began it; or else a new one."""
    known = {key.split("/")[1] for key in bucket.listing(keys.RELEASES)}
    same = (release for release in known if release.endswith(digest))
    return min(same, default=f"{documents.now():%Y-%m-%d}-{digest}")


def _check_local_files(folder: Path, manifest: Manifest) -> None:
    for name, artifact in manifest.artifacts.items():
        with (folder / name).open("rb") as file:
            if fault := artifact.fault(iter(lambda: file.read(CHUNK_BYTES), b"")):
                raise FishwayError(f"{folder / name}: {fault}. Nothing was uploaded.")


def _point(
    writer: Writer, release: str, before: Served, passage: Passage, *, is_rollback: bool = False
) -> None:
    if release == before.release or not _moved(writer, release, before, passage, is_rollback=is_rollback):
        _confirm(writer, release)  # a rival with the same release, or a lost reply, is no failure


def _roll_back(writer: Writer, release: str, before: Served) -> None:
    """A rollback outranks a publish that lands while it verifies, which may have the same fault."""
    for _ in range(RACE_ATTEMPTS):
        if release == before.release or _moved(writer, release, before, Passage(), is_rollback=True):
            return
        before = served(writer)
        if before.release != release:
            log.warning("Release %s was served meanwhile, and is withdrawn too.", before.release)
    _confirm(writer, release)


def _moved(writer: Writer, release: str, before: Served, passage: Passage, *, is_rollback: bool) -> bool:
    """Move the pointer, unless it is no longer as it was `before`."""
    # Before the move, so that a killed run cannot leave the outgoing release looking long retired.
    for changing in filter(None, (before.release, release)):
        writer.put(f"{keys.HISTORY}{changing}.json", _build_state(writer, changing).encoded())
    if passage.accepted:
        writer.put(f"{keys.ACCEPTED}{release}.json", passage.accepted.encoded())
    depth = data_env.prefix(writer.environment).count("/")
    pointer = Pointer(
        release=release,
        previous=before.release,
        is_rollback=is_rollback,
        earlier=_earlier(before.pointer, release, is_rollback=is_rollback),
        dropped=list(passage.dropped),
        accepted=passage.accepted,
        releases_url=posixpath.join(*[".."] * depth, keys.RELEASES),
        published_at=documents.now(),
    )
    try:
        writer.swap(keys.POINTER, pointer.encoded(), before.document)
    except Conflict:
        return False
    return True


def _earlier(outgoing: Pointer | None, release: str, *, is_rollback: bool) -> list[str]:
    """A rollback withdraws every release that was served since the one that it returns to."""
    fallbacks = outgoing.fallbacks if outgoing else []
    if is_rollback and release in fallbacks:
        fallbacks = fallbacks[fallbacks.index(release) :]
    return [each for each in fallbacks if each != release][:MOST_FALLBACKS]


def _confirm(bucket: Bucket, release: str) -> None:
    if (winner := served(bucket).release) != release:
        raise FishwayError(
            f"Another run changed {bucket.environment} while this one worked, and it serves {winner}. "
            f"Release {release} is whole. To serve it instead: "
            f"make promote DATA_ENV={bucket.environment} RELEASE={release}"
        )


def _build_state(bucket: Bucket, release: str) -> BuildState:
    """What a release was built from, as an environment that serves it, or once did, says."""
    for key, environment in product(
        (keys.BUILD_STATE, f"{keys.HISTORY}{release}.json"), data_env.ENVIRONMENTS
    ):
        if document := bucket.read(key, environment):
            with suppress(FishwayError):  # another environment's damage must not stop this one
                state = BuildState.parse(document.body, key)
                if state.release == release and state.upstream:
                    return state
    return BuildState(release=release)


def _record_build(writer: Writer, state: BuildState) -> None:
    stored = writer.read(keys.BUILD_STATE)
    if not stored or stored.body != state.encoded():
        writer.put(keys.BUILD_STATE, state.encoded())
