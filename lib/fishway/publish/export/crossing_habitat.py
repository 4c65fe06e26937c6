"""The habitat above an export's crossings, and their order, as the planning commands give them."""

import csv
import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fishway.pipeline.inputs.modelled import groups_draining_through, modelled_groups
from fishway.plan import ranking, reaches
from fishway.plan.area import empty_area
from fishway.plan.gains import Measure, read_gains
from fishway.plan.site_list import in_visiting_order
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.targets import STAGES
from fishway.publish.export.map_files import Record
from fishway.publish.export.selection import Snapshot
from fishway.table import Column, Table, first_like, is_in

COLUMNS = (
    "aggregated_crossings_id",
    "watershed_group_code",
    "species_code",
    "stage",
    "gain_km",
    "upstream_km",
)
_DECIMALS = 4  # the page adds these up, and shows two

Lengths = dict[str, list[float | None]]  # km, by subject


class CrossingHabitat:
    """For each subject of the map: a species, or a group of them. It reads what is stored, stale or not."""

    def __init__(self, snapshot: Snapshot) -> None:
        conn, cfg = snapshot.conn, snapshot.cfg
        self.snapshot, self.area = snapshot, replace(empty_area(conn, cfg, None), wsgs=snapshot.groups)
        self.counted = replace(self.area, wsgs=self._counted_groups())
        self.members = {x: tuple(cfg.mapping_subjects[x][1]) for x in snapshot.mapped_species}
        self._plain = [Measure(codes, stage) for codes in self.members.values() for stage in STAGES]
        weighted = [Measure(codes, "either", weighted=True) for codes in self.members.values()]
        self.gains = read_gains(conn, self.counted, self._plain + weighted, open_crossings=True)
        self.candidates = ranking.candidates(conn, self.area, self.gains)

        on_side_channels = {id_ for (id_,) in conn.execute(snapshot.query("map_side_channels"))}
        hold_nothing_back = on_side_channels - set(self.area.start_points.barriers.id)
        ids = self.gains.ids[~is_in(self.gains.ids, hold_nothing_back)]
        # Subject, then gain or upstream, then stage, then crossing.
        km = np.array([self.gains.km(measure, ids) for measure in self._plain])
        self._km = km.reshape(len(self.members), len(STAGES), 2, len(ids)).swapaxes(1, 2)
        for index, codes in enumerate(self.members.values()):
            if not any(cfg.species[code].rearing for code in codes):
                self._km[index, :, 1:] = np.nan
        has_habitat = (self._km > 0).any(axis=(0, 1, 2))
        self._row_of = dict(zip(ids[has_habitat].tolist(), np.flatnonzero(has_habitat).tolist(), strict=True))

    def _counted_groups(self) -> list[str]:
        """The map also shows the barriers below the export, so every group above those counts."""
        conn, schema, groups = self.snapshot.conn, self.snapshot.cfg.schema, self.snapshot.groups
        below = [wsg for (wsg,) in conn.execute(self.snapshot.query("map_barrier_groups"))]
        lower = sorted({*groups, *below})
        wanted = {*lower, *groups_draining_through(conn, schema, lower), *self.area.start_points.wsgs}
        return sorted(wanted.intersection(modelled_groups(conn, schema), self.area.run.methods))

    def km_by_subject(self, crossing: str) -> Lengths:
        """For each subject with habitat above: the km of each stage up to the next barriers, and then in all.

        They are None for rearing, and so for either stage, where the bundle has no rearing rules.
        """
        row = self._row_of.get(crossing)
        return {} if row is None else self._by_subject(self._km[..., row])

    def _by_subject(self, km: Column) -> Lengths:
        km = km.reshape(len(self.members), -1)
        rows = zip(
            self.members, km.round(_DECIMALS).tolist(), np.count_nonzero(km > 0, axis=1).tolist(), strict=True
        )
        return {
            x: [None if math.isnan(each) else each for each in row] for x, row, has_any in rows if has_any
        }

    @cached_property
    def fragments(self) -> dict[str, dict[tuple[str, ...], Column]]:
        """The km of each subject and stage: by the nearest barrier below it, and then by the others below it."""
        found: dict[str, dict[tuple[str, ...], Column]] = defaultdict(dict)
        for wsg in filter(self.counted.may_have_habitat, self.counted.wsgs):
            rows = reaches.read_reaches(self.snapshot.conn, replace(self.counted, wsgs=[wsg]))
            lists = rows[BARRIERS_BELOW]
            first = first_like(lists.tolist(), len(rows))
            lengths = (reaches.habitat_km(rows, list(each.species), each.stage) for each in self._plain)
            sums = np.column_stack([np.bincount(first, km, len(rows)) for km in lengths])
            for row in np.flatnonzero(sums.any(axis=1) & lists.astype(bool)):
                nearest, *others = lists[row].split(";")
                found[nearest][tuple(others)] = sums[row] + found[nearest].get(tuple(others), 0)
        return found

    def fragments_off_the_way(self, crossing: str, below: list[str]) -> list[Record]:
        """A barrier's gain in parts, if any of it lies above other barriers than those `below` it.

        The Atlas is not quite a tree: a side channel can lie above some of a river's barriers and not others.
        """
        fragments = self.fragments.get(crossing, {})
        if set(fragments) <= {tuple(below)}:
            return []
        return [{"below": ids, "km": self._by_subject(fragments[ids])} for ids in sorted(fragments)]

    def ranking(self, subject: str) -> Table:
        """The export's barriers, best first, for the subject's spawning or rearing."""
        measures = ranking.rank_measures(self.members[subject], "either")
        return ranking.rank_candidates(self.candidates, self.gains, *measures)

    def sites(self, subject: str) -> Table:
        """The export's unvisited crossings, in order of the subject's habitat that a visit could settle."""
        measure = Measure(self.members[subject], "either")
        return in_visiting_order(self.snapshot.conn, self.counted, self.candidates, self.gains, measure)

    def write_table(self, path: Path) -> int:
        """A CSV row for each barrier, subject and stage with habitat above. Returns the count of rows."""
        count = 0
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(COLUMNS)
            for id_, wsg in zip(self.candidates.id, self.candidates.watershed_group_code, strict=True):
                for x, km in sorted(self.km_by_subject(id_).items()):
                    for stage, gain, upstream in zip(STAGES, km, km[len(STAGES) :], strict=False):
                        if upstream:
                            writer.writerow([id_, wsg, x, stage, gain, upstream])
                            count += 1
        return count
