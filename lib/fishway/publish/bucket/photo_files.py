"""Crews' photos on disk: which crossing each is of, and the copy that is fit to publish."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

from PIL import ExifTags, Image, ImageOps, JpegImagePlugin

from fishway.errors import UsageError
from fishway.publish.bucket.photo_ids import PhotoIds
from fishway.publish.documents import file_digest

log = logging.getLogger(__name__)

LONGEST_SIDE_PX = 1600
MAX_BYTES = 50 * 2**20
MAX_PIXELS = 120_000_000

_EXTENSIONS = {".jpg": "jpg", ".jpeg": "jpg", ".png": "png"}
_FORM_SUFFIXES = (".xlsm", ".xlsx", ".xls", ".gpkg")
_CROSSING_ID = re.compile(r"([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]+)(?![0-9a-z])")
# Cameras and crews name files and folders by date, and PSCIS has crossings numbered like years and days.
_DATE = re.compile(r"(19|20)\d\d([-_.])\d\d?\2\d\d?(?!\d)|\d\d?([-_.])\d\d?\3(19|20)\d\d(?!\d)")
_COUNTER_OR_YEAR = re.compile(r"\d\d?|0\d+|(19|20)\d\d(\d{4})?")
# What is kept is listed, since a place also hides in XMP, IPTC, maker notes, comments and appended videos.
_KEPT_INFO = ("icc_profile", "transparency")
_KEPT_TAGS = (ExifTags.Base.Orientation, ExifTags.Base.Make, ExifTags.Base.Model, ExifTags.Base.DateTime)


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    crossing: str
    digest: str

    @property
    def extension(self) -> str:
        return _EXTENSIONS[self.path.suffix.lower()]


def find_photos(folder: Path, crossings: PhotoIds) -> list[PhotoFile]:
    """The photos in and below a folder, or beside a workbook. Every file that cannot be placed is reported at once."""
    if folder.is_file() and folder.suffix.lower() in _FORM_SUFFIXES:
        folder = folder.parent
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    found, faults, elsewhere = [], [], []
    for path in sorted(folder.rglob("*")):
        below = path.relative_to(folder).parts
        is_form = path.suffix.lower() in _FORM_SUFFIXES
        if not path.is_file() or is_form or any(part.startswith(".") for part in below):
            continue
        if path.suffix.lower() not in _EXTENSIONS:
            log.warning("Leaving out %s: only JPEG and PNG photos are published.", path)
            continue
        try:
            crossing = _crossing_of([*reversed(below[:-1]), folder.resolve().name], path.stem, crossings)
        except ValueError as error:
            faults.append(f"{path}: {error}.")
            continue
        if crossing is None:
            elsewhere.append(path)
        elif path.stat().st_size > MAX_BYTES:
            faults.append(f"{path}: it is larger than {MAX_BYTES // 2**20} MiB.")
        else:
            found.append(PhotoFile(path, crossing, file_digest(path)))
    refuse(faults)
    if elsewhere:
        folders = shorten(
            ", ".join(dict.fromkeys(path.parent.name for path in elsewhere)), 200, placeholder=" ..."
        )
        log.warning(
            "Leaving out %d photos of visited sites that are not in the model, in %s.",
            len(elsewhere),
            folders,
        )
    if not found:
        raise UsageError(
            f"There are no JPEG or PNG photos {'of modelled crossings ' * bool(elsewhere)}in {folder}."
        )
    return found


def _crossing_of(folders: list[str], stem: str, crossings: PhotoIds) -> str | None:
    """The crossing that a photo's folders or name give; None for a visited site that is not in the model."""
    of_folders = _ids(folders, crossings)
    ids = of_folders + _ids([stem], crossings)
    known = [each for each in ids if each in crossings]
    # A year, or a file's number, may match a crossing by chance while the one that is meant is unknown.
    unknown = [each for each in ids if each not in crossings and not _COUNTER_OR_YEAR.fullmatch(each)]
    if unknown and all(each not in of_folders or _COUNTER_OR_YEAR.fullmatch(each) for each in known):
        ids, known = unknown, []
    if not known:
        cause = f"the model has no crossing {ids[0]}" if ids else "no crossing is named"
        raise ValueError(f"{cause}. Begin its name, or its folder's, with the crossing's id")
    named = list(dict.fromkeys(crossing for each in known for crossing in crossings[each]))
    if len(named) > 1:
        raise ValueError(f"its path names the crossings {' and '.join(named)}. Rename one part")
    return named[0] if named else None


def _ids(names: list[str], crossings: PhotoIds) -> list[str]:
    """The id that each name begins with: a crew's whole reference, such as `ail-01`, or else a number or a UUID."""
    ids = []
    for name in (name.lower() for name in names):
        starts = [name[: word.end()] for word in re.finditer(r"[^\W_]+", name)]
        if references := [
            start for start in starts if start in crossings and not _CROSSING_ID.fullmatch(start)
        ]:
            ids.append(references[-1])
        elif not _DATE.match(name) and (match := _CROSSING_ID.match(name)):
            ids.append(match[0])
    return ids


def refuse(faults: list[str]) -> None:
    """Raise one error that lists the faults, if there are any."""
    if faults:
        raise UsageError("\n".join([*faults, "Nothing was uploaded."]))


def without_location(path: Path) -> bytes:
    """The photo at full size and quality, with only its colours, orientation, camera and time."""
    output, kept = io.BytesIO(), Image.Exif()
    with _opened(path) as image:
        image.load()
        exif = image.getexif()
        kept.update({tag: exif[tag] for tag in _KEPT_TAGS if tag in exif})
        if taken := exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal):
            kept[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
        image.info = {name: image.info[name] for name in _KEPT_INFO if name in image.info}
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            quality = {"qtables": image.quantization, "subsampling": JpegImagePlugin.get_sampling(image)}
            image.save(output, "JPEG", exif=kept, icc_profile=image.info.get("icc_profile"), **quality)
        else:
            image.save(output, "PNG", exif=kept)
    return output.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=["JPEG", "PNG"]) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise UsageError(f"{path}: it has more than {MAX_PIXELS:,} pixels.")
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"{path}: it cannot be read as a photo ({error}).") from None


def public_copy(path: Path) -> bytes:
    """An upright, smaller JPEG of the pixels alone: no place, time, camera or comment."""
    with _opened(path) as image:
        image.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    bare = Image.new("RGB", upright.size, "white")
    bare.paste(upright, mask=upright)
    output = io.BytesIO()
    bare.save(output, "JPEG", quality=82, optimize=True)
    return output.getvalue()
