"""The server's versions, and this role's right to write results."""

from collections.abc import Iterator

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.sources.extensions import LTREE_CURE, ltree_problem
from fishway.sources.findings import Finding
from fishway.store import layout, output_schema

OLDEST = {"PostgreSQL": (15,), "postgis": (3, 3)}
_OUTPUT_NAMES = {"streams_vw", "crossings_vw"}.union(*layout.STAGE_TABLES.values())


def role(conn: db.Connection) -> str:
    return db.value(conn, "SELECT quote_ident(current_user)")


def grant(conn: db.Connection, schema: str, tables: list[str]) -> Finding:
    """That this role may not read `tables`, named with their `schema`, and the SQL that lets it."""
    who = role(conn)
    cure = f"GRANT USAGE ON SCHEMA {schema} TO {who}; GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {who};"
    return Finding(", ".join(tables), "this role may not read it.", cure, stops_a_run=True)


def server_faults(conn: db.Connection) -> Iterator[Finding]:
    statement = "SELECT extname, extversion, extnamespace::regnamespace::text FROM pg_extension"
    extensions = {name: rest for name, *rest in conn.execute(statement)}
    versions = {"PostgreSQL": str(conn.info.server_version // 10_000)}
    for name, kind in (("postgis", "geometry"), ("ltree", "ltree")):
        if name not in extensions:
            cure = f"`make load` and `make fetch` add it if they may; or else: CREATE EXTENSION {name};"
            yield Finding(name, "the extension is not installed.", cure, stops_a_run=True)
            continue
        versions[name], home = extensions[name]
        if not db.value(conn, "SELECT to_regtype(%s)::text", [kind]):
            who = role(conn)
            cure = (
                f"GRANT USAGE ON SCHEMA {home} TO {who}; ALTER ROLE {who} SET search_path = public, {home};"
            )
            yield Finding(name, f"its schema, {home}, is not on the search path.", cure, stops_a_run=True)
    if problem := ltree_problem(conn):
        yield Finding("ltree", problem, LTREE_CURE, stops_a_run=True)
    for name in sorted(OLDEST.keys() & versions):
        if tuple(map(int, versions[name].split(".")[:2])) < OLDEST[name]:
            cure = f"Upgrade to {'.'.join(map(str, OLDEST[name]))} or later."
            yield Finding(name, f"version {versions[name]} is too old.", cure, stops_a_run=True)


def output_faults(conn: db.Connection, cfg: Config) -> Iterator[Finding]:
    name = cfg.schema

    def fault(problem: str, cure: str) -> Finding:
        return Finding(f"schema {name}", problem, cure, stops_a_run=True)

    who = role(conn)
    if db.value(conn, "SHOW transaction_read_only") == "on":
        cure = "Connect to the primary server, as a role without default_transaction_read_only."
        yield fault("the connection is read-only, so no results can be written.", cure)
    found = conn.execute(db.query("sources/audit/output_schema"), [name]).fetchone()
    if not found:
        if not db.value(conn, "SELECT has_database_privilege(current_database(), 'CREATE')"):
            yield fault("this role may not create it.", f"CREATE SCHEMA {name} AUTHORIZATION {who};")
        return
    may_write, tables, other_owners = found
    if "wsg_state" not in tables and (clashes := sorted(_OUTPUT_NAMES.intersection(tables))):
        yield fault(f"it holds {', '.join(clashes)}, which Fishway did not make.", "Choose another SCHEMA=.")
    elif other_owners:
        cure = f"Choose another SCHEMA=, or: GRANT {other_owners[0]} TO {who};"
        yield fault(f"its results belong to {other_owners[0]}.", cure)
    elif not may_write:
        yield fault("this role may not write in it.", f"GRANT USAGE, CREATE ON SCHEMA {name} TO {who};")
    else:
        try:
            output_schema.version(conn, name)
        except UsageError as error:
            yield fault(str(error), "Or choose another SCHEMA=.")
            return
        try:
            output_schema.check_owner(conn, cfg)
        except UsageError as error:
            yield Finding.of_refusal(f"schema {name}", error)
