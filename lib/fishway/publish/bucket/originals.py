"""The originals of photos, which say where the crew stood: whole only in a bucket that keeps them private.

`originals/<photo's digest>/<original's digest>.jpg` is whole, and `..._stripped.jpg` has no location.
"""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import urlsplit

from fishway import settings
from fishway.errors import FishwayError
from fishway.files import drafts
from fishway.publish.bucket import photo_files
from fishway.publish.bucket.public import Site
from fishway.publish.bucket.s3 import Writer, endpoint_url

log = logging.getLogger(__name__)

FOLDER = "originals/"
_STRIPPED = "_stripped"
_KEPT_OUT = (401, 403, 404)

Privacy = Literal["private", "public", "unknown"]


def photo_key(original_key: str) -> str:
    """The key of an original's public copy."""
    return f"photos/{original_key.split('/')[1]}.jpg"


def digest_of(original_key: str) -> str:
    """The SHA-256 of the file that the crew took."""
    return PurePosixPath(original_key).stem.removesuffix(_STRIPPED)


def stripped_key(whole_key: str) -> str:
    """Where an original is kept without its location."""
    stem, _, extension = whole_key.rpartition(".")
    return f"{stem}{_STRIPPED}.{extension}"


def whole(writer: Writer) -> list[str]:
    """The keys of the environment's originals that still have all their metadata."""
    return [key for key in writer.listing(FOLDER) if not PurePosixPath(key).stem.endswith(_STRIPPED)]


def privacy(writer: Writer) -> Privacy:
    """Whether a stranger can read an original, found by asking for one with no credentials."""
    with _sample(writer) as original:
        if not original:
            return "unknown"
        if writer.opens_to_anyone(original):
            return "public"
        try:
            site = Site(environment=writer.environment)
            of_original, of_photo = site.status(original), site.status(photo_key(original))
        except FishwayError as error:
            log.info("Cannot tell whether originals are private: %s", error)
            return "unknown"
    if of_original == 200:
        return "public"
    # R2 opens a bucket whole, so a block at this domain says nothing of another, such as r2.dev.
    is_r2 = (urlsplit(endpoint_url() or "").hostname or "").endswith(".r2.cloudflarestorage.com")
    # A refusal shows nothing unless the same address does serve the public copy.
    return "private" if of_original in _KEPT_OUT and of_photo == 200 and not is_r2 else "unknown"


def strip_stored(writer: Writer) -> None:
    """Take the location out of the stored originals. Each is first saved whole under LOG_DIR."""
    keys = whole(writer)
    saved = settings.log_dir() / "originals" / writer.environment
    for key in keys:
        body = b""
        if not writer.dry_run:
            path = saved / PurePosixPath(key).name
            with drafts.replacing(path) as draft, draft.open("wb") as file:
                file.writelines(writer.chunks(key))
            body = photo_files.without_location(path)
        writer.put(stripped_key(key), body)
        writer.delete(key)
    if keys and not writer.dry_run:
        log.warning(
            "Took the location out of %d stored originals. Keep the whole ones, in %s.", len(keys), saved
        )


@contextmanager
def _sample(writer: Writer) -> Iterator[str | None]:
    """The key of an original to ask for: a stored one, or a blank that lasts for the block."""
    if stored := next(iter(writer.listing(FOLDER)), None):
        yield stored
    elif writer.dry_run:
        yield None
    else:
        blank = f"{FOLDER}{secrets.token_hex(32)}/{secrets.token_hex(32)}{_STRIPPED}.jpg"
        with writer.temporarily([blank, photo_key(blank)]):
            yield blank
