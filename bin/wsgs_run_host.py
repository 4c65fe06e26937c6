#!/usr/bin/env python3
"""Model the watershed groups that are not current in the database, then compare them with a reference.

Exit status: 0 done; 1 a model failed; 2 bad usage, settings or input; 3 only a comparison failed.
"""

import _fishway_venv  # noqa: F401

import json
import logging
from contextlib import suppress
from dataclasses import asdict

from fishway import cli, db, settings
from fishway.compare.rollup import write_rollup
from fishway.compare.step import comparison_step
from fishway.errors import UsageError
from fishway.frame import read_frame
from fishway.pipeline.dispatch import dispatch, exit_status, plan
from fishway.sources.corrections import report_fates
from fishway.store.bundle_choice import chosen_config

log = logging.getLogger("fishway")


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument(
        "--wsgs", default="", help="group codes, as A,B; or all, which an imported network defaults to"
    )
    parser.add_argument(
        "--force", action="store_true", help="hash the sources again, and run the groups even if current"
    )
    parser.add_argument("--reference", help="bcfishpass (the default), schema:NAME, release:ID or none")
    parser.add_argument(
        "--jobs", type=lambda text: int(text) if text else None, help="local worker processes"
    )
    parser.add_argument("--scheduler", help="a Dask scheduler, as tcp://HOST:8786, instead of local workers")
    parser.add_argument("--species", help="species present in groups that have no presence row, as bt,co")
    cli.add_replace(parser, "another bundle's results in the schema")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    args = parser.parse_args()
    species = cli.comma_list(args.species or settings.get("SPECIES") or "")

    wsgs, reference, url = cli.comma_list(args.wsgs), args.reference or None, db.database_url()
    with db.connect(url) as conn:
        # Another network has few groups, whose codes its user did not choose, and bcfishpass does not cover it.
        is_atlas = read_frame(conn).is_atlas
        if is_atlas and not wsgs:
            raise UsageError("Name the groups, as in WSGS=BULK,MORR (--wsgs=BULK,MORR), or WSGS=all.")
        wsgs, cfg = wsgs or ["all"], chosen_config(args.config, args.schema, conn)
        step = comparison_step(conn, cfg, reference) if is_atlas or reference else None
        options = {"force": args.force, "comparison": step, "species": species, "replace": args.replace}
        results = plan(conn, cfg, wsgs, **options) if args.dry_run else []
    if not args.dry_run:
        results = dispatch(url, cfg, wsgs, jobs=args.jobs, scheduler=args.scheduler, **options)
        if step:
            with suppress(OSError):  # then the comparisons could not be saved either, and the summary says so
                log.info("Comparison rollup: %s", write_rollup(step, [result.wsg for result in results]))
    rows = [asdict(result) for result in results]
    print(json.dumps(rows, indent=1) if args.json else cli.table(rows), flush=True)
    if not args.dry_run:
        with db.connect(url) as conn:
            report_fates(conn, cfg, [result.wsg for result in results])
    return exit_status(results)


if __name__ == "__main__":
    cli.run(main)
