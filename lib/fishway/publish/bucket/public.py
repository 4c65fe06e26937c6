"""The bucket as the public sees it: over HTTP, with no credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urljoin

import requests

from fishway import data_env, keys, settings
from fishway.errors import FishwayError, UsageError
from fishway.publish.bucket.s3 import CHUNK_BYTES, PLAIN_URL
from fishway.publish.documents import Pointer

TIMEOUT_SECONDS = 30


class HttpError(FishwayError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class NotFound(HttpError):
    """The server answered 404."""


def public_folder(url: str) -> str:
    """The URL with a closing slash, if keys can be added to it and anyone may see it."""
    if not PLAIN_URL.fullmatch(url):
        raise UsageError("A public URL looks like https://data.example.org/path, with no password or query.")
    return url.rstrip("/") + "/"


class Site:
    """Without `environment`, the base URL is used exactly as given, whatever DATA_ENV says."""

    def __init__(
        self, base_url: str | None = None, environment: str | None = None, releases_url: str | None = None
    ) -> None:
        prefix = "" if environment is None else data_env.prefix(environment)
        base_url = base_url or settings.get("DATA_BASE_URL")
        if not base_url:
            raise UsageError("DATA_BASE_URL is not set. It is the public URL of the bucket.")
        self.base_url = public_folder(base_url) + prefix
        self._releases_url = releases_url and public_folder(releases_url)
        self._session = requests.Session()
        self._session.auth = lambda request: request  # or requests would look in ~/.netrc

    @cached_property
    def pointer(self) -> Pointer:
        return Pointer.parse(self.read(keys.POINTER), self.url(keys.POINTER))

    def resolve(self, name: str) -> str:
        """The id of a release, from itself, from an environment that serves it, or from `previous`."""
        if name == keys.PREVIOUS:
            if not self.pointer.previous:
                raise UsageError(f"{self.base_url} has no previous release.")
            return self.pointer.previous
        return self.beside(name).pointer.release if name in data_env.ENVIRONMENTS else name

    def beside(self, name: str) -> "Site":
        """The site of the environment `name`, in the same bucket."""
        root = self.base_url
        for environment in data_env.ENVIRONMENTS:
            root = root.removesuffix(data_env.prefix(environment))
        return Site(root, name)

    def url(self, key: str) -> str:
        if not keys.is_shared(key):
            return self.base_url + key
        releases_url = self._releases_url or urljoin(self.base_url, self.pointer.releases_url)
        return releases_url + key.removeprefix(keys.RELEASES)

    @contextmanager
    def request(
        self, key: str, headers: dict[str, str] | None = None, method: str = "GET"
    ) -> Iterator[requests.Response]:
        """A successful reply, with its body not yet read."""
        url = self.url(key)
        try:
            with self._session.request(
                method, url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
            ) as reply:
                if not reply.ok:
                    kind = NotFound if reply.status_code == 404 else HttpError
                    raise kind(f"{url} answered {reply.status_code} {reply.reason}", reply.status_code)
                yield reply
        except requests.RequestException as error:
            raise FishwayError(f"Cannot read {url}: {type(error).__name__}") from None

    def status(self, key: str) -> int:
        """The HTTP status that a request for a key gets."""
        try:
            with self.request(key) as reply:
                return reply.status_code
        except HttpError as error:
            return error.status

    def chunks(self, key: str) -> Iterator[bytes]:
        with self.request(key) as reply:
            yield from reply.iter_content(CHUNK_BYTES)

    def read(self, key: str) -> bytes:
        return b"".join(self.chunks(key))

    def read_range(self, key: str, start: int, length: int) -> bytes:
        asked = f"{start}-{start + length - 1}"
        with self.request(key, {"Range": f"bytes={asked}", "Accept-Encoding": "identity"}) as reply:
            if reply.status_code != 206 or f" {start}-" not in reply.headers.get("Content-Range", ""):
                raise FishwayError(f"{reply.url} did not answer with the range {asked}")
            return reply.content
