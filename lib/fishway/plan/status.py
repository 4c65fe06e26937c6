"""Connectivity status, as the Canadian Wildlife Federation defines it."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.plan import reaches
from fishway.plan.area import Area
from fishway.plan.targets import STAGES, subjects
from fishway.table import Mask, Table, is_in

if TYPE_CHECKING:
    import pandas as pd


class Status(NamedTuple):
    """Weighted km. The total belongs beside the status, since losing habitat behind a barrier raises that."""

    connected_km: float
    total_km: float

    @property
    def pct(self) -> float | None:
        """None where there is no habitat."""
        return 100 * self.connected_km / self.total_km if self.total_km else None

    def needed_km(self, goal_pct: float | None) -> float | None:
        """What must still be connected to reach a goal."""
        return None if goal_pct is None else max(self.total_km * goal_pct / 100 - self.connected_km, 0)


def is_connected(rows: Table, fixed: Collection[str] = ()) -> Mask:
    """The reaches with no barrier below, once the `fixed` are gone. One that passes some fish is still a barrier."""
    tree, ids, fragment = reaches.barrier_tree(rows)
    return tree.reachable(is_in(ids, fixed).astype(float))[fragment] > 0


def status_of(cfg: Config, rows: Table, connected: Mask, species: Sequence[str], stage: str) -> Status:
    km = reaches.weighted_km(cfg, rows, list(species), stage)
    return Status(float(km @ connected), float(km.sum()))


def connectivity_status(
    conn: db.Connection, area: Area, fixed: Collection[str] = (), goal_pct: float | None = None
) -> "pd.DataFrame":
    """A row for each species (and `all`, for several) and stage that has habitat in the area.

    Args:
        fixed: The model's ids of barriers to take as repaired.
        goal_pct: From 0 to 100, to fill in `needed_km`.

    The columns are species, stage, connected_km, total_km, status_pct, goal_pct and needed_km. Km are weighted.
    """
    return status_table(area, reaches.read_reaches(conn, area), fixed, goal_pct)


def status_table(area: Area, rows: Table, fixed: Collection[str], goal_pct: float | None) -> "pd.DataFrame":
    """`connectivity_status`, from the area's reaches."""
    import pandas as pd

    connected, found = is_connected(rows, [*fixed, *area.natural_barriers]), []
    for subject, codes in subjects(area.species).items():
        for stage in STAGES:
            status = status_of(area.cfg, rows, connected, codes, stage)
            if status.total_km:
                found.append((subject, stage, *status, status.pct, goal_pct, status.needed_km(goal_pct)))
    figures = ["connected_km", "total_km", "status_pct", "goal_pct", "needed_km"]
    return pd.DataFrame(found, columns=["species", "stage", *figures]).astype(
        dict.fromkeys(figures, np.float64)
    )
