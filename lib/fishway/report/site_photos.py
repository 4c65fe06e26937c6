"""A few of the crew's photos for each site of a report, small enough to go in the page."""

import base64
import io
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from fishway.errors import UsageError

log = logging.getLogger(__name__)

VIEWS = ("upstream", "downstream", "inlet", "outlet", "barrel", "road")
_SUFFIXES = (".jpg", ".jpeg", ".png")
_LONGEST_SIDE_PX = 640


@dataclass(frozen=True)
class Photo:
    caption: str
    url: str  # a data: URL of the pixels alone, with no place or time


def site_photos(folder: Path, ids: Mapping[str, Collection[str]]) -> dict[str, list[Photo]]:
    """Up to six photos of each site that has any: one of each usual view first.

    Args:
        folder: Holds, at any depth, a folder for each site that is named by one of its ids.
        ids: For each site, every id that names it and no other.
    """
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder of photos.")
    site_of = {name.lower(): site for site, names in ids.items() for name in names}
    paths = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        *parents, _ = below = path.relative_to(folder).parts
        if path.suffix.lower() in _SUFFIXES and not any(part.startswith(".") for part in below):
            named = (site_of.get(each) for parent in reversed(parents) for each in _ids_in(parent))
            if site := next(filter(None, named), None):
                paths[site].append(path)
    if ids and not paths:
        log.warning("%s has no folder of photos that is named by the id of a site in the plan.", folder)
    return {site: list(filter(None, map(_photo, _chosen(found)))) for site, found in paths.items()}


def _ids_in(name: str) -> list[str]:
    """The whole name, or its start if words follow: `197976 Ailport`, but not the year of `2021_09_05`."""
    return [name.lower(), re.split(r"[ _-]+(?=[^\W\d_])", name.lower())[0]]


def _view(path: Path) -> str | None:
    return next((view for view in VIEWS if view in path.stem.lower()), None)


def _chosen(paths: list[Path]) -> list[Path]:
    first_of_view = {_view(path): path for path in reversed(paths)}
    usual = [first_of_view[view] for view in VIEWS if view in first_of_view]
    return [*usual, *(path for path in paths if not _view(path))][: len(VIEWS)]


def _photo(path: Path) -> Photo | None:
    from PIL import Image

    from fishway.publish.bucket.photo_files import public_copy

    try:
        image = Image.open(io.BytesIO(public_copy(path)))
    except UsageError as error:
        log.warning("%s It is left out of the report.", error)
        return None
    image.thumbnail((_LONGEST_SIDE_PX, _LONGEST_SIDE_PX))
    small = io.BytesIO()
    image.save(small, "JPEG", quality=75)
    url = f"data:image/jpeg;base64,{base64.b64encode(small.getvalue()).decode()}"
    return Photo((_view(path) or "site").capitalize(), url)
