"""How well connected some reaches are, and those figures before and after a change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from fishway.files.terminal import as_text, stale_notice
from fishway.frame import Frame
from fishway.model.access import accessible
from fishway.plan import reaches
from fishway.plan.facts import Facts
from fishway.plan.status import is_connected, status_of
from fishway.plan.targets import STAGE_LABELS, STAGES, subjects
from fishway.plan.tree import dci_diadromous, dci_potamodromous
from fishway.table import Index, Table, first_like, is_in

Figures = dict[str, float | None]

# On the Atlas, a code that starts with this is of a coast, and its second label is the river.
_COAST = "9"


@dataclass(frozen=True)
class Outcome:
    """For each species, and for `all` together, each figure. A share of nothing is None."""

    wsgs: list[str]
    before: dict[str, Figures]
    after: dict[str, Figures]
    stale: list[str] = field(default_factory=list)  # groups that it rests on, stale or not modelled
    repairs: list[SimpleNamespace] = field(default_factory=list)  # id, cost (NaN: none) and cost_source
    unit: str = "km"

    @property
    def cost(self) -> float:
        """Of the repairs that have one."""
        return float(np.nansum([repair.cost for repair in self.repairs]))

    def as_dict(self) -> dict[str, Any]:
        species = {
            subject: {name: _compared(figure, self.after[subject][name]) for name, figure in figures.items()}
            for subject, figures in self.before.items()
        }
        result: dict[str, Any] = {"wsgs": self.wsgs, "species": species}
        if self.repairs:
            fixes = [vars(each) | ({"cost": None} if math.isnan(each.cost) else {}) for each in self.repairs]
            result["cost"] = {"total": self.cost, "fixes": fixes}
        if self.unit != "km":
            result["weight_by"] = self.unit
        if self.stale:
            result["stale_groups"] = self.stale
        return result

    def __str__(self) -> str:
        head = f"{stale_notice(self.stale)}Watershed groups: {', '.join(self.wsgs)}"
        return "\n\n".join([head, self._figures_as_text(), *self._note(), *self._costs_as_text()])

    def _figures_as_text(self) -> str:
        rows = []
        for subject, figures in self.as_dict()["species"].items():
            labels = {}
            for stage, label in STAGE_LABELS.items():
                if any(figures[f"{stage}_total_km"].values()):
                    labels[f"{stage}_connected_km"] = f"connected {label} {self.unit}"
                    labels[f"{stage}_total_km"] = f"total {label} {self.unit}"
                    labels[f"{stage}_status_pct"] = f"{label} status %"
            for kind in ("diadromous", "potamodromous"):
                if figures[f"dci_{kind}"]["before"] is not None:
                    labels[f"dci_{kind}"] = f"DCI, {kind}"
            rows += [(subject, label, *figures[name].values()) for name, label in labels.items()]
        if not rows:
            return "None of these species has habitat or accessible stream here."
        if self.after == self.before:
            return as_text(["species", "measure", "now"], [row[:3] for row in rows])
        return as_text(["species", "measure", "before", "after", "change"], rows)

    def _note(self) -> list[str]:
        """Says why a status is not the share that its two figures give, if any is not."""
        for figures in (*self.before.values(), *self.after.values()):
            for stage in STAGES:
                connected, total, pct = (
                    figures[f"{stage}_{name}"] or 0 for name in ("connected_km", "total_km", "status_pct")
                )
                if total and abs(100 * connected / total - pct) > 0.005:
                    return ["Status counts some rearing extra, and a partly passable barrier as a full one."]
        return []

    def _costs_as_text(self) -> list[str]:
        if not self.repairs:
            return []
        rows = [(each.id, each.cost, each.cost_source) for each in self.repairs]
        unpriced = sum(math.isnan(each.cost) for each in self.repairs)
        if len(rows) > max(1, unpriced):
            rows.append(("all", self.cost, f"without the {unpriced} that have no cost" if unpriced else ""))
        return [as_text(["fix", "cost", "cost from"], rows)]


def _compared(before: float | None, after: float | None) -> Figures:
    change = None if before is None or after is None else after - before
    figures = {"before": before, "after": after, "change": change}
    # Adding 0 turns a rounded -0.0 into 0.0.
    return {when: None if figure is None else round(figure, 6) + 0.0 for when, figure in figures.items()}


def connectivity(facts: Facts, rows: Table, fixed: Sequence[str] = ()) -> dict[str, Figures]:
    """Connected and total habitat, status and DCI of these reaches, once the `fixed` barriers pass every fish."""
    area = facts.area
    tree, ids, fragment = reaches.barrier_tree(rows)
    passability = np.where(is_in(ids, fixed)[:, None], 1, facts.passabilities(ids)[0])
    reached = tree.reachable(passability)[fragment]
    connected, river = is_connected(rows, [*fixed, *area.natural_barriers]), _rivers(area.frame, rows)
    result = {}
    for subject, codes in subjects(area.species).items():
        columns = [area.species.index(code) for code in codes]
        figures: Figures = {}
        for stage in STAGES:
            amounts = np.column_stack(list(reaches.shared_amounts(rows, codes, stage).values()))
            figures[f"{stage}_total_km"] = float(amounts.sum())
            figures[f"{stage}_connected_km"] = float((amounts * reached[:, columns]).sum())
            figures[f"{stage}_status_pct"] = status_of(area.cfg, rows, connected, codes, stage).pct
        lengths = rows.length_metre * rows.per_km * np.any([accessible(rows, code) for code in codes], axis=0)
        figures |= {"dci_diadromous": None, "dci_potamodromous": None}
        if lengths.any():
            by_fragment, passing = (
                np.bincount(fragment, lengths, len(tree)),
                passability[:, columns].mean(axis=1),
            )
            at_outlets = np.bincount(river, lengths * tree.reachable(passing)[fragment])
            figures["dci_diadromous"] = dci_diadromous(tree, by_fragment, passing)
            figures["dci_potamodromous"] = dci_potamodromous(tree, by_fragment, passing, at_outlets)
        result[subject] = figures
    return result


def _rivers(frame: Frame, rows: Table) -> Index:
    """A number for each reach, which is the same for those that share an outlet."""
    codes = (code or "" for code in rows.river_code.tolist())
    rivers = (
        tuple(code.split(".")[: 2 if frame.is_atlas and code.startswith(_COAST) else 1]) for code in codes
    )
    return first_like(rivers, len(rows))
