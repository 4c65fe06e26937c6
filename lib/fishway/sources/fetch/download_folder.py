"""The folder of downloads, which one fetch uses at a time."""

import fcntl
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from fishway import waits
from fishway.sources.fetch import downloads

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.1


@contextmanager
def held() -> Iterator[Path]:
    """The folder. Two fetches take turns, so that neither writes a file that the other is reading."""
    folder = downloads.download_dir()
    folder.mkdir(parents=True, exist_ok=True)
    # The lock dies with its holder, so it is never stale.
    with (folder / ".lock").open("a+") as lock:
        _take(lock, folder)
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        yield folder


@contextmanager
def stand_in() -> Iterator[Path]:
    """A folder that lasts for a dry run, and starts with what earlier fetches noted."""
    with tempfile.TemporaryDirectory(prefix="fishway-") as folder:
        with suppress(FileNotFoundError, shutil.Error):  # what is not copied is asked for again
            shutil.copytree(downloads.download_dir() / downloads.NOTES, Path(folder, downloads.NOTES))
        yield Path(folder)


def _take(lock: TextIO, folder: Path) -> None:
    started, is_announced = time.monotonic(), False
    while True:
        with suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        lock.seek(0)
        what = f"{folder}, held by another fetch (process {lock.read().strip() or 'unknown'})"
        waited = time.monotonic() - started
        if waited >= waits.limit_seconds():
            raise waits.LockWaitError(
                f"Gave up waiting for {what}. Let that finish and run again, or set another DOWNLOAD_DIR. "
                "LOCK_WAIT sets the seconds to wait."
            )
        if waited >= waits.QUIET_SECONDS and not is_announced:
            log.warning("Waiting up to %g s for %s.", waits.limit_seconds(), what)
            is_announced = True
        time.sleep(_PAUSE_SECONDS)
