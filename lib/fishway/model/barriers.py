"""One table of barriers of every kind, each with the species that it stops."""

from functools import lru_cache
from typing import Any

import numpy as np
from pydantic_core import to_json

from fishway.model import evidence
from fishway.model.barrier_sets import structure_sets
from fishway.model.crossings import BARRIER_SOURCES
from fishway.model.effects import is_blocking
from fishway.model.group import Group
from fishway.model.lifting import Lifting
from fishway.model.placing import PLACE, POSITION
from fishway.model.statuses import STATUSES
from fishway.table import Column, Table, concat, is_in, objects

COLUMNS = (
    *("barrier_id", "barrier_source", "barrier_subtype", "passability", "blocks_species"),
    *(*PLACE, "geom", "attributes"),
)


def barriers_unify(
    group: Group,
    features: Table,
    natural_barriers: Table,
    crossings: Table,
    barrier_controls: Table,
    observations: Table,
    upstream_observations: Table,
    known_habitat: Table,
) -> dict[str, Table]:
    """Lift the natural barriers that fish are known to pass, and join the rest with the structures."""
    elsewhere = evidence.kept_observations(group, upstream_observations)
    fish = concat(evidence.kept_observations(group, observations), elsewhere).distinct("observation_key")
    lifting = Lifting(
        group, natural_barriers, barrier_controls, fish, evidence.upper_ends(group, known_habitat, features)
    )
    built = structures(group, crossings)
    by_type = structure_sets(group, built)
    return {
        "barriers": concat(_natural(group, natural_barriers, lifting), built),
        "observations_above": evidence.furthest_observations(features, elsewhere).select(
            "species_code", *POSITION
        ),
    } | {
        f"barriers_{name}": built.take(by_type[name])
        for name in ("anthropogenic", "dams", "pscis", "remediations")
    }


def _natural(group: Group, barriers: Table, lifting: Lifting) -> Table:
    cfg = group.cfg
    verdicts = {name: lifting.verdict(name) for name in cfg.access_models}
    attributes = _details(barriers, "name", "height_m", "gradient", "gradient_class")
    for name, verdict in verdicts.items():
        for row, reason in verdict.reasons.items():
            attributes[row].setdefault("lifted", {})[name] = reason

    @lru_cache
    def species_of(*blocks: bool) -> tuple[str, ...]:
        models = [model for model, blocked in zip(cfg.access_models.values(), blocks, strict=True) if blocked]
        return tuple(sorted(code for model in models for code in model.species))

    blocks_species = objects(map(species_of, *(verdict.blocks.tolist() for verdict in verdicts.values())))
    return barriers.assign(blocks_species=blocks_species, attributes=_as_json(attributes)).select(*COLUMNS)


def structures(group: Group, crossings: Table) -> Table:
    """A row of `barriers` for each of the crossings. One that is a barrier stops every species."""
    source = objects(BARRIER_SOURCES[name] for name in crossings.crossing_source.tolist())
    passability = np.where(is_in(crossings.barrier_status, STATUSES), crossings.barrier_status, "UNKNOWN")
    blocks = is_blocking(passability)
    return crossings.assign(
        barrier_id=source + ":" + crossings.aggregated_crossings_id,
        barrier_source=source,
        barrier_subtype=crossings.crossing_feature_type,
        passability=passability,
        blocks_species=objects([(), tuple(sorted(group.cfg.species))])[blocks.astype(np.int64)],
        attributes=_as_json(
            _details(crossings.assign(name=crossings.dam_name), "name", "dam_use", "pscis_status")
        ),
    ).select(*COLUMNS)


def _details(table: Table, *names: str) -> list[dict[str, Any]]:
    """Each row's values that are not null. NaN is the one value that differs from itself."""
    rows = zip(*(table[name].tolist() for name in names), strict=True)
    return [
        {name: value for name, value in zip(names, row, strict=True) if value is not None and value == value}
        for row in rows
    ]


def _as_json(attributes: list[dict[str, Any]]) -> Column:
    """The standard library takes five times as long over so many small objects."""
    return objects(to_json(details).decode() if details else "{}" for details in attributes)
