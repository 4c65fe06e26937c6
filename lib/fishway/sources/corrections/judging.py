"""Setting each of the user's own rows beside what the model stored."""

from collections import defaultdict
from typing import Any, NamedTuple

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
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.corrections.fate import Fate, place_of, worded, wordings
from fishway.sources.corrections.fate_queries import filled
from fishway.sources.corrections.judged_rows import (
    NOT_OWN,
    NOWHERE,
    JudgedRows,
    current_marks,
    row_key,
    still_judged,
)
from fishway.sources.corrections.settled import Basis, settled_groups
from fishway.sources.corrections.unplaced import NOT_PLACED, REASONS, why_not_placed
from fishway.sources.kinds import KINDS, METHOD, PRESENCE, Kind

Row = dict[str, Any]

_ASSESSMENTS = KINDS["pscis_assessment_svw"]
_UNMATCHED = ("no_such_record", "no_such_line")
# A change in any group, or anywhere along the row's line, can alter these.
_SOUGHT_AFAR = (*_UNMATCHED, "off_its_line", "runs_past_its_line", "no_barrier_on_line", "misses_its_barrier")
# The tables that can be long, and whose rows' fates mostly rest on their own group alone.
_JUDGED_BY_GROUP = (
    *("user_modelled_crossing_fixes", "user_habitat_classification", "user_pscis_barrier_status"),
    *(
        "user_barriers_definite",
        "user_barriers_definite_control",
        "observation_exclusions",
        _ASSESSMENTS.name,
    ),
)


class Judgement(NamedTuple):
    """The fates of the user's rows, with what they rest on."""

    fates: list[Fate]
    rows: JudgedRows
    basis: Basis


def judge(
    conn: db.Connection, run: Run, tables: dict[str, bool], earlier: Judgement, now: Basis
) -> Judgement:
    """The fate of each of the user's rows that had no effect or a surprising one, or is still to be modelled.

    Args:
        run: A surveyed run.
        tables: The qualified names of the source tables that hold rows of the user's, and whether those
            have more than one origin.
        earlier: What still holds of this is kept, and only the other rows are judged.
        now: What the fates rest on from here on.
    """
    settled, parameters = settled_groups(conn, run, earlier.basis, now), _parameters(run, now)
    kept: JudgedRows = {}
    judged: JudgedRows = defaultdict(set)
    rows: list[tuple[str, Row]] = []
    for kind in KINDS.values():
        is_judged = kind.qualified in tables and (kind.is_fix or kind is _ASSESSMENTS)
        if not is_judged or not db.table_exists(conn, kind.schema, kind.name):
            continue
        marks = current_marks(conn, kind)
        its_settled = settled if kind.name in _JUDGED_BY_GROUP else set()
        kept |= still_judged(earlier.rows, kind.name, set(marks.values()), its_settled)
        keys = _keys_to_judge(kind.name, marks, earlier.rows, kept)
        found = _own_rows(conn, run, kind, tables[kind.qualified], parameters | {"keys": keys})
        for row in found:
            row["rests_on"] = None if row["fate"] in _SOUGHT_AFAR or row.get("spans_groups") else row["wsg"]
            judged[kind.name, row["rests_on"] or NOWHERE].add(marks[row["row_key"]])
        judged[kind.name, NOT_OWN] = {marks[key] for key in set(keys) - {row["row_key"] for row in found}}
        rows += [(kind.name, row) for row in found]
    fates = [fate for fate in earlier.fates if (fate.source_table, fate.rests_on) in kept]
    for place, its_marks in kept.items():
        judged[place] |= its_marks
    return Judgement(list(dict.fromkeys(fates + _fates(conn, run, rows, earlier, now))), dict(judged), now)


def _keys_to_judge(table: str, marks: dict[int, int], before: JudgedRows, kept: JudgedRows) -> list[int]:
    """The rows of one key can lie in several groups, and are judged together if any of those has changed."""
    known = set[int]().union(*(found for (name, _), found in kept.items() if name == table))
    known.difference_update(
        *(found for place, found in before.items() if place[0] == table and place not in kept)
    )
    return [key for key, mark in marks.items() if mark not in known]


