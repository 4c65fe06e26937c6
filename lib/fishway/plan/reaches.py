"""The stream that a plan counts, and the structures below it, from the stored model."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.model.access import accessible
from fishway.model.mapping_codes import is_habitat
from fishway.model.placing import POSITION
from fishway.plan.area import Area
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import STAGES
from fishway.plan.tree import Tree, tree_of
from fishway.table import Column, Index, Table, concat, is_in, lookup, objects
from fishway.table_io import read_table


def read_reaches(
    conn: db.Connection,
    area: Area,
    *,
    lists: Sequence[str] = (BARRIERS_BELOW,),
    all_accessible: bool = False,
    by_position: bool = False,
) -> Table:
    """The area's habitat, as `counted` gives it, with lengths in metres and the `lists` of what lies below.

    With `all_accessible` there are rows for the rest of the accessible stream too, and each has the
    start of its watershed code as `river_code`. Segments that a plan cannot
    tell apart share a row, unless `by_position` asks for each with its place.
    """
    habitat, access = habitat_columns(area), [f"access_{code}" for code in area.species]

    def read(wsgs: list[str], place: Sequence[str]) -> Table:
        place = [*place, "linear_feature_id"] if area.line_weights else place
        position = [sql.SQL(f"{name}::text" if "ltree" in name else name) for name in place]
        statement = db.query(
            "plan/reaches",
            schema=area.cfg.schema,
            columns=sql.SQL(", ").join(map(sql.Identifier, [*lists, *habitat, *access, *place])),
            position=sql.SQL("").join(column + sql.SQL(", ") for column in position),
            counted=sql.SQL(", ").join(map(sql.Identifier, habitat + access if all_accessible else habitat)),
        )
        return counted(area, read_table(conn, statement, {"wsgs": wsgs, "with_rivers": all_accessible}))

    all_placed = by_position or area.outlet is not None
    placed = [wsg for wsg in area.wsgs if all_placed or wsg in area.start_points.wsgs]
    others = [wsg for wsg in area.wsgs if wsg not in placed]
    if others and not placed:
        return read(others, ())
    rows = read(placed, POSITION)
    rows = area.start_points.listed(conn, area.run, rows.take(area.holds(rows)))
    return concat(rows.drop(*POSITION), read(others, ())) if others else rows


def habitat_columns(area: Area) -> list[str]:
    return [column for column in area.cfg.habitat_columns if column.partition("_")[2] in area.species]


def counted(area: Area, reaches: Table) -> Table:
    """`only_reachable` for the area's species. `per_km` follows its line weights, if it has any."""
    presence = {
        wsg: list(filter(area.run.group(wsg).has_species, area.species))
        for wsg in set(reaches.watershed_group_code.tolist())
    }
    rows = only_reachable(reaches, area.species, presence, counts_all_habitat=area.counts_all_habitat)
    return rows.assign(per_km=area.line_weights.of(rows.linear_feature_id)) if area.line_weights else rows


def only_reachable(
    reaches: Table,
    species: Sequence[str],
    presence: Mapping[str, Collection[str]],
    *,
    counts_all_habitat: bool,
) -> Table:
    """The reaches, with a species' codes at 0 wherever it cannot get to them or is absent from their group.

    Known habitat may lie above a falls, and species that share an access model are not all in every group.
    `presence` has each group's species. A new column, `per_km`, says that a km of each reach is worth 1.
    """
    stages = ["access"] if counts_all_habitat else ["access", "spawning", "rearing"]
    columns = {"per_km": np.ones(len(reaches))}
    for code in species:
        present = [wsg for wsg, codes in presence.items() if code in codes]
        counts = accessible(reaches, code) & is_in(reaches.watershed_group_code, present)
        for name in {f"{stage}_{code}" for stage in stages} & set(reaches.columns):
            columns[name] = np.where(counts, reaches[name], 0)
    return reaches.assign(**columns)


def habitat_km(reaches: Table, species: list[str], stage: str) -> Column:
    """A reach that several of the species use counts once."""
    return is_habitat(reaches, STAGES[stage], species) * reaches.length_metre / 1000


def habitat_amount(reaches: Table, species: list[str], stage: str) -> Column:
    """`habitat_km` in the area's unit."""
    return habitat_km(reaches, species, stage) * reaches.per_km


def shared_amounts(reaches: Table, species: list[str], stage: str) -> dict[str, Column]:
    """Each species' `habitat_amount`, with a reach shared equally among the species that use it."""
    each = {code: habitat_amount(reaches, [code], stage) for code in species}
    users = np.maximum(np.count_nonzero(list(each.values()), axis=0), 1)
    return {code: amount / users for code, amount in each.items()}


def weighted_km(cfg: Config, reaches: Table, species: list[str], stage: str) -> Column:
    """`habitat_amount`, with rearing multiplied as the bundle says. A reach takes its largest multiplier."""
    factor = is_habitat(reaches, [each for each in STAGES[stage] if each == "spawning"], species) * 1.0
    for code in species if "rearing" in STAGES[stage] else ():
        if rearing := cfg.species[code].rearing:
            own = np.ones(len(reaches))
            for weight in rearing.weights:
                own[weight.edge_types is None or is_in(reaches.edge_type, weight.edge_types)] = weight.factor
            factor = np.maximum(factor, own * is_habitat(reaches, ["rearing"], [code]))
    return factor * reaches.per_km * reaches.length_metre / 1000


def barrier_tree(
    reaches: Table, including: Collection[str] = (), below: str = BARRIERS_BELOW
) -> tuple[Tree, Column, Index]:
    """The tree of the barriers below these reaches, its barriers' ids, and each reach's fragment."""
    texts = objects(text or "" for text in reaches[below].tolist())
    distinct = sorted(set(texts.tolist()))
    lists: list[list[str]] = [text.split(";")[::-1] if text else [] for text in distinct]
    lists += [[barrier] for barrier in sorted(set(including).difference(*lists))]
    ids = sorted({barrier for barriers in lists for barrier in barriers})
    number = {barrier: index for index, barrier in enumerate(ids)}
    tree, ends = tree_of([number[barrier] for barrier in barriers] for barriers in lists)
    return tree, objects(ids), ends[lookup(texts, objects(distinct))]
