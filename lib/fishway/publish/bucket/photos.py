"""An environment's crossing photos: public copies, their originals, and an index by crossing.

`photos/<digest>.jpg` is named for its own bytes. Its original is `originals/<digest>/<original's digest>`,
so a listing tells which originals are done, and nothing public gives away an original's key.
"""

import hashlib
import logging
import re
import tempfile
from collections.abc import Callable, Collection
from datetime import datetime
from pathlib import Path, PurePosixPath

from pydantic import Field

from fishway import keys
from fishway.errors import FishwayError, UsageError
from fishway.publish.bucket import originals, photo_files
from fishway.publish.bucket.photo_ids import as_photo_ids
from fishway.publish.bucket.s3 import Conflict, Writer
from fishway.publish.documents import Stored, file_digest

log = logging.getLogger(__name__)

INDEX = "photos/index.json"
WITHDRAWN = "_internal/withdrawn/"  # by original's digest, so that the next upload does not bring it back
INDEX_ATTEMPTS = 10

ByCrossing = dict[str, list[str]]


class PhotoIndex(Stored):
    crossings: ByCrossing = Field(default_factory=dict)


def publish_photos(
    writer: Writer, folder: Path, crossings: Collection[str], *, restore: bool = False
) -> None:
    """Add the photos that the environment lacks.

    Args:
        folder: A folder of photos, or a workbook that has folders of photos beside it.
        crossings: The ids of crossings, or all that they have had as `photo_ids` gives them.
        restore: Withdrawn photos come back too.
    """
    ids = as_photo_ids(crossings)
    files = photo_files.find_photos(folder, ids)
    withdrawn = {PurePosixPath(key).stem: key for key in writer.listing(WITHDRAWN)}
    if not restore:
        for file in files:
            if file.digest in withdrawn:
                log.warning("Leaving out %s, which was withdrawn. --restore brings it back.", file.path)
        files = [file for file in files if file.digest not in withdrawn]
    with tempfile.TemporaryDirectory() as scratch:
        photo_of, uploads = _prepare(writer, files, Path(scratch))
        keys.validate(uploads)
        is_private = _settle_privacy(writer)
        if uploads and not is_private and not writer.dry_run:
            log.info("The bucket is not shown to keep originals private, so they go without their location")
        for key, path in uploads.items():
            if key.startswith(originals.FOLDER) and not is_private:
                writer.put(originals.stripped_key(key), photo_files.without_location(path))
            else:
                writer.put(key, path.read_bytes())

    def with_new_photos(index: ByCrossing) -> ByCrossing:
        for earlier_id in list(index):  # such as that of a modelled crossing which has a PSCIS id since
            if len(now := ids.get(earlier_id, ())) == 1 and now[0] != earlier_id:
                index[now[0]] = list(dict.fromkeys([*index[earlier_id], *index.get(now[0], [])]))
        for file in files:
            index[file.crossing] = list(dict.fromkeys([*index.get(file.crossing, []), photo_of[file.digest]]))
        return index

    _change_index(writer, with_new_photos)
    for digest in withdrawn.keys() & {file.digest for file in files}:
        writer.delete(withdrawn[digest])


def withdraw(writer: Writer, names: list[str]) -> None:
    """Remove photos from this environment, each named by its digest, key or URL, or by its original file."""
    photo_of = {
        originals.digest_of(key): originals.photo_key(key) for key in writer.listing(originals.FOLDER)
    }
    published = writer.listing("photos/").keys() | photo_of.values()
    chosen = set()
    for name in names:
        photo = photo_of.get(file_digest(Path(name))) if Path(name).is_file() else None
        if not photo and (named := re.search(r"[0-9a-f]{64}", name)):
            photo = f"photos/{named[0]}.jpg"
        if not photo or photo not in published:
            said = "That URL" if "://" in name else name  # it may hold a password
            raise UsageError(f"{said} is not a photo in {writer.environment}. Nothing was withdrawn.")
        chosen.add(photo)
    for digest, photo in photo_of.items():
        if photo in chosen:
            writer.put(f"{WITHDRAWN}{digest}.json", Stored().encoded())
    _remove(writer, chosen)


def expire(writer: Writer, cutoff: datetime) -> None:
    """Remove the photos that were uploaded by `cutoff`."""
    written = {originals.photo_key(key): time for key, time in writer.listing(originals.FOLDER).items()}
    written |= writer.listing("photos/")
    _remove(writer, {key for key, time in written.items() if time <= cutoff} - {INDEX})


def _settle_privacy(writer: Writer) -> bool:
    """Whether originals may be stored whole. Those stored earlier are stripped if anyone can read them."""
    privacy = originals.privacy(writer)
    if privacy == "public":
        originals.strip_stored(writer)
    elif privacy == "unknown" and (whole := originals.whole(writer)):
        log.warning(
            "%d stored originals may hold a location, and the bucket is not shown to keep them private. "
            "To take it out: make photos DATA_ENV=%s STRIP_ORIGINALS=1",
            *(len(whole), writer.environment),
        )
    return privacy == "private"


def _prepare(
    writer: Writer, files: list[photo_files.PhotoFile], scratch: Path
) -> tuple[dict[str, str], dict[str, Path]]:
    """The photo for each original's digest, and the files to upload. All are read before any is sent."""
    present = writer.listing("photos/").keys() | writer.listing(originals.FOLDER).keys()
    photo_of = {
        originals.digest_of(key): originals.photo_key(key)
        for key in present
        if key.startswith(originals.FOLDER) and originals.photo_key(key) in present
    }
    uploads, faults = {}, []
    for file in files:
        if file.digest in photo_of:
            continue
        try:
            body = photo_files.public_copy(file.path)
        except UsageError as error:
            faults.append(str(error))
            continue
        digest = hashlib.sha256(body).hexdigest()
        (scratch / digest).write_bytes(body)
        photo_of[file.digest] = f"photos/{digest}.jpg"
        uploads[f"originals/{digest}/{file.digest}.{file.extension}"] = file.path
        uploads[photo_of[file.digest]] = scratch / digest
    photo_files.refuse(faults)
    return photo_of, {key: path for key, path in uploads.items() if key not in present}


def _remove(writer: Writer, photos: set[str]) -> None:
    """The index first, so that it never lists a photo that is gone; originals last, so that a rerun works."""
    _change_index(
        writer,
        lambda index: {id: [key for key in listed if key not in photos] for id, listed in index.items()},
    )
    for key in sorted(photos):
        writer.delete(key)
    for key in writer.listing(originals.FOLDER):
        if originals.photo_key(key) in photos:
            writer.delete(key)


def _change_index(writer: Writer, change: Callable[[ByCrossing], ByCrossing]) -> None:
    """Compare and swap, so that two crews uploading at once both end up in the index."""
    for _ in range(INDEX_ATTEMPTS):
        seen = writer.read(INDEX)
        index = PhotoIndex.parse(seen.body, keys.located(writer.environment, INDEX)) if seen else PhotoIndex()
        changed = {id: listed for id, listed in sorted(change(dict(index.crossings)).items()) if listed}
        if changed == index.crossings:
            return
        try:
            return writer.swap(INDEX, PhotoIndex(crossings=changed).encoded(), seen)
        except Conflict:
            continue
    raise FishwayError(f"Other runs keep changing {INDEX}. Run this again.")
