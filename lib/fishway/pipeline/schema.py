"""Create and migrate the output schema."""

import hashlib
import re
from fnmatch import fnmatchcase
from typing import Any

import psycopg
import yaml
from psycopg import sql

from fishway import db, paths
from fishway.config import Config
from fishway.errors import UsageError
from fishway.pipeline import layout
from fishway.pipeline.locks import lock_for_transaction
from fishway.pipeline.views import view_definitions

_MIGRATIONS = sorted(path.stem for path in (paths.SQL / "migrations").glob("*.sql"))
VERSION = len(_MIGRATIONS)
_VIEW_MARK = "Made by Fishway from the bundle, and made again when that changes"


def version(conn: db.Connection, schema: str) -> int:
    """0 where Fishway has made nothing. A schema from a later release is refused."""
    found = recorded(conn, schema, "version") or 0
    if db.table_exists(conn, schema, "wsg_state") and not (
        found and _all_exist(conn, schema, _tables(found))
    ):
        raise UsageError(
            f"Schema {schema} has lost some of its tables or its version. Results can all be made again: "
            f"save any barriers of your own, run DROP SCHEMA {schema} CASCADE, and dispatch."
        )
    if found > VERSION:
        raise UsageError(
            f"Schema {schema} is at version {found}, and this Fishway knows {VERSION}. Upgrade Fishway."
        )
    return found


def _tables(at_version: int) -> list[str]:
    text = "".join(db.sql_text(f"migrations/{name}") for name in _MIGRATIONS[:at_version])
    return re.findall(r"CREATE TABLE {schema}\.(\w+)", text)


def _views(cfg: Config) -> list[str]:
    habitat = [f"streams_habitat_{code}" for code in cfg.habitat_species]
    return ["streams_vw", "crossings_vw", "streams_access", "streams_mapping_code", *habitat]


def _all_exist(conn: db.Connection, schema: str, names: list[str]) -> bool:
    return db.value(
        conn,
        "SELECT every(to_regclass(format('%%I.%%I', %s::text, n)) IS NOT NULL) FROM unnest(%s::text[]) n",
        [schema, names],
    )


def recorded(conn: db.Connection, schema: str, fact: str) -> Any:
    if not db.table_exists(conn, schema, "wsg_state"):
        return None
    return db.value(
        conn, sql.SQL("SELECT {} FROM {}.schema_version").format(*map(sql.Identifier, (fact, schema)))
    )


def record(conn: db.Connection, schema: str, fact: str, value: Any) -> None:
    conn.execute(
        sql.SQL("UPDATE {}.schema_version SET {} = %s").format(*map(sql.Identifier, (schema, fact))), [value]
    )


def create_if_absent(conn: db.Connection, schema: str) -> None:
    """`IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one."""
    if not db.value(conn, "SELECT true FROM pg_namespace WHERE nspname = %s", [schema]):
        try:
            conn.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))
        except psycopg.errors.InsufficientPrivilege:
            raise UsageError(
                f"This role may not create schema {schema}. Have it created, owned by the role."
            ) from None


def ensure(conn: db.Connection, cfg: Config) -> None:
    """Bring the schema to this release and this bundle. When it is there already, no table is locked."""
    name, views = cfg.schema, view_definitions(cfg)
    digest = hashlib.sha256(views.as_string().encode()).hexdigest()[:16]

    def is_ready() -> bool:
        is_up_to_date = version(conn, name) == VERSION and recorded(conn, name, "views_digest") == digest
        return is_up_to_date and _all_exist(conn, name, _views(cfg))

    if is_ready():
        return
    try:
        with conn.transaction():
            lock_for_transaction(conn, name, "schema")
            if is_ready():
                return
            create_if_absent(conn, name)
            _drop_views(conn, name)
            for migration in _MIGRATIONS[version(conn, name) :]:
                conn.execute(db.query(f"migrations/{migration}", schema=name))
            _add_bundle_columns(conn, cfg)
            conn.execute(views)
            _comment(conn, cfg)
            record(conn, name, "version", VERSION)
            record(conn, name, "views_digest", digest)
    except psycopg.errors.DuplicateTable as error:
        raise UsageError(
            f"Schema {name} holds tables that Fishway did not make ({error.diag.message_primary}). "
            "Choose another with SCHEMA=."
        ) from None
    except psycopg.errors.DependentObjectsStillExist as error:
        raise UsageError(
            f"This bundle changes the columns of the views in {name}, but {error.diag.message_detail}. "
            "Drop that, or choose another SCHEMA=."
        ) from None


def _drop_views(conn: db.Connection, schema: str) -> None:
    views = conn.execute(
        "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
        " WHERE nspname = %s AND relkind = 'v' AND obj_description(c.oid, 'pg_class') = %s",
        [schema, _VIEW_MARK],
    )
    for (view,) in views.fetchall():
        conn.execute(sql.SQL("DROP VIEW {}").format(sql.Identifier(schema, view)))


def _add_bundle_columns(conn: db.Connection, cfg: Config) -> None:
    for table, columns in layout.bundle_columns(cfg).items():
        additions = ", ".join(f"ADD IF NOT EXISTS {name} {kind}" for name, kind in columns.items())
        conn.execute(
            sql.SQL("ALTER TABLE {} {}").format(sql.Identifier(cfg.schema, table), sql.SQL(additions))
        )


def _comment(conn: db.Connection, cfg: Config) -> None:
    """Give each column the first meaning in the data dictionary whose pattern fits its name."""
    meanings = yaml.load((paths.SQL / "views" / "dictionary.yaml").read_bytes(), yaml.CSafeLoader)
    views = _views(cfg)
    statements = [
        sql.SQL("COMMENT ON VIEW {} IS {};").format(sql.Identifier(cfg.schema, view), _VIEW_MARK)
        for view in views
    ]
    columns = conn.execute(
        "SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid"
        " JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s AND relname = ANY (%s) AND attnum > 0",
        [cfg.schema, views + [table for tables in layout.STAGE_TABLES.values() for table in tables]],
    )
    for table, column in columns.fetchall():
        if meaning := next(
            (text for pattern, text in meanings.items() if fnmatchcase(column, pattern)), None
        ):
            statements.append(
                sql.SQL("COMMENT ON COLUMN {} IS {};").format(
                    sql.Identifier(cfg.schema, table, column), meaning
                )
            )
    conn.execute(sql.Composed(statements))
