"""Setting each of the user's own rows beside what the model stored."""

from collections.abc import Iterator
from typing import Any

from psycopg import sql
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from fishway import db
from fishway.config import defect_switches
from fishway.model.effects import BLOCKING
from fishway.model.lifting import CONTROL_M
from fishway.model.natural import FALLS, GRADIENT, SUBSURFACE, USER_DEFINITE
from fishway.model.statuses import STATUSES
from fishway.pipeline.inputs import queries
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.state import stage_faults
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.corrections.fate import Fate, place_of, worded, wordings
from fishway.sources.corrections.fate_queries import filled
from fishway.sources.corrections.unplaced import NOT_PLACED, REASONS, why_not_placed
from fishway.sources.kinds import KINDS, METHOD, PRESENCE, Kind

Row = dict[str, Any]

_ASSESSMENTS = KINDS["pscis_assessment_svw"]
_UNMATCHED = ("no_such_record", "no_such_line")


def judge(conn: db.Connection, run: Run, tables: dict[str, bool], unchanged: list[Fate]) -> list[Fate]:
    """The fate of each of the user's rows that had no effect or a surprising one, or is still to be modelled.

    Args:
        run: A surveyed run.
        tables: The qualified names of the source tables that hold rows of the user's, and whether those
            have more than one origin.
        unchanged: Earlier fates in the groups whose barriers have not been made again since. They spare
            matching those groups' assessments once more.
    """
    rows = list(_own_rows(conn, run, tables))
    behind = _groups_behind(conn, run, {row["wsg"] for _, row in rows} & set(run.loaded))
    for _, row in rows:
        row["fate"] = _in_its_group(run, row, behind)

    known = {(fate.source_table, fate.subject): fate for fate in unchanged if fate.fate in REASONS}
    unplaced = [
        row for table, row in rows if row["fate"] == NOT_PLACED and (table, row["subject"]) not in known
    ]
    why_not_placed(conn, run, unplaced)

    defects = {each.name: each.defect for each in defect_switches.every()}
    fates = []
    for table, row in rows:
        if row["fate"] == NOT_PLACED and (before := known.get((table, row["subject"]))):
            fates.append(before._replace(origin=row["origin"], place=place_of(table, row), line=row["line"]))
        elif row["fate"]:
            more = {"bundle": run.cfg.name, "defect_text": defects.get(row.get("defect", ""))}
            fates.append(worded(table, row | more))
    return fates


def _own_rows(conn: db.Connection, run: Run, tables: dict[str, bool]) -> Iterator[tuple[str, Row]]:
    """Each own row with its table's name, and the fate that the stored results give it, if any."""
    parameters = _parameters(conn, run)
    cursor = conn.cursor(row_factory=dict_row)
    for kind in KINDS.values():
        if kind.qualified not in tables or not db.table_exists(conn, kind.schema, kind.name):
            continue
        names = [query_name(kind)] if kind.is_fix or kind is _ASSESSMENTS else []
        if kind.is_fix and tables[kind.qualified]:
            names.append("covered")
        for name in names:
            given = parameters | {"table": kind.qualified, "key": list(kind.key), "unread": _unread(kind)}
            for row in cursor.execute(_filled(run, kind, name), given):
                yield kind.name, row


def _unread(kind: Kind) -> list[str]:
    """The columns, such as notes, that make no difference to the model."""
    read = SOURCE_TABLES[kind.name].columns if kind.name in SOURCE_TABLES else kind.key
    return [column for column in kind.columns if column not in read]


def query_name(kind: Kind) -> str:
    """The query in sql/sources/corrections/ that judges a fix table's rows."""
    return "group_settings" if kind in (METHOD, PRESENCE) else kind.name


def _filled(run: Run, kind: Kind, name: str) -> sql.Composed:
    names = {"schema": sql.Identifier(run.cfg.schema), "table": sql.Identifier(kind.schema, kind.name)}
    names["ids"] = sql.Identifier(run.cfg.schema, "crossing_ids_vw")
    return filled(run.catalogue, f"sources/corrections/{name}", names)


def _parameters(conn: db.Connection, run: Run) -> dict[str, Any]:
    cfg = run.cfg
    corrected = defect_switches.made_by(cfg)
    return queries.parameters(run) | {
        "srid": run.frame.srid,
        "statuses": list(STATUSES),
        "blocking": list(BLOCKING),
        "loaded": run.loaded,
        "modelled": sorted(_stored_groups(conn, run, "model")),
        "presence": Jsonb({wsg: sorted(species) for wsg, species in run.presence.items()}),
        "aliases": Jsonb(cfg.observation_aliases),
        "defects": [each.name for each in defect_switches.every() if each not in corrected],
        "natural_sources": [GRADIENT, FALLS, SUBSURFACE, USER_DEFINITE],
        "control_m": CONTROL_M,
        # Further than an automatic match could put an assessment.
        "far_m": cfg.pscis.snap_m + cfg.pscis.link_m,
        "cabd_passability": Jsonb(cfg.structures.cabd_passability),
        "uses_source_thresholds": cfg.use_source_thresholds,
        "habitat_species": cfg.habitat_species,
    }


def _stored_groups(conn: db.Connection, run: Run, stage: str) -> set[str]:
    statement = sql.SQL("SELECT watershed_group_code FROM {}.wsg_state WHERE stage = %s")
    return {wsg for (wsg,) in conn.execute(statement.format(sql.Identifier(run.cfg.schema)), [stage])}


def _groups_behind(conn: db.Connection, run: Run, wsgs: set[str]) -> set[str]:
    """Those whose stored results cannot show a row's fate. A group below those modelled has only barriers."""
    behind = set(stage_faults(conn, run, "barriers", sorted(wsgs)))
    modelled = wsgs & _stored_groups(conn, run, "model")
    return behind | set(stage_faults(conn, run, "model", sorted(modelled - behind)))


def _in_its_group(run: Run, row: Row, behind: set[str]) -> str | None:
    """The row's fate, unless the state of its group is the real cause."""
    wsg, fate = row["wsg"], row["fate"]
    if wsg and wsg not in run.loaded:
        return "group_not_loaded" if fate in _UNMATCHED or fate is None else fate
    if not wsg or (fate and not wordings()[fate].get("needs_model", True)) or row.get("is_setting"):
        return fate
    if wsg not in run.methods:
        return "group_not_run"
    return "group_not_current" if wsg in behind else fate
