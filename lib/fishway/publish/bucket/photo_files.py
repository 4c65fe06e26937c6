"""Crews' photos on disk: which crossing each is of, and the copy that is fit to publish."""

import io
import logging
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, JpegImagePlugin

from fishway.errors import UsageError
from fishway.publish.documents import file_digest

log = logging.getLogger(__name__)

LONGEST_SIDE_PX = 1600
MAX_BYTES = 50 * 2**20
MAX_PIXELS = 120_000_000

_EXTENSIONS = {".jpg": "jpg", ".jpeg": "jpg", ".png": "png"}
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


def find_photos(folder: Path, crossings: Collection[str]) -> list[PhotoFile]:
    """The photos in and below a folder. Every file that cannot be placed is reported at once."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    found, faults = [], []
    for path in sorted(folder.rglob("*")):
        below = path.relative_to(folder).parts
        if not path.is_file() or any(part.startswith(".") for part in below):
            continue
        of_folders = _ids([*reversed(below[:-1]), folder.resolve().name])
        ids = of_folders + _ids([path.stem])
        known = list(dict.fromkeys(id for id in ids if id in crossings))
        # A year, or a file's number, may match a crossing by chance while the one that is meant is unknown.
        unknown = [id for id in ids if id not in crossings and not _COUNTER_OR_YEAR.fullmatch(id)]
        if unknown and all(id not in of_folders or _COUNTER_OR_YEAR.fullmatch(id) for id in known):
            ids, known = unknown, []
        if path.suffix.lower() not in _EXTENSIONS:
            log.warning("Leaving out %s: only JPEG and PNG photos are published.", path)
        elif not known:
            cause = f"the model has no crossing {ids[0]}" if ids else "no crossing is named"
            faults.append(f"{path}: {cause}. Begin its name, or its folder's, with the crossing's id.")
        elif len(known) > 1:
            faults.append(f"{path}: its path names the crossings {' and '.join(known)}. Rename one part.")
        elif path.stat().st_size > MAX_BYTES:
            faults.append(f"{path}: it is larger than {MAX_BYTES // 2**20} MiB.")
        else:
            found.append(PhotoFile(path, known[0], file_digest(path)))
    refuse(faults)
    if not found:
        raise UsageError(f"There are no JPEG or PNG photos in {folder}.")
    return found


def _ids(names: list[str]) -> list[str]:
    undated = [name.lower() for name in names if not _DATE.match(name)]
    return [match[0] for name in undated if (match := _CROSSING_ID.match(name))]


def refuse(faults: list[str]) -> None:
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
