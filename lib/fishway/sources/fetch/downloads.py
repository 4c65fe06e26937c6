"""Files brought into a folder: resumed where they were cut, checked, and kept until upstream moves."""

import hashlib
import json
import logging
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import requests
from tqdm import tqdm

from fishway import paths, settings
from fishway.errors import FishwayError
from fishway.sources.fetch import contents, remote
from fishway.sources.fetch.published_files import Source
from fishway.sources.fetch.remote import Interruption, Stamp

log = logging.getLogger(__name__)

MAX_BYTES = 20 * 10**9
NOTE_FORMAT = 1
NOTES = ".notes"  # the folder of what is known about each file
PARTIAL = ".partial"  # the folder of unfinished downloads


@dataclass(frozen=True)
class Download:
    url: str
    version: str
    sha256: str
    size_bytes: int
    row_count: int


def download_dir() -> Path:
    return Path(settings.get("DOWNLOAD_DIR") or paths.project_dir() / ".fishway" / "downloads").absolute()


def path_of(source: Source, folder: Path) -> Path:
    return folder / f"{source.name}{source.suffix}"


def read_note(path: Path, url: str, version: str | None) -> Any:
    """What was noted about this version of a file, or None."""
    note = json.loads(path.read_bytes()) if path.exists() else {}
    return note["note"] if version and note.get("about") == [NOTE_FORMAT, url, version] else None


def write_note(path: Path, url: str, version: str | None, note: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps({"about": [NOTE_FORMAT, url, version], "note": note}))
    draft.replace(path)


def stamp(source: Source) -> Stamp:
    return Stamp(None, None) if source.host.live else remote.stamp(source.url)


def download(source: Source, found: Stamp, folder: Path) -> Download:
    """Make sure that the folder holds the version that was found upstream, or a later one."""
    path = path_of(source, folder)
    note_path = folder / NOTES / f"{source.name}.json"
    note = read_note(note_path, source.url, found.version)
    if note and path.exists() and contents.sha256(path) == note["sha256"]:
        return Download(**note)
    _refuse_too_large(source, found.size_bytes or 0)
    transfer = _Transfer(source, found, folder / PARTIAL / path.relative_to(folder))
    result = remote.retrying(source.url, transfer.attempt, transfer.bytes_held)
    path.parent.mkdir(parents=True, exist_ok=True)
    transfer.partial.replace(path)
    write_note(note_path, source.url, result.version, asdict(result))
    return result


def size_text(size_bytes: int) -> str:
    return tqdm.format_sizeof(size_bytes, "B")


def _refuse_too_large(source: Source, size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise FishwayError(f"{source.url} is larger than the limit of {size_text(MAX_BYTES)} for one file.")


class _Transfer:
    """One file on its way. Its partial copy outlives a failure, and even this process."""

    def __init__(self, source: Source, found: Stamp, partial: Path) -> None:
        self.source, self.found, self.partial = source, found, partial
        self.note = partial.with_name(f"{partial.name}.json")
        partial.parent.mkdir(parents=True, exist_ok=True)
        if not read_note(self.note, source.url, found.version):
            partial.unlink(missing_ok=True)

    def bytes_held(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def attempt(self) -> Download:
        held = self.bytes_held()
        resumable = self.found.version and 0 < held < (self.found.size_bytes or 0)
        headers = {"Range": f"bytes={held}-"} if resumable else None
        with remote.request("GET", self.source.url, headers) as response:
            version = None if self.source.host.live else remote.version_of(response)
            if response.status_code != 206 or not resumable:
                held = 0
                length = response.headers.get("Content-Length")
                self.found = Stamp(version, int(length) if length else None)
                self.partial.unlink(missing_ok=True)
                write_note(self.note, self.source.url, version, "begun")
            elif version != self.found.version:
                raise self._discard("the file was replaced part-way")
            self._receive(response, held)
        return self._checked(response.headers.get("Content-Range", ""))

    def _receive(self, response: requests.Response, held: int) -> None:
        size = self.found.size_bytes
        bar = tqdm(
            desc=self.source.name,
            total=size,
            initial=held,
            unit="B",
            unit_scale=True,
            leave=False,
            disable=None,
        )
        with self.partial.open("ab") as file, bar:
            # read1 hands over whatever has arrived, so nothing is lost when the line goes dead.
            while block := response.raw.read1(2**20, decode_content=False):
                file.write(block)
                _refuse_too_large(self.source, file.tell())
                bar.update(len(block))
                if bar.disable and size and file.tell() // 10**8 > (file.tell() - len(block)) // 10**8:
                    log.info("%s: %s of %s", self.source.name, size_text(file.tell()), size_text(size))

    def _checked(self, content_range: str) -> Download:
        source, size, version = self.source, self.bytes_held(), self.found.version
        if self.found.size_bytes not in (None, size):
            raise Interruption(f"{size:,} bytes arrived, of {self.found.size_bytes:,}")
        if source.host.etag_is_md5 and re.fullmatch("[0-9a-f]{32}", version or ""):
            with self.partial.open("rb") as file:
                if (
                    hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
                    != version
                ):
                    raise self._discard("the file's MD5 checksum is not its ETag")
        try:
            rows = contents.count_rows(self.partial, source.suffix)
        except contents.DAMAGE as error:
            raise self._discard(f"it is not a whole {source.suffix} file ({error})") from None
        # CABD states how many features match, whether or not it sends them all.
        stated = re.fullmatch(r"features \d+-\d+/(\d+)", content_range)
        if stated and int(stated[1]) != rows:
            raise self._discard(f"{rows:,} rows arrived, of {int(stated[1]):,}")
        version = version or contents.content_version(self.partial, source.suffix)
        return Download(source.url, version, contents.sha256(self.partial), size, rows)

    def _discard(self, cause: str) -> Interruption:
        self.partial.unlink()
        return Interruption(cause)
