"""Habitat and the structures below it, as the stored model has them."""

from collections.abc import Collection, Sequence

import numpy as np
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError, did_you_mean
from fishway.model.mapping_codes import is_habitat
from fishway.model.placing import POSITION
from fishway.plan.tree import Tree, tree_of
from fishway.table import Column, Index, Table, is_in, lookup, objects
from fishway.table_io import read_table

BARRIERS_BELOW = "barriers_anthropogenic_dnstr"
STAGES = {"spawning": ["spawning"], "rearing": ["rearing"], "either": ["spawning", "rearing"]}


def chosen_species(
    cfg: Config, words: Sequence[str] | None, choices: Sequence[str] | None = None
) -> list[str]:
    """Codes, names or groups such as `salmon`, in any case. The choices are the species with habitat."""
    choices = list(choices or cfg.habitat_species)
    names = {"all": choices} | {name: list(codes) for name, codes in cfg.totals.species_groups.items()}
    names |= {name: [code] for code in choices for name in (code, cfg.species[code].name.lower())}
    for word in words or ():
        if word.lower() not in names:
            hint = did_you_mean(word.lower(), names)
            raise UsageError(f'The species "{word}" is not one of {", ".join(choices)}.{hint}')
    return [code for code in choices if any(code in names[word.lower()] for word in words or ["all"])]


def habitat_columns(cfg: Config, species: Sequence[str]) -> list[str]:
    return [column for column in cfg.habitat_columns if column.partition("_")[2] in species]


def read_reaches(
    conn: db.Connection,
    cfg: Config,
    wsgs: list[str],
    codes: Sequence[str],
    *,
    lists: Sequence[str] = (BARRIERS_BELOW,),
    by_position: bool = False,
) -> Table:
    """The stream where any of the columns `codes` is positive. By position, each segment is a row."""
    position = [sql.SQL(f"{name}::text" if "ltree" in name else name) for name in POSITION if by_position]
    statement = db.query(
        "plan/reaches",
        schema=cfg.schema,
        columns=sql.SQL(", ").join(map(sql.Identifier, [*lists, *codes, *(POSITION if by_position else ())])),
        position=sql.SQL("").join(column + sql.SQL(", ") for column in position),
        counted=sql.SQL(", ").join(map(sql.Identifier, codes)),
    )
    return read_table(conn, statement, {"wsgs": wsgs})


def habitat_km(reaches: Table, species: list[str], stage: str) -> Column:
    """A reach that several of the species use counts once."""
    return is_habitat(reaches, STAGES[stage], species) * reaches.length_metre / 1000


def weighted_km(cfg: Config, reaches: Table, species: list[str], stage: str) -> Column:
    """`habitat_km`, with rearing multiplied as the bundle says. A reach takes its largest multiplier."""
    factor = is_habitat(reaches, [each for each in STAGES[stage] if each == "spawning"], species) * 1.0
    for code in species if "rearing" in STAGES[stage] else ():
        if rearing := cfg.species[code].rearing:
            own = np.ones(len(reaches))
            for weight in rearing.weights:
                own[weight.edge_types is None or is_in(reaches.edge_type, weight.edge_types)] = weight.factor
            factor = np.maximum(factor, own * is_habitat(reaches, ["rearing"], [code]))
    return factor * reaches.length_metre / 1000


def barrier_tree(reaches: Table, including: Collection[str] = ()) -> tuple[Tree, Column, Index]:
    """The tree of the barriers below these reaches, its barriers' ids, and each reach's fragment."""
    texts = objects(text or "" for text in reaches[BARRIERS_BELOW].tolist())
    distinct = sorted(set(texts.tolist()))
    lists: list[list[str]] = [text.split(";")[::-1] if text else [] for text in distinct]
    lists += [[barrier] for barrier in sorted(set(including).difference(*lists))]
    ids = sorted({barrier for barriers in lists for barrier in barriers})
    number = {barrier: index for index, barrier in enumerate(ids)}
    tree, ends = tree_of([number[barrier] for barrier in barriers] for barriers in lists)
    return tree, objects(ids), ends[lookup(texts, objects(distinct))]
