#!/usr/bin/env python3
"""Find the repairs that open the most habitat for a budget."""

import _fishway_venv  # noqa: F401

import json
from pathlib import Path

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument("--budget", required=True)
    parser.add_argument("--table", type=Path, required=True)
    parser.add_argument("--weights")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    from fishway.plan import baseline, files, optimize, report

    problem = files.read_barrier_table(args.table).weighted(files.weights(args.weights or ""))
    plan = optimize.best_plan(problem, files.amount(args.budget, "The budget"))
    sets = baseline.ranked_sets(problem)
    result = report.summary(problem, plan, sets)
    print(json.dumps(result) if args.json else report.in_words(result, ""))
    if args.plot:
        from fishway.plan import plot

        plot.save(plot.draw(problem, plan, sets, "Connected habitat", 60), args.plot)
    return 0


if __name__ == "__main__":
    cli.run(main)
