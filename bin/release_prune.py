#!/usr/bin/env python3
"""List what has outlived its use; with --apply, delete it.

As production this is shared releases that nothing serves, pins or is uploading. As ua or dev it is that
environment's own conditions, photos and history.
"""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.bucket import commands
from fishway.publish.bucket.retention import Retention, prune
from fishway.publish.bucket.s3 import Writer


def main() -> int:
    parser = commands.parser(__doc__)
    parser.add_argument("--apply", action="store_true", help="delete; without this, the run is dry")
    parser.add_argument(
        "--days",
        type=int,
        default=Retention.production_days,
        help="keep a release this long after production last served it (default: %(default)s)",
    )
    parser.add_argument(
        "--other-days",
        type=int,
        default=Retention.other_days,
        help="keep other releases, and the data of ua and dev, this long (default: %(default)s)",
    )
    parser.add_argument(
        "--keep",
        type=int,
        default=Retention.newest,
        help="keep this many of production's last releases, however old (default: %(default)s)",
    )
    args = parser.parse_args()
    retention = Retention(args.days, args.other_days, args.keep)
    writer = Writer(dry_run=args.dry_run or not args.apply)
    prune(writer, retention)
    return commands.report(writer)


if __name__ == "__main__":
    cli.run(main)
