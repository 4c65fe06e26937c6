"""Which natural barriers stand for an access model, and why the others do not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fishway.config.rules import AccessModel
from fishway.model.evidence import of_species
from fishway.model.group import Group
from fishway.model.natural import FALLS, GRADIENT, USER_DEFINITE
from fishway.network.codes import Positions, positions
from fishway.network.ranges import Relation
from fishway.network.relations import upstream
from fishway.table import (
    Column,
    Index,
    Mask,
    Table,
    coalesce,
    first_like,
    is_in,
    marked,
    matching_pairs,
    sort_order,
)

CONTROL_M = 1
_KEYS_SHOWN = 5


@dataclass
class Verdict:
    blocks: Mask
    reasons: dict[int, dict[str, Any]]  # for the rows that would have blocked

    def lift(self, rows: Mask, reason: str) -> Index:
        """Record that these rows do not block, and why. Returns those that did until now."""
        lifted = np.flatnonzero(rows & self.blocks)
        self.blocks[lifted] = False
        self.reasons |= {row: {"reason": reason} for row in lifted.tolist()}
        return lifted


class Lifting:
    def __init__(
        self, group: Group, barriers: Table, controls: Table, observations: Table, habitat: Table
    ) -> None:
        self.group, self.barriers, self.observations, self.habitat = group, barriers, observations, habitat
        self.at_barriers, self.at_observations, self.at_habitat = positions(barriers, observations, habitat)
        self.is_definite = barriers.barrier_source == USER_DEFINITE
        self.same_id = first_like(barriers.source_id.tolist(), len(barriers))

        row, control = matching_pairs(barriers.blue_line_key, controls.blue_line_key)
        apart = barriers.downstream_route_measure[row] - controls.downstream_route_measure[control]
        row, says = row[np.abs(apart) < CONTROL_M], controls.says[control[np.abs(apart) < CONTROL_M]]
        says_passable, says_barrier, says_nothing = (
            marked(len(barriers), row[says == word]) for word in ("PASSABLE", "BARRIER", "UNKNOWN")
        )
        self.is_controlled = says_passable | says_barrier
        self.is_cleared = says_passable & ~says_barrier & ~says_nothing & ~self.is_definite
        if group.cfg.quirks.control_rows_keep_falls:
            self.is_cleared &= barriers.barrier_source != FALLS

    def verdict(self, name: str) -> Verdict:
        """Which barriers stand for the access model `name`."""
        barriers, model = self.barriers, self.group.cfg.access_models[name]
        too_gentle = (barriers.barrier_source == GRADIENT) & (
            barriers.gradient_class < model.gradient_limit_pct
        )
        if model.gradient_limit_pct in self.group.cfg.gradient.classes:
            too_gentle |= barriers.within_class == 1
        verdict = Verdict((barriers.passability == "BARRIER") & ~too_gentle, {})
        verdict.lift(self.is_cleared, "control")
        verdict.lift(~is_in(barriers.barrier_source, self.group.cfg.sources_that("closes")), "source_ignored")
        verdict.lift(~self._exists(name, model), "absent" if self.group.is_run else "group_not_run")
        candidates = verdict.blocks & ~self.is_definite
        self._lift_by_observations(verdict, candidates, model)
        if rule := model.known_habitat:
            rows = of_species(self.habitat.assign(row=np.arange(len(self.habitat))), rule.species).row
            above = self._above(candidates, self.at_habitat[rows], rule.tolerance_m)
            verdict.lift(candidates & (self._pooled(above.count()) > 0), "known_habitat")
        return verdict

    def _exists(self, name: str, model: AccessModel) -> Mask:
        if model.barriers_only_in_groups is not None:
            natural = definite = self.group.wsg in model.barriers_only_in_groups
        else:
            natural = self.group.has_model(name)
            definite = natural or not model.user_barriers_need_presence
        return np.where(self.is_definite, definite, natural) & self.group.is_run

    def _lift_by_observations(self, verdict: Verdict, candidates: Mask, model: AccessModel) -> None:
        if not (rule := model.observations):
            return
        fish = of_species(self.observations.assign(row=np.arange(len(self.observations))), rule.species)
        if rule.after:
            fish = fish.take(coalesce(fish.observation_date, "") > rule.after.isoformat())
        liftable = candidates & ~(self.is_controlled & rule.control_applies)
        above = self._above(liftable, self.at_observations[fish.row], rule.tolerance_m)
        counts = self._pooled(above.count())
        lifted = verdict.lift(candidates & (counts >= rule.count), "observations")
        barrier, seen = above.of(marked(len(counts), lifted)).ordered_pairs(sort_order(fish.observation_key))
        for row, start in zip(lifted.tolist(), np.searchsorted(barrier, lifted).tolist(), strict=True):
            shown = seen[start : start + _KEYS_SHOWN][barrier[start : start + _KEYS_SHOWN] == row]
            verdict.reasons[row] |= {"count": int(counts[row]), "keys": fish.observation_key[shown].tolist()}

    def _above(self, barriers: Mask, evidence: Positions, tolerance: float) -> Relation:
        return upstream(self.at_barriers, evidence, tolerance).of(barriers)

    def _pooled(self, counts: Index) -> Column:
        if not self.group.cfg.quirks.barriers_sharing_an_id_are_lifted_together:
            return counts
        return np.bincount(self.same_id, counts, len(counts))[self.same_id]
