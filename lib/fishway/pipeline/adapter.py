"""bcfishpass-shaped barrier tables: written from the one barriers table, and read back for access."""

import json
import re
from collections.abc import Iterator

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES, STRUCTURE_SETS
from fishway.config.loading import check_schema_name
from fishway.errors import UsageError, did_you_mean
from fishway.model import barrier_sets
from fishway.model.effects import has_effect
from fishway.model.natural import FALLS, GRADIENT, SUBSURFACE, USER_DEFINITE
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.preparation import surveyed
from fishway.store import output_schema
from fishway.store.locks import lock_for_transaction
from fishway.table import Table, concat, objects
from fishway.table_io import read_table, write_table

_BY_SOURCE = {
    "gradient": GRADIENT,
    "falls": FALLS,
    "subsurfaceflow": SUBSURFACE,
    "user_definite": USER_DEFINITE,
}
_OF_STRUCTURES = (*STRUCTURE_SETS, "remediations", barrier_sets.CROSSINGS)


def project_barriers(
    conn: db.Connection,
    cfg: Config,
    into: str | None = None,
    groupings: dict[str, list[str]] | None = None,
    *,
    dry_run: bool = False,
) -> dict[str, int]:
    """Write `barriers_<source>`, and `barriers_<name>` for each grouping of species, and count their rows.

    A barrier is in a grouping's table if it stops any of its species and no other such barrier is below it.
    With no groupings, the tables are those that access is worked out from: one for each access model, and
    `barriers_only_<species>` if a source of the user's own closes streams, since it may stop only part of a model.

    Args:
        into: The schema to write them in; by default the bundle's.
        groupings: The species of each table, by its name.
        dry_run: Count the rows, and write nothing.
    """
    into = into or cfg.schema
    check_schema_name(into)
    groupings = groupings or {}
    _check(cfg, groupings)
    run = read_run(conn, cfg)
    output_schema.check_migrated(conn, cfg.schema)
    output_schema.check_owner(conn, cfg.in_schema(into))
    of_species = list(groupings or [*cfg.access_models, *_species_sets(conn, cfg)])
    counts = dict.fromkeys([*of_species, *_BY_SOURCE, *_OF_STRUCTURES], 0)
    with conn.transaction(force_rollback=dry_run):
        lock_for_transaction(conn, into, "projection")
        run = surveyed(conn, run)
        output_schema.create_if_absent(conn, into)
        for name in counts:
            _create(conn, into, name, run.frame.srid)
        for wsg in run.loaded:
            near = read_table(conn, db.query("pipeline/barriers_near", schema=cfg.schema), {"wsg": wsg})
            for name, rows in _projected(run, wsg, near, groupings, of_species):
                rows = rows.take(rows.watershed_group_code == wsg)
                shaped = rows.assign(**{f"barriers_{name}_id": rows.id, "barrier_type": rows.barrier_subtype})
                if not dry_run:
                    write_table(conn, into, f"barriers_{name}", shaped)
                counts[name] += len(rows)
    return {f"{into}.barriers_{name}": count for name, count in counts.items()}


def read_projected_sets(conn: db.Connection, cfg: Config, source: str, wsg: str) -> Table:
    """The barrier sets of a group and of the lines that it drains through, from such tables."""
    sets = []
    for name in (*cfg.access_models, *_species_sets(conn, cfg), *_OF_STRUCTURES):
        table, key = f"barriers_{name}", f"barriers_{name}_id"
        if name == barrier_sets.CROSSINGS and not db.table_exists(conn, source, table):
            table, key = "crossings", "aggregated_crossings_id"  # as bcfishpass itself has them
        if not db.table_exists(conn, source, table):
            raise UsageError(f"There is no table {source}.{table}. Write it with barriers_project.py.")
        statement = db.query(
            "pipeline/projected_set", schema=cfg.schema, table=sql.Identifier(source, table), key=key
        )
        sets.append(read_table(conn, statement, {"wsg": wsg}).sort("id").assign(barrier_set=name))
    return concat(*sets)


