"""Evidence of fish: the observations that count, and habitat that biologists have classified."""

from collections import defaultdict

import numpy as np

from fishway.model.group import Group
from fishway.network.codes import positions
from fishway.network.measures import rounded
from fishway.network.relations import furthest_upstream
from fishway.table import Column, Mask, Table, concat, is_in, marked, matching_pairs, objects, ranks

HABITAT = 1  # the code for known habitat; -1 is known not to be, and -4 is altered by mining
_STAGES = ("spawning", "rearing")
_ROUNDING_M = 1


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
    """The rows whose `species_code` is one of `species`; all of them for None."""
    return table if species is None else table.take(is_in(table.species_code, map(str.upper, species)))


def upright(group: Group, known_habitat: Table) -> Table:
    """The rows with the lower of their measures first."""
    if group.cfg.quirks.habitat_off_its_line_lifts_nothing:
        return known_habitat
    ends = known_habitat.downstream_route_measure, known_habitat.upstream_route_measure
    return known_habitat.assign(
        downstream_route_measure=np.minimum(*ends), upstream_route_measure=np.maximum(*ends)
    )


def confirmed(group: Group, known_habitat: Table) -> Table:
    """The stretches that are known habitat at either stage, less what other rows say is not."""
    rows = upright(group, known_habitat)
    if group.cfg.quirks.overruled_habitat_lifts_barriers:
        return rows.take((rows.spawning == HABITAT) | (rows.rearing == HABITAT))
    return concat(
        *(_without(rows.take(rows[stage] == HABITAT), rows.take(rows[stage] < 0)) for stage in _STAGES)
    )


def _without(stretches: Table, denials: Table) -> Table:
    """What is left of each stretch outside the denials of its line and species."""
    denied = defaultdict(list)
    for denial in denials.rows():
        ends = denial.downstream_route_measure, denial.upstream_route_measure
        denied[denial.blue_line_key, denial.species_code].append(ends)
    left = []
    for row, stretch in enumerate(stretches.rows()):
        pieces = [(stretch.downstream_route_measure, stretch.upstream_route_measure)]
        for low, high in denied[stretch.blue_line_key, stretch.species_code]:
            pieces = [piece for whole in pieces for piece in _outside(*whole, low, high)]
        left += [(row, *piece) for piece in pieces]
    rows, starts, ends = np.array(left, dtype=float).reshape(-1, 3).T
    return stretches.take(rows.astype(np.int64)).assign(
        downstream_route_measure=starts, upstream_route_measure=ends
    )


def _outside(start: float, end: float, low: float, high: float) -> list[tuple[float, float]]:
    if high < start or end < low:
        return [(start, end)]
    return [(bottom, top) for bottom, top in ((start, low), (high, end)) if top - bottom > _ROUNDING_M]


def upper_ends(group: Group, known_habitat: Table, features: Table) -> Table:
    """Each stretch of confirmed habitat as a point at its top, once for every feature that reaches there."""
    habitat = confirmed(group, known_habitat)
    row, feature = matching_pairs(habitat.blue_line_key, features.blue_line_key)
    start, end = features.downstream_route_measure[feature], features.upstream_route_measure[feature]
    tops = habitat.upstream_route_measure

    def reaching(tops: Column) -> Mask:
        return (rounded(start) <= rounded(tops)[row]) & (rounded(tops)[row] <= rounded(end))

    if not group.cfg.quirks.habitat_off_its_line_lifts_nothing:
        # A stretch that runs past the end of its line, or out of the group, counts as far as it stays.
        overlaps = (start < tops[row]) & (rounded(habitat.downstream_route_measure)[row] < rounded(end))
        furthest = np.full(len(habitat), np.nan)
        np.fmax.at(furthest, row[overlaps], end[overlaps])
        tops = np.where(marked(len(habitat), row[reaching(tops)]), tops, furthest)
    reaches = reaching(tops)
    codes = features.select("blue_line_key", "wscode_ltree", "localcode_ltree").take(feature[reaches])
    return codes.assign(
        downstream_route_measure=tops[row[reaches]], species_code=habitat.species_code[row[reaches]]
    )


def known_codes(group: Group, known_habitat: Table, streams: Table) -> dict[str, Column]:
    """For each habitat column, the least code of the rows that cover each segment; NaN where none does."""
    known_habitat = upright(group, known_habitat)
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
