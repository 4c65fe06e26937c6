"""Keeping the database and Python busy at once: a second thread reads and writes while the rules run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

import psycopg

from fishway import db
from fishway.errors import FishwayError

Value = TypeVar("Value")


class Handover(Mapping[str, Value], Generic[Value]):
    """Named values that one thread makes while another uses them. Asking for one waits until it is there."""

    def __init__(self, names: Iterable[str]) -> None:
        self._futures: dict[str, Future[Value]] = {name: Future() for name in names}

    def __getitem__(self, name: str) -> Value:
        return self._futures[name].result()

    def __iter__(self) -> Iterator[str]:
        return iter(self._futures)

    def __len__(self) -> int:
        return len(self._futures)

    def put(self, values: Iterable[tuple[str, Value]]) -> None:
        """Hand over each value as it is made. If making them fails, so does waiting for the rest."""
        try:
            for name, value in values:
                if name in self._futures:
                    self._futures[name].set_result(value)
        except BaseException as error:
            for future in self._futures.values():
                if not future.done():
                    future.set_exception(
                        error if isinstance(error, Exception) else FishwayError("interrupted")
                    )
            raise


@contextmanager
def in_background(conn: db.Connection, work: Callable[[], Any]) -> Iterator[None]:
    """Run `work`, which has the connection to itself, beside the block. Leaving the block waits for it."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work)
        try:
            yield
            future.result()
        finally:
            # After an error or Ctrl-C it may be waiting for a lock, now or at its next statement.
            while not wait([future], timeout=0.1).done:
                with suppress(psycopg.Error):
                    conn.cancel_safe()
