"""Connections, and the queries in sql/."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from fishway import data_env, paths, settings, waits
from fishway.errors import UsageError

Connection = psycopg.Connection[tuple[Any, ...]]

_SESSION_IF_POSSIBLE = {
    # Server-side work ends when its client does, instead of holding locks for nobody. Windows cannot do this.
    "client_connection_check_interval": "1s",
    "default_toast_compression": "lz4",  # ten times as quick on long lists, if the server was built with it
}
_SESSION = {
    "tcp_keepalives_idle": "60",
    "tcp_keepalives_interval": "10",
    # Compiling a query, or starting helpers for it, costs more than most of these take to run.
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    "work_mem": "64MB",
    "client_min_messages": "warning",
    "DateStyle": "ISO",
}
# As libpq divides a URL: the user and password end at the first @, unless a / comes before it.
_URL = re.compile(r"postgres(?:ql)?://(?:[^@/]*@)?(?P<place>[^?]*)(?P<options>.*)", re.DOTALL)
_MALFORMED = (
    "A database URL is malformed. It should look like postgresql://user:password@host:5432/database, "
    "with any / @ % or space in the password written as %2F %40 %25 or %20."
)


class PoolerError(UsageError):
    """The database is behind a pooler that gives each transaction another session."""


def database_url() -> str:
    """DATA_ENV's database if that is set; or else DATABASE_URL; or else the embedded one, started."""
    if environment := data_env.current():
        return data_env.database_url(environment)
    if url := settings.get("DATABASE_URL"):
        return url
    from fishway.embedded import postgres

    return postgres.url()


def connect(url: str | None = None, *, allow_pooler: bool = False) -> Connection:
    """A connection in autocommit mode: group statements with `conn.transaction()`.

    A statement that waits for a lock says who holds it, and raises `waits.LockWaitError` after LOCK_WAIT seconds.

    Args:
        url: A PostgreSQL URL; by default `database_url()`.
        allow_pooler: Accept PgBouncer in transaction mode, for a caller that only reads and sets nothing.
    """
    url = url or database_url()
    options: dict[str, Any] = {"connect_timeout": 10, "application_name": "fishway", **_parts(url)}
    lock_timeout = f"{max(1, round(waits.limit_seconds() * 1000))}ms"
    connect_again = partial(psycopg.connect, autocommit=True, prepare_threshold=None, **options)
    try:
        conn = waits.WatchedConnection.connect(autocommit=True, prepare_threshold=None, **options)
    except psycopg.OperationalError as error:
        cause = str(error).strip().splitlines()[0].rpartition("failed: ")[2]
        raise UsageError(
            f"Cannot reach the database {label(url)}" + ("." if _is_doubtful(url) else f": {cause}")
        ) from None
    except (psycopg.ProgrammingError, UnicodeError):
        raise UsageError(_MALFORMED) from None
    try:
        conn.server_pid, conn.connect_again = _server_pid(conn), connect_again
        # A pooler makes up the process id that it tells its clients.
        if conn.server_pid == conn.info.backend_pid or not _shares_its_session(conn, connect_again):
            _set(conn, _SESSION | {"lock_timeout": lock_timeout})
            for name, setting in _SESSION_IF_POSSIBLE.items():
                with suppress(psycopg.errors.InvalidParameterValue, psycopg.errors.UndefinedObject):
                    _set(conn, {name: setting})
        elif not allow_pooler:
            raise PoolerError(
                f"The database {label(url)} is behind a pooler in transaction mode, such as PgBouncer, where "
                "Fishway's locks would outlive it. Connect to PostgreSQL's own port, or set pool_mode = session."
            )
    except BaseException:
        conn.close()
        raise
    return conn


def _set(conn: Connection, values: dict[str, str]) -> None:
    conn.execute(
        "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS s(name, value)",
        [list(values), list(values.values())],
    )


def _server_pid(conn: Connection) -> int:
    return value(conn, "SELECT pg_backend_pid()")


