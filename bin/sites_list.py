#!/usr/bin/env python3
"""List the crossings that nobody has assessed, by the habitat that a visit could settle."""

import _fishway_venv  # noqa: F401

import logging

from fishway import cli
from fishway.plan import arguments

log = logging.getLogger("fishway.plan")

LAYER = "sites"
HEADINGS = {
    "rank": "rank",
    "reference": "reference",
    "stream_name": "stream",
    "road_name": "road",
    "road_class": "class",
    "utm": "UTM",
    "channel_width_m": "width m",
    "stream_order": "order",
    "fish_seen_above": "fish above",
    "settles_km": "settles km",
    "barriers_below": "below",
}


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    arguments.add_area(parser)
    arguments.add_stage(parser)
    arguments.add_filters(parser)
    arguments.add_pricing(parser)
    arguments.add_allow_stale(parser)
    arguments.add_out(parser, "every site")
    parser.add_argument(
        "--top", type=int, default=30, metavar="N", help="print N sites (default: 30; 0 prints all)"
    )
    args = arguments.parse(parser)

    from fishway import db
    from fishway.files import writers
    from fishway.files.terminal import stale_notice
    from fishway.plan import list_files
    from fishway.plan.assumptions import from_options
    from fishway.plan.filters import filters_from
    from fishway.plan.site_list import sites_to_assess
    from fishway.store.bundle_choice import chosen_config

    list_files.check_outputs(args, LAYER)
    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        sites = sites_to_assess(
            conn,
            cfg,
            args.wsgs,
            args.species,
            stage=args.stage or "either",
            above=args.above,
            filters=filters_from(args),
            assumptions=from_options(args, cfg),
            allow_stale=args.allow_stale,
        )
        list_files.write_outputs(conn, cfg, args, sites, LAYER)
    shown = sites.head(args.top) if args.top > 0 else sites
    utm = [f"{s.utm_zone}{s.utm_hemisphere} {s.utm_easting} {s.utm_northing}" for s in shown.itertuples()]
    table = writers.columns_as_text(shown.assign(utm=utm), HEADINGS)
    print(stale_notice(sites.attrs.get("stale_groups", [])) + table)
    log.info("Shown: %d of %d unvisited crossings with habitat above.", len(shown), len(sites))
    return 0


if __name__ == "__main__":
    cli.run(main)
