"""Workers on other hosts, through Dask distributed. The dispatch logic is the same as for local ones."""

import hashlib
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from distributed import Client, KilledWorker, get_worker

from fishway import cli, data_env, db, paths, settings, waits
from fishway.errors import FishwayError, UsageError
from fishway.pipeline.workers.pool import Workers, worker_connection
from fishway.pipeline.workers.tasks import Outcome, Task, perform
from fishway.store.locks import holding_key

_CONNECT_SECONDS = 10
_NO_WORKER_SECONDS = 60


class ClusterWorkers(Workers):
    def __init__(self, conn: db.Connection, url: str, scheduler: str) -> None:
        super().__init__(conn, url, jobs=1)
        self._announced: set[int] = set()
        try:
            self.client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UsageError(f"Cannot reach the Dask scheduler {scheduler}: {error}") from None
        # Only a worker that reaches this very database can see this lock.
        conn.execute(
            "SELECT pg_advisory_lock(hashtext(%s), hashtext(%s))", holding_key("dispatch", self.name)
        )
        self._executor = self.client.get_executor(pure=False)
        try:
            self._admit_workers()
        except BaseException:
            self.close()
            raise

    def _admit_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise UsageError("The Dask scheduler has no workers.") from None
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        # No password travels. A worker with no database of its own in its settings needs one in ~/.pgpass.
        self.url = db.without_password(self.url)
        objections = self.client.run(_objection, self.url, self.name, code_digest(), on_error="return")
        refusals = [
            f"Worker {workers.get(address, {}).get('name', address)} ({address}) is refused: "
            + (objection if isinstance(objection, str) else f"it cannot run this Fishway ({objection!r}).")
            for address, objection in objections.items()
            if objection
        ]
        if refusals:
            raise UsageError("\n".join(refusals))
        self.jobs = sum(worker["nthreads"] for worker in workers.values())

    def works_in_place(self, tasks: list[Task]) -> bool:
        return False

    def submit(self, task: Task) -> Future[Outcome]:
        result: Future[Outcome] = Future()

        def finish(remote: Any) -> None:
            if remote.cancelled():
                result.set_result(Outcome("the Dask scheduler cancelled it, or was lost"))
            elif isinstance(error := remote.exception(), KilledWorker):
                result.set_exception(BrokenExecutor())
            else:
                result.set_result(Outcome(cli.describe(error)) if error else remote.result())

        remote = self._executor.submit(_perform_there, self.url, self.name, code_digest(), task)
        remote.add_done_callback(finish)
        return result

    def wait_for_one(self, futures: list[Future[Outcome]]) -> set[Future[Outcome]]:
        """The scheduler moves a dead worker's tasks to another, and would wait for ever if there were none."""
        last_seen = time.monotonic()
        while not (done := wait(futures, timeout=waits.QUIET_SECONDS, return_when=FIRST_COMPLETED).done):
            self._announce_waits()
            if self.client.status == "running" and self.client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _NO_WORKER_SECONDS:
                raise FishwayError(
                    "The Dask scheduler has had no workers for a minute. Start some and run again."
                )
        return done

    def _announce_waits(self) -> None:
        """A worker says so too, but on its own host."""
        sessions = self.conn.execute(
            "SELECT pid FROM pg_stat_activity WHERE application_name = %s", [self.name]
        )
        found = waits.holders(self.conn, waiters=[pid for (pid,) in sessions.fetchall()])
        if new := [holder for holder in found if holder.pid not in self._announced]:
            self._announced |= {holder.pid for holder in new}
            waits.announce(new)

    def close(self) -> None:
        self.client.close()
        self.end_connections()


@cache
def code_digest() -> str:
    """A digest of this host's Python and SQL."""
    package = Path(paths.__file__).parent
    files = [*sorted(package.rglob("*.py")), *sorted(paths.SQL.rglob("*.sql"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _has_own_database() -> bool:
    return bool(data_env.current() or settings.get("DATABASE_URL"))


def _admitted(url: str, name: str, digest: str) -> db.Connection:
    if code_digest() != digest:
        raise UsageError(f"it has other code ({code_digest()}, not {digest}). Update it and start it again.")
    url = db.database_url() if _has_own_database() else url
    try:
        conn = worker_connection(url, name)
    except UsageError as error:
        raise UsageError(
            f"{error}\nNo password is sent to a worker: give it DATABASE_URL, or a line in its ~/.pgpass."
        ) from None
    key = holding_key("dispatch", name)
    if db.value(conn, "SELECT pg_try_advisory_xact_lock_shared(hashtext(%s), hashtext(%s))", key):
        conn.close()
        raise UsageError(f"it uses another database ({db.label(url)}).")
    return conn


def _objection(url: str, name: str, digest: str) -> str | None:
    try:
        _admitted(url, name, digest).close()
    except (FishwayError, psycopg.Error) as error:
        return cli.describe(error)
    return None


def _perform_there(url: str, name: str, digest: str, task: Task) -> Outcome:
    """A worker may have joined since the others were admitted, so each task checks again."""
    try:
        conn = _admitted(url, name, digest)
    except (FishwayError, psycopg.Error) as error:
        return Outcome(f"worker {get_worker().name} is refused: {cli.describe(error)}")
    with conn:
        return perform(conn, task)
