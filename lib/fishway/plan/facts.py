"""What is known of a crossing: its ids, place, road, stream, visit, and the cost of repairing it."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.errors import UsageError
from fishway.field import sizing
from fishway.field.pricing import road_in_words
from fishway.field.rates import Rates, load_rates
from fishway.model.crossings import BARRIER_SOURCES
from fishway.model.effects import is_blocking
from fishway.plan import repair_costs
from fishway.plan.area import Area
from fishway.plan.assumptions import AS_THE_DATA_SAYS, Assumptions, defaults
from fishway.plan.estimates import Estimate
from fishway.plan.places import as_stored, describe_crossings, utm_columns
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.plan.unvisited import Chance, chance_of_passing, is_unvisited
from fishway.plan.user_sheets import CONSEQUENCE
from fishway.sources.field_records import Tracked, deciding_visits, ids_of, tracked_structures
from fishway.table import Column, Mask, Table, coalesce, is_in, null_unless, objects
from fishway.table_io import read_table

CONFIRMED, ASSESS_FIRST = "confirmed", "assess first"
_NO_ESTIMATE = Estimate(None, None)
_ROAD_KINDS = re.compile("CULVERT|CROSSING|ROAD|RAIL|TRAIL")
_VISITED = ("PSCIS", "USER_CROSSINGS_MISC")


def described(
    conn: db.Connection, area: Area, ids: Sequence[str], assumptions: Assumptions = AS_THE_DATA_SAYS
) -> Table:
    """A row for each of these crossings, in their order, with every fact of docs/crossing-facts.md but habitat."""
    return Facts(conn, area, assumptions).of(ids)


class Facts:
    """The model's crossings, with what crews, lists and the user say of them. Each source is read once."""

    def __init__(self, conn: db.Connection, area: Area, assumptions: Assumptions = AS_THE_DATA_SAYS) -> None:
        self.conn, self.area, self.assumptions = conn, area, assumptions

    @cached_property
    def rates(self) -> Rates | None:
        """None on a network outside British Columbia, unless the user names a table."""
        rates = load_rates(self.assumptions.rates)
        return rates if self.area.frame.is_atlas or rates.path else None

    @cached_property
    def chance(self) -> Chance:
        return chance_of_passing(self.conn, self.area, self.assumptions)

    @cached_property
    def tracked(self) -> dict[str, Tracked]:
        """The rows of a restoration plan's lists, by the model's id."""
        listed = tracked_structures(self.conn, self.area.cfg.schema)
        return {each.crossing_id: each for each in listed if each.crossing_id}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The rows of the costs file, by the model's id."""
        typed = self.assumptions.estimates
        by_id: dict[str, Estimate] = {}
        for barrier, estimate in zip(as_stored(self.conn, self.area.cfg, typed), typed.values(), strict=True):
            if barrier in by_id:
                raise UsageError(
                    f"The costs file, lines {by_id[barrier].line} and {estimate.line}: both are for crossing "
                    f"{barrier}. Keep one. {CONSEQUENCE}"
                )
            by_id[barrier] = estimate
        return by_id

    def passabilities(self, ids: Column) -> tuple[Column, Mask]:
        """The share of fish that pass, for each barrier (row) and species (column); and where it is its own."""
        listed = Table(id=ids).left_join(self.area.listed, "id").passability
        shares = np.repeat(listed[:, None], len(self.area.species), axis=1)
        for row in np.flatnonzero(is_in(ids, self.estimates)):
            estimate = self.estimates[ids[row]]
            for_all = listed[row] if estimate.passability is None else estimate.passability
            shares[row] = [estimate.by_species.get(code, for_all) for code in self.area.species]
        return np.nan_to_num(shares, nan=self.assumptions.default_passability or 0), ~np.isnan(shares)

    def of(self, ids: Sequence[str]) -> Table:
        """See `described`."""
        rows = self._with_visits(self._stored(list(ids)))
        is_barrier = is_blocking(rows.barrier_status)
        shares, is_own = self.passabilities(rows.id)
        tracked = [self.tracked.get(each) for each in rows.id.tolist()]
        rows = rows.assign(
            **utm_columns(self.area.frame, rows.longitude, rows.latitude),
            tracking=objects(each and each.status.lower() for each in tracked),
            next_steps=objects(each and each.next_steps for each in tracked),
            passability=np.where(is_barrier, shares.mean(axis=1), 1),
            chance_passable=(is_unvisited(rows) & ~is_own.all(axis=1)) * self.chance.passable,
        )
        rows = rows.assign(certainty=null_unless(is_barrier, _certainty(rows)))
        return self._with_repairs(rows)

    def _stored(self, ids: list[str]) -> Table:
        conn, area = self.conn, self.area
        rows = Table(id=objects(ids)).left_join(describe_crossings(conn, area.cfg, ids), "id")
        rows = rows.left_join(read_table(conn, _facts_query(area), {"ids": ids}), "id")
        below = area.start_points.listed(conn, area.run, rows)[BARRIERS_BELOW]
        listed = rows.select("id").left_join(self.area.listed, "id")
        kind = coalesce(listed.kind, rows.crossing_feature_type)
        is_road_kind = np.array([bool(_ROAD_KINDS.search(each or "")) for each in kind.tolist()], dtype=bool)
        other_ids = ids_of(conn, area.cfg.schema, ids)
        return rows.assign(
            crossing_feature_type=kind,
            carries_road=is_road_kind & is_in(rows.crossing_source, BARRIER_SOURCES),
            is_natural=is_in(rows.id, area.natural_barriers),
            listed_cost=listed.cost,
            barriers_below_ids=below,
            barriers_below=np.array([text.count(";") + 1 if text else 0 for text in below], dtype=np.int64),
            other_ids=objects(";".join(other_ids.get(each, ())) or None for each in ids),
        )

    def _with_visits(self, rows: Table) -> Table:
        by_id = deciding_visits(self.conn, self.area.cfg.schema, rows.id.tolist())
        visits = [by_id.get(each, {}) for each in rows.id.tolist()]

        def words(name: str) -> Column:
            return objects(visit.get(name) for visit in visits)

        def numbers(name: str) -> Column:
            return np.array([visit.get(name) for visit in visits], dtype=float)

        modelled = objects(None if math.isnan(each) else str(int(each)) for each in rows.modelled_crossing_id)
        return rows.assign(
            reference=coalesce(words("crew_reference"), modelled),
            assessed=is_in(rows.crossing_source, _VISITED),
            habitat_value=words("habitat_value"),
            measured_width_m=numbers("channel_width_m"),
            channel_width_m=coalesce(numbers("channel_width_m"), rows.channel_width_m).round(2),
            fill_depth_m=numbers("fill_depth_m"),
            fix=words("fix"),
            span_m=numbers("span_m"),
        )

    def _with_repairs(self, rows: Table) -> Table:
        found = [self._repair(crossing) for crossing in rows.rows()]
        words = ("road_class", "road_surface", "fix", "cost_source", "cost_basis")
        return rows.assign(
            **{name: objects(each.get(name) for each in found) for name in words},
            **{
                name: np.array([each.get(name) for each in found], dtype=float) for name in ("span_m", "cost")
            },
            can_repair=np.array([each.get("can_repair", False) for each in found], dtype=bool),
        )

    def _repair(self, crossing: SimpleNamespace) -> dict[str, Any]:
        """The road in plain words; and for a barrier, the fix and its cost."""
        found: dict[str, Any] = {}
        if crossing.carries_road:
            found["road_class"], found["road_surface"] = road_in_words(repair_costs.road_of(crossing))
        if crossing.certainty is None:
            return found
        estimate, tracked = self.estimates.get(crossing.id, _NO_ESTIMATE), self.tracked.get(crossing.id)
        repair = self._sized(crossing)
        if repair:
            found |= {"fix": repair.fix, "span_m": repair.span_m}
        if estimate.cost is not None and math.isnan(estimate.cost):
            return found | {"cost_source": "ruled out by your costs file", "cost_basis": "ruled out"}
        if crossing.is_natural and estimate.cost is None and math.isnan(crossing.listed_cost):
            return found | {"cost_source": "no cost: it is natural", "cost_basis": "ruled out"}
        own = {
            "your costs file": estimate.cost,
            "your tracking list": tracked.cost if tracked else None,
            "your list of barriers": crossing.listed_cost,
            "your default cost": self.assumptions.default_cost,
        }
        cost = repair_costs.cost_of(crossing, own, repair, self.rates)
        is_ruled_out = bool(tracked and tracked.is_ruled_out)
        return found | {
            "cost": cost.amount,
            "cost_source": cost.source,
            "cost_basis": "ruled out" if is_ruled_out else cost.basis,
            "can_repair": cost.amount is not None and not is_ruled_out,
        }

    def _sized(self, crossing: SimpleNamespace) -> sizing.Repair | None:
        if not (self.rates and crossing.assessed and crossing.carries_road):
            return None
        return sizing.repair(
            crossing.barrier_status,
            self.rates,
            channel_width_m=_or_none(crossing.measured_width_m),
            fill_depth_m=_or_none(crossing.fill_depth_m),
            fix=crossing.fix,
            span_m=_or_none(crossing.span_m),
        )


