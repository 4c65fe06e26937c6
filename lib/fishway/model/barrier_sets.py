"""The sets of barriers that segments are listed against, read from the barriers table."""

import json

import numpy as np

from fishway.config.bundle import BUILT_SOURCES, Config
from fishway.model.effects import has_effect
from fishway.model.group import Group
from fishway.model.placing import PLACE
from fishway.network.codes import positions
from fishway.network.measures import position_ids
from fishway.network.relations import downstream
from fishway.table import (
    Column,
    Mask,
    Table,
    coalesce,
    concat,
    first_like,
    first_rows,
    is_in,
    lookup,
    marked,
    null_unless,
    objects,
)

CROSSINGS = "crossings"
_REDUCTION_M = 1
_READ = ("barrier_id", "barrier_source", "passability", "blocks_species", "attributes", *PLACE)


def barrier_sets(group: Group, barriers: Table) -> Table:
    """One row for each barrier in each set, under bcfishpass's id for it.

    `barriers` may come from the store, or straight from the rules that made them.
    """
    cfg = group.cfg
    barriers = barriers.assign(watershed_key=coalesce(barriers.watershed_key, barriers.blue_line_key))
    barriers = with_source_ids(barriers.select(*_READ).sort("barrier_id"))
    structures = barriers.take(has_effect(cfg, barriers, "labels"))
    sets = {name: structures.take(members) for name, members in structure_sets(group, structures).items()}
    sets |= access_sets(cfg, ClosingBarriers(cfg, barriers))
    return concat(
        *(rows.assign(barrier_set=name).select("barrier_set", "id", *PLACE) for name, rows in sets.items())
    )


def access_sets(cfg: Config, natural: "ClosingBarriers") -> dict[str, Table]:
    """For each access model, the lowest barriers that stop all its species; then any that stop only some."""
    sets = {}
    for name, model in cfg.access_models.items():
        stopped = {code: natural.stop([code]) for code in model.species}
        stops_all = np.all(list(stopped.values()), axis=0)
        sets[name] = natural.downstream_most(stops_all, model.position_ids)
        for code in model.species:
            if (stops_some := stopped[code] & ~stops_all).any():
                sets[species_set(code)] = natural.downstream_most(stops_some, model.position_ids)
    return sets


def species_set(code: str) -> str:
    """The set of a user's barriers that stop one species but not all that share its access model."""
    return f"only_{code}"


def with_source_ids(barriers: Table) -> Table:
    """bcfishpass's ids have no prefix. A user's own rows keep theirs, so that they clash with nothing."""
    names = zip(
        barriers.barrier_id.tolist(), is_in(barriers.barrier_source, BUILT_SOURCES).tolist(), strict=True
    )
    return barriers.assign(
        id=objects(name.split(":")[1] if built and ":" in name else name for name, built in names)
    )


def structure_sets(group: Group, structures: Table) -> dict[str, Mask]:
    """Structures label the reaches above them, and only where they stand on the main flow of a run group."""
    texts = structures.attributes.tolist()
    parsed = {text: json.loads(text or "{}") for text in set(texts)}
    dam_use, pscis_status = (
        objects(parsed[text].get(key) for text in texts) for key in ("dam_use", "pscis_status")
    )
    anthropogenic = (
        structures.blocks_species.astype(bool)
        & (structures.blue_line_key == structures.watershed_key)
        & is_in(structures.watershed_group_code, group.methods)
    )
    dams = anthropogenic & (structures.barrier_source == "CABD")
    is_repaired = (pscis_status == "REMEDIATED") & (structures.passability == "PASSABLE")
    if not group.cfg.quirks.side_channel_repairs_mark_main_flow:
        is_repaired &= structures.blue_line_key == structures.watershed_key
    return {
        CROSSINGS: np.ones(len(structures), dtype=bool),
        "anthropogenic": anthropogenic,
        "pscis": anthropogenic & (structures.barrier_source == "PSCIS"),
        "dams": dams,
        "dams_hydro": dams & (dam_use == group.cfg.structures.hydro_dam_use),
        "remediations": anthropogenic | is_repaired,
    }


class ClosingBarriers:
    """The barriers that can close a reach, with the source that wins a shared place first."""

    def __init__(self, cfg: Config, barriers: Table) -> None:
        barriers, sources = barriers.take(has_effect(cfg, barriers, "closes")), cfg.sources_that("closes")
        precedence = lookup(barriers.barrier_source, objects(sources))
        barriers = barriers.sort(
            np.where(precedence < 0, len(sources), precedence), "downstream_route_measure"
        )
        if not cfg.quirks.side_channel_barriers_block_main_flow:
            # Without a local code, a barrier is downstream only of what is above it on its own line.
            on_main_flow = barriers.blue_line_key == barriers.watershed_key
            barriers = barriers.assign(localcode_ltree=null_unless(on_main_flow, barriers.localcode_ltree))
        self.barriers, (self.places,) = barriers, positions(barriers)
        self._below = downstream(self.places, self.places, _REDUCTION_M)
        self._same_id, self._same_species = (
            first_like(column.tolist(), len(barriers)) for column in (barriers.id, barriers.blocks_species)
        )

    def stop(self, species: list[str]) -> Mask:
        """Those that stop any of the species."""
        lists = self.barriers.blocks_species
        stopping = [row for row in np.unique(self._same_species) if set(species) & set(lists[row])]
        return np.isin(self._same_species, stopping)

    def downstream_most(self, members: Mask, by_position: bool = False) -> Table:
        """One barrier for each id and place, less those that have another below them."""
        rows, ids = np.flatnonzero(members), position_ids(self.barriers) if by_position else self._same_id
        rows = rows[first_rows(ids[rows])]
        rows = rows[first_rows(self.places.line[rows], self.places.measure[rows])]
        rows = rows[~self._below.any(marked(len(members), rows))[rows]]
        lowest = self.barriers.take(rows)
        return lowest.assign(id=objects(map(str, ids[rows].tolist()))) if by_position else lowest


def first_ids(lists: Column) -> Column:
    """The nearest barrier of each list, or None."""
    first = {text: text.partition(";")[0] or None for text in set(lists.tolist()) if text}
    return objects(map(first.get, lists.tolist()))
