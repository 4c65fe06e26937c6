"""`bundle:NAME`: the schema that another bundle, given by name or path, was dispatched into."""

from fishway import db
from fishway.compare.references.schema import SchemaReference
from fishway.config import load_config
from fishway.errors import UsageError

USAGE = "bundle:NAME"


def open_reference(conn: db.Connection, argument: str) -> SchemaReference:
    cfg = load_config(argument)
    schemas = [schema for (schema,) in conn.execute(db.query("compare/changes/schemas_of_bundles"))]
    its_own = [schema for schema in schemas if SchemaReference("", schema).bundles(conn) == [cfg.name]]
    if not its_own:
        elsewhere = f" SCHEMA={cfg.schema}_{cfg.name}" if cfg.schema in schemas else ""
        raise UsageError(
            f"Nothing is modelled with the bundle {cfg.name}. "
            f"Run: make dispatch WSGS=all CONFIG={argument}{elsewhere}"
        )
    if cfg.schema not in its_own and len(its_own) > 1:
        raise UsageError(f"The bundle {cfg.name} made {' and '.join(its_own)}. Choose one with schema:NAME.")
    return SchemaReference(f"bundle:{cfg.name}", cfg.schema if cfg.schema in its_own else its_own[0], cfg)
