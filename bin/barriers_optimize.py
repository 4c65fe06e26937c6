#!/usr/bin/env python3
"""Find the repairs that open the most habitat for a budget, and compare them with the ranking's.

The barriers come from the model, or with --table from a CSV or xlsx file and no database. Its columns are
id, downstream_id (blank at an outlet), cost (blank: cannot be repaired), habitat (up to the next barriers)
and passability (0 to 1).
"""

import _fishway_venv  # noqa: F401

import argparse
import json

from fishway import cli, settings
from fishway.errors import UsageError
from fishway.plan import arguments

DEFAULT_COST = 250_000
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
    parser = cli.parser(__doc__, bundle=True)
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
        help="CSV or xlsx with id, and cost or passability or both",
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
    if not (args.plot or args.table or args.json):
        args.plot = settings.log_dir() / "budget.png"
    return args


def main() -> int:
    args = parse_args()

    from fishway.plan import baseline, files, optimize, report

    budget, weights = files.amount(args.budget, "--budget"), files.weights(args.weights or "")
    gap, seconds = files.amount(args.gap, "--gap", 100), files.amount(args.time_limit, "--time-limit")
    if args.table:
        problem = files.read_barrier_table(args.table).weighted(weights)
        sets = baseline.ranked_sets(problem)
    else:
        from fishway import db
        from fishway.config import load_config
        from fishway.plan import planning, writers
        from fishway.plan.area import choose_area
        from fishway.plan.places import as_stored

        assumptions = planning.Assumptions(
            files.amount(args.default_cost or str(DEFAULT_COST), "--default-cost"),
            files.amount(args.passability or "0", "--passability", 1),
            files.read_estimates(args.costs) if args.costs else {},
            args.ignore_below,
        )
        cfg = load_config(args.config, args.schema)
        with db.connect() as conn:
            area = choose_area(conn, cfg, args.wsgs, args.above)
            args.force_in, args.force_out = (
                as_stored(conn, cfg, ids) for ids in (args.force_in, args.force_out)
            )
            problem, barriers, sets = planning.area_problem(
                conn,
                cfg,
                area,
                assumptions,
                args.species,
                args.stage or "either",
                weights,
                [*args.force_in, *args.force_out],
            )

    problem = problem.forcing(args.force_in, args.force_out)
    plan = optimize.best_plan(problem, budget, gap_pct=gap, seconds=seconds)
    result = report.summary(problem, plan, sets)
    unit, listing = "", f"Repair: {' '.join(plan.repair) or 'nothing'}"
    if not args.table:
        repairs = planning.repairs_table(problem, barriers, plan)
        unit, listing = " weighted km" if weights else " km", writers.columns_as_text(repairs, HEADINGS)
        for path in args.out:
            writers.write_table(repairs, path, "repairs")
    print(json.dumps(result) if args.json else f"{listing}\n\n{report.in_words(result, unit)}", flush=True)
    if args.plot:
        from fishway.plan import plot

        plot.save(plot.draw(problem, plan, sets, unit.strip(), seconds), args.plot)
    return 0


if __name__ == "__main__":
    cli.run(main)
