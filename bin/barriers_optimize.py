#!/usr/bin/env python3
"""Find the repairs that open the most habitat for a budget, and compare them with the ranking's.

The barriers come from the model, or with --table from a CSV or xlsx file and no database. Its columns are
id, downstream_id (blank at an outlet), cost (blank: cannot be repaired), habitat (up to the next barriers)
and passability (0 to 1). An OptiPass barrier file can be given as it is.
"""

import _fishway_venv  # noqa: F401

import argparse
import json
import logging
from typing import TYPE_CHECKING

from fishway import cli, settings
from fishway.errors import UsageError
from fishway.plan import arguments

if TYPE_CHECKING:
    from fishway.plan.optimize.planning import AreaProblem

log = logging.getLogger("fishway.plan")

DEFAULT_COST = 250_000
LAYER = "repairs"
OF_THE_MODEL = (
    "wsgs",
    "above",
    "species",
    "stage",
    "costs",
    "default_cost",
    "passability",
    "ignore_below",
    "out",
)
HEADINGS = {
    "aggregated_crossings_id": "crossing",
    "watershed_group_code": "group",
    "stream_name": "stream",
    "crossing_feature_type": "kind",
    "barrier_status": "status",
    "cost": "cost",
    "cost_source": "cost from",
    "habitat": "habitat above",
}


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    add = parser.add_argument
    add("--budget", required=True, metavar="N", help="in the unit of the costs")
    add("--table", type=cli.path, metavar="FILE", help="solve this table instead of the model")
    arguments.add_area(parser)
    arguments.add_stage(parser)
    add("--weights", metavar="A=3,B=1", help="add up species' habitat with these weights")
    add(
        "--costs",
        type=cli.path,
        metavar="FILE",
        help="CSV or xlsx with id, and any of cost, passability and passability_<species>",
    )
    add("--default-cost", metavar="N", help=f"of a barrier not in that file (default: {DEFAULT_COST:,})")
    add("--passability", metavar="P", help="of a barrier not in that file, from 0 to 1 (default: 0)")
    add("--ignore-below", action="store_true", help="take the barriers below the area to be passable")
    for name, meaning in (("--force-in", "must be repaired"), ("--force-out", "must not be repaired")):
        add(
            name,
            type=cli.comma_list,
            action="extend",
            default=[],
            metavar="ID,ID",
            help=f"barriers that {meaning}",
        )
    add("--gap", default="0.1", metavar="PCT", help="stop this close to a proven best (default: 0.1)")
    add("--time-limit", default="60", metavar="SECONDS", help="for the solver (default: 60)")
    arguments.add_allow_stale(parser)
    arguments.add_out(parser, "the repairs")
    add(
        "--plot",
        type=arguments.destination(".png", ".svg", ".pdf"),
        metavar="FILE",
        help="plot habitat against budget (for the model without --json, the default is $LOG_DIR/budget.png)",
    )
    add("--json", action="store_true", help="print the plan as JSON")
    args = arguments.parse(parser)
    if args.table and (extra := [name for name in OF_THE_MODEL if getattr(args, name)]):
        raise UsageError(f"--{extra[0].replace('_', '-')} is for the model, and cannot be used with --table.")
    return args


def problem_of_the_model(args: argparse.Namespace, weights: dict[str, float]) -> "AreaProblem":
    from fishway import db
    from fishway.config import load_config
    from fishway.plan.area import choose_area
    from fishway.plan.optimize import costs, planning, user_sheets

    cfg = load_config(args.config, args.schema)
    assumptions = planning.Assumptions(
        user_sheets.amount(args.default_cost or str(DEFAULT_COST), "--default-cost"),
        user_sheets.amount(args.passability or "0", "--passability", 1),
        costs.read_estimates(args.costs, cfg) if args.costs else {},
        args.ignore_below,
        args.force_in,
        args.force_out,
    )
    with db.connect() as conn:
        area = choose_area(conn, cfg, args.wsgs, args.above, args.species or list(weights))
        return planning.area_problem(
            conn, area, assumptions, args.stage or "either", weights, allow_stale=args.allow_stale
        )


def main() -> int:
    args = parse_args()

    from fishway.files import drafts
    from fishway.files.terminal import stale_notice
    from fishway.plan.optimize import barrier_table, baseline, outcome, solver, user_sheets

    inputs = [path for path in (args.costs, args.table) if path]
    for path in args.out:
        drafts.check_replaceable(path, LAYER, inputs, replace=args.replace)
    if args.plot:
        drafts.check_replaceable(args.plot, inputs=inputs, replace=args.replace)
    elif not (args.table or args.json):
        args.plot = settings.log_dir() / "budget.png"
    if args.dry_run:
        for path in filter(None, [*args.out, args.plot]):
            log.info("Would write %s", path)
        args.out, args.plot = [], None

    budget, weights = user_sheets.amount(args.budget, "--budget"), user_sheets.weights(args.weights or "")
    gap, seconds = (
        user_sheets.amount(args.gap, "--gap", 100),
        user_sheets.amount(args.time_limit, "--time-limit"),
    )
    if args.table:
        problem = barrier_table.read_barrier_table(args.table).weighted(weights)
        sets, stale = baseline.ranked_sets(problem), []
        problem = problem.forcing(args.force_in, args.force_out)
    else:
        of_the_model = problem_of_the_model(args, weights)
        problem, sets, stale = of_the_model.problem, of_the_model.sets, of_the_model.stale

    plan = solver.best_plan(problem, budget, gap_pct=gap, seconds=seconds)
    result = outcome.summary(problem, plan, sets) | ({"stale_groups": stale} if stale else {})
    unit, listing = "", f"Repair: {' '.join(plan.repair) or 'nothing'}"
    if not args.table:
        from fishway.files import writers

        repairs = of_the_model.repairs(plan)
        unit, listing = " weighted km" if weights else " km", writers.columns_as_text(repairs, HEADINGS)
        for path in args.out:
            writers.write_table(repairs, path, LAYER)
    words = f"{stale_notice(stale)}{listing}\n\n{outcome.in_words(result, unit)}"
    print(json.dumps(result) if args.json else words, flush=True)
    if args.plot:
        from fishway.plan.optimize import plot

        figure = plot.draw(problem, plan, sets, unit.strip(), seconds)
        if stale:
            figure.suptitle(stale_notice(stale).strip(), color="firebrick", fontsize="medium", wrap=True)
        plot.save(figure, args.plot)
    return 0


if __name__ == "__main__":
    cli.run(main)
