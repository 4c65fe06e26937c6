#!/usr/bin/env python3
"""Rank crossings by the habitat above them, in the Canadian Wildlife Federation's sets, ranks and tiers."""

import _fishway_venv  # noqa: F401

import logging

from fishway import cli
from fishway.plan import arguments

log = logging.getLogger("fishway.plan")

LAYER = "ranking"
HEADINGS = {
    "rank_combined": "rank",
    "tier": "tier",
    "aggregated_crossings_id": "crossing",
    "watershed_group_code": "group",
    "stream_name": "stream",
    "road_class": "road",
    "barrier_status": "status",
    "assessed": "assessed",
    "barriers_anthropogenic_dnstr_count": "below",
    "gain_km": "gain km",
    "upstream_km": "upstream km",
    "set_barriers": "in set",
}


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    arguments.add_area(parser)
    arguments.add_stage(parser)
    arguments.add_weight_by(parser)
    arguments.add_pricing(parser)
    arguments.add_filters(parser, by_status=True)
    arguments.add_allow_stale(parser)
    arguments.add_out(parser, "the whole ranking")
    parser.add_argument(
        "--top", type=int, default=30, metavar="N", help="print the N best sets (default: 30; 0 prints all)"
    )
    args = arguments.parse(parser)

    from fishway import db
    from fishway.files import writers
    from fishway.files.terminal import stale_notice
    from fishway.plan import list_files
    from fishway.plan.assumptions import from_options
    from fishway.plan.filters import filters_from
    from fishway.plan.ranking import rank_barriers
    from fishway.store.bundle_choice import chosen_config

    list_files.check_outputs(args, LAYER)
    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        ranking = rank_barriers(
            conn,
            cfg,
            args.wsgs,
            args.species,
            stage=args.stage or "either",
            above=args.above,
            weight_by=args.weight_by,
            filters=filters_from(args),
            assumptions=from_options(args, cfg),
            allow_stale=args.allow_stale,
        )
        list_files.write_outputs(conn, cfg, args, ranking, LAYER)
    best_sets = ranking.rank_combined.unique()[: args.top if args.top > 0 else None]
    shown = ranking[ranking.rank_combined.isin(best_sets)]
    shown = shown.assign(assessed=shown.assessed.map({True: "yes", False: "no"}))
    print(stale_notice(ranking.attrs.get("stale_groups", [])) + writers.columns_as_text(shown, HEADINGS))
    log.info("Shown: %d of %d barriers with habitat above.", len(shown), len(ranking))
    return 0


if __name__ == "__main__":
    cli.run(main)
