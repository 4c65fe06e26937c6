"""The names that objects in the bucket may have.

A key is written without its environment's prefix, so it is legal in every environment or in none.
"""

import re
from collections.abc import Iterable

from fishway import data_env
from fishway.errors import UsageError

POINTER = "latest.json"
BUILD_STATE = "build_state.json"
ROOT_FILES = (POINTER, BUILD_STATE)

RELEASES = "releases/"  # the only folder that environments share
HISTORY = "_internal/history/"  # an object for each release, written as it enters or leaves service
ACCEPTED = "_internal/accepted/"  # an object for each release that was let through the gate
PUBLIC_FOLDERS = ("conditions/", "photos/")
PRIVATE_FOLDERS = ("originals/", "_internal/")
TOP_FOLDERS = (RELEASES, *PUBLIC_FOLDERS, *PRIVATE_FOLDERS)

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "fgb": "application/flatgeobuf",
    "gpkg": "application/geopackage+sqlite3",
    "jpg": "image/jpeg",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
    "pmtiles": "application/vnd.pmtiles",
    "png": "image/png",
}
MAX_SEGMENTS = 4
MAX_LENGTH = 255
# A name that describes a file's history is false a week later, and a published name cannot change.
BANNED_WORDS = frozenset(
    {"backup", "bak", "copy", "draft", "final", "latest", "new", "old", "temp", "test", "tmp"}
)

RELEASE_ID = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9a-f]{12}")
PREVIOUS = "previous"  # the release that an environment served before its present one
_WORDS = re.compile(r"[a-z0-9]+(_[a-z0-9]+)*")
_VERSION_WORD = re.compile(r"v[0-9]+")


def checked_release_name(text: str) -> str:
    """A release's id, an environment or `previous`, in small letters. Anything else raises UsageError."""
    name, names = text.strip().lower(), (*data_env.ENVIRONMENTS, PREVIOUS)
    if name not in names and not RELEASE_ID.fullmatch(name):
        raise UsageError(
            f'"{text}" is not the id of a release, nor one of {", ".join(names)}. See: make releases'
        )
    return name


def fault(key: str) -> str | None:
    """Why a key is illegal, or None."""
    if key in ROOT_FILES:
        return None
    if len(key) > MAX_LENGTH:
        return f"it is longer than {MAX_LENGTH} characters"
    if not key.startswith(TOP_FOLDERS):
        return f"it is not {' or '.join(ROOT_FILES)}, nor in one of {', '.join(TOP_FOLDERS)}"
    _, *folders, file_name = segments = key.split("/")
    if len(segments) > MAX_SEGMENTS:
        return f"it has more than {MAX_SEGMENTS} segments"
    if is_shared(key) and not (folders and RELEASE_ID.fullmatch(folders[0])):
        return "it is not in the folder of a release"
    stem, _, extension = file_name.rpartition(".")
    if extension not in CONTENT_TYPES:
        return f"its extension is not one of {', '.join(CONTENT_TYPES)}"
    for name in (*folders, stem):
        if not _WORDS.fullmatch(name) and not RELEASE_ID.fullmatch(name):
            return f"{name!r} is not lower-case letters and digits joined by single underscores"
        for word in name.split("_"):
            if word in BANNED_WORDS or _VERSION_WORD.fullmatch(word):
                return f"{word!r} describes a file's history, not its content"
    return None


def validate(keys: Iterable[str]) -> None:
    """Refuse, naming every illegal key."""
    faults = [f"{key!r} is not a legal key: {reason}." for key in keys if (reason := fault(key))]
    if faults:
        raise UsageError("\n".join(faults))


def is_shared(key: str) -> bool:
    return key.startswith(RELEASES)


def located(environment: str, key: str) -> str:
    """Where in the bucket an environment has a key, or a folder."""
    return key if is_shared(key) else data_env.prefix(environment) + key


def in_release(release: str, name: str = "") -> str:
    return f"{RELEASES}{release}/{name}"


def headers(key: str) -> dict[str, str]:
    """The HTTP headers that an object is stored with, as boto3 spells them."""
    if is_shared(key):
        cache = "public, max-age=31536000, immutable"
    elif key.startswith(PUBLIC_FOLDERS):
        cache = "public, max-age=300, must-revalidate"  # short, so that a withdrawn photo soon goes
    else:
        cache = "no-cache"
    return {"CacheControl": cache, "ContentType": CONTENT_TYPES[key.rpartition(".")[2]]}
