"""`make snapshot`: keeping the model as it stands, to set a later one beside it."""

import logging
import re
from collections.abc import Sequence

from psycopg import sql

from fishway import db
from fishway.compare.changes.editions import SAVED_BASIS, SchemaEdition
from fishway.config import Config
from fishway.errors import FishwayError, UsageError
from fishway.files.terminal import some_of
from fishway.pipeline.inputs.run_groups import resolve_wsgs
from fishway.source_tables import DECLARATIONS
from fishway.store import output_schema

log = logging.getLogger(__name__)

_NAME = re.compile(r"(?!pg_|fishway)[a-z_][a-z0-9_]{0,62}")


def take_snapshot(
    conn: db.Connection,
    cfg: Config,
    name: str,
    wsgs: Sequence[str] | None = None,
    *,
    replace: bool = False,
    dry_run: bool = False,
) -> list[str]:
    """Copy the stored model into a new schema, which is then the reference `schema:<name>`.

    Args:
        name: The schema's: letters, digits and underscores. Capitals become small letters.
        wsgs: Group codes (default: every modelled group).
        replace: Write over an earlier snapshot of that name. No other schema is ever written over.
        dry_run: Check, and write nothing.

    Returns:
        The groups that it holds.
    """
    name = name.strip().lower()
    if not _NAME.fullmatch(name):
        raise UsageError(
            f'"{name}" cannot name a snapshot. Use up to 63 letters, digits and underscores, as in '
            "before_survey, and do not begin with a digit, pg_ or fishway."
        )
    with conn.transaction(force_rollback=dry_run):
        conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        output_schema.check_owner(conn, cfg)
        output_schema.check_migrated(conn, cfg.schema)
        _check_free(conn, name, replace=replace)
        model = SchemaEdition(conn, cfg, cfg.schema, cfg.schema)
        is_every_group = not wsgs or [word.lower() for word in wsgs] == ["all"]
        groups = model.groups if is_every_group else resolve_wsgs(conn, list(wsgs or ()))
        if (missing := [wsg for wsg in groups if wsg not in model.groups]) or not groups or not model.basis:
            listed = ",".join(missing) or "all"
            raise FishwayError(f"There is no model of {listed} to keep. Run: make dispatch WSGS={listed}")
        if stale := [wsg for wsg in groups if wsg in model.stale]:
            log.warning("Stale, and kept as last modelled: %s.", some_of(stale))
        basis = model.basis.model_copy(update={"groups": {wsg: model.basis.groups[wsg] for wsg in groups}})
        below = {lower for group in basis.groups.values() for lower in group.below}
        literals = {
            "groups": groups,
            "with_those_below": sorted({*groups, *below}),
            "basis": basis.model_dump_json(),
        }
        if not dry_run:
            parts = {key: sql.Literal(value) for key, value in literals.items()}
            conn.execute(
                db.query("compare/changes/snapshot_write", snapshot=name, schema=cfg.schema, **parts)
            )
    return groups


def _check_free(conn: db.Connection, name: str, *, replace: bool) -> None:
    if db.table_exists(conn, name, SAVED_BASIS):
        if not replace:
            raise UsageError(
                f"There is already a snapshot {name}. Choose another name, or give REPLACE=all "
                "(--replace=all) to write over it. Nothing was changed."
            )
        return
    is_for_sources = any(table.startswith(f"{name}.") for table in DECLARATIONS)
    if is_for_sources or db.value(conn, "SELECT to_regnamespace(quote_ident(%s)) IS NOT NULL", [name]):
        raise UsageError(f"The schema {name} has another use. Choose another name. Nothing was changed.")
