"""The barriers of a user's own sources, such as warm water, from a table of points."""

import json

import numpy as np

from fishway.config.bundle import BUILT_SOURCES, Config
from fishway.errors import UsageError
from fishway.model import barriers
from fishway.model.group import Group
from fishway.model.placing import Streams
from fishway.table import Table, concat, is_in, objects

SOURCE_TABLE = "user_barrier_points"
_EFFECTS = ("closes", "labels", "ignored")


def all_barriers(group: Group, barrier_points: Table, **tables: Table) -> dict[str, Table]:
    """What `barriers_unify` makes of `tables`, with the user's own points among the barriers."""
    made = barriers.barriers_unify(group, **tables)
    if not len(barrier_points):
        return made
    own = own_barriers(group, tables["features"], barrier_points)
    return made | {"barriers": concat(made["barriers"], own)}


def own_barriers(group: Group, features: Table, points: Table) -> Table:
    """The points that lie on the group's streams, as rows of `barriers`. No evidence of fish lifts them."""
    cfg, on_their_lines = group.cfg, features.take(is_in(features.blue_line_key, points.blue_line_key))
    points = Streams(on_their_lines, features.take(np.empty(0, int))).place_given(points)
    sources = objects(_source_name(cfg, source) for source in points.barrier_source.tolist())
    effects = [
        cfg.barrier_sources.get(source, own) for source, own in zip(sources, points.effect, strict=True)
    ]
    if unknown := sorted(set(effects) - set(_EFFECTS)):
        raise UsageError(
            f'{SOURCE_TABLE}: effect "{unknown[0]}" is not one of {", ".join(_EFFECTS)}. Correct it.'
        )
    stopped = [
        sorted(cfg.species if codes is None else {code.lower() for code in codes if code})
        for codes in points.blocks_species.tolist()
    ]
    details = [
        {"source_table": SOURCE_TABLE, "effect": effect} | ({"name": name} if name else {})
        for effect, name in zip(effects, points["name"].tolist(), strict=True)
    ]
    return points.assign(
        barrier_id=sources + ":" + points.point_id,
        barrier_source=sources,
        barrier_subtype=sources,
        passability=objects("BARRIER" if codes else "PASSABLE" for codes in stopped),
        blocks_species=objects(map(tuple, stopped)),
        attributes=objects(map(json.dumps, details)),
    ).select(*barriers.COLUMNS)


def _source_name(cfg: Config, given: str | None) -> str:
    """As the bundle spells it, or else in capitals. It is never one of Fishway's own sources."""
    if not given or ";" in given:
        raise UsageError(f"{SOURCE_TABLE}: a row has no barrier_source, or one with a semicolon. Correct it.")
    name = f"OWN_{given.upper()}" if given.upper() in BUILT_SOURCES else given.upper()
    return next((source for source in cfg.own_sources() if source.upper() == name), name)
