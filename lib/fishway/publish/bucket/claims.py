"""How a pruner and a run that is starting to use a release keep out of each other's way.

Each writes its claim first and then looks for the other's, so at least one of them sees the other and yields.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Literal

from fishway import data_env
from fishway.errors import FishwayError
from fishway.publish import documents
from fishway.publish.bucket.s3 import Bucket, Writer

FOLDER = "_internal/claims/"
LIFETIME = timedelta(hours=24)  # a claim older than this was left by a run that died

Purpose = Literal["use", "prune"]


def claimed(bucket: Bucket, purpose: Purpose, environment: str, now: datetime) -> set[str]:
    return {
        key.split("/")[2]
        for key, written in bucket.listing(FOLDER, environment).items()
        if f"/{purpose}_" in key and now - written < LIFETIME
    }


@contextmanager
def claim(writer: Writer, purpose: Purpose, release: str) -> Iterator[None]:
    if writer.dry_run:
        yield
        return
    key = f"{FOLDER}{release}/{purpose}_{secrets.token_hex(8)}.json"
    writer.put(key, documents.Stored().encoded())
    try:
        yield
    finally:
        with suppress(FishwayError):  # it lapses by itself
            writer.delete(key)


@contextmanager
def using(writer: Writer, release: str) -> Iterator[None]:
    """While this lasts, no pruner removes the release."""
    with claim(writer, "use", release):
        if release in claimed(writer, "prune", data_env.PRODUCTION, documents.now()):
            raise FishwayError(
                f"Release {release} is being pruned. Try again when that has finished, "
                "or in a day if the pruner was killed."
            )
        yield
