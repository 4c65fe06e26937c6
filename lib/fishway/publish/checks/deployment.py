"""Whether the server in front of the bucket serves it the way a map in a browser needs."""

import re
from collections.abc import Iterator

from fishway import keys
from fishway.errors import FishwayError
from fishway.publish import documents
from fishway.publish.bucket import conditions, photos
from fishway.publish.bucket.public import NotFound, Site
from fishway.publish.checks.verdicts import Result, Skipped, attempt

ORIGIN = "https://map.invalid"  # only ever sent as a header
MUTABLE_SECONDS = 300
RELEASE_SECONDS = 86400
RANGE_READ = (".pmtiles", ".fgb", ".parquet")


def check_deployment(site: Site, origin: str = ORIGIN) -> Iterator[Result]:
    release = site.pointer.release
    manifest = documents.read_manifest(site, release)
    yield Result("passed", "pointer", f"release {release}, {len(manifest.artifacts)} files")
    yield attempt(f"cache: {keys.POINTER}", _cached_at_most, site, keys.POINTER, 0)
    for key in (conditions.KEY, photos.INDEX):
        yield attempt(f"cache: {key}", _cached_at_most, site, key, MUTABLE_SECONDS)
    yield attempt(f"CORS: {keys.POINTER}", _cors, site, keys.POINTER, origin)
    yield attempt("cache: release", _cached_long, site, keys.in_release(release, documents.MANIFEST))
    for name, artifact in manifest.artifacts.items():
        if name.endswith(RANGE_READ):
            key = keys.in_release(release, name)
            yield attempt(f"CORS: {name}", _cors_with_ranges, site, key, origin)
            yield attempt(f"ranges: {name}", _ranges, site, key, artifact.size_bytes)


def _cache_control(site: Site, key: str) -> tuple[str, int]:
    """The header, and the longest that it lets any cache keep the object without asking again."""
    with site.request(key, method="HEAD") as reply:
        header = reply.headers.get("Cache-Control", "").lower()
    if "no-cache" in header or "no-store" in header:
        return header, 0
    if ages := re.findall(r"(?:max-age|s-maxage)=([0-9]+)", header):
        return header, max(map(int, ages))
    raise FishwayError("Cache-Control gives no lifetime, so caches will guess one")


def _cached_at_most(site: Site, key: str, limit: int) -> str:
    try:
        header, seconds = _cache_control(site, key)
    except NotFound:
        raise Skipped("not published") from None
    if seconds > limit:
        raise FishwayError(f"{header}: readers would miss a change for {seconds} s; the limit is {limit} s")
    return header


def _cached_long(site: Site, key: str) -> str:
    header, seconds = _cache_control(site, key)
    if seconds < RELEASE_SECONDS:
        raise FishwayError(f"{header}: a release never changes, and should be cached for a day or more")
    return header


def _cors(site: Site, key: str, origin: str) -> str:
    with site.request(key, {"Origin": origin, "Range": "bytes=0-0"}) as reply:
        allowed = reply.headers.get("Access-Control-Allow-Origin")
    if allowed not in ("*", origin):
        raise FishwayError(f"a page at {origin} may not read it. See: bucket_policy.py --cors")
    return "readable from another origin"


def _cors_with_ranges(site: Site, key: str, origin: str) -> str:
    _cors(site, key, origin)
    asked = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "range"}
    with site.request(key, {"Origin": origin} | asked, "OPTIONS") as reply:
        allowed = reply.headers.get("Access-Control-Allow-Headers", "").lower()
    if "range" not in allowed and "*" not in allowed:
        raise FishwayError("the preflight does not allow the Range header. See: bucket_policy.py --cors")
    return "ranges readable from another origin"


def _ranges(site: Site, key: str, size: int) -> str:
    head, tail = site.read_range(key, 0, 16), site.read_range(key, size - 8, 8)
    if (len(head), len(tail)) != (16, 8) or site.read_range(key, 4, 8) != head[4:12]:
        raise FishwayError("the ranges are not the bytes that were asked for")
    return "206, with the bytes asked for"
