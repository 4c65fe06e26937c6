"""Handing tasks to workers, a few at a time, and surviving the loss of one."""

import logging
import multiprocessing
import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress

import psycopg

from fishway import cli, db
from fishway.errors import FishwayError
from fishway.pipeline.workers.tasks import Outcome, Task, perform


class Workers:
    """Local processes that outlive a group. Where only one task can run, the dispatcher does it itself."""

    def __init__(self, conn: db.Connection, url: str, jobs: int) -> None:
        self.conn, self.url, self.jobs = conn, url, jobs
        # Every worker's connection bears this name, so that none is left behind.
        self.name = f"fishway worker {secrets.token_hex(4)}"
        self._pool: ProcessPoolExecutor | None = None

    def perform_all(
        self, tasks: list[Task], is_wanted: Callable[[Task], bool]
    ) -> Iterator[tuple[Task, Outcome]]:
        """Start the tasks in order, each once those that it follows have ended, and yield each as it ends.

        One that is not wanted when its turn comes is passed over.
        """
        in_place = self.works_in_place(tasks)
        waiting, running, suspects = list(tasks), dict[Future[Outcome], Task](), list[Task]()
        while (waiting := list(filter(is_wanted, waiting))) or running or suspects:
            unfinished = {task.wsg for task in (*waiting, *running.values(), *suspects)}
            ready = [task for task in waiting if unfinished.isdisjoint(task.after)]
            # One more than there are workers, so that none idles while the dispatcher is busy.
            starting = {task.wsg: task for task in ready[: 1 if in_place else self.jobs + 1 - len(running)]}
            waiting = [task for task in waiting if task.wsg not in starting]
            if in_place:
                yield ready[0], perform(self.conn, ready[0])
                continue
            running |= {self.submit(task): task for task in starting.values()}
            if not running:
                # A worker died with these under way. Alone, each shows whether it was the cause.
                yield suspects[0], self.perform_one(suspects.pop(0))
                continue
            for future in self.wait_for_one(list(running)):
                task = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor):
                    suspects.append(task)
                else:
                    yield task, future.result()

    def perform_one(self, task: Task) -> Outcome:
        """Do a task again, on a worker if there are any, and wait for it."""
        if not self._pool and self.works_in_place([task]):
            return perform(self.conn, task)
        (future,) = self.wait_for_one([self.submit(task)])
        return Outcome("its worker was killed twice") if future.exception() else future.result()

    def works_in_place(self, tasks: list[Task]) -> bool:
        """Whether the dispatcher does these tasks itself."""
        return self.jobs == 1 or len(tasks) < 2

    def submit(self, task: Task) -> Future[Outcome]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(self.jobs, multiprocessing.get_context("spawn"), _start_worker)
        # Ctrl-C reaches the whole process group. A new worker inherits this mask, and the dispatcher ends it.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._pool.submit(_perform_here, self.url, self.name, task)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = None
            return self.submit(task)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def wait_for_one(self, futures: list[Future[Outcome]]) -> set[Future[Outcome]]:
        return wait(futures, return_when=FIRST_COMPLETED).done

    def close(self) -> None:
        if self._pool:
            for process in list(self._pool._processes.values()):
                process.kill()
            self._pool.shutdown(cancel_futures=True)
            self.end_connections()

    def end_connections(self) -> None:
        with suppress(psycopg.Error):  # if the server has gone, so have they
            self.conn.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s",
                [self.name],
            )


def _start_worker() -> None:
    def exit_with_the_dispatcher() -> None:
        if dispatcher := multiprocessing.parent_process():
            dispatcher.join()
            os._exit(1)

    threading.Thread(target=exit_with_the_dispatcher, daemon=True).start()
    cli.tune_process()
    cli.log_to_stderr()
    logging.getLogger("fishway").setLevel(logging.WARNING)  # the dispatcher reports progress


_connection: db.Connection | None = None


def _perform_here(url: str, name: str, task: Task) -> Outcome:
    global _connection
    if _connection is None or _connection.closed:
        try:
            _connection = worker_connection(url, name)
        except (FishwayError, psycopg.Error) as error:
            return Outcome(cli.describe(error))
    return perform(_connection, task)


def worker_connection(url: str, name: str) -> db.Connection:
    conn = db.connect(url)
    conn.execute("SELECT set_config('application_name', %s, false)", [name])
    return conn