def _species_sets(conn: db.Connection, cfg: Config) -> list[str]:
    any_closes = sql.SQL(
        "SELECT EXISTS (SELECT FROM {} WHERE barrier_source <> ALL ({}) AND attributes ->> 'effect' = 'closes')"
    ).format(sql.Identifier(cfg.schema, "barriers"), BUILT_SOURCES)
    if not cfg.own_sources("closes") and not db.value(conn, any_closes):
        return []
    shared = [model.species for model in cfg.access_models.values() if len(model.species) > 1]
    return [barrier_sets.species_set(code) for species in shared for code in species]


def _check(cfg: Config, groupings: dict[str, list[str]]) -> None:
    for name, species in groupings.items():
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or name in (*_BY_SOURCE, *_OF_STRUCTURES):
            raise UsageError(
                f'"{name}" cannot name a grouping: use lower-case letters, digits and _, and no source.'
            )
        if unknown := [code for code in species or [""] if code not in cfg.species]:
            code = unknown[0]
            raise UsageError(f'Bundle {cfg.name} has no species "{code}".{did_you_mean(code, cfg.species)}')


def _create(conn: db.Connection, into: str, name: str, srid: int) -> None:
    table = sql.Identifier(into, f"barriers_{name}")
    is_ours = db.value(
        conn,
        "SELECT obj_description(to_regclass(%s), 'pg_class') = %s",
        [table.as_string(), output_schema.PROJECTION_MARK],
    )
    if is_ours:
        conn.execute(sql.SQL("DELETE FROM {}").format(table))  # TRUNCATE would lock readers out
    elif db.table_exists(conn, into, f"barriers_{name}"):
        raise UsageError(
            f"{into}.barriers_{name} was not made by Fishway. Choose another schema with --into."
        )
    else:
        conn.execute(
            db.query(
                "pipeline/projected_table",
                table=table,
                key=f"barriers_{name}_id",
                srid=sql.Literal(srid),
                mark=sql.Literal(output_schema.PROJECTION_MARK),
            )
        )


def _projected(
    run: Run, wsg: str, barriers: Table, groupings: dict[str, list[str]], of_species: list[str]
) -> Iterator[tuple[str, Table]]:
    cfg, barriers = run.cfg, barrier_sets.with_source_ids(barriers.sort("barrier_id"))
    closing = barrier_sets.ClosingBarriers(cfg, barriers)
    sets = {} if groupings else barrier_sets.access_sets(cfg, closing)
    for name, species in groupings.items():
        by_position = name in cfg.access_models and cfg.access_models[name].position_ids
        sets[name] = closing.downstream_most(closing.stop(species), by_position)
    for name in sets.keys() & set(of_species):
        yield name, sets[name].drop("watershed_key")  # bcfishpass leaves it empty in these tables

    lifts = (json.loads(text or "{}").get("lifted", {}).values() for text in barriers.attributes.tolist())
    is_cleared = objects(
        any(lift["reason"] == "control" for lift in its_lifts) for its_lifts in lifts
    ).astype(bool)
    standing = barriers.take((barriers.passability == "BARRIER") & ~is_cleared)
    for name, source in _BY_SOURCE.items():
        of_source = standing.take(standing.barrier_source == source)
        yield name, of_source.distinct("blue_line_key", "downstream_route_measure")

    structures = barriers.take(has_effect(cfg, barriers, "labels"))
    members = barrier_sets.structure_sets(run.group(wsg), structures)
    names = {"dams": structures.barrier_name, "dams_hydro": structures.barrier_name, "pscis": "PSCIS"}
    kinds = objects(["remediation", "barriers_anthropogenic"])[members["anthropogenic"].astype(int)]
    for name, is_member in members.items():
        subtype = kinds if name == "remediations" else structures.barrier_subtype
        yield name, structures.assign(barrier_name=names.get(name), barrier_subtype=subtype).take(is_member)
