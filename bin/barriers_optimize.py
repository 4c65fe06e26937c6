#!/usr/bin/env python3
"""Find the repairs that open the most habitat for a budget, or the cheapest that reach a goal.

The barriers come from the model, or with --table from a CSV or xlsx file and no database. Its columns are
id, downstream_id (blank at an outlet), cost (blank: cannot be repaired), habitat (up to the next barriers)
and passability (0 to 1). An OptiPass barrier file can be given as it is.
"""

import _fishway_venv  # noqa: F401

import argparse
import json
import logging

from fishway import cli, settings
from fishway.errors import UsageError
from fishway.plan import arguments

log = logging.getLogger("fishway.plan")

OF_THE_MODEL = (
    *("wsgs", "above", "species", "stage", "weight_by", "costs", "rates", "default_cost"),
    *("goal", "confirmed", "chance_passable", "passability", "ignore_below", "out"),
)


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    arguments.add_choices(parser)
    arguments.add_area(parser)
    arguments.add_stage(parser)
    arguments.add_weight_by(parser)
    arguments.add_pricing(parser)
    arguments.add_allow_stale(parser)
    parser.add_argument(
        "--table", type=cli.path, metavar="FILE", help="solve this table instead of the model"
    )
    arguments.add_out(parser, "the plan")
    parser.add_argument(
        "--plot",
        type=arguments.destination(".png", ".svg", ".pdf"),
        metavar="FILE",
        help="plot habitat against budget (for the model without --json, the default is $LOG_DIR/budget.png)",
    )
    parser.add_argument("--json", action="store_true", help="print the plan as JSON")
    args = arguments.parse(parser)
    if args.table and (extra := [name for name in OF_THE_MODEL if getattr(args, name)]):
        raise UsageError(f"--{extra[0].replace('_', '-')} is for the model, and cannot be used with --table.")
    if not (args.budget or args.goal):
        raise UsageError(
            "Give BUDGET=N (--budget), or GOAL=PCT (--goal) for the cheapest plan that reaches a status."
        )
    return args


def check_outputs(args: argparse.Namespace) -> None:
    """Refuse a file that may not be written over. In a dry run, name the files and forget them."""
    from fishway.files import drafts

    inputs = [args.costs, args.table, args.rates]
    for path in args.out:
        from fishway.report.plan_files import LAYERS

        drafts.check_replaceable(path, LAYERS, inputs, replace=args.replace)
    if args.plot:
        drafts.check_replaceable(args.plot, inputs=inputs, replace=args.replace)
    elif not (args.table or args.json):
        args.plot = settings.log_dir() / "budget.png"
    if args.dry_run:
        for path in filter(None, [*args.out, args.plot]):
            log.info("Would write %s", path)
        args.out, args.plot = [], None


def plan_a_table(args: argparse.Namespace) -> None:
    from fishway.plan.optimize import barrier_table, baseline, outcome, solver
    from fishway.plan.user_sheets import amount, weights

    budget, seconds = amount(args.budget, "--budget"), amount(args.time_limit, "--time-limit")
    problem = barrier_table.read_barrier_table(args.table).weighted(weights(args.weights or ""))
    sets = baseline.ranked_sets(problem)
    problem = problem.forcing(args.force_in, args.force_out)
    plan = solver.best_plan(problem, budget, gap_pct=amount(args.gap, "--gap", 100), seconds=seconds)
    result = outcome.summary(problem, plan, sets)
    print(json.dumps(result) if args.json else outcome.in_words(result), flush=True)
    if args.plot:
        from fishway.plan.optimize import curve, plot

        figure = plot.draw_curve(
            curve.budget_curve(problem, plan, sets, seconds), plan, place=args.table.name
        )
        plot.save(figure, args.plot)


def plan_the_model(args: argparse.Namespace) -> None:
    from fishway import db
    from fishway.plan.optimize.repair_plan import plan_from_options
    from fishway.store.bundle_choice import chosen_config

    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        plan = plan_from_options(conn, cfg, args)
        print(json.dumps(plan.summary) if args.json else plan, flush=True)
        for path in args.out:
            from fishway.report.plan_files import write_plan

            write_plan(conn, plan, path)
    if args.plot:
        from fishway.plan.optimize import plot

        plot.save(plot.draw_plan(plan), args.plot)


def main() -> int:
    args = parse_args()
    check_outputs(args)
    if args.table:
        plan_a_table(args)
    else:
        plan_the_model(args)
    return 0


if __name__ == "__main__":
    cli.run(main)
