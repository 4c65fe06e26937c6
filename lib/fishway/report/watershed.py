"""A watershed's report: its status, a costed plan and a memo for each site, as one HTML file."""

import argparse
import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.field.rates import load_rates
from fishway.frame import read_frame
from fishway.plan.area import idle_side_channels
from fishway.plan.assumptions import from_options
from fishway.plan.crossing_table import crossing_facts
from fishway.plan.optimize.plan_words import why_no_repairs
from fishway.plan.optimize.plot import draw_plan
from fishway.plan.optimize.repair_plan import RepairPlan, plan_from_options
from fishway.plan.status import Status
from fishway.plan.targets import STAGE_LABELS
from fishway.report import memos
from fishway.report.area_sites import read_area_sites
from fishway.report.data_credits import data_used
from fishway.report.default_aims import default_budget, default_goal
from fishway.report.pages import MISSING, figure_svg, render
from fishway.report.plan_files import status_in_words
from fishway.report.plan_maps import plan_maps

_GROUPS_NAMED = 4


def build_report(
    conn: db.Connection,
    plan: RepairPlan,
    *,
    photos: Path | None = None,
    budget_note: str = "",
    allow_stale: bool = False,
) -> str:
    """The report on a plan and its area, as a page of HTML that needs no other file.

    Args:
        plan: From `plan_repairs`. If it has no goal, the next band of status is shown as one.
        photos: A folder that holds a folder of photos for each site, named by one of its ids.
        budget_note: A sentence on how the budget was chosen.
        allow_stale: Leave out, and name, groups above the sites that are stale or not modelled. Else it refuses.
    """
    area, status = plan.area, plan.summary["status"]
    goal_pct, goal_note = plan.goal_pct, ""
    if goal_pct is None:
        goal_pct, goal_note = default_goal(status["status_pct_before"] or 0)
    sites = read_area_sites(conn, plan, allow_stale=allow_stale or bool(plan.stale))
    place = _place(conn, plan)
    maps = plan_maps(conn, plan, sites.crossings)
    rates = dict(plan.rates.assumptions()) if plan.rates else {}
    return render(
        "watershed.html",
        plan=plan,
        place=place,
        today=datetime.date.today(),
        stage=STAGE_LABELS[plan.stage],
        summary=plan.summary,
        money=lambda amount: MISSING if amount is None else plan.money(amount),
        goal_pct=goal_pct,
        still_needed=Status(status["connected_km"], status["total_km"]).needed_km(goal_pct),
        notes=" ".join(filter(None, (budget_note, goal_note))),
        why_no_repairs=why_no_repairs(plan),
        side_channels=idle_side_channels(conn, area),
        statuses=_statuses(plan, goal_pct),
        overview=maps.overview,
        curve=figure_svg(draw_plan(plan, place)),
        memos=memos.memos(conn, plan, sites, maps.by_site, photos),
        also_assess=memos.sites_of(plan.also_assess),
        wanting_cost=memos.sites_of(plan.wanting_cost),
        finished=plan.finished.astype(object).where(plan.finished.notna(), None).to_dict("records"),
        assessed=memos.assessed_sites(sites.crossings),
        left_out=sites.left_out,
        assumptions={what: words for what, words in plan.assumptions.items() if what not in rates},
        shows_rates=bool(rates.keys() & plan.assumptions.keys()),
        data=data_used(conn, area),
    )


def plan_to_report(conn: db.Connection, cfg: Config, args: argparse.Namespace) -> tuple[RepairPlan, str]:
    """The plan that a command line asks for; and if it gave no budget or goal, how the budget was chosen."""
    if args.budget is not None or args.goal is not None:
        return plan_from_options(conn, cfg, args), ""
    rates = load_rates(args.rates)
    has_currency = args.default_cost is None and (rates.path or read_frame(conn).is_atlas)

    def crossings() -> pd.DataFrame:
        options = {
            "above": args.above,
            "allow_stale": args.allow_stale,
            "assumptions": from_options(args, cfg),
        }
        return crossing_facts(conn, cfg, args.wsgs, args.species, **options)

    budget, note = default_budget(rates.currency if has_currency else "", crossings)
    return plan_from_options(conn, cfg, argparse.Namespace(**vars(args) | {"budget": f"{budget:.8f}"})), note


def _place(conn: db.Connection, plan: RepairPlan) -> str:
    """The plan's place, with the groups' names where the Atlas has them."""
    area, place = plan.area, plan.place
    if not area.frame.is_atlas or len(area.wsgs) > _GROUPS_NAMED:
        return place
    names: dict[str, str] = {}
    if db.table_exists(conn, "whse_basemapping", "fwa_watershed_groups_poly"):
        names = dict(conn.execute(db.query("report/group_names"), [area.wsgs]).fetchall())
    groups = ", ".join(f"{names[wsg]} ({wsg})" if wsg in names else wsg for wsg in area.wsgs)
    kind = "" if names else "watershed groups " if len(area.wsgs) > 1 else "watershed group "
    return place.replace(", ".join(area.wsgs), kind + groups, 1)


def _statuses(plan: RepairPlan, goal_pct: float) -> list[dict[str, Any]]:
    """Each species' spawning and rearing, and last the figure that the plan aims at."""
    codes = plan.status
    is_aim = (codes.species == codes.species.iloc[-1]) & (codes.stage == plan.stage)
    rows = status_in_words(plan).assign(is_aim=is_aim)[is_aim | (codes.stage != "either")]
    needed = [Status(row.connected_km_after, row.total_km).needed_km(goal_pct) for row in rows.itertuples()]
    records: list[Any] = (
        rows.assign(needed_after_km=needed).sort_values("is_aim", kind="stable").to_dict("records")
    )
    return records
