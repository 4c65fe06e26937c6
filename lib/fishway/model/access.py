"""What lies downstream and upstream of each segment, and so which fish can reach it."""

import numpy as np

from fishway.config.bundle import STRUCTURE_SETS
from fishway.model.barrier_sets import CROSSINGS, first_ids, species_set
from fishway.model.evidence import confirmed, kept_observations
from fishway.model.group import Group
from fishway.network.codes import Positions, positions
from fishway.network.measures import as_one_key, rounded
from fishway.network.ranges import Relation, joined_labels
from fishway.network.relations import downstream, upstream
from fishway.table import Column, Mask, Table, is_in, is_null, matching_pairs, null_if_blank, sort_order

ABSENT, BLOCKED, MODELLED, OBSERVED = -9, 0, 1, 2
# A point that was too close to a segment's end to cut it still counts as being at that end.
TOLERANCE_M = 1


def access(
    group: Group,
    streams: Table,
    barrier_sets: Table,
    observations: Table,
    observations_above: Table,
    known_habitat: Table,
) -> dict[str, Table]:
    """List the barriers below and the fish above each segment, and give it an access code for each species."""
    fish = own_observations(group, observations)
    segments, at_barriers, at_fish, at_fish_above = positions(streams, barrier_sets, fish, observations_above)
    below = downstream(segments, at_barriers, TOLERANCE_M, inclusive=True)
    lists = _ListsBelow(barrier_sets, below, at_barriers)
    columns = lists.of_structures()
    for name in group.cfg.access_models:
        columns[f"barriers_{name}_dnstr"] = lists.of(name, if_none="" if group.has_model(name) else None)

    fish_upstream = upstream(segments, at_fish, TOLERANCE_M)
    seen = _species_upstream(
        group, fish, fish_upstream, observations_above, upstream(segments, at_fish_above, TOLERANCE_M)
    )
    columns |= {
        "observation_key_upstr": fish_upstream.lists(fish.observation_key, sort_order(fish.observation_key)),
        "obsrvtn_species_codes_upstr": joined_labels(seen, len(streams)),
        "species_codes_dnstr": _species_downstream(group, streams, segments, fish, at_fish, known_habitat),
    }
    for subject, (model, species) in group.cfg.access_subjects.items():
        is_blocked = below.any(is_in(barrier_sets.barrier_set, [model, species_set(subject)]))
        if subject in group.cfg.species:
            species = [group.cfg.species[subject].observed_as or subject]
        is_observed = np.zeros(len(streams), dtype=bool)
        for code in species:
            is_observed |= seen.get(code.upper(), False)
        codes = np.select([is_blocked, is_observed], [BLOCKED, OBSERVED], MODELLED)
        columns[f"access_{subject}"] = codes if group.has_model(model) else np.full(len(streams), ABSENT)
    return {"streams_access": Table(segmented_stream_id=streams.segmented_stream_id, **columns)}


def structure_labels(streams: Table, barrier_sets: Table) -> Table:
    """The columns of `streams_access` that a structure's status can change, with a row for each of `streams`.

    It reads only the positions of `streams`, and only the sets of structures among `barrier_sets`.
    """
    segments, at_barriers = positions(streams, barrier_sets)
    below = downstream(segments, at_barriers, TOLERANCE_M, inclusive=True)
    return Table(**_ListsBelow(barrier_sets, below, at_barriers).of_structures())


def own_observations(group: Group, observations: Table) -> Table:
    """The observations that count, of those in the group itself."""
    return kept_observations(group, observations.take(observations.watershed_group_code == group.wsg))


def accessible(streams_access: Table, subject: str) -> Mask:
    """The segments open to `subject`: a species code, or the summary of an access model."""
    return streams_access[f"access_{subject}"] > BLOCKED


class _ListsBelow:
    """The barriers below each segment, nearest first."""

    def __init__(self, sets: Table, below: Relation, at_barriers: Positions) -> None:
        self.sets, self.below = sets, below
        self.nearest_first = at_barriers.upward_order()[::-1]

    def of(self, name: str, if_none: str | None = None) -> Column:
        lists = self.below.among(self.sets.barrier_set == name).lists(self.sets.id, self.nearest_first)
        return null_if_blank(lists, if_none)

    def of_structures(self) -> dict[str, Column]:
        columns = {f"barriers_{name}_dnstr": self.of(name) for name in STRUCTURE_SETS}
        nearest = first_ids(columns["barriers_anthropogenic_dnstr"])
        repaired = self._ids("remediations") - self._ids("anthropogenic")
        return columns | {
            "crossings_dnstr": self.of(CROSSINGS),
            "dam_dnstr_ind": is_in(nearest, self._ids("dams")),
            "dam_hydro_dnstr_ind": is_in(nearest, self._ids("dams_hydro")),
            "remediated_dnstr_ind": is_in(first_ids(self.of("remediations")), repaired),
        }

    def _ids(self, name: str) -> set[str]:
        return set(self.sets.id[self.sets.barrier_set == name].tolist())


def _species_upstream(
    group: Group, fish: Table, fish_upstream: Relation, elsewhere: Table, elsewhere_upstream: Relation
) -> dict[str, Mask]:
    counts = fish_upstream.any() | (not group.cfg.quirks.upstream_species_need_own_observation)
    return {
        code: counts
        & (
            fish_upstream.any(fish.species_code == code)
            | elsewhere_upstream.any(elsewhere.species_code == code)
        )
        for code in {*fish.species_code.tolist(), *elsewhere.species_code.tolist()}
    }


def _species_downstream(
    group: Group, streams: Table, segments: Positions, fish: Table, at_fish: Positions, known_habitat: Table
) -> Column:
    """Species whose lowest observation, or the start of whose known habitat, is at or below the segment."""
    fish_below_fish = downstream(at_fish, at_fish, TOLERANCE_M)
    fish_below = downstream(segments, at_fish, TOLERANCE_M, inclusive=True)
    habitat = confirmed(group, known_habitat.take(~is_null(known_habitat.species_code)))
    row, start = matching_pairs(
        as_one_key(habitat.blue_line_key, rounded(habitat.downstream_route_measure)),
        as_one_key(streams.blue_line_key, rounded(streams.downstream_route_measure)),
    )
    habitat_below = downstream(segments, segments[start], TOLERANCE_M, inclusive=True)
    found = {}
    for code in {*fish.species_code.tolist(), *habitat.species_code.tolist()}:
        of_species = fish.species_code == code
        is_lowest = of_species & ~fish_below_fish.any(of_species)
        found[code] = fish_below.any(is_lowest) | habitat_below.any(habitat.species_code[row] == code)
    return joined_labels(found, len(streams))
