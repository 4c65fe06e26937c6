"""Waiting for a lock: say who holds it, give up in time, and never make readers queue."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

import psycopg
from psycopg import sql

from fishway import paths, settings
from fishway.errors import FishwayError, UsageError

log = logging.getLogger(__name__)

QUIET_SECONDS = 3.0
_DEFAULT_LIMIT_SECONDS, _MAX_LIMIT_SECONDS = 60, 86_400
_HOLDERS_NAMED = 3
# Another Fishway command that is at work is waited for this many times over: a province takes minutes.
_WAITS_FOR_A_COLLEAGUE = 30
# A request for a whole table blocks later readers while it waits, so each try is this short.
_TRY_MS, _PAUSE_SECONDS = 20, 0.2

AnyConnection = psycopg.Connection[tuple[Any, ...]]
Result = TypeVar("Result")


class LockWaitError(FishwayError):
    """A lock was not free in time."""

    holders: Sequence["Holder"] = ()


class Holder(NamedTuple):
    pid: int
    role: str | None
    application: str | None
    address: str | None
    state: str | None
    seconds: int | None
    is_the_server: bool
    idle_seconds: float | None

    @property
    def is_fishway_at_work(self) -> bool:
        is_fishway = (self.application or "").startswith("fishway")
        return is_fishway and self.idle_seconds is not None and self.idle_seconds < limit_seconds() / 2

    def __str__(self) -> str:
        facts = [
            "the server's vacuum" if self.is_the_server else self.application,
            self.role and f"role {self.role}",
            self.address and f"from {self.address}",
            self.state,
            self.seconds and f"for {self.seconds} s",
        ]
        return f"process {self.pid} ({', '.join(str(fact) for fact in facts if fact)})"


def limit_seconds() -> float:
    """How long one wait may last: the setting LOCK_WAIT."""
    text = settings.get("LOCK_WAIT") or str(_DEFAULT_LIMIT_SECONDS)
    with suppress(ValueError):
        if 0 < float(text) <= _MAX_LIMIT_SECONDS:
            return float(text)
    raise UsageError(f'LOCK_WAIT must be seconds, above 0 and up to {_MAX_LIMIT_SECONDS}, not "{text}".')


def holders(conn: AnyConnection, *, waiters: Iterable[int] = (), tables: Iterable[int] = ()) -> list[Holder]:
    """The sessions that block the server processes `waiters`, or that use the tables with these oids."""
    conn.execute("SELECT pg_stat_clear_snapshot()")
    statement = (paths.SQL / "waits" / "holders.sql").read_bytes()
    return [Holder(*row) for row in conn.execute(statement, {"waiters": [*waiters], "tables": [*tables]})]


def announce(found: list[Holder], what: str = "a lock") -> None:
    """Tell the operator whom the command is waiting for."""
    log.warning("Waiting up to %g s for %s, held by %s.", limit_seconds(), what, _listed(found))


def _listed(found: list[Holder]) -> str:
    more = f" and {len(found) - _HOLDERS_NAMED} more" if len(found) > _HOLDERS_NAMED else ""
    return "; ".join(map(str, found[:_HOLDERS_NAMED])) + more or "another session"


def _gave_up(found: list[Holder], what: str = "a lock") -> LockWaitError:
    end = f" (to end it: SELECT pg_terminate_backend({found[0].pid}))" if found else ""
    error = LockWaitError(
        f"Gave up waiting for {what}, held by {_listed(found)}. "
        f"Let that finish, or close it{end}, and run again. LOCK_WAIT sets the seconds to wait."
    )
    error.holders = found
    return error


def in_turn(work: Callable[[], Result]) -> Result:
    """Do `work`, and again each time that it gives up waiting for another Fishway command that is still at work.

    `work` must leave nothing behind when it fails: it is one statement, or one `conn.transaction()`.
    """
    for _ in range(_WAITS_FOR_A_COLLEAGUE - 1):
        try:
            return work()
        except LockWaitError as error:
            if not error.holders or not all(holder.is_fishway_at_work for holder in error.holders):
                raise
            log.warning("That Fishway command is still at work, so this one goes on waiting.")
    return work()


def take_lock(conn: AnyConnection, statement: str, params: Any = None) -> None:
    """Run a statement that takes an advisory lock, waiting `in_turn`. It may be inside a transaction."""

    def attempt() -> None:
        with conn.transaction():
            conn.execute(statement, params)

    in_turn(attempt)


class WatchedConnection(AnyConnection):
    """Names the holder of any lock that a statement waits for. The server's lock_timeout ends the wait."""

    server_pid = 0
    connect_again: Callable[[], AnyConnection] | None = None

    def wait(self, *args: Any, **options: Any) -> Any:
        _start_watching()
        statement = _running[self] = _Statement()
        try:
            return super().wait(*args, **options)
        except psycopg.errors.LockNotAvailable:
            raise _gave_up(statement.holders) from None
        finally:
            _running.pop(self, None)


