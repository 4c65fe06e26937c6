"""The JSON documents in the bucket, and how they are read back."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self

from pydantic import BaseModel, Field, ValidationError

from fishway import keys
from fishway.errors import FishwayError

MANIFEST = "manifest.json"

ReleaseId = Annotated[str, Field(pattern=f"^{keys.RELEASE_ID.pattern}$")]


class Reader(Protocol):
    """The bucket through the S3 API, or through its public URL."""

    def chunks(self, key: str) -> Iterator[bytes]: ...

    def read_range(self, key: str, start: int, length: int) -> bytes: ...


def now() -> datetime:
    return datetime.now(UTC)


class Stored(BaseModel):
    format: Literal[1] = 1

    @classmethod
    def parse(cls, body: bytes, place: str) -> Self:
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            cause = " ".join([*map(str, first["loc"]), first["msg"]])
            raise FishwayError(f"{place} is damaged, or is from a later Fishway: {cause}") from None

    def encoded(self) -> bytes:
        return self.model_dump_json().encode()


class Acceptance(Stored):
    """An operator's word that a release may be served, though the gate found these faults in it."""

    release: ReleaseId
    held_against: ReleaseId
    faults: list[str]
    accepted_at: datetime


class Pointer(Stored):
    release: ReleaseId
    previous: ReleaseId | None = None
    is_rollback: bool = False
    earlier: list[ReleaseId] = []  # served before `previous`, latest first, less those rolled back from
    dropped: list[str] = []  # groups of the previous release that the operator asked to drop
    accepted: Acceptance | None = None
    releases_url: str = keys.RELEASES  # relative to the pointer, so a reader needs only a base URL
    published_at: datetime | None = None

    @property
    def fallbacks(self) -> list[str]:
        """The releases that it would be a rollback to serve again, latest first."""
        return [self.previous, *self.earlier] if self.previous and not self.is_rollback else self.earlier

    def is_rolled_back_by(self, name: str) -> bool:
        """Whether promoting `name` is a rollback. Another environment's release is always a candidate."""
        return (self.previous if name == keys.PREVIOUS else name) in self.fallbacks


class BuildState(Stored):
    """The versions of the public source files that a release was built from."""

    release: ReleaseId
    upstream: list[dict[str, Any]] = []


class Artifact(BaseModel):
    sha256: str
    size_bytes: int
    rows: int | None = None

    def fault(self, chunks: Iterable[bytes]) -> str | None:
        """How these bytes differ from the ones listed, or None."""
        digest, size = hashlib.sha256(), 0
        for chunk in chunks:
            digest.update(chunk)
            size += len(chunk)
        if size != self.size_bytes:
            return f"it has {size:,} bytes, and the manifest says {self.size_bytes:,}"
        return None if digest.hexdigest() == self.sha256 else "its SHA-256 is not the manifest's"


class BundleUsed(BaseModel):
    name: str
    model_version: int | str | None = None


class Manifest(Stored):
    bundle: BundleUsed | None = None
    artifacts: dict[str, Artifact] = Field(min_length=1)
    groups: list[str] = []
    synthetic: bool = False


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def manifest_digest(body: bytes) -> str:
    """The end of a release's id. The manifest lists every file's hash, so an id names exact bytes."""
    return hashlib.sha256(body).hexdigest()[:12]


def read_manifest(reader: Reader, release: str) -> Manifest:
    key = keys.in_release(release, MANIFEST)
    body = b"".join(reader.chunks(key))
    if not release.endswith(manifest_digest(body)):
        raise FishwayError(f"{key} has been altered: its digest is not the one in the release's id.")
    return Manifest.parse(body, key)
