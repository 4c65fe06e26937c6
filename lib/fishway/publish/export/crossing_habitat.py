"""The habitat above an export's crossings, and their ranking, as the planning commands give them."""

import csv
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fishway.pipeline.inputs.modelled import groups_draining_through, modelled_groups
from fishway.plan import ranking
from fishway.plan.area import empty_area
from fishway.plan.gains import Measure, read_gains
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import STAGES
from fishway.publish.export.selection import Snapshot
from fishway.table import Table, is_in
from fishway.table_io import read_table

COLUMNS = (
    "aggregated_crossings_id",
    "watershed_group_code",
    "species_code",
    "stage",
    "gain_km",
    "upstream_km",
)


class CrossingHabitat:
    """For each subject of the map: a species, or a group of them. It reads what is stored, stale or not."""

    def __init__(self, snapshot: Snapshot) -> None:
        conn, cfg = snapshot.conn, snapshot.cfg
        self.snapshot, self.area = snapshot, replace(empty_area(conn, cfg, None), wsgs=snapshot.groups)
        self.members = {x: tuple(cfg.mapping_subjects[x][1]) for x in snapshot.mapped_species}
        plain = [Measure(codes, stage) for codes in self.members.values() for stage in STAGES]
        weighted = [Measure(codes, "either", weighted=True) for codes in self.members.values()]
        self.gains = read_gains(
            conn, replace(self.area, wsgs=self._counted_groups()), plain + weighted, open_crossings=True
        )
        self.candidates = ranking.candidates(conn, self.area, self.gains)

        on_side_channels = {id_ for (id_,) in conn.execute(snapshot.query("map_side_channels"))}
        ids = self.gains.ids[
            ~is_in(self.gains.ids, on_side_channels - set(self.area.start_points.barriers.id))
        ]
        self._row_of = {id_: row for row, id_ in enumerate(ids.tolist())}
        # Subject, then gain or upstream, then stage, then crossing.
        km = np.array([self.gains.km(measure, ids) for measure in plain])
        self._km = km.reshape(len(self.members), len(STAGES), 2, len(ids)).swapaxes(1, 2)
        for index, codes in enumerate(self.members.values()):
            if not any(cfg.species[code].rearing for code in codes):
                self._km[index, :, 1:] = np.nan

    def _counted_groups(self) -> list[str]:
        """The map also shows the barriers below the export, so every group above those counts."""
        conn, schema, groups = self.snapshot.conn, self.snapshot.cfg.schema, self.snapshot.groups
        below = [wsg for (wsg,) in conn.execute(self.snapshot.query("map_barrier_groups"))]
        lower = sorted({*groups, *below})
        wanted = {*lower, *groups_draining_through(conn, schema, lower), *self.area.start_points.wsgs}
        return sorted(wanted.intersection(modelled_groups(conn, schema), self.area.run.methods))

    def km_by_subject(self, crossing: str) -> dict[str, list[float]]:
        """For each subject with habitat above: the km of each stage up to the next barriers, and then in all.

        They are NaN for rearing, and so for either stage, where the bundle has no rearing rules.
        """
        if (row := self._row_of.get(crossing)) is None:
            return {}
        lengths = self._km[..., row].reshape(len(self.members), -1).tolist()
        return {x: km for x, km in zip(self.members, lengths, strict=True) if any(each > 0 for each in km)}

    @cached_property
    def behind_side_channels(self) -> dict[str, list[str]]:
        """The barriers below each crossing that start points put behind another, nearest first."""
        conn, start_points = self.snapshot.conn, self.area.start_points
        stored = read_table(conn, self.snapshot.query("map_crossing_places"), [start_points.wsgs])
        lists = start_points.listed(conn, self.area.run, stored)[BARRIERS_BELOW]
        changed = lists != stored[BARRIERS_BELOW]
        return {id_: text.split(";") for id_, text in zip(stored.id[changed], lists[changed], strict=True)}

    def ranking(self, subject: str) -> Table:
        """The export's barriers, best first, for the subject's spawning or rearing."""
        measures = ranking.rank_measures(self.members[subject], "either")
        return ranking.rank_candidates(self.candidates, self.gains, *measures)

    def write_table(self, path: Path) -> int:
        """A CSV row for each barrier, subject and stage with habitat above. Returns the count of rows."""
        count = 0
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(COLUMNS)
            for id_, wsg in zip(self.candidates.id, self.candidates.watershed_group_code, strict=True):
                for x, km in sorted(self.km_by_subject(id_).items()):
                    for stage, gain, upstream in zip(STAGES, km, km[len(STAGES) :], strict=False):
                        if upstream > 0:
                            writer.writerow([id_, wsg, x, stage, round(gain, 4), round(upstream, 4)])
                            count += 1
        return count
