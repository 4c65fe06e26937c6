#!/usr/bin/env python3
"""Compare modelled groups with a reference. The model is only read.

Prints the table, and saves it as $LOG_DIR/compare/<schema>/<reference>/<WSG>.csv with a rollup.
Exit status: 0 compared, or no reference is set up; 1 a group is not modelled; 2 bad usage;
3 the reference could not be read, or agreement is under --fail-under.
"""

import _fishway_venv  # noqa: F401

import argparse
import logging

from fishway import cli, db
from fishway.errors import UsageError

log = logging.getLogger("fishway")


def percentage(text: str) -> float:
    pct = float(text.strip().removesuffix("%").replace(",", "."))
    if not 0 <= pct <= 100:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 100")
    return pct


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    cli.add_replace(parser, "the GeoPackage's layer even if it was edited or is not Fishway's")
    add = parser.add_argument
    add("--wsg", "--wsgs", type=cli.comma_list, help="a group, A,B or all (default: every modelled group)")
    add("--reference", help="bcfishpass (the default), schema:NAME, bundle:NAME, release:NAME or none")
    add(
        "--fail-under",
        type=percentage,
        metavar="PCT",
        help="least agreement of any species and habitat type, corrections aside",
    )
    add("--gpkg", type=cli.path, metavar="FILE", help="write the disagreeing reaches to this GeoPackage")
    add(
        "--taxonomy",
        type=cli.path,
        metavar="FILE",
        help="known differences (default: data-raw/divergences.yaml)",
    )
    return parser.parse_args()


def main() -> int:
    args = parse_args()

    from fishway.compare import ComparisonError, agreement, groups, rollup
    from fishway.store.bundle_choice import chosen_config

    cfg = chosen_config(args.config, args.schema)
    with db.connect() as conn:
        result = groups.compare_groups(
            conn,
            cfg,
            args.wsg,
            args.reference,
            taxonomy=args.taxonomy,
            gpkg=args.gpkg,
            replace=args.replace,
            dry_run=args.dry_run,
        )
    if result is None:
        if args.fail_under is not None:
            raise UsageError("--fail-under needs a reference to compare with.")
        return 0
    if result.rows:
        print(rollup.format_rows(result.rows))
    if result.rollup:
        log.info("Rollup: %s", result.rollup)
    for wsg, error in result.errors.items():
        log.error("%s: %s", wsg, cli.describe(error))
    low = agreement.agreement_under(result.rows, args.fail_under or 0)
    for row in low:
        log.error(
            "%s %s: %s agrees on %s%%, under %g%%.",
            *row[:3],
            row.net_agreement_pct,
            args.fail_under,
        )
    statuses = [error.exit_status for error in result.errors.values()]
    return min(statuses, default=ComparisonError.exit_status if low else 0)


if __name__ == "__main__":
    cli.run(main)
