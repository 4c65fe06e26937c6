#!/usr/bin/env python3
"""Pin a release, so that it is never pruned. Only production has pins."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.bucket import commands, releases
from fishway.publish.bucket.s3 import Writer


def main() -> int:
    parser = commands.parser(__doc__)
    parser.add_argument(
        "--release", required=True, help="a release's id, an environment that serves it, or `previous`"
    )
    parser.add_argument("--remove", action="store_true", help="take the pin away")
    args = parser.parse_args()
    writer = Writer(dry_run=args.dry_run)
    return commands.report(writer, releases.pin(writer, args.release, remove=args.remove))


if __name__ == "__main__":
    cli.run(main)
