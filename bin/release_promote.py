#!/usr/bin/env python3
"""Verify a release, then point DATA_ENV at it: to promote, to roll back, or to seed ua. Nothing is copied."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.bucket import commands, releases
from fishway.publish.bucket.s3 import Writer
from fishway.publish.bucket.safeguards import Consent


def main() -> int:
    parser = commands.parser(__doc__)
    parser.add_argument(
        "--release", required=True, help="a release's id, an environment that serves it, or `previous`"
    )
    commands.add_safeguards(parser)
    args = parser.parse_args()
    writer = Writer(dry_run=args.dry_run)
    consent = Consent(args.drop, args.allow_synthetic)
    return commands.report(writer, releases.promote(writer, args.release, consent, args.started))


if __name__ == "__main__":
    cli.run(main)
