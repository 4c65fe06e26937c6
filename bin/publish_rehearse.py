#!/usr/bin/env python3
"""Rehearse publish, verify, promote and rollback on a local bucket, with a synthetic basin.

It needs no account, ignores the settings for buckets and databases, and deletes what it made.
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    args = cli.parser(__doc__, writes=True).parse_args()
    from fishway.publish.bucket.rehearsal import PLAN, rehearse

    if args.dry_run:
        print(PLAN)
    else:
        rehearse()
    return 0


if __name__ == "__main__":
    cli.run(main)
