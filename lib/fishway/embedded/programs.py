"""Install conda-forge programs once per machine and user, with no conda on the machine."""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fishway import settings
from fishway.errors import FishwayError

log = logging.getLogger(__name__)


def home() -> Path:
    """Outside the checkout, because under root the server's unprivileged user must reach it."""
    if chosen := settings.get("FISHWAY_HOME"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:
        return Path("/var/lib/fishway")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "fishway"


@contextmanager
def readable_by_all() -> Iterator[None]:
    before = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(before)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with other processes. The lock dies with its holder, so it is never stale."""
    with readable_by_all():
        path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def install(name: str, specs: list[str]) -> Path:
    """The prefix that holds `specs`, with its programs in bin/. Change `name` when `specs` change."""
    prefix = home() / "programs" / name
    done = prefix / ".installed"
    if not done.exists():
        with locked(prefix.parent / f"{name}.lock"), readable_by_all():
            if not done.exists():
                log.info("Installing %s into %s", ", ".join(specs), prefix)
                shutil.rmtree(prefix, ignore_errors=True)
                _download(specs, prefix)
                done.touch()
    return prefix


def _download(specs: list[str], prefix: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_link() -> None:
        cache = home() / "cache"
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    try:
        asyncio.run(solve_and_link())
    except Exception as error:
        raise FishwayError(f"Cannot install {', '.join(specs)} from conda-forge: {error}") from error
