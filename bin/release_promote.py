#!/usr/bin/env python3
"""Verify a release, then point DATA_ENV at it: to promote, to roll back, or to seed ua. Nothing is copied."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.bucket import commands, releases
from fishway.publish.bucket.gate import Gate
from fishway.publish.bucket.s3 import Writer
from fishway.report.changes.for_the_gate import explain


def main() -> int:
    parser = commands.parser(__doc__)
    parser.add_argument(
        "--release", required=True, help="a release's id, an environment that serves it, or `previous`"
    )
    commands.add_safeguards(parser)
    args = parser.parse_args()
    writer = Writer(dry_run=args.dry_run)
    gate = Gate(explain=explain, summary=None if args.dry_run else args.summary)
    release = releases.promote(writer, args.release, commands.consent(args), args.started, gate)
    return commands.report(writer, release)


if __name__ == "__main__":
    cli.run(main)
