#!/usr/bin/env python3
"""Export DATA_ENV's model as a release, verify it, and serve it there. Prints the release's id."""

import _fishway_venv  # noqa: F401

from functools import partial

from fishway import cli, data_env
from fishway.plan import arguments
from fishway.publish import season
from fishway.publish.bucket import commands
from fishway.publish.bucket.gate import Gate
from fishway.publish.bucket.s3 import Writer


def main() -> int:
    parser = commands.parser(__doc__, bundle=True)
    parser.add_argument("--wsgs", type=cli.comma_list, help="the groups, as A,B (default: every run group)")
    parser.add_argument(
        "--allow-stale", action="store_true", help="publish though groups are stale or missing"
    )
    commands.add_safeguards(parser)
    season.add_options(parser)
    args = arguments.parse(parser)
    writer = Writer(dry_run=args.dry_run)
    from fishway.publish.bucket.publishing import publish
    from fishway.report.changes.for_the_gate import explain
    from fishway.store.bundle_choice import chosen_config

    cfg = chosen_config(args.config, args.schema)
    explain_with_rows = partial(explain, url=data_env.database_url(writer.environment), schema=cfg.schema)
    release = publish(
        writer,
        cfg,
        args.wsgs,
        allow_stale=args.allow_stale,
        consent=commands.consent(args),
        gate=Gate(explain=explain_with_rows, summary=None if args.dry_run else args.summary),
        started=args.started,
        season=season.from_options(args, cfg),
    )
    return commands.report(writer, release)


if __name__ == "__main__":
    cli.run(main)
