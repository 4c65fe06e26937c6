"""The tables and figures of a plan for an area."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fishway import db
from fishway.field.rates import Rates
from fishway.plan import reaches
from fishway.plan.area import Area
from fishway.plan.crossing_table import as_frame
from fishway.plan.facts import ASSESS_FIRST, CONFIRMED
from fishway.plan.headings import FACTS
from fishway.plan.optimize import outcome
from fishway.plan.optimize.curve import budget_curve
from fishway.plan.optimize.planning import AreaProblem
from fishway.plan.optimize.problem import Problem
from fishway.plan.optimize.solver import Plan
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.status import Status, status_table
from fishway.table import Mask, Table, is_in, lookup, objects
from fishway.table_io import read_table

_FINISHED = ("aggregated_crossings_id", "stream_name", "rehabilitation_type", "rehabilitated_date", "cost")


@dataclass(frozen=True)
class PlanFigures:
    """docs/optimize.md describes its tables and `figures`."""

    choice: AreaProblem
    plan: Plan  # its habitat is the expected
    stage: str
    place: str  # the area, in words
    goal_pct: float | None = None
    cost_gap_pct: float | None = None  # set if it is the cheapest plan for the goal, and had no budget
    seconds: float = 60

    @property
    def area(self) -> Area:
        return self.choice.facts.area

    @property
    def problem(self) -> Problem:
        return self.choice.problem

    @property
    def sets(self) -> list[list[str]]:
        return self.choice.sets

    @property
    def stale(self) -> list[str]:
        return self.choice.stale

    @property
    def species_names(self) -> str:
        """Those that live in the area: a plan for every species is none for those that are absent."""
        return ", ".join(self.area.cfg.species[code].name for code in self.area.present_species)

    @property
    def unit(self) -> str:
        is_weighted = any(weight != 1 for weight in self.problem.weights.values())
        return f"weighted {self.area.unit}" if is_weighted else self.area.unit

    @property
    def rates(self) -> Rates | None:
        return self.choice.facts.rates

    @property
    def currency(self) -> str:
        """That of the rates, unless a default cost took their place. Blank if it is not known."""
        return (
            self.rates.currency if self.rates and self.choice.facts.assumptions.default_cost is None else ""
        )

    def money(self, amount: float) -> str:
        return self.rates.money(amount) if self.rates and self.currency else f"{amount:,.12g}"

    @cached_property
    def repairs(self) -> pd.DataFrame:
        """The confirmed and then those to assess first, each from downstream up."""
        rows = self._barriers.take(self._repaired)
        return self._frame(rows.sort(rows.certainty != CONFIRMED, "depth", "id"))

    @cached_property
    def also_assess(self) -> pd.DataFrame:
        """Unvisited crossings that the plan leaves alone, but that its gain depends on; the weightiest first."""
        rows, problem = self._barriers, self.problem
        stake = (problem.at_stake(self._repaired) - problem.at_stake(problem.mask([]))).sum(axis=1).round(9)
        rows = rows.assign(stake=stake).take((stake > 0) & (rows.chance_passable > 0) & ~self._repaired)
        rows = rows.take(~rows.is_ignored)
        return self._frame(rows.sort(-rows.stake, "id"))

    @cached_property
    def wanting_cost(self) -> pd.DataFrame:
        """The barriers that could not be bought for want of a cost, by falling habitat above."""
        rows = self._barriers
        rows = rows.take((rows.cost_basis == "none") & ~rows.is_ignored & (rows.upstream_km > 0))
        return self._frame(rows.sort(-rows.upstream_km, "id"))

    @cached_property
    def finished(self) -> pd.DataFrame:
        """The rehabilitated barriers of the tracking lists, in the area's groups, with their actual costs."""
        done = [
            (id_, each.stream_name, each.rehabilitation_type, each.rehabilitated_date, each.cost)
            for id_, each in sorted(self.choice.facts.tracked.items())
            if each.status == "REHABILITATED" and each.watershed_group_code in self.area.wsgs
        ]
        return pd.DataFrame(done, columns=_FINISHED).astype({"cost": float})

    @cached_property
    def status(self) -> pd.DataFrame:
        """`status.connectivity_status` as it stands, with connected_km_after and status_pct_after."""
        ignored = self._barriers.id[self._barriers.is_ignored].tolist()
        before, after = (
            status_table(self.area, self.choice.reaches, fixed, self.goal_pct)
            for fixed in (ignored, ignored + self.plan.repair)
        )
        return before.assign(connected_km_after=after.connected_km, status_pct_after=after.status_pct)

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The plan as plain data, ready for JSON."""
        result = outcome.summary(self.problem, self.plan, self.sets)
        repairs = self._barriers.take(self._repaired)
        for key, certainty in (("confirmed", CONFIRMED), ("assess_first", ASSESS_FIRST)):
            part = repairs.take(repairs.certainty == certainty)
            result[key] = {"repair": part.id.tolist(), "cost": outcome.tidy(part.cost.sum())}
        result["also_assess"] = self.also_assess.aggregated_crossings_id.tolist()
        result["range"] = {
            "all_are_barriers": self._before_and_after(self.choice.all_are_barriers),
            "none_is": self._before_and_after(self.choice.none_is),
        }
        result["chance_passable"] = self.choice.facts.chance.passable
        result["status"] = self._status_figures()
        result["repairs"] = [
            vars(row) for row in repairs.select("id", "cost", "cost_source", "certainty").rows()
        ]
        result["wanting_cost"] = self.wanting_cost.aggregated_crossings_id.tolist()
        result["finished"] = self.finished.aggregated_crossings_id.tolist()
        if self.cost_gap_pct is not None:
            result["gap_pct"] = self.cost_gap_pct
        return result | ({"stale_groups": self.stale} if self.stale else {})

    def curve(self) -> pd.DataFrame:
        """`curve.budget_curve`, with the range of each plan in habitat_low and habitat_high."""
        others = {"habitat_low": self.choice.all_are_barriers, "habitat_high": self.choice.none_is}
        return budget_curve(self.problem, self.plan, self.sets, self.seconds, others)

    def reaches_opened(self, conn: db.Connection) -> pd.DataFrame:
        """A row for each segment of habitat that more fish are expected to reach.

        The columns are segmented_stream_id, stream_name, opened_by (the nearest repair below), length_km,
        chance_before and chance_after (from 0 to 1), and wkb (a 2D line in degrees).
        """
        area, problem, repaired = self.area, self.problem, set(self.plan.repair)
        rows = reaches.read_reaches(conn, area, by_position=True)
        rows = rows.take(reaches.habitat_km(rows, area.species, self.stage) > 0)
        tree, ids, fragment = reaches.barrier_tree(rows)
        passability = problem.passability[lookup(ids, problem.ids)]
        before = tree.reachable(passability).mean(axis=1)[fragment]
        after = tree.reachable(np.where(is_in(ids, repaired)[:, None], 1, passability)).mean(axis=1)[fragment]
        rows = rows.assign(length_km=rows.length_metre / 1000, chance_before=before, chance_after=after)
        rows = rows.take(after > before).sort("blue_line_key", "downstream_route_measure")
        places = [rows.blue_line_key.tolist(), rows.downstream_route_measure.tolist()]
        lines = read_table(conn, db.query("plan/segment_lines", schema=area.cfg.schema), places)
        rows = rows.take(lines.place)
        nearest = (next(id_ for id_ in text.split(";") if id_ in repaired) for text in rows[BARRIERS_BELOW])
        figures = rows.select("length_km", "chance_before", "chance_after").columns
        return pd.DataFrame(lines.drop("place").assign(opened_by=objects(nearest), **figures).columns)

    @cached_property
    def _repaired(self) -> Mask:
        return self.problem.mask(self.plan.repair)

    @cached_property
    def _barriers(self) -> Table:
        problem, tree = self.problem, self.problem.tree
        return self.choice.barriers.assign(
            depth=tree.depths()[tree.main_fragments(problem.weighted_habitat.sum(axis=1))],
            expected_gain=problem.owed_to(self._repaired).round(4),
        )

    def _frame(self, rows: Table) -> pd.DataFrame:
        names = list(FACTS)
        names[names.index("gain_km") : names.index("gain_km")] = ["habitat", "expected_gain"]
        known = self.choice.facts.passabilities(rows.id)[0]
        if not (known == known[:, :1]).all():
            by_species = {f"passability_{code}": known[:, n] for n, code in enumerate(self.area.species)}
            rows, names = rows.assign(**by_species), [*names, *by_species]
        return as_frame(rows, names, self.stale)

    def _before_and_after(self, problem: Problem) -> dict[str, float]:
        before, after = problem.value(problem.mask([])), problem.value(self._repaired)
        return {"habitat_before": outcome.tidy(before), "habitat": outcome.tidy(after)}

    def _status_figures(self) -> dict[str, float | None]:
        problem = self.choice.for_status
        total = float(problem.habitat.sum())
        before, after = (Status(km, total) for km in self._before_and_after(problem).values())
        figures = {
            "total_km": total,
            "connected_km_before": before.connected_km,
            "connected_km": after.connected_km,
            "status_pct_before": before.pct,
            "status_pct": after.pct,
            "goal_pct": self.goal_pct,
            "needed_km": after.needed_km(self.goal_pct),
        }
        return {name: None if figure is None else round(figure, 6) for name, figure in figures.items()}
