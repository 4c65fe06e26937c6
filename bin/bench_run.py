#!/usr/bin/env python3
"""Time Fishway's scripts as whole processes, beside the floor: the cost of only copying the rows.

  small      a group of 2,167 features: forced run, comparison, nothing to do, scenario
  typical    the same for a group of 22,192 features, or the largest group in --src
  scaling    ten times the groups, and one group ten times as large
  optimize   the best repairs among 2,000 barriers
  sites      a list of sites, and a costed plan, for the typical group
  report     that group's report
  changes    a report of what changed in that group
  import     a generated network of --size plain lines, imported
  export     ten groups exported, against modelling them
  groups     nothing to do, and one culvert fixed, in 4 groups and in up to 100 of 10,000 features
  province   every group of a generated basin of --size features
  load       loading that basin; without this case, one that is already loaded is used
  idle       that basin with nothing to do
  window     a map window of streams_vw
  fix        one culvert fix in a headwater group, loaded from a file and dispatched
  edits      one new observation, and one edited stream, in that group
  among      one group with the rest stored, and in an empty schema
  growth     bytes stored over ten forced runs

It uses databases named bench_* on the embedded server, and never any other. Generated basins, and the
figures as CSV, are kept in $LOG_DIR/bench. A missed target is shown, and does not change the exit status.
"""

import _fishway_venv  # noqa: F401

import argparse
import logging
import time
from pathlib import Path

from fishway import cli

log = logging.getLogger("fishway")

SIZES = range(1000, 10_000_001)


def size(text: str) -> int:
    features = 4_900_000 if text.lower() == "province" else int(text.replace(",", ""))
    if features not in SIZES:
        raise argparse.ArgumentTypeError(f"{text} is not between {SIZES[0]:,} and {SIZES[-1]:,}")
    return features


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    add = parser.add_argument
    add("--size", type=size, default=221_920, help='stream features, or "province" (default: 221920)')
    add("--cases", type=str.lower, default="all", help="A,B from the list above (default: all)")
    add("--runs", type=count, default=3, help="how many runs each median is taken over (default: 3)")
    add("--jobs", type=count, default=2, help="workers for the generated basin (default: 2)")
    add("--src", type=cli.path, metavar="DIR", help="source tables for the typical case")
    args = parser.parse_args()
    if args.dry_run:
        print(f"Would measure {args.cases} on {args.size:,} features, in the embedded databases bench_*")
        return 0

    from fishway.bench import cases, dataset, measurements
    from fishway.config import load_config

    rig = dataset.Rig(Path(__file__).resolve().parent, load_config("standard"), args.runs)
    bench = cases.Bench(rig, args.size, args.jobs, args.src, cli.comma_list(args.cases) or ["all"])
    figures = dataset.results_folder() / time.strftime("%Y%m%dT%H%M%S.csv")
    print(measurements.machine(), flush=True)
    for name, case in bench.cases.items():
        log.info("Measuring: %s", name)
        result = case()
        result.append_to(figures, name)
        print(f"\n{name}: {result.subject}\n\n{result.table()}", flush=True)
    log.info("Saved as %s", figures)
    return 0


if __name__ == "__main__":
    cli.run(main)
