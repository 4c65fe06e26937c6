#!/usr/bin/env python3
"""Write a watershed's report as one HTML file: status, a map, a costed plan, and a memo for each site.

With neither --budget nor --goal it plans for the example budget in data-raw/report.yaml, and says so.
"""

import _fishway_venv  # noqa: F401

import argparse
import logging

from fishway import cli, settings
from fishway.errors import UsageError
from fishway.plan import arguments

log = logging.getLogger("fishway.report")


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    arguments.add_area(parser)
    arguments.add_stage(parser)
    arguments.add_choices(parser)
    arguments.add_pricing(parser)
    arguments.add_weight_by(parser)
    arguments.add_allow_stale(parser)
    parser.add_argument(
        "--photos", type=cli.path, metavar="DIR", help="holds a folder of photos for each site"
    )
    parser.add_argument(
        "--out",
        type=arguments.destination(".html", ".htm"),
        metavar="FILE",
        help="the file to write (default: $LOG_DIR/report.html)",
    )
    cli.add_replace(parser, "a file that Fishway did not write, or that was edited since")
    args = arguments.parse(parser)
    if args.photos and not args.photos.is_dir():
        raise UsageError(f"{args.photos} is not a folder of photos.")
    return args


def main() -> int:
    args = parse_args()

    from fishway.files import drafts

    if args.out:
        drafts.check_replaceable(args.out, inputs=[args.costs, args.rates], replace=args.replace)

    from fishway import db
    from fishway.report.watershed import build_report, plan_to_report
    from fishway.store.bundle_choice import chosen_config

    out = args.out or settings.log_dir() / "report.html"
    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        plan, budget_note = plan_to_report(conn, cfg, args)
        page = build_report(
            conn, plan, photos=args.photos, budget_note=budget_note, allow_stale=args.allow_stale
        )
    if budget_note:
        log.info("The budget is %s. BUDGET=N or GOAL=PCT sets your own.", plan.money(plan.plan.budget))
    if args.dry_run:
        log.info("Would write %s", out)
        return 0
    with drafts.replacing(out) as draft:
        draft.write_text(page, encoding="utf-8")
    print(f"Wrote {out}: {len(plan.repairs)} to repair, for {plan.money(plan.plan.cost)}.")
    return 0


if __name__ == "__main__":
    cli.run(main)
