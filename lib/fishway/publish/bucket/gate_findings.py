"""The gate's test: what a candidate release has lost, and which km have moved, beside the one that is served."""

import csv
import io
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fishway import keys, settings
from fishway.errors import FishwayError, UsageError
from fishway.publish.documents import Artifact, Manifest, Reader

SUMMARY = "summary.csv"
GAINS = "crossing_gains.csv"  # it has rows only for barriers, so repairs are meant to shrink it
MAX_SHRINK_PCT = 10.0
FAULTS_SHOWN = 6
# Repairs are meant to add to it, so only a loss of it counts.
BARRIER_FREE = "barrier-free habitat"


@dataclass(frozen=True)
class Limits:
    """A move must be over both `pct` and `km` to count."""

    pct: float = 5.0
    km: float = 5.0
    shrink_pct: float = MAX_SHRINK_PCT

    def __str__(self) -> str:
        return f"more than both {self.pct:g}% and {self.km:g} km"


class Contents(NamedTuple):
    """A release, and where its files are: in the bucket, or in an export's folder."""

    release: str
    manifest: Manifest
    files: Reader | Path


class Move(NamedTuple):
    wsg: str
    species: str
    habitat_type: str
    before_km: float
    after_km: float

    @property
    def km(self) -> float:
        return round(self.after_km - self.before_km, 3)

    def exceeds(self, limits: Limits) -> bool:
        km = -self.km if self.habitat_type == BARRIER_FREE else abs(self.km)
        return km > limits.km and 100 * km > limits.pct * self.before_km

    def __str__(self) -> str:
        share = f" ({100 * self.km / self.before_km:+.0f}%)" if self.before_km else ""
        lengths = f"from {self.before_km:,.1f} to {self.after_km:,.1f} km{share}"
        return f"{self.wsg} {self.species} {self.habitat_type} went {lengths}"


@dataclass(frozen=True)
class Findings:
    served_release: str
    served: Contents | None  # None if it cannot be read
    candidate: Contents
    dropped: Sequence[str] = ()  # the groups that it was asked to lose
    lost: Sequence[str] = ()
    shrunken: Sequence[str] = ()
    moved: Sequence[Move] = ()  # those over the limits, the largest first
    changed_groups: Sequence[str] = ()  # those over the limits first, and then by their km

    @property
    def faults(self) -> list[str]:
        return [*self.lost, *map(str, self.moved), *self.shrunken]


def read_limits() -> Limits:
    """The limits that the settings GATE_LIMIT_PCT and GATE_LIMIT_KM give."""
    return Limits(
        _limit("GATE_LIMIT_PCT", settings.get("GATE_LIMIT_PCT"), "%", Limits.pct),
        _limit("GATE_LIMIT_KM", settings.get("GATE_LIMIT_KM"), "km", Limits.km),
    )


def hold_against(served: Contents, candidate: Contents, limits: Limits, dropped: Collection[str]) -> Findings:
    """Hold a candidate against the served release. It may lack the `dropped` groups, and may have new ones."""
    then, now = served.manifest, candidate.manifest
    lost_groups = [wsg for wsg in then.groups if wsg not in [*now.groups, *dropped]]
    lost = [f"{name} is lost" for name in _data_files(then) if name not in now.artifacts]
    lost += [f"group {wsg} is lost" for wsg in lost_groups]
    before, after = _km(served), _km(candidate)
    moves = [
        Move(*key, before.get(key, 0.0), after.get(key, 0.0))
        for key in sorted(before.keys() | after.keys())
        if key[0] in then.groups and key[0] in now.groups and SUMMARY in then.artifacts
    ]
    moves = sorted((move for move in moves if move.km), key=lambda move: -abs(move.km))
    excessive = [move for move in moves if move.exceeds(limits)]
    changed = list(dict.fromkeys([*lost_groups, *(move.wsg for move in [*excessive, *moves])]))
    shrunken = [] if dropped else _shrunken(then, now, limits.shrink_pct)
    return Findings(served.release, served, candidate, sorted(dropped), lost, shrunken, excessive, changed)


def some_faults(faults: Sequence[object], separator: str) -> str:
    more = [f"and {len(faults) - FAULTS_SHOWN:,} more"] if len(faults) > FAULTS_SHOWN else []
    return separator.join([*map(str, faults[:FAULTS_SHOWN]), *more])


def _limit(name: str, text: str | None, unit: str, default: float) -> float:
    try:
        limit = default if text is None else float(text.lower().removesuffix(unit))
    except ValueError:
        limit = math.nan
    if not 0 <= limit < math.inf:
        raise UsageError(f'{name} must be a number from 0 up, such as 2.5, and not "{text}".')
    return limit


def _km(contents: Contents) -> dict[tuple[str, str, str], float]:
    """The km that a release carries, by group, species and habitat type."""
    if SUMMARY not in contents.manifest.artifacts:
        return {}
    key, files = keys.in_release(contents.release, SUMMARY), contents.files
    body = (files / SUMMARY).read_bytes() if isinstance(files, Path) else b"".join(files.chunks(key))
    if fault := contents.manifest.artifacts[SUMMARY].fault([body]):
        raise FishwayError(f"{key} is damaged: {fault}.")
    found: dict[tuple[str, str, str], float] = {}
    for row in csv.DictReader(io.StringIO(body.decode())):
        km = {kind: float(row[f"{kind}_km"]) for kind in ("accessible", "spawning", "rearing")}
        km[BARRIER_FREE] = float(row["spawningrearing_km"]) - float(row["spawningrearing_above_barriers_km"])
        found |= {(row["watershed_group_code"], row["species_code"], kind): km[kind] for kind in km}
    return found


def _data_files(manifest: Manifest) -> dict[str, Artifact]:
    """The JSON files are cut from the same data, in pieces that come and go with it."""
    return {name: artifact for name, artifact in manifest.artifacts.items() if not name.endswith(".json")}


def _shrunken(earlier: Manifest, later: Manifest, max_pct: float) -> list[str]:
    # Another version of Fishway may pack the same features into fewer bytes and tiles.
    versions = {manifest.bundle and manifest.bundle.model_version for manifest in (earlier, later)}
    is_packed_alike = len(versions) == 1
    found = []
    for name, then in _data_files(earlier).items():
        if name == GAINS:
            continue
        now = later.artifacts.get(name, then)
        sizes = [("rows", then.rows, now.rows)] if is_packed_alike or not name.endswith(".pmtiles") else []
        sizes += [("bytes", then.size_bytes, now.size_bytes)] if is_packed_alike else []
        for unit, before, after in sizes:
            if before and after is not None and 100 * (before - after) > max_pct * before:
                found.append(f"{name} went from {before:,} to {after:,} {unit}")
                break
    return found
