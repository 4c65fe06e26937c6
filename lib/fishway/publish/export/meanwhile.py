"""Work that lets go of Python's lock, done by a second thread."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_ITEMS_AHEAD = 4
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def meanwhile(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, but one other thread does the work, in order, while this one fetches the next few items."""
    with ThreadPoolExecutor(1) as thread:
        pending: deque[Future[_Result]] = deque()
        for item in items:
            pending.append(thread.submit(work, item))
            if len(pending) > _ITEMS_AHEAD:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
