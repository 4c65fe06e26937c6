#!/usr/bin/env python3
"""Load a snapshot of bcfishpass's results, as the reference `bcfishpass`.

PATH is the published bcfishpass.streams_vw.fgb.zip, a folder that holds it, or a folder with
bcfishpass.streams, .streams_access, .streams_habitat_linear and .streams_mapping_code as Parquet.
The groups that it holds are replaced, and any others stay.
"""

import _fishway_venv  # noqa: F401

import logging

from fishway import cli, db, settings
from fishway.compare.references.bcfishpass import SETTING

log = logging.getLogger("fishway")


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("path", metavar="PATH", help="a file or folder (make reference SRC=PATH)")
    parser.add_argument("--wsgs", type=cli.comma_list, help="load only these groups, as in BULK,MORR")
    args = parser.parse_args()
    if not args.path.strip():
        parser.error("name a file or folder, as in: make reference SRC=PATH")

    from fishway.compare.snapshot import load_reference

    wsgs = [wsg.upper() for wsg in args.wsgs or ["all"]]
    with db.connect() as conn:
        counts = load_reference(
            conn, cli.path(args.path), None if "ALL" in wsgs else wsgs, dry_run=args.dry_run
        )
    for wsg, segments in counts.items():
        print(f"{wsg}: {segments:,} reference segments{' would be loaded' if args.dry_run else ''}")
    if settings.get(SETTING):
        log.warning("%s is set, so comparisons use that database and not this snapshot.", SETTING)
    return 0


if __name__ == "__main__":
    cli.run(main)
