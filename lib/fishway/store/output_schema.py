"""Create and migrate the output schema."""

import hashlib
import re
from fnmatch import fnmatchcase
from typing import Any

import psycopg
import yaml
from psycopg import sql

from fishway import db, paths, waits
from fishway.config import Config
from fishway.errors import UsageError
from fishway.frame import read_frame
from fishway.store import layout
from fishway.store.locks import lock_for_transaction
from fishway.store.views import view_definitions, view_names

_MIGRATIONS = sorted(path.stem for path in (paths.SQL / "store" / "migrations").glob("*.sql"))
VERSION = len(_MIGRATIONS)
PROJECTION_MARK = "Projected by Fishway from the barriers table"
_RESULT_TABLES = {table: stage for stage, tables in layout.STAGE_TABLES.items() for table in tables}
_VIEW_MARK = "Made by Fishway from the bundle, and made again when that changes"


def version(conn: db.Connection, schema: str) -> int:
    """0 where Fishway has made nothing. A schema from a later release is refused."""
    found = recorded(conn, schema, "version") or 0
    if db.table_exists(conn, schema, "wsg_state") and not (
        found and db.tables_exist(conn, schema, _tables(found))
    ):
        raise UsageError(
            f"Schema {schema} has lost some of its tables or its version. Results can all be made again: "
            f"save any barriers that you typed into it, run DROP SCHEMA {schema} CASCADE, and dispatch."
        )
    if found > VERSION:
        raise UsageError(
            f"Schema {schema} is at version {found}, and this Fishway knows {VERSION}. Upgrade Fishway."
        )
    return found


def _tables(at_version: int) -> list[str]:
    text = "".join(db.sql_text(f"store/migrations/{name}") for name in _MIGRATIONS[:at_version])
    return re.findall(r"CREATE TABLE {schema}\.(\w+)", text)


def recorded(conn: db.Connection, schema: str, fact: str) -> Any:
    """A column of `schema_version`, or None where the schema has no such thing."""
    if not db.tables_exist(conn, schema, ["wsg_state", "schema_version"]):
        return None
    statement = sql.SQL("SELECT to_jsonb(v) -> %s::text FROM {}.schema_version v")
    return db.value(conn, statement.format(sql.Identifier(schema)), [fact])


def other_owner(conn: db.Connection, cfg: Config) -> str | None:
    """The bundle that `cfg`'s schema belongs to, if that is another."""
    owner = recorded(conn, cfg.schema, "bundle")
    return None if owner == cfg.name else owner


def check_owner(conn: db.Connection, cfg: Config) -> None:
    """Raises UsageError if `cfg`'s schema belongs to another bundle."""
    if owner := other_owner(conn, cfg):
        raise UsageError(
            f"Schema {cfg.schema} belongs to bundle {owner}, not to {cfg.name}. Give CONFIG={owner} (or its path) "
            f"to use those results, or SCHEMA=NAME to keep {cfg.name}'s beside them. To delete them and hand the "
            f"schema over, dispatch with REPLACE=all."
        )


def check_migrated(conn: db.Connection, schema: str) -> None:
    """Raises UsageError unless a dispatch of this release has made or upgraded the schema."""
    found = version(conn, schema)
    if found < VERSION:
        fault = "was written by an earlier release" if found else "has no results yet"
        raise UsageError(f"Schema {schema} {fault}. Run `make dispatch WSGS=all`, or name the groups.")


def record(conn: db.Connection, schema: str, fact: str, value: Any) -> None:
    """Set a column of `schema_version`."""
    conn.execute(
        sql.SQL("UPDATE {}.schema_version SET {} = %s").format(*map(sql.Identifier, (schema, fact))), [value]
    )


def exists(conn: db.Connection, schema: str) -> bool:
    """Whether there is a schema of that name, whoever made it."""
    return bool(db.value(conn, "SELECT true FROM pg_namespace WHERE nspname = %s", [schema]))


def create_if_absent(conn: db.Connection, schema: str) -> None:
    """`IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one."""
    if not exists(conn, schema):
        try:
            conn.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))
        except psycopg.errors.InsufficientPrivilege:
            raise UsageError(
                f"This role may not create schema {schema}. Have it created, owned by the role."
            ) from None


