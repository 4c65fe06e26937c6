"""Jobs done in order by another process, while this one goes on.

Not a thread, since GDAL keeps Python's lock; nor multiprocessing, which runs a caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import IO

from fishway import cli
from fishway.errors import FishwayError

Job = Callable[[], object]  # it is pickled, so a function of some module, or a `partial` of one
Submit = Callable[[Job], object]


def at_once(job: Job) -> None:
    job()


@contextmanager
def helping(what: str, *, aside: bool) -> Iterator[Submit]:
    """A function that takes jobs. By the end of the block all are done, or the error of one is raised.

    Args:
        what: The files that the jobs write, for a message.
        aside: Do them in another process. Otherwise each is done as it is given.
    """
    if not aside:
        yield at_once
        return
    program = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _main; _main()"
    command = [sys.executable, "-c", program]
    with (
        TemporaryFile() as report,
        TemporaryFile() as printed,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=report, stderr=printed, bufsize=0) as process,
    ):

        def submit(job: Job | None) -> None:
            assert process.stdin
            with suppress(BrokenPipeError):  # its status says why
                process.stdin.write(pickle.dumps(job))
            if job is None:
                process.wait()
            if process.poll():
                raise _failure(what, report, printed)

        try:
            yield submit
            submit(None)
        finally:
            process.kill()
            process.wait()


def _failure(what: str, report: IO[bytes], printed: IO[bytes]) -> Exception:
    """The error of a job, if the process lived to report one."""
    report.seek(0)
    with suppress(EOFError, pickle.UnpicklingError):
        return pickle.load(report)
    printed.seek(0)
    last_words = printed.read().decode(errors="replace").strip().rpartition("\n")[2]
    return FishwayError(f"Cannot write {what}: its process was stopped. {last_words}".strip())


class _WithoutPandas(MetaPathFinder):
    """Arrow and pyogrio import pandas if they can, which takes most of a second. No job uses it."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("pandas", "geopandas"):
            raise ModuleNotFoundError(name=name)


def _main() -> None:
    cli.tune_process()
    sys.meta_path.insert(0, _WithoutPandas())
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    threading.Thread(target=_receive, args=[jobs], daemon=True).start()
    try:
        for job in iter(jobs.get, None):
            job()
    except Exception as error:
        error.add_note(traceback.format_exc())
        sys.stdout.buffer.write(pickle.dumps(error))
        sys.stdout.flush()
        os._exit(1)
    os._exit(0)  # a usual exit would wait for the thread that reads the pipe


def _receive(jobs: SimpleQueue[Job | None]) -> None:
    """The pipe closes when the first process ends, even if it was killed, and this one then ends too."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)