def _shares_its_session(conn: Connection, connect_again: Callable[[], Connection]) -> bool:
    """A pool in transaction mode moves a client from session to session, or lends its session to another."""
    with connect_again() as other:
        own = {_server_pid(conn), _server_pid(conn)}
        lent = _server_pid(other)
        own.add(_server_pid(conn))
    return len(own) > 1 or lent in own


def label(url: str) -> str:
    """`host:port/database`: what may be said of a URL in a message. Nothing is said of one that is unclear."""
    with suppress(UsageError):
        parts = _parts(url)
        if not _is_doubtful(url):
            return f"{parts.get('host', 'localhost')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"
    return "(its URL is not shown)"


def without_password(url: str) -> str:
    """The host, port, database and role of a URL, for a process that has its own password or needs none."""
    parts = _parts(url)
    public = ("host", "hostaddr", "port", "dbname", "user", "service", "sslmode", "options")
    return make_conninfo(**{key: parts[key] for key in public if key in parts})


def _parts(url: str) -> dict[str, Any]:
    """A / or @ in a password makes libpq take the rest for a host, port or database, and quote it in errors."""
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        raise UsageError(_MALFORMED) from None  # the parser's own message quotes the URL
    divided = _URL.fullmatch(url)
    is_port = re.fullmatch(r"[0-9,]*", str(parts.get("port", "")))
    if "\0" in url or not is_port or (divided and "@" in divided["place"]):
        raise UsageError(_MALFORMED)
    return parts


def _is_doubtful(url: str) -> bool:
    """An @ among the options may be in a role's name, or may end a password that has a ? in it."""
    divided = _URL.fullmatch(url)
    return bool(divided and "@" in divided["options"])


@cache
def sql_text(name: str) -> str:
    """The text of sql/<name>.sql."""
    return (paths.SQL / f"{name}.sql").read_text(encoding="utf-8")


def query(name: str, **parts: str | sql.Composable) -> sql.Composed:
    """sql/<name>.sql with each `{part}` filled in. A string is quoted as an identifier."""
    filled = {key: sql.Identifier(part) if isinstance(part, str) else part for key, part in parts.items()}
    return sql.SQL(sql_text(name)).format(**filled)


def value(conn: Connection, statement: str | sql.SQL | sql.Composed, params: Any = None) -> Any:
    """The first column of the first row, or None."""
    row = conn.execute(statement, params).fetchone()
    return row[0] if row else None


def table_exists(conn: Connection, schema: str, table: str) -> bool:
    """Whether a table or view exists, even in a schema that this role may not use."""
    return tables_exist(conn, schema, [table])


def tables_exist(conn: Connection, schema: str, tables: list[str]) -> bool:
    """Whether all of these do."""
    statement = (
        "SELECT count(*) FROM pg_class"
        " WHERE relname = ANY (%s::name[]) AND relnamespace = to_regnamespace(quote_ident(%s))"
    )
    return value(conn, statement, [tables, schema]) == len(set(tables))


def may_read(conn: Connection, schema: str, table: str) -> bool:
    """Whether a table exists and this role may select from it."""
    statement = (
        "SELECT has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')"
        " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = %s AND relname = %s"
    )
    return bool(value(conn, statement, [schema, table]))


def may_cache_in(conn: Connection, schema: str, table: str) -> bool:
    """Whether a write to a table would be allowed, and would commit at once instead of holding its row locks."""
    statement = (
        "SELECT has_table_privilege(%s, 'UPDATE') AND current_setting('transaction_read_only') = 'off'"
    )
    return is_idle(conn) and value(conn, statement, [sql.Identifier(schema, table).as_string()])


def is_idle(conn: Connection) -> bool:
    """Not inside a transaction."""
    return conn.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


@contextmanager
def snapshot(conn: Connection) -> Iterator[None]:
    """Read from one moment of the database. Inside a caller's transaction, that one's rules hold."""
    is_outermost = is_idle(conn)
    with conn.transaction():
        if is_outermost:
            conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
