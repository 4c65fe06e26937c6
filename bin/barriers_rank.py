#!/usr/bin/env python3
"""Rank crossings by the habitat above them, in the Canadian Wildlife Federation's sets, ranks and tiers."""

import _fishway_venv  # noqa: F401

import logging

from fishway import cli
from fishway.plan import arguments

log = logging.getLogger("fishway.plan")

HEADINGS = {
    "rank_combined": "rank",
    "tier": "tier",
    "aggregated_crossings_id": "crossing",
    "watershed_group_code": "group",
    "stream_name": "stream",
    "barrier_status": "status",
    "barriers_anthropogenic_dnstr_count": "below",
    "gain_km": "gain km",
    "upstream_km": "upstream km",
    "set_barriers": "in set",
}


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    arguments.add_area(parser)
    arguments.add_stage(parser)
    arguments.add_out(parser, "the whole ranking")
    parser.add_argument(
        "--top", type=int, default=30, metavar="N", help="print the N best sets (default: 30; 0 prints all)"
    )
    args = arguments.parse(parser)

    from fishway import db
    from fishway.config import load_config
    from fishway.plan import writers
    from fishway.plan.area import choose_area
    from fishway.plan.ranking import rank_area

    cfg = load_config(args.config, args.schema)
    with db.connect() as conn:
        area = choose_area(conn, cfg, args.wsgs, args.above)
        ranking = rank_area(conn, cfg, area, args.species, args.stage or "either")
    if short := sorted(
        {wsg for groups in ranking.totals_missing_groups.dropna() for wsg in groups.split(";")}
    ):
        log.warning("Some gains lack the habitat of groups that are not modelled: %s.", ", ".join(short))
    for path in args.out:
        writers.write_table(ranking, path, "ranking")
    shown = ranking[ranking.rank_combined <= args.top] if args.top > 0 else ranking
    print(writers.columns_as_text(shown, HEADINGS))
    log.info("Shown: %d of %d crossings with habitat above.", len(shown), len(ranking))
    return 0


if __name__ == "__main__":
    cli.run(main)
