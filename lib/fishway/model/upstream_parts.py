"""What one group adds to the totals above each crossing, its own and those that it drains through.

Working this out while the group's segments are at hand means that no total ever reads segments again.
"""

import json

import numpy as np

from fishway.config.bundle import Config
from fishway.config.total_names import access_totals, habitat_totals
from fishway.model import habitat
from fishway.model.access import accessible
from fishway.model.areas import Areas
from fishway.model.group import Group
from fishway.model.mapping_codes import is_habitat
from fishway.network.measures import rounded
from fishway.network.ranges import Relation
from fishway.table import Column, Index, Mask, Table, is_in, is_null, lookup, objects

# A part is for a crossing at a place, and is no use once the crossing has moved.
PART_KEY = ("aggregated_crossings_id", "blue_line_key", "downstream_route_measure")
# A part holds the sums of all that is above its crossing. Unless the bundle subtracts as bcfishpass does, there
# follow those that are open to it, behind none of the group's own barriers, and whether it is the group's own.
ALL, OPEN = "", "open "


def sum_names(cfg: Config) -> list[str]:
    """The order of the numbers in a part's `sums`."""
    return ["segments", *access_totals(cfg), *habitat_totals(cfg)]


def upstream_parts(
    group: Group,
    crossings: Table,
    above: dict[str, Relation],
    streams: Table,
    streams_access: Table,
    streams_habitat: Table,
    waterbodies: Table,
) -> Table:
    """`above` relates the crossings to ALL the segments upstream of them, and perhaps to the OPEN ones."""
    quirks = group.cfg.quirks
    reachable = {"total": np.ones(len(streams), dtype=bool)}
    reachable |= {name: streams_access[f"barriers_{name}_dnstr"] == "" for name in group.cfg.access_models}
    if not quirks.totals_count_unreachable_habitat:
        streams_habitat = _within_reach(group, streams_access, streams_habitat)
    counted = _counted_lengths(group, streams, reachable, streams_habitat)
    columns = []
    shared: list[dict[str, dict[str, float]]] = [{} for _ in range(len(crossings))]
    for extent, segments in above.items():
        metres = segments.lengths(streams.length_metre, list(counted.values()))
        areas = Areas(segments, streams, waterbodies, len(crossings))
        if quirks.waterbodies_count_twice:
            areas.add_by_set_of_models(reachable)
        else:
            areas.add_reachable(reachable)
        if not quirks.some_totals_are_unfilled:
            areas.add_rearing(group, streams_habitat)
        sums = {name: total / 1000 for name, total in zip(counted, metres, strict=True)} | areas.sums
        sums["segments"] = segments.count().astype(float)
        columns += [sums.get(name, np.zeros(len(crossings))) for name in sum_names(group.cfg)]
        for listed, found in zip(shared, areas.shared, strict=True):
            listed |= {extent + waterbody: its_areas for waterbody, its_areas in found.items()}
    if OPEN in above:
        columns.append(crossings.watershed_group_code == group.wsg)
    as_json = objects(json.dumps(each, sort_keys=True) if each else None for each in shared)
    return as_parts(crossings, np.column_stack(columns)).assign(shared_areas=as_json)


def as_parts(crossings: Table, sums: Column) -> Table:
    """A part for each crossing, from its row of the matrix `sums`."""
    return crossings.select(*PART_KEY).assign(sums=objects(row.tobytes() for row in sums.astype("<f8")))


def fit_the_bundle(cfg: Config, parts: Table) -> Mask:
    """A group that was last modelled with other rules may have left parts of other totals."""
    return np.fromiter(map(len, parts.sums.tolist()), np.int64, len(parts)) == 8 * _width(cfg)


def added_up(cfg: Config, parts: Table, ids: Column) -> Column:
    """A row of totals for each of these crossings."""
    row = lookup(parts.aggregated_crossings_id, ids)
    parts, row = parts.take(row >= 0), row[row >= 0]
    areas = {
        (row[part], *key): area
        for part in np.flatnonzero(~is_null(parts.shared_areas))
        for key, area in shared_areas(parts.shared_areas[part], ALL).items()
    }
    return finished(cfg, sum_rows(_matrix(cfg, parts)[:, : len(sum_names(cfg))], row, len(ids)), areas)


def open_sums(cfg: Config, parts: Table) -> tuple[Column, Mask]:
    """Each part's row of OPEN sums, and whether its crossing is in the group that gave it."""
    matrix = _matrix(cfg, parts)
    return matrix[:, len(sum_names(cfg)) : -1], matrix[:, -1] == 1


def shared_areas(as_json: str | None, extent: str) -> dict[tuple[str, str], float]:
    """Hectares by waterbody and total, of the waterbodies in a part that other groups may count too."""
    return {
        (waterbody, name): area
        for waterbody, areas in json.loads(as_json or "{}").items()
        if waterbody.startswith(OPEN) == (extent == OPEN)
        for name, area in areas.items()
    }


def finished(cfg: Config, sums: Column, areas: dict[tuple[int, str, str], float]) -> Column:
    """Add the shared waterbodies, given by row, waterbody and total, and round the access totals to 0.01."""
    column_of = {name: column for column, name in enumerate(sum_names(cfg))}
    for (row, _, name), area in areas.items():
        sums[row, column_of[name]] += area
    of_access = slice(1, 1 + len(access_totals(cfg)))
    sums[:, of_access] = rounded(sums[:, of_access].ravel(), 2).reshape(len(sums), of_access.stop - 1)
    return sums


def _width(cfg: Config) -> int:
    count = len(sum_names(cfg))
    return count if cfg.quirks.below_barriers_is_a_difference else 2 * count + 1


def _matrix(cfg: Config, parts: Table) -> Column:
    return np.frombuffer(b"".join(parts.sums.tolist()), "<f8").reshape(-1, _width(cfg))


def _within_reach(group: Group, streams_access: Table, streams_habitat: Table) -> Table:
    """Known habitat is recorded whatever the access, but a repair opens only what the species can get to."""
    codes = {}
    for column in group.cfg.habitat_columns:
        species = column.partition("_")[2]
        codes[column] = streams_habitat[column] * (
            accessible(streams_access, species) & group.has_species(species)
        )
    return Table(**codes)


def sum_rows(matrix: Column, into: Index, count: int) -> Column:
    """`count` rows, each the sum of the rows of `matrix` that `into` sends to it."""
    width = matrix.shape[1]
    cells = into[:, None] * width + np.arange(width)
    return np.bincount(cells.ravel(), matrix.ravel(), count * width).astype(float).reshape(count, width)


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
