#!/usr/bin/env python3
"""Report what fixing crossings or adding barriers would change. The stored model stays as it is.

For each species: connected spawning and rearing km, connectivity status, and the dendritic connectivity
index (DCI); and the cost of each fix. With nothing to fix or add, it reports how things stand.
"""

import _fishway_venv  # noqa: F401

import json

from fishway import cli
from fishway.plan import arguments


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument(
        "--fix",
        type=cli.comma_list,
        action="extend",
        default=[],
        metavar="ID,ID",
        help="crossings to make passable",
    )
    parser.add_argument(
        "--add",
        type=arguments.places,
        action="extend",
        default=[],
        metavar="PLACE",
        help=f"a new barrier at {arguments.PLACES}; repeat it, or put ; between places",
    )
    arguments.add_area(parser, otherwise="every group that the changes affect")
    arguments.add_weight_by(parser)
    arguments.add_pricing(parser)
    arguments.add_allow_stale(parser)
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    args = arguments.parse(parser)

    from fishway import db
    from fishway.plan.assumptions import from_options
    from fishway.plan.scenario import run_scenario
    from fishway.store.bundle_choice import chosen_config

    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        outcome = run_scenario(
            conn,
            cfg,
            args.fix,
            args.add,
            species=args.species,
            wsgs=args.wsgs,
            above=args.above,
            weight_by=args.weight_by,
            assumptions=from_options(args, cfg),
            allow_stale=args.allow_stale,
        )
    print(json.dumps(outcome.as_dict()) if args.json else outcome)
    return 0


if __name__ == "__main__":
    cli.run(main)
