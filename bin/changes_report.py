#!/usr/bin/env python3
"""Say what changed between a reference and the stored model, and why. The model is only read.

Exit status: 0 reported; 1 a group is not modelled; 2 bad usage; 3 the reference could not be read.
"""

import _fishway_venv  # noqa: F401

import argparse
import json
import logging

from fishway import cli, db
from fishway.plan import arguments

log = logging.getLogger("fishway")


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    cli.add_replace(parser, "a file that was edited or is not Fishway's")
    add = parser.add_argument
    add(
        "--reference",
        required=True,
        metavar="REF",
        help="release:production, release:ua, release:previous, release:ID, schema:NAME or bundle:NAME",
    )
    add("--wsgs", "--wsg", type=cli.comma_list, help="groups, as A,B (default: every group that both have)")
    add("--species", type=arguments.names, help="codes or names, as co,ch (default: all)")
    add("--json", action="store_true", help="print the whole report as JSON")
    add("--out", type=cli.path, action="append", default=[], metavar="FILE", help="write .html, .md or .gpkg")
    return parser.parse_args()


def main() -> int:
    args = parse_args()

    from fishway.compare.changes.finding import find_changes
    from fishway.report.changes import as_files, as_text
    from fishway.store.bundle_choice import chosen_config

    for path in args.out:
        as_files.check_destination(path, replace=args.replace)
    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        changes = find_changes(conn, cfg, args.reference, args.wsgs, args.species, for_a_map=bool(args.out))
    for path in args.out:
        if args.dry_run:
            log.info("Would write %s", path)
        else:
            as_files.write_report(changes, path)
    print(json.dumps(changes.as_json(), indent=2) if args.json else as_text.screen(changes))
    return 0


if __name__ == "__main__":
    cli.run(main)
