"""Run a command and watch what it costs."""

import re
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from fishway.errors import FishwayError

_WATCH_SECONDS = 0.1
_PROC = Path("/proc")


@dataclass
class Run:
    seconds: float
    output: str
    own_bytes: int  # peak memory of the command itself
    worker_bytes: int  # and of the largest process that it started
    phases: dict[str, float] = field(default_factory=dict)


def measure(command: list[str], environment: dict[str, str]) -> Run:
    peaks: dict[int, int] = {}
    finished = threading.Event()
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as job:
            watcher = threading.Thread(target=_watch, args=(psutil.Process(job.pid), peaks, finished))
            watcher.start()
            try:
                output = job.communicate()[0]
                seconds = time.perf_counter() - started
            finally:
                job.terminate()
                finished.set()
                watcher.join()
        if job.returncode:
            errors.seek(0)
            last_words = "".join(errors.readlines()[-10:]).rstrip()
            raise FishwayError(f"{' '.join(command)} ended with status {job.returncode}:\n{last_words}")
    own = peaks.pop(job.pid, 0)
    return Run(seconds, output, own, max(peaks.values(), default=0))


def _watch(root: psutil.Process, peaks: dict[int, int], finished: threading.Event) -> None:
    while not finished.wait(_WATCH_SECONDS):
        with suppress(psutil.Error, OSError):  # any of them may end at any moment
            for process in [root, *root.children(recursive=True)]:
                peaks[process.pid] = max(peaks.get(process.pid, 0), _resident_bytes(process))


def _resident_bytes(process: psutil.Process) -> int:
    """Linux keeps the high-water mark, so a peak between two looks is not missed."""
    if not psutil.LINUX:
        return process.memory_info().rss
    mark = re.search(r"VmHWM:\s*(\d+) kB", (_PROC / str(process.pid) / "status").read_text())
    return int(mark[1]) * 1024 if mark else 0
