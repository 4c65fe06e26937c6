"""Whether the public sources have moved on since the served release was built."""

from collections.abc import Iterator

from fishway import keys
from fishway.publish.bucket.public import Site
from fishway.publish.checks.verdicts import Result
from fishway.publish.documents import BuildState
from fishway.sources.fetch.versions import check_versions


def check_freshness(site: Site) -> Iterator[Result]:
    release = site.pointer.release
    state = BuildState.parse(site.read(keys.BUILD_STATE), site.url(keys.BUILD_STATE))
    if state.release != release:
        yield Result("FAILED", keys.BUILD_STATE, f"it is of {state.release}. Promote {release} again")
        return
    yield Result("passed", keys.BUILD_STATE, f"it is of release {release}")
    if not state.upstream:
        yield Result("skipped", "upstream", "build_state.json records no source from `make fetch`")
    for version in check_versions(state.upstream):
        name = f"{version.name}: {version.url.rpartition('/')[2]}"
        if version.state in ("current", "pinned"):
            yield Result("passed", name, version.detail or "unchanged")
        elif version.state == "moved":
            yield Result("FAILED", name, version.detail or f"was {version.loaded}, is now {version.upstream}")
        else:
            yield Result("skipped", name, f"upstream did not answer: {version.detail}")
