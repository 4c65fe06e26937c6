"""The watershed groups: which are loaded, which are run, and what each is modelled with."""

from collections.abc import Iterable
from typing import Any

from psycopg import sql
from pydantic import ValidationError

from fishway import db
from fishway.config import Config
from fishway.config.rules import Thresholds
from fishway.errors import UsageError, did_you_mean
from fishway.pipeline.inputs.catalogue import Catalogue, read_catalogue
from fishway.source_tables import PRESENCE_SPECIES, SOURCE_TABLES, SPECIES_NOTE, STREAMS


def resolve_wsgs(conn: db.Connection, words: Iterable[str]) -> list[str]:
    """The groups that an operator named, in any letter case. `all` is every run group with streams."""
    catalogue = read_catalogue(conn, with_signals=False)
    loaded = groups_in(conn, catalogue, STREAMS.name)
    return chosen(words, loaded, read_methods(conn, catalogue, loaded), neighbours_only(conn))


def chosen(
    words: Iterable[str], loaded: list[str], methods: dict[str, str], neighbours: Iterable[str] = ()
) -> list[str]:
    """The run groups that `words` name. Raises UsageError, with the cure, for each word that names none."""
    runnable = [wsg for wsg in loaded if wsg in methods]
    wsgs, faults = [], []
    for word in words:
        wsg = word.strip().upper()
        if wsg == "ALL":
            wsgs += runnable
        elif wsg in runnable:
            wsgs.append(wsg)
        elif wsg in neighbours:
            faults.append(
                f"{wsg} was fetched only as a neighbour of other groups. To model it: make fetch WSGS={wsg}"
            )
        elif wsg in loaded:
            faults.append(f"{wsg} is not a run group: add it to parameters_habitat_method, with cw or mad.")
        elif wsg in methods:
            faults.append(
                f"No streams are loaded for {wsg}. Get them with `make fetch WSGS={wsg}` or `make load`."
            )
        else:
            faults.append(f'Unknown watershed group "{word}".{did_you_mean(wsg, runnable)}')
    if faults or not wsgs:
        raise UsageError("\n".join(faults) or "No watershed group to run: name some, or load streams first.")
    return list(dict.fromkeys(wsgs))


def groups_in(conn: db.Connection, catalogue: Catalogue, table: str) -> list[str]:
    """The codes of the groups that have rows in a source table, sorted."""
    rows = conn.execute(db.query("pipeline/distinct_groups", table=catalogue.relation(table)))
    return sorted(code for (code,) in rows)


def neighbours_only(conn: db.Connection) -> list[str]:
    """The groups whose streams a fetch took only for the sake of others, without what lies around them."""
    if not db.table_exists(conn, "fishway", "context_groups"):
        return []
    return [
        wsg for (wsg,) in conn.execute("SELECT watershed_group_code FROM fishway.context_groups ORDER BY 1")
    ]


def read_methods(conn: db.Connection, catalogue: Catalogue, loaded: list[str]) -> dict[str, str]:
    """The run groups, each with cw, mad, or "" for access only. With no table of them, every loaded group is one."""
    rows = _rows(conn, catalogue, "parameters_habitat_method")
    methods = {row["watershed_group_code"]: (row["model"] or "").strip().lower() for row in rows}
    for wsg, model in methods.items():
        if model not in ("cw", "mad", ""):
            raise UsageError(
                f'parameters_habitat_method: {wsg} has model "{model}", not cw or mad, or a blank for access only.'
            )
    neighbours = neighbours_only(conn)
    return {
        wsg: model for wsg, model in (methods or dict.fromkeys(loaded, "cw")).items() if wsg not in neighbours
    }


def read_presence(
    conn: db.Connection, catalogue: Catalogue, cfg: Config, wsgs: list[str], assumed: list[str]
) -> dict[str, frozenset[str]]:
    """The species flagged in each group. Groups that the table leaves out have the `assumed` ones."""
    rows = _rows(conn, catalogue, "wsg_species_presence")
    listed = {*PRESENCE_SPECIES, *(rows[0] if rows else ())}
    everywhere = {
        code
        for code, species in cfg.species.items()
        if code not in listed and species.presence_if_unlisted is None
    }
    presence = dict.fromkeys(wsgs, frozenset({*assumed, *everywhere}))
    # A column that SPECIES added for some groups says nothing of the others.
    only_given = {
        code
        for code in cfg.species.keys() - set(PRESENCE_SPECIES)
        if {row.get("notes") for row in rows if row.get(code)} == {SPECIES_NOTE}
    }
    for row in rows:
        flagged = {code for code in (*PRESENCE_SPECIES, *cfg.species) if row.get(code)}
        for code, species in cfg.species.items():
            stand_ins = species.presence_if_unlisted
            is_unlisted = code not in row or code in only_given
            if is_unlisted and (stand_ins is None or any(map(row.get, stand_ins))):
                flagged.add(code)
        presence[row["watershed_group_code"]] = frozenset(flagged)
    return presence


def read_thresholds(conn: db.Connection, catalogue: Catalogue, cfg: Config) -> dict[str, Thresholds]:
    """The bundle's own; over those the source table's, if it asks for them; over those a species' own."""
    base = {code: limits.model_dump() for code, limits in cfg.base_thresholds.items()}
    for row in _rows(conn, catalogue, "parameters_habitat_thresholds") if cfg.use_source_thresholds else ():
        base[str(row["species_code"]).lower()] = {name: row[name] for name in Thresholds.model_fields}
    try:
        return {
            code: Thresholds(
                **base.get(code, {}) | cfg.species[code].thresholds.model_dump(exclude_unset=True)
            )
            for code in cfg.habitat_species
        }
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(
            f"parameters_habitat_thresholds: {fault['loc'][0]} {fault['input']}: {fault['msg']}."
        ) from None


def _rows(conn: db.Connection, catalogue: Catalogue, name: str) -> list[dict[str, Any]]:
    if name not in catalogue.columns:
        return []
    table = sql.Identifier(SOURCE_TABLES[name].schema, name)
    return [row for (row,) in conn.execute(sql.SQL("SELECT to_jsonb(t) FROM {} t ORDER BY 1").format(table))]