def _or_none(number: float) -> float | None:
    return None if math.isnan(number) else number


def _certainty(rows: Table) -> Column:
    """A barrier is confirmed by a visit, by a record that calls it one, or by a passability of its own."""
    is_known = (
        rows.assessed | (rows.barrier_status == "BARRIER") | (rows.passability > 0) & ~is_unvisited(rows)
    )
    return np.where(is_known & (rows.tracking != "data deficient"), CONFIRMED, ASSESS_FIRST).astype(object)


def _facts_query(area: Area) -> sql.Composed:
    """Stream and still water count where the most able of the species can get to them."""
    cfg = area.cfg
    models = sorted({cfg.species[code].access_model for code in area.species})
    gentle = [limit for limit in cfg.totals.slope_classes if limit <= defaults().gentle_gradient_pct]

    def each_models_sum(totals: list[str]) -> sql.Composable:
        if not totals:
            return sql.SQL("NULL::float8")
        sums = [sql.SQL(" + ").join(sql.Identifier(f"{model}_{name}") for name in totals) for model in models]
        return sql.SQL(", ").join(sums)

    return db.query(
        "plan/facts",
        schema=cfg.schema,
        still_water_ha=each_models_sum(["lakereservoir_ha", "wetland_ha"]),
        gentle_km=each_models_sum(
            [f"slopeclass{limit:02}_km" for limit in gentle if area.frame.has_gradients]
        ),
        access=sql.SQL(", ").join(sql.Identifier(f"access_{code}") for code in area.species),
    )
