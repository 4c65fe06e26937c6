"""A change report's content: the net change, its causes, and the crossings that moved in rank."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fishway.compare.changes.reasons import Reason
from fishway.compare.changes.stretches import MEASURES
from fishway.table import Column

DECIMALS = 3
BySpecies = dict[str, Column]  # for each species, km in each of MEASURES


@dataclass
class Place:
    watershed_group_code: str | None = None
    stream_name: str | None = None
    blue_line_key: int | None = None
    downstream_route_measure: float | None = None
    longitude: float | None = None
    latitude: float | None = None


@dataclass
class Cause:
    """`gained_km` and `lost_km` count a reach once, however many species and measures it changed for."""

    reason: Reason
    by_species: BySpecies = field(default_factory=dict)
    gained_km: float = 0.0
    lost_km: float = 0.0
    place: Place = field(default_factory=Place)  # its barrier's, or else that of its longest change
    point: tuple[float, float] | None = None  # the same, in the models' projection
    rows: list[str] = field(default_factory=list)  # the user's rows behind it, by file and line

    @property
    def km(self) -> float:
        return self.gained_km - self.lost_km

    @property
    def size_km(self) -> float:
        return self.gained_km + self.lost_km

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.reason.id,
            "what": self.reason.what,
            "km": rounded(self.km),
            "kind": self.reason.kind,
            "gained_km": rounded(self.gained_km),
            "lost_km": rounded(self.lost_km),
            **asdict(self.place),
            "rows": self.rows,
            "by_species": _named(self.by_species),
        }


class RankMove(NamedTuple):
    """A rank is None on a side where the crossing is no barrier, or has no habitat above it."""

    id: str
    rank_before: int | None
    rank_after: int | None
    gain_km_before: float | None
    gain_km_after: float | None
    place: Place


class ChangedReach(NamedTuple):
    reason: Reason
    watershed_group_code: str
    blue_line_key: int
    downstream_route_measure: float
    upstream_route_measure: float
    stream_name: str | None
    species: str  # joined with `;`
    gained: str  # of MEASURES, joined with `;`
    lost: str
    geometry: Any


@dataclass
class Changes:
    """Lengths are km. For each species and measure, `causes` and `unexplained` add up to `net`."""

    model: str
    reference: str
    groups: list[str]
    species: dict[str, str]  # code: name
    before: BySpecies
    after: BySpecies
    causes: list[Cause]  # the largest first
    unexplained: Cause
    srid: int
    rank_moves: list[RankMove] | None = None  # the largest first; None where ranks cannot be had
    notes: list[str] = field(default_factory=list)
    stale_groups: list[str] = field(default_factory=list)
    # Only if a map was asked for.
    reaches: list[ChangedReach] = field(default_factory=list)
    streams: list[Any] = field(default_factory=list)

    @property
    def net(self) -> BySpecies:
        return {code: self.after[code] - self.before[code] for code in self.species}

    @property
    def is_all_explained(self) -> bool:
        return not rounded(self.unexplained.size_km) and not _named(self.unexplained.by_species)

    def as_json(self) -> dict[str, Any]:
        """As docs/changes.md describes it."""
        return {
            "model": self.model,
            "reference": self.reference,
            "groups": self.groups,
            "net": _named(self.net, with_zeros=True),
            "before": _named(self.before, with_zeros=True),
            "after": _named(self.after, with_zeros=True),
            "causes": [cause.as_json() for cause in self.causes],
            "unexplained_km": rounded(self.unexplained.size_km),
            "unexplained": _named(self.unexplained.by_species),
            "rank_moves": [
                dict(zip(move._fields[:-1], move, strict=False)) | asdict(move.place)
                for move in self.rank_moves or ()
            ],
            "notes": self.notes,
            "stale_groups": self.stale_groups,
        }


def rounded(km: float) -> float:
    """To the metre, and never -0."""
    return round(float(km), DECIMALS) + 0.0


def _named(by_species: BySpecies, *, with_zeros: bool = False) -> dict[str, dict[str, float]]:
    return {
        code: {f"{measure}_km": rounded(km) for measure, km in zip(MEASURES, lengths, strict=True)}
        for code, lengths in by_species.items()
        if with_zeros or np.round(lengths, DECIMALS).any()
    }
