#!/usr/bin/env python3
"""Say in plain words why a segment is or is not accessible, and why it is or is not habitat.

segment_explain.py 360873822.20763400 --species co    a segment
segment_explain.py 198090 --species bt                the segment just above a crossing
segment_explain.py -126.5,54.4 --species co,st        the segment nearest a longitude and latitude
"""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.plan import arguments


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument("place", nargs="+", metavar="PLACE", help=f"{arguments.PLACES} (make: AT=)")
    parser.add_argument(
        "--species", type=arguments.names, metavar="A,B", help="species codes (default: all in the group)"
    )
    args = arguments.parse(parser)

    from fishway import db
    from fishway.plan.explain import explain
    from fishway.store.bundle_choice import chosen_config

    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        print(explain(conn, cfg, " ".join(args.place), args.species))
    return 0


if __name__ == "__main__":
    cli.run(main)
