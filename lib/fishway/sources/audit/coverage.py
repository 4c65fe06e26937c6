"""Whether the sources reach every group that is to be run, and the fixes reach something."""

from collections.abc import Iterator
from contextlib import suppress

import psycopg
from psycopg import sql

from fishway import cli, db, settings
from fishway.config import Config
from fishway.errors import UsageError
from fishway.frame import Frame
from fishway.pipeline.inputs import run_groups
from fishway.pipeline.inputs.catalogue import Catalogue
from fishway.pipeline.inputs.run import check_sources_suffice, read_run
from fishway.source_tables import SOURCE_TABLES, STREAMS
from fishway.sources.audit.server_checks import grant
from fishway.sources.findings import Finding, Rule
from fishway.sources.kinds import GROUP, KINDS, METHOD, PRESENCE
from fishway.sources.ledger.locate import REFERENCES
from fishway.store import output_schema

_FETCH = "Get them with `make fetch WSGS=…` or `make load SRC=…`."
_SIZES = {
    "cw": ("fwa_stream_networks_channel_width", "channel_width"),
    "mad": ("fwa_stream_networks_discharge", "mad_m3s"),
}
# Tables with a group code, and the input of the barriers stage that each gives.
_INPUTS = {
    STREAMS.name: "features",
    "observations": "observations",
    "modelled_stream_crossings": "modelled_crossings",
}


def coverage_faults(
    conn: db.Connection, catalogue: Catalogue, cfg: Config, frame: Frame
) -> Iterator[Finding]:
    """What the run groups lack for this bundle, and the fixes that match nothing."""
    output = cfg.schema
    species_given = bool(settings.get("SPECIES")) or not cfg.needs_presence
    shrunken = []
    with suppress(psycopg.errors.InsufficientPrivilege):  # reported with the rights on the output schema
        species_given = species_given or bool(output_schema.recorded(conn, output, "assumed_species"))
        shrunken = list(_shrunken(conn, catalogue, output))
    yield from shrunken
    if PRESENCE.name not in catalogue.columns and not species_given and frame.is_atlas:
        cure = f"Name them, as in SPECIES=bt,co, or load {PRESENCE.name}."
        yield Finding("species", "no species presence can be read.", cure, stops_a_run=True)
    if STREAMS.name not in catalogue.columns:
        return
    problem = (
        "rivers in these groups flow into streams that are not loaded, so barriers below them are missed"
    )
    cure = "Unless they leave the province there, get the groups below with `make fetch WSGS=…`."
    try:
        neighbours = run_groups.neighbours_only(conn)
    except psycopg.errors.InsufficientPrivilege:
        yield grant(conn, "fishway", ["fishway.context_groups"])
        return
    yield from Rule("missing_outlets", problem, cure, "group").broken(
        conn, STREAMS.name, table=catalogue.relation(STREAMS.name), neighbours=sql.Literal(neighbours)
    )
    loaded = run_groups.groups_in(conn, catalogue, STREAMS.name)
    yield from _unmatched_fixes(conn, catalogue, loaded)
    with suppress(UsageError):  # an unknown method is reported with the other wrong values
        methods = run_groups.read_methods(conn, catalogue, loaded)
        run = {wsg: methods[wsg] for wsg in loaded if wsg in methods}
        if frame.is_atlas:
            yield from _uncovered(conn, catalogue, run, species_given)
    if not frame.is_atlas:
        try:
            species = cli.comma_list(settings.get("SPECIES") or "")
            check_sources_suffice(conn, read_run(conn, cfg, species, replace=True))
        except UsageError as error:
            yield from (
                Finding.of_refusal("the network", UsageError(line)) for line in str(error).splitlines()
            )


def _uncovered(
    conn: db.Connection, catalogue: Catalogue, methods: dict[str, str], species_given: bool
) -> Iterator[Finding]:
    if not methods:
        cure = "Add a row for each group to model, with cw or mad."
        yield Finding(METHOD.qualified, "none of its groups has streams loaded.", cure, stops_a_run=True)
    for table in ["observations", "modelled_stream_crossings"] + [PRESENCE.name] * (not species_given):
        if table in catalogue.columns:
            problem = f"run groups have no rows, and there {SOURCE_TABLES[table].cost_if_absent}"
            rule = Rule("groups_without_rows", problem, _FETCH, "group")
            yield from rule.broken(conn, table, groups=sql.Literal(list(methods)))
    for method, (table, size) in _SIZES.items():
        if table in catalogue.columns:
            problem = f"groups modelled by {method} have no {size}, and so next to no habitat"
            cure = f"Load it for them, or change their method in {METHOD.name}."
            wsgs = sql.Literal([wsg for wsg in methods if methods[wsg] == method])
            yield from Rule("groups_without_sizes", problem, cure, "group").broken(
                conn,
                table,
                table=catalogue.relation(table),
                streams=catalogue.relation(STREAMS.name),
                groups=wsgs,
                size=size,
            )


def _shrunken(conn: db.Connection, catalogue: Catalogue, output: str) -> Iterator[Finding]:
    problem = "groups have half the rows that they were last modelled with, or fewer"
    rule = Rule("shrunken_groups", problem, "Unless that was meant, load the table again.", "group")
    for table, name in _INPUTS.items() if db.table_exists(conn, output, "wsg_state") else ():
        if table in catalogue.columns:
            yield from rule.broken(conn, table, schema=output, input=sql.Literal(name))


def _unmatched_fixes(conn: db.Connection, catalogue: Catalogue, loaded: list[str]) -> Iterator[Finding]:
    for name, columns in catalogue.columns.items():
        kind = KINDS[name]
        if not (kind.is_fix and kind.located_by):
            continue
        key, targets = REFERENCES[kind.located_by]
        selects = [
            sql.SQL("SELECT {} FROM {} t").format(sql.Identifier(key), catalogue.relation(target))
            for target in targets
            if target in catalogue.columns
        ]
        in_group = sql.SQL("coalesce({} = ANY ({}), true)").format(
            sql.Identifier(GROUP) if GROUP in columns else sql.SQL("NULL::text"), sql.Literal(loaded)
        )
        if selects:
            published = _published_values(conn, kind.qualified, key)
            cure = f"If they are meant for the loaded groups, correct their {key}."
            yield from Rule("unmatched_fixes", "fixes match nothing, and have no effect", cure, key).broken(
                conn,
                name,
                published=sql.Literal(published),
                in_loaded_group=in_group,
                targets=sql.SQL(" UNION ALL ").join(selects),
            )


def _published_values(conn: db.Connection, table: str, column: str) -> list[str]:
    """Values that only fetched fixes have. Those cover the province, and are not the user's to correct."""
    with suppress(psycopg.errors.InsufficientPrivilege):
        if db.value(conn, "SELECT to_regproc('fishway.fix_rows') IS NOT NULL"):
            rows = conn.execute(
                db.query("sources/audit/published_values"), {"table": table, "column": column}
            )
            return [value for (value,) in rows]
    return []