def ensure(conn: db.Connection, cfg: Config, *, replace: bool = False) -> None:
    """Bring the schema to this release and this bundle. When it is there already, no table is locked.

    With `replace`, another bundle's schema is emptied and handed over; without, it is refused.
    """
    name, frame = cfg.schema, read_frame(conn)
    views = view_definitions(cfg, frame)
    digest = hashlib.sha256(views.as_string().encode()).hexdigest()[:16]

    def is_ready() -> bool:
        if not replace:
            check_owner(conn, cfg)
        return (
            version(conn, name) == VERSION
            and [recorded(conn, name, fact) for fact in ("bundle", "views_digest")] == [cfg.name, digest]
            and _srid(conn, name) == frame.srid
            and db.tables_exist(conn, name, view_names(cfg))
            and watched_tables(conn, name) >= {*_RESULT_TABLES, *layout.SURVEY_TABLES}
        )

    if is_ready():
        return
    try:
        with conn.transaction():
            lock_for_transaction(conn, name, "schema")
            if is_ready():
                return
            create_if_absent(conn, name)
            # Results in another projection are those of a network that has been replaced.
            is_obsolete = bool(other_owner(conn, cfg)) or _srid(conn, name) not in (None, frame.srid)
            old_views = _marked(conn, name, _VIEW_MARK)
            copies = _marked(conn, name, PROJECTION_MARK) if is_obsolete else []
            waits.lock_out_readers(conn, name, [*_tables(version(conn, name)), *old_views, *copies])
            _on_each(conn, "DROP VIEW {}", name, old_views)
            _on_each(conn, "DROP TABLE {}", name, copies)
            for migration in _MIGRATIONS[version(conn, name) :]:
                conn.execute(db.query(f"store/migrations/{migration}", schema=name))
            if is_obsolete:
                _delete_results(conn, name)
            if _srid(conn, name) != frame.srid:
                conn.execute(db.query("store/set_projection", schema=name, srid=sql.Literal(frame.srid)))
            _watch_for_edits(conn, name)
            _add_bundle_columns(conn, cfg)
            conn.execute(views)
            _comment(conn, cfg)
            record(conn, name, "bundle", cfg.name)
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


def _srid(conn: db.Connection, schema: str) -> int | None:
    return db.value(conn, db.query("store/projection"), [schema])


def _marked(conn: db.Connection, schema: str, mark: str) -> list[str]:
    return [name for (name,) in conn.execute(db.query("store/marked_relations"), [schema, mark])]


def _on_each(conn: db.Connection, statement: str, schema: str, names: list[str]) -> None:
    for name in names:
        conn.execute(sql.SQL(statement).format(sql.Identifier(schema, name)))


def _delete_results(conn: db.Connection, schema: str) -> None:
    """Barriers that a user typed in are no result, and stay."""
    conn.execute("SET LOCAL fishway.writing = on")
    barriers = sql.Identifier(schema, "barriers")
    conn.execute(sql.SQL("DELETE FROM {} WHERE {}").format(barriers, layout.is_built_barrier()))
    others = [table for table in _RESULT_TABLES if table != "barriers"]
    _on_each(conn, "TRUNCATE {}", schema, [*others, "wsg_state", "correction_fates", "judged_rows"])


def watched_tables(conn: db.Connection, schema: str) -> set[str]:
    """The tables in which any edit by hand is recorded as it is made."""
    wanted = {"schema": schema, "results": list(_RESULT_TABLES)}
    return {table for (table,) in conn.execute(db.query("store/watched_tables"), wanted)}


def _watch_for_edits(conn: db.Connection, schema: str) -> None:
    watched = watched_tables(conn, schema)
    for name, stage in _RESULT_TABLES.items():
        if name not in watched:
            statement = db.query(
                "store/watch_result",
                schema=schema,
                table=sql.Identifier(schema, name),
                table_name=sql.Literal(name),
                stage=sql.Literal(stage),
                was_built=layout.slice_filter(name, "OLD."),
                is_built=layout.slice_filter(name, "NEW."),
            )
            conn.execute(statement)
    for name in set(layout.SURVEY_TABLES) - watched:
        conn.execute(db.query("store/watch_survey", schema=schema, table=sql.Identifier(schema, name)))


def _add_bundle_columns(conn: db.Connection, cfg: Config) -> None:
    for table, columns in layout.bundle_columns(cfg).items():
        additions = ", ".join(f"ADD IF NOT EXISTS {name} {kind}" for name, kind in columns.items())
        conn.execute(
            sql.SQL("ALTER TABLE {} {}").format(sql.Identifier(cfg.schema, table), sql.SQL(additions))
        )


def _comment(conn: db.Connection, cfg: Config) -> None:
    """Give each column the first meaning in the data dictionary whose pattern fits its name."""
    meanings = yaml.load((paths.SQL / "store" / "views" / "dictionary.yaml").read_bytes(), yaml.CSafeLoader)
    views = view_names(cfg)
    statements = [
        sql.SQL("COMMENT ON VIEW {} IS {};").format(sql.Identifier(cfg.schema, view), _VIEW_MARK)
        for view in views
    ]
    columns = conn.execute(
        "SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid"
        " JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = %s AND relname = ANY (%s) AND attnum > 0",
        [cfg.schema, [*views, *_RESULT_TABLES]],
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
