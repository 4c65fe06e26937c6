"""Connections, and the queries in sql/."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from fishway import data_env, paths, settings
from fishway.errors import UsageError

Connection = psycopg.Connection[tuple[Any, ...]]

_SESSION = {
    # Server-side work ends when its client does, instead of holding locks for nobody.
    "client_connection_check_interval": "1s",
    "tcp_keepalives_idle": "60",
    "tcp_keepalives_interval": "10",
    # Compiling a query, or starting helpers for it, costs more than most of these take to run.
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    "work_mem": "64MB",
    "client_min_messages": "warning",
    "DateStyle": "ISO",
}


def database_url() -> str:
    """DATA_ENV's database if that is set; or else DATABASE_URL; or else the embedded one, started."""
    if environment := data_env.current():
        return data_env.database_url(environment)
    if url := settings.get("DATABASE_URL"):
        return url
    from fishway.embedded import postgres

    return postgres.url()


def connect(url: str | None = None) -> Connection:
    """A connection in autocommit mode: group statements with `conn.transaction()`."""
    url = url or database_url()
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The parser's own message quotes the URL, password and all.
        raise UsageError(
            "A database URL is malformed. It should look like postgresql://user@host:5432/database."
        ) from None
    options: dict[str, Any] = {"connect_timeout": 10, "application_name": "fishway", **given}
    try:
        conn = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
    except psycopg.OperationalError as error:
        cause = str(error).strip().splitlines()[0].rpartition("failed: ")[2]
        raise UsageError(f"Cannot reach the database {label(url)}: {cause}") from None
    conn.execute(
        "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS s(name, value)",
        [list(_SESSION), list(_SESSION.values())],
    )
    return conn


def label(url: str) -> str:
    """`host:port/database`: what may be said of a URL in a message."""
    parts = conninfo_to_dict(url)
    # An unescaped @ in a password leaves the rest of the password in front of the host.
    host = str(parts.get("host", "localhost")).rpartition("@")[2]
    return f"{host}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"


@cache
def sql_text(name: str) -> str:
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
    return value(
        conn,
        "SELECT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
        " WHERE n.nspname = %s AND c.relname = %s)",
        [schema, table],
    )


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
