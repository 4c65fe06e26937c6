"""Requests to the hosts, tried again with backoff when a failure may pass."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from time import sleep
from typing import TypeVar

import requests
import urllib3
from tqdm import tqdm

from fishway.errors import FishwayError, UsageError
from fishway.files.ranged_file import RangedFile

log = logging.getLogger(__name__)

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 120
SILENCE_SECONDS = 60.0  # a connection that says nothing for this long has stalled
CONNECTIONS = 8
_PROXY_FORM = (
    "HTTPS_PROXY and HTTP_PROXY look like http://user:password@host:port, with the password percent-encoded."
)

Item = TypeVar("Item")
Result = TypeVar("Result")

_session = requests.Session()
# Lengths, ranges and checksums must all count the file's own bytes.
_session.headers.update({"Accept-Encoding": "identity", "User-Agent": "fishway"})


class Interruption(Exception):
    """A failure that another try may cure."""

    def __init__(self, cause: str, wait_seconds: int = 0) -> None:
        super().__init__(cause)
        self.wait_seconds = wait_seconds


class NotPublishedError(FishwayError):
    """The host has no such file."""


class HostDownError(FishwayError):
    """No connection could be made."""


@dataclass(frozen=True)
class Stamp:
    """What a host says of a file without sending it."""

    version: str | None
    size_bytes: int | None


def request(method: str, url: str, headers: dict[str, str] | None = None) -> requests.Response:
    _refuse_garbled_proxy(url)
    try:
        response = _session.request(method, url, headers=headers, stream=True, timeout=SILENCE_SECONDS)
    except ValueError:  # its text quotes what did not parse, password and all
        raise UsageError(
            f"Cannot fetch {url}: that address, or its proxy's, is malformed. {_PROXY_FORM}"
        ) from None
    if response.ok:
        return response
    response.close()
    answer = f"the server answered {response.status_code} {response.reason}"
    if response.status_code in (408, 429) or response.status_code >= 500:
        wait = response.headers.get("Retry-After", "")
        raise Interruption(answer, int(wait) if wait.isdigit() else 0)
    # A bucket that may not be listed answers 403 for a file that it does not have.
    kind = NotPublishedError if response.status_code in (403, 404, 410) else FishwayError
    raise kind(
        f"Cannot fetch {url}: {answer}. If the file has moved, correct its path in data-raw/sources.yaml."
    )


def _refuse_garbled_proxy(url: str) -> None:
    """Part of such a password would be taken for a host or a port, and looked up."""
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)) or ""
    login = re.sub(r"^\w+://", "", proxy).rpartition("@")[0]
    if set(login) & set("/?#\\"):
        raise UsageError(f"The proxy's address is malformed. {_PROXY_FORM}")


def retrying(url: str, attempt: Callable[[], Result], bytes_held: Callable[[], int] = int) -> Result:
    """Repeat `attempt` until it succeeds. A try that gets further than any before does not count."""
    failures, furthest = 0, bytes_held()
    while True:
        try:
            return attempt()
        except (Interruption, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            failures = 1 if bytes_held() > furthest else failures + 1
            furthest = max(furthest, bytes_held())
            if failures == ATTEMPTS:
                kind = HostDownError if isinstance(error, requests.ConnectionError) else FishwayError
                raise kind(f"Cannot fetch {url}: {_cause(error)} ({ATTEMPTS} tries).") from None
            backoff = FIRST_WAIT_SECONDS * 2 ** (failures - 1)
            wait = min(max(backoff, getattr(error, "wait_seconds", 0)), LONGEST_WAIT_SECONDS)
            log.info("%s: %s; trying again in %g s", url, _cause(error), wait)
            sleep(wait)


def _cause(error: BaseException) -> str:
    """The innermost error says it most plainly."""
    while error.__context__ and not isinstance(error, Interruption):
        error = error.__context__
    if isinstance(error, TimeoutError):
        return f"no answer for {SILENCE_SECONDS:g} s"
    if isinstance(error, urllib3.exceptions.IncompleteRead):
        return "the connection was cut"
    return str(error)


def version_of(response: requests.Response) -> str | None:
    """The ETag, or else the time of the last change."""
    return response.headers.get("ETag", "").strip('"') or response.headers.get("Last-Modified")


def stamp(url: str) -> Stamp:
    def attempt() -> Stamp:
        response = request("HEAD", url)
        response.content  # noqa: B018 - reading the empty body frees the connection for the next request
        length = response.headers.get("Content-Length")
        return Stamp(version_of(response), int(length) if length else None)

    return retrying(url, attempt)


def ask_each(ask: Callable[[Item], Result], items: Iterable[Item], description: str) -> dict[Item, Result]:
    """Hundreds of small requests, a few at a time, since each mostly waits."""
    distinct = list(dict.fromkeys(items))
    with ThreadPool(CONNECTIONS) as pool:
        answers = tqdm(pool.imap(ask, distinct), description, len(distinct), leave=False, disable=None)
        return dict(zip(distinct, answers, strict=True))


def open_in_parts(url: str, found: Stamp) -> RangedFile:
    if found.size_bytes is None:
        raise FishwayError(f"Cannot read {url} in parts: the server does not state its length.")
    whole = b""  # from a server that sends everything, whatever range is asked for

    def part(start: int, length: int) -> bytes:
        nonlocal whole
        if not whole:
            response = request("GET", url, {"Range": f"bytes={start}-{start + length - 1}"})
            if version_of(response) != found.version:
                raise FishwayError(f"{url} was replaced while it was being read. Fetch again.")
            if response.status_code == 206:
                return response.content
            whole = response.content
        return whole[start : start + length]

    return RangedFile(lambda start, length: retrying(url, lambda: part(start, length)), found.size_bytes)