class _Statement:
    def __init__(self) -> None:
        self.checked_at = time.monotonic()
        self.holders: list[Holder] = []


_running: dict[WatchedConnection, _Statement] = {}


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="lock watcher", daemon=True).start()


def _watch() -> None:
    """A connection that waits can say nothing, so another one asks the server about it."""
    while True:
        time.sleep(QUIET_SECONDS / 10)
        for conn, statement in _running.copy().items():
            if conn.connect_again and time.monotonic() - statement.checked_at >= QUIET_SECONDS:
                statement.checked_at = time.monotonic()
                with suppress(psycopg.Error, FishwayError), conn.connect_again() as onlooker:
                    found = holders(onlooker, waiters=[conn.server_pid])
                    if {each.pid for each in found} - {each.pid for each in statement.holders}:
                        announce(found)
                    statement.holders = found or statement.holders


def lock_out_readers(conn: AnyConnection, schema: str, names: Iterable[str]) -> None:
    """Take these tables and views of `schema` whole, until the transaction ends, to alter or drop them.

    It takes all or none, and lets readers pass while it waits. Names that do not exist are skipped.
    Raises LockWaitError, naming the readers, after LOCK_WAIT seconds.
    """
    tables = _existing(conn, schema, names)
    what, started, is_announced = f"the tables of schema {schema}", time.monotonic(), False
    try_ms = _TRY_MS
    while not _try_to_lock(conn, schema, tables, try_ms):
        found, waited = holders(conn, tables=tables.values()), time.monotonic() - started
        if waited >= limit_seconds():
            raise _gave_up(found, what)
        if waited >= QUIET_SECONDS and not is_announced:
            announce(found, what)
            is_announced = True
        # The server's vacuum gives way, but only to a request that has waited for deadlock_timeout.
        try_ms = 1500 if found and all(each.is_the_server for each in found) else _TRY_MS
        time.sleep(_PAUSE_SECONDS)


def try_to_lock_out_readers(conn: AnyConnection, schema: str, names: Iterable[str]) -> bool:
    """As `lock_out_readers`, for work that can be left undone: false if a table is in use."""
    return _try_to_lock(conn, schema, _existing(conn, schema, names), _TRY_MS)


def is_in_use(conn: AnyConnection, schema: str, names: Iterable[str]) -> bool:
    """Whether another session holds any lock on one of these tables."""
    return bool(holders(conn, tables=_existing(conn, schema, names).values()))


def _existing(conn: AnyConnection, schema: str, names: Iterable[str]) -> dict[str, int]:
    rows = conn.execute(
        "SELECT relname, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
        " WHERE nspname = %s AND relname = ANY (%s) AND relkind IN ('r', 'p', 'v') ORDER BY relkind DESC, 1",
        [schema, list(names)],
    )
    return dict(rows.fetchall())


def _try_to_lock(conn: AnyConnection, schema: str, names: Iterable[str], milliseconds: int) -> bool:
    tables = [sql.Identifier(schema, name) for name in names]
    if not tables:
        return True
    ((usual,),) = conn.execute("SHOW lock_timeout").fetchall()
    try:
        with conn.transaction():  # a savepoint: going back to it lets go of the tables taken so far
            conn.execute("SELECT set_config('lock_timeout', %s, true)", [str(milliseconds)])
            conn.execute(sql.SQL("LOCK TABLE {}").format(sql.SQL(", ").join(tables)))
            conn.execute("SELECT set_config('lock_timeout', %s, true)", [usual])
    except (LockWaitError, psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
        return False
    return True
