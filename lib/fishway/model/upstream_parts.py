"""What one group adds to the totals above each crossing, its own and those that it drains through.

Working this out while the group's segments are at hand means that no total ever reads segments again.
"""

import json
from collections import defaultdict

import numpy as np

from fishway.config.bundle import Config
from fishway.config.totals import access_totals, habitat_totals
from fishway.model import habitat
from fishway.model.areas import Areas
from fishway.model.group import Group
from fishway.model.mapping_codes import is_habitat
from fishway.network.measures import rounded
from fishway.network.ranges import Relation
from fishway.table import Column, Index, Mask, Table, is_in, is_null, lookup, objects

# A part is for a crossing at a place, and is no use once the crossing has moved.
PART_KEY = ("aggregated_crossings_id", "blue_line_key", "downstream_route_measure")


def sum_names(cfg: Config) -> list[str]:
    """The order of the numbers in a part's `sums`."""
    return ["segments", *access_totals(cfg), *habitat_totals(cfg)]


def upstream_parts(
    group: Group,
    crossings: Table,
    above: Relation,
    streams: Table,
    streams_access: Table,
    streams_habitat: Table,
    waterbodies: Table,
) -> Table:
    """`above` relates the crossings to the segments upstream of them."""
    reachable = {"total": np.ones(len(streams), dtype=bool)}
    reachable |= {name: streams_access[f"barriers_{name}_dnstr"] == "" for name in group.cfg.access_models}
    counted = _counted_lengths(group, streams, reachable, streams_habitat)
    metres = above.lengths(streams.length_metre, list(counted.values()))
    areas = Areas(above, streams, waterbodies, len(crossings))
    areas.add_reachable(reachable)
    if not group.cfg.quirks.some_totals_are_unfilled:
        areas.add_rearing(group, streams_habitat)
    sums = {name: total / 1000 for name, total in zip(counted, metres, strict=True)} | areas.sums
    sums["segments"] = above.count().astype(float)
    matrix = np.column_stack([sums.get(name, np.zeros(len(crossings))) for name in sum_names(group.cfg)])
    shared = objects(json.dumps(each, sort_keys=True) if each else None for each in areas.shared)
    return as_parts(crossings, matrix).assign(shared_areas=shared)


def as_parts(crossings: Table, sums: Column) -> Table:
    return crossings.select(*PART_KEY).assign(sums=objects(row.tobytes() for row in sums.astype("<f8")))


def added_up(cfg: Config, parts: Table, ids: Column) -> Column:
    """A row of totals for each of these crossings. bcfishpass rounds the access totals before it uses them."""
    names = sum_names(cfg)
    row = lookup(parts.aggregated_crossings_id, ids)
    parts, row = parts.take(row >= 0), row[row >= 0]
    sums = sum_rows(
        np.frombuffer(b"".join(parts.sums.tolist()), "<f8").reshape(-1, len(names)), row, len(ids)
    )
    shared: dict[tuple[int, str], dict[str, float]] = defaultdict(dict)
    for part in np.flatnonzero(~is_null(parts.shared_areas)):
        for waterbody, areas in json.loads(parts.shared_areas[part]).items():
            shared[row[part], waterbody] |= areas
    for (crossing, _), areas in shared.items():
        sums[crossing, [names.index(name) for name in areas]] += list(areas.values())
    of_access = slice(1, 1 + len(access_totals(cfg)))
    sums[:, of_access] = rounded(sums[:, of_access].ravel(), 2).reshape(len(ids), of_access.stop - 1)
    return sums


def sum_rows(matrix: Column, into: Index, count: int) -> Column:
    return np.column_stack([np.bincount(into, column, count) for column in matrix.T]).astype(float)


def _counted_lengths(
    group: Group, streams: Table, reachable: dict[str, Mask], streams_habitat: Table
) -> dict[str, Mask]:
    """For each total in km, the segments that count towards it."""
    cfg, gradient = group.cfg, streams.gradient
    is_stream = habitat.channel(group, cfg.totals.stream_channel, streams)
    is_waterbody = ~is_null(streams.waterbody_type) & (
        (streams.waterbody_type != "R") | ~is_in(streams.edge_type, cfg.totals.single_line_edge_types)
    )
    kinds = {"network": reachable["total"], "stream": is_stream}
    for low, high in zip([0, *cfg.totals.slope_classes], cfg.totals.slope_classes, strict=False):
        in_class = (low / 100 <= gradient) & (gradient < high / 100)
        kinds[f"slopeclass{high:02}"] = in_class if low else in_class & is_stream
        if not low:
            kinds[f"slopeclass{high:02}_waterbodies"] = in_class & is_waterbody
    counted = {
        f"{prefix}_{kind}_km": reachable[prefix] & kinds[kind] for prefix in reachable for kind in kinds
    }

    stages = {"spawning": ["spawning"], "rearing": ["rearing"], "spawningrearing": ["spawning", "rearing"]}
    wanted = set(habitat_totals(cfg))
    for subject, species in (
        {code: [code] for code in cfg.habitat_species} | cfg.totals.species_groups
    ).items():
        for word, its_stages in stages.items():
            if (name := f"{subject}_{word}_km") in wanted:
                counted[name] = is_habitat(streams_habitat, its_stages, species)
    return counted