def _fates(
    conn: db.Connection, run: Run, rows: list[tuple[str, Row]], earlier: Judgement, now: Basis
) -> list[Fate]:
    """Of those rows that have one, each given with its table's name."""
    behind = set(now["behind"])
    for _, row in rows:
        row["fate"] = _in_its_group(run, row, behind)

    # While a group's barriers stay as they are, its assessments need not be matched once more.
    same = {
        wsg for wsg, mark in now["barriers"].items() if earlier.basis.get("barriers", {}).get(wsg) == mark
    }
    known = {
        (fate.source_table, fate.subject): fate
        for fate in earlier.fates
        if fate.fate in REASONS and fate.watershed_group_code in same
    }
    unplaced = [
        row for table, row in rows if row["fate"] == NOT_PLACED and (table, row["subject"]) not in known
    ]
    why_not_placed(conn, run, unplaced)

    fates = []
    defects = {each.name: each.defect for each in defect_switches.every()}
    for table, row in rows:
        if row["fate"] == NOT_PLACED and (old := known.get((table, row["subject"]))):
            fates.append(old._replace(origin=row["origin"], place=place_of(table, row), line=row["line"]))
        elif row["fate"]:
            more = {"bundle": run.cfg.name, "defect_text": defects.get(row.get("defect", ""))}
            fates.append(worded(table, row | more))
    return fates


def _own_rows(
    conn: db.Connection, run: Run, kind: Kind, has_several_origins: bool, parameters: dict[str, Any]
) -> list[Row]:
    """Each own row of a table that has one of the `keys`, with any fate that the stored results give it."""
    if not parameters["keys"]:
        return []
    names = [query_name(kind), "covered"] if kind.is_fix and has_several_origins else [query_name(kind)]
    given = parameters | {"table": kind.qualified, "key": list(kind.key), "unread": _unread(kind)}
    cursor = conn.cursor(row_factory=dict_row)
    return [row for name in names for row in cursor.execute(_filled(run, kind, name), given)]


def _unread(kind: Kind) -> list[str]:
    """The columns, such as notes, that make no difference to the model."""
    read = SOURCE_TABLES[kind.name].columns if kind.name in SOURCE_TABLES else kind.key
    return [column for column in kind.columns if column not in read]


def query_name(kind: Kind) -> str:
    """The query in sql/sources/corrections/ that judges a fix table's rows."""
    return "group_settings" if kind in (METHOD, PRESENCE) else kind.name


def _filled(run: Run, kind: Kind, name: str) -> sql.Composed:
    names = {
        "schema": sql.Identifier(run.cfg.schema),
        "table": sql.Identifier(kind.schema, kind.name),
        "key": row_key(kind),
        "ids": sql.Identifier(run.cfg.schema, "crossing_ids_vw"),
    }
    return filled(run.catalogue, f"sources/corrections/{name}", names)


def _parameters(run: Run, basis: Basis) -> dict[str, Any]:
    cfg = run.cfg
    corrected = defect_switches.made_by(cfg)
    return queries.parameters(run) | {
        "srid": run.frame.srid,
        "statuses": list(STATUSES),
        "blocking": list(BLOCKING),
        "loaded": run.loaded,
        "modelled": sorted(basis["model"]),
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


def _in_its_group(run: Run, row: Row, behind: set[str]) -> str | None:
    """The row's fate, unless the state of its group is the real cause."""
    wsg, fate = row["wsg"], row["fate"]
    if wsg and wsg not in run.loaded:
        return "group_not_loaded" if fate in _UNMATCHED or fate is None else fate
    if not wsg or (fate and not wordings()[fate].get("needs_model", True)) or row.get("never_waits"):
        return fate
    if wsg not in run.methods:
        return "group_not_run"
    return "group_not_current" if wsg in behind else fate
