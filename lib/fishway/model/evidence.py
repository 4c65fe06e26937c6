"""Evidence of fish: the observations that count, and habitat that biologists have classified."""

import numpy as np

from fishway.model.group import Group
from fishway.network.codes import positions
from fishway.network.measures import rounded
from fishway.network.relations import furthest_upstream
from fishway.table import Column, Table, is_in, matching_pairs, objects, ranks

HABITAT = 1  # the code for known habitat; -1 is known not to be, and -4 is altered by mining


def kept_observations(group: Group, observations: Table) -> Table:
    """Those of a species that is flagged in their own watershed group."""
    aliases = group.cfg.observation_aliases
    species = [aliases.get(code, code) or "" for code in observations.species_code.tolist()]
    groups = observations.watershed_group_code.tolist()
    is_flagged = [
        code.lower() in group.presence.get(wsg, ()) for code, wsg in zip(species, groups, strict=True)
    ]
    kept = observations.assign(species_code=objects(species)).take(np.array(is_flagged, dtype=bool))
    return kept.distinct("observation_key")


def furthest_observations(features: Table, observations: Table) -> Table:
    """Enough of other groups' observations to tell which species are upstream of any place in this one."""
    if not len(observations):
        return observations
    observations = observations.sort("observation_key")
    at_features, at_observations = positions(features, observations)
    return observations.take(
        furthest_upstream(at_observations, ranks(observations.species_code), at_features)
    )


def of_species(table: Table, species: list[str] | None) -> Table:
    return table if species is None else table.take(is_in(table.species_code, map(str.upper, species)))


def confirmed(known_habitat: Table) -> Table:
    return known_habitat.take((known_habitat.spawning == HABITAT) | (known_habitat.rearing == HABITAT))


def upper_ends(known_habitat: Table, features: Table) -> Table:
    """Each stretch of confirmed habitat as a point at its top, once for every feature that reaches there."""
    habitat = confirmed(known_habitat)
    row, feature = matching_pairs(habitat.blue_line_key, features.blue_line_key)
    top = rounded(habitat.upstream_route_measure)[row]
    reaches = (rounded(features.downstream_route_measure)[feature] <= top) & (
        top <= rounded(features.upstream_route_measure)[feature]
    )
    codes = features.select("blue_line_key", "wscode_ltree", "localcode_ltree").take(feature[reaches])
    return codes.assign(
        downstream_route_measure=habitat.upstream_route_measure[row[reaches]],
        species_code=habitat.species_code[row[reaches]],
    )


def known_codes(group: Group, known_habitat: Table, streams: Table) -> dict[str, Column]:
    """For each habitat column, the least code of the rows that cover each segment; NaN where none does."""
    row, segment = matching_pairs(known_habitat.blue_line_key, streams.blue_line_key)
    covers = (
        rounded(streams.downstream_route_measure)[segment]
        >= rounded(known_habitat.downstream_route_measure)[row]
    ) & (
        rounded(streams.upstream_route_measure)[segment] <= rounded(known_habitat.upstream_route_measure)[row]
    )
    row, segment = row[covers], segment[covers]
    codes = {}
    for column in group.cfg.habitat_columns:
        stage, _, species = column.partition("_")
        applies = (known_habitat.species_code == species.upper())[row]
        codes[column] = np.full(len(streams), np.nan)
        np.fmin.at(codes[column], segment[applies], known_habitat[stage][row[applies]].astype(float))
    return codes
