"""Write a whole basin, one group at a time."""

import tempfile
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from tqdm import tqdm

from fishway.errors import UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.synthetic.atlas import atlas_rows
from fishway.synthetic.basin_folder import Folder
from fishway.synthetic.sites import ROAD_CODES, Sites
from fishway.synthetic.skeleton import Skeleton, build_skeleton, cut_groups
from fishway.synthetic.stream_lines import Outlet, build_streams

FEATURES_MAX = 10_000_000
GROUP_FEATURES = range(50, 1_000_001)  # on average
_GROUP_CODES = ["SY" + "".join(pair) for pair in product(ascii_uppercase, repeat=2)]
_FEATURES_PER_SIDE_CHANNEL = 200
_UNFILLED_FIX_FILES = (
    "user_barriers_definite_control",
    "pscis_modelledcrossings_streams_xref",
    "user_crossings_misc",
    "cabd_additions",
    "cabd_blkey_xref",
    "cabd_exclusions",
    "cabd_passability_status_updates",
)


@dataclass(frozen=True)
class Basin:
    folder: Path
    groups: list[str]  # the mouth first; each comes after the one it drains into
    drains_into: dict[str, str]
    dam_group: str  # has a dam on the main stem
    headwater: str  # the furthest group from the mouth; it drains through that dam


def write_basin(folder: Path | str, *, features: int = 2000, groups: int = 4, seed: int = 1) -> Basin:
    """Write a synthetic basin's source tables into `folder`, which must be empty or new.

    Args:
        features: Stream features in all, about 430 m long on average.
        groups: Watershed groups to divide them into.
        seed: The same seed and sizes always give the same files.

    Returns:
        The folder, and how the basin's groups lie.
    """
    folder = Path(folder)
    _check(folder, features, groups, seed)
    rng = np.random.default_rng(seed)
    side_channels = -(-features // _FEATURES_PER_SIDE_CHANNEL)
    skeleton = build_skeleton(features - side_channels, rng)
    members = dict(zip(_GROUP_CODES, cut_groups(skeleton, groups, rng), strict=False))
    basin = _describe(folder, skeleton, members)
    folder.mkdir(parents=True, exist_ok=True)
    # An interrupted run must not leave files that look like a smaller basin.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        with Folder(Path(draft)) as files:
            _write_groups(files, basin, skeleton, members, side_channels, rng)
        for path in Path(draft).iterdir():
            path.rename(folder / path.name)
    return basin


def _check(folder: Path, features: int, groups: int, seed: int) -> None:
    if not 1 <= groups <= len(_GROUP_CODES):
        raise UsageError(f"A basin has from 1 to {len(_GROUP_CODES)} groups, not {groups}.")
    if features > FEATURES_MAX or features // groups not in GROUP_FEATURES:
        raise UsageError(
            f"Cannot make {features:,} features in {groups} groups. A basin has at most {FEATURES_MAX:,}, "
            f"and from {GROUP_FEATURES[0]} to {GROUP_FEATURES[-1]:,} for each group."
        )
    if seed < 0:
        raise UsageError(f"The seed must be 0 or more, not {seed}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one; nothing was written.")


def _describe(folder: Path, skeleton: Skeleton, members: dict[str, np.ndarray]) -> Basin:
    codes = list(members)
    group_of = np.empty(len(skeleton.below), np.int16)
    for number, features in enumerate(members.values()):
        group_of[features] = number
    drains_into = {code: codes[group_of[skeleton.below[members[code][0]]]] for code in codes[1:]}
    depth = {codes[0]: 0}
    for code, below in drains_into.items():
        depth[code] = depth[below] + 1
    return Basin(folder, codes, drains_into, dam_group=codes[0], headwater=max(codes, key=depth.__getitem__))


def _main_dam(basin: Basin, skeleton: Skeleton, members: dict[str, np.ndarray]) -> int:
    """Half way up the part of the main stem in the dam's group that the headwater drains through."""
    features = members[basin.dam_group]
    on_the_way = (skeleton.line[features] == 0) & (skeleton.end[features] > members[basin.headwater][0])
    return int(on_the_way.sum()) // 2


def _write_groups(
    files: Folder,
    basin: Basin,
    skeleton: Skeleton,
    members: dict[str, np.ndarray],
    side_channels: int,
    rng: np.random.Generator,
) -> None:
    outlets = {basin.groups[0]: Outlet()}
    bounds = np.cumsum([0, *map(len, members.values())])
    side_bounds = -(-bounds * side_channels // bounds[-1])
    bounds += side_bounds
    for number, group in enumerate(tqdm(basin.groups, "Generating", unit="group", delay=2, disable=None)):
        streams = build_streams(skeleton, members[group], outlets.pop(group), rng)
        for above, below in basin.drains_into.items():
            if below == group:
                outlets[above] = streams.outlet_at(skeleton.below[members[above][0]])
        sites = Sites(streams, group, bounds[number], bounds[number + 1], rng)
        for table, rows in chain(
            atlas_rows(skeleton, streams, group, side_bounds[number + 1] - side_bounds[number], rng),
            sites.tables(_main_dam(basin, skeleton, members) if group == basin.dam_group else None),
        ):
            files.add(table, rows)
    # Every tenth group is modelled by discharge, starting with the first that no other role has claimed.
    by_discharge = [group for group in basin.groups[1:] if group != basin.headwater][::10]
    methods = ["mad" if group in by_discharge else "cw" for group in basin.groups]
    files.add("parameters_habitat_method", {"watershed_group_code": basin.groups, "model": methods})
    for table, rows in ROAD_CODES.items():
        files.add(table, rows)
    for table in _UNFILLED_FIX_FILES:
        files.add(table, {column: [] for column in SOURCE_TABLES[table].columns})
