"""What a model rests on that its rows do not show. A release and a snapshot keep it, so that a later
model can be told from them cause by cause."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from fishway import db
from fishway.config import Config
from fishway.frame import ATLAS, read_frame
from fishway.model.placing import POSITION
from fishway.pipeline.inputs.run import read_run
from fishway.plan.start_points import read_start_points
from fishway.publish.documents import Stored
from fishway.table import Table

BASIS = "basis.json"
START_POINT_COLUMNS = ("id", "watershed_key", *POSITION)
# Of the inputs in `wsg_state`, those whose changes cannot be read from the results.
_INPUTS = (
    *("presence", "method", "thresholds", "bundle", "model_version", "run_groups"),
    *("known_habitat", "observations", "waterbodies", "large_lakes", "features"),
)


class SpeciesBasis(BaseModel):
    name: str
    access_model: str
    linked_stages: list[str]  # those at which a reach's being habitat depends on other reaches
    access_rules: str  # a digest
    habitat_rules: str  # a digest
    thresholds: dict[str, float | None] = {}


class GroupBasis(BaseModel):
    inputs: dict[str, str]
    below: list[str]
    is_current: bool  # whether the rules and thresholds in `Basis.species` are those that made it


class Basis(Stored):
    bundle: str
    species: dict[str, SpeciesBasis]
    counts_all_habitat: bool
    cluster_m: float
    gap_m: float
    confluence_m: float
    srid: int = ATLAS.srid
    groups: dict[str, GroupBasis] = Field(default_factory=dict)
    side_channel_barriers: list[dict[str, Any]] = Field(default_factory=list)
    start_points: list[dict[str, Any]] = Field(default_factory=list)


def bundle_basis(cfg: Config) -> Basis:
    """The part of a basis that the bundle alone gives: no groups and no thresholds."""
    return Basis(
        bundle=cfg.name,
        species={code: _species_basis(cfg, code) for code in cfg.habitat_species},
        counts_all_habitat=cfg.quirks.totals_count_unreachable_habitat,
        cluster_m=cfg.habitat.cluster_m,
        gap_m=cfg.habitat.gap_m,
        confluence_m=cfg.habitat.confluence_m,
    )


def read_basis(conn: db.Connection, cfg: Config, wsgs: Collection[str], stale: Collection[str]) -> Basis:
    """The basis of the modelled groups `wsgs` in the bundle's schema. `stale` names those that are not current."""
    run, basis = read_run(conn, cfg, replace=True), bundle_basis(cfg)
    for code, species in basis.species.items():
        species.thresholds = run.thresholds[code].model_dump() if code in run.thresholds else {}
    for wsg, inputs, below in conn.execute(db.query("publish/group_basis", schema=cfg.schema), [list(wsgs)]):
        kept = {name: inputs[name] for name in _INPUTS if name in inputs}
        basis.groups[wsg] = GroupBasis(inputs=kept, below=below, is_current=wsg not in stale)
    starts = read_start_points(conn, run)
    basis.side_channel_barriers = _places(starts.barriers)
    basis.start_points = _places(starts.points.sort("id", "blue_line_key", "downstream_route_measure"))
    basis.srid = read_frame(conn).srid
    return basis


def write_basis(
    conn: db.Connection, cfg: Config, wsgs: Collection[str], stale: Collection[str], path: Path
) -> int:
    """Write what `read_basis` gives to `path`, and return the count of groups."""
    path.write_bytes(read_basis(conn, cfg, wsgs, stale).encoded())
    return len(wsgs)


def _species_basis(cfg: Config, code: str) -> SpeciesBasis:
    species = cfg.species[code]
    is_linked = {
        "spawning": species.spawning and species.spawning.near_lake,
        "rearing": species.rearing and species.rearing.needs_spawning,
    }
    for_access = {"gradient", "barrier_sources", "structures", "network", "quirks", "observation_aliases"}
    for_habitat = {"channels", "habitat", "break_order", "network", "quirks"}
    own_rules = species.model_dump(
        include={"spawning": True, "rearing": True}, exclude={"rearing": {"weights"}}
    )
    return SpeciesBasis(
        name=species.name,
        access_model=species.access_model,
        linked_stages=[stage for stage in is_linked if is_linked[stage]],
        access_rules=_digest(
            cfg.model_dump(include=for_access), cfg.access_models[species.access_model].model_dump()
        ),
        habitat_rules=_digest(cfg.model_dump(include=for_habitat), own_rules),
    )


def _digest(*settings: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _places(table: Table) -> list[dict[str, Any]]:
    return [vars(row) for row in table.select(*START_POINT_COLUMNS).rows()]
