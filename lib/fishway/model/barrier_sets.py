"""The sets of barriers that segments are listed against, read from the barriers table."""

import json

import numpy as np

from fishway.config.bundle import Config
from fishway.model.group import Group
from fishway.model.placing import PLACE
from fishway.network.codes import positions
from fishway.network.measures import position_ids
from fishway.network.relations import downstream
from fishway.table import Column, Mask, Table, concat, is_in, lookup, null_unless, objects

CROSSINGS = "crossings"
_REDUCTION_M = 1


def barrier_sets(group: Group, barriers: Table) -> Table:
    """One row for each barrier in each set, under bcfishpass's id for it."""
    cfg = group.cfg
    barriers = with_source_ids(barriers.sort("barrier_id"))
    structures = barriers.take(is_in(barriers.barrier_source, cfg.sources_that("labels")))
    sets = {name: structures.take(members) for name, members in structure_sets(group, structures).items()}
    natural = closing_barriers(cfg, barriers)
    for name, model in cfg.access_models.items():
        stopped = {code: blocks(natural, [code]) for code in model.species}
        stops_all = np.all(list(stopped.values()), axis=0)
        sets[name] = downstream_most(natural.take(stops_all), model.position_ids)
        for code in model.species:
            if (stops_some := stopped[code] & ~stops_all).any():
                sets[species_set(code)] = downstream_most(natural.take(stops_some), model.position_ids)
    return concat(
        *(rows.assign(barrier_set=name).select("barrier_set", "id", *PLACE) for name, rows in sets.items())
    )


def species_set(code: str) -> str:
    """The set of a user's barriers that stop one species but not all that share its access model."""
    return f"only_{code}"


def with_source_ids(barriers: Table) -> Table:
    ids = (name.split(":")[1] if ":" in name else name for name in barriers.barrier_id.tolist())
    return barriers.assign(id=objects(ids))


def blocks(barriers: Table, species: list[str]) -> Mask:
    """Barriers that stop any of the species."""
    lists = barriers.blocks_species
    return is_in(lists, [stopped for stopped in set(lists.tolist()) if set(species) & set(stopped)])


def structure_sets(group: Group, structures: Table) -> dict[str, Mask]:
    """Structures label the reaches above them, and only where they stand on the main flow of a run group."""
    texts = structures.attributes.tolist()
    parsed = {text: json.loads(text or "{}") for text in set(texts)}
    dam_use, pscis_status = (
        objects(parsed[text].get(key) for text in texts) for key in ("dam_use", "pscis_status")
    )
    anthropogenic = (
        blocks(structures, list(group.cfg.species))
        & (structures.blue_line_key == structures.watershed_key)
        & is_in(structures.watershed_group_code, group.methods)
    )
    dams = anthropogenic & (structures.barrier_source == "CABD")
    return {
        CROSSINGS: np.ones(len(structures), dtype=bool),
        "anthropogenic": anthropogenic,
        "pscis": anthropogenic & (structures.barrier_source == "PSCIS"),
        "dams": dams,
        "dams_hydro": dams & (dam_use == group.cfg.structures.hydro_dam_use),
        "remediations": anthropogenic
        | ((pscis_status == "REMEDIATED") & (structures.passability == "PASSABLE")),
    }


def closing_barriers(cfg: Config, barriers: Table) -> Table:
    """The barriers that can close a reach, with the source that wins a shared place first."""
    precedence = lookup(barriers.barrier_source, objects(cfg.sources_that("closes")))
    barriers = barriers.take(precedence >= 0).sort(
        precedence[precedence >= 0], "downstream_route_measure", "id"
    )
    if cfg.quirks.side_channel_barriers_block_main_flow:
        return barriers
    # Without a local code, a barrier is downstream only of what is above it on its own line.
    on_main_flow = barriers.blue_line_key == barriers.watershed_key
    return barriers.assign(localcode_ltree=null_unless(on_main_flow, barriers.localcode_ltree))


def downstream_most(barriers: Table, by_position: bool = False) -> Table:
    """One barrier for each id and place, less those that have another below them."""
    if by_position:
        barriers = barriers.assign(id=objects(map(str, position_ids(barriers).tolist())))
    barriers = barriers.distinct("id").distinct("blue_line_key", "downstream_route_measure")
    (places,) = positions(barriers)
    return barriers.take(~downstream(places, places, _REDUCTION_M).any())


def first_ids(lists: Column) -> Column:
    """The nearest barrier of each list, or None."""
    first = {text: text.partition(";")[0] or None for text in set(lists.tolist()) if text}
    return objects(map(first.get, lists.tolist()))
