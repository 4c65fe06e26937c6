#!/usr/bin/env python3
"""Check every hash of a release at the public URL, and hold it against the last as the gate does."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.checks import integrity, verdicts


def main() -> int:
    parser = verdicts.parser(__doc__)
    parser.add_argument(
        "--release",
        help="a candidate, by id or by the environment that serves it, to hold against the served release",
    )
    parser.add_argument(
        "--max-shrink",
        type=float,
        default=integrity.MAX_SHRINK_PCT,
        metavar="PCT",
        help="how much a file may shrink (default: %(default)s)",
    )
    parser.add_argument(
        "--hash-hours",
        type=int,
        metavar="N",
        help="read the files only if the pointer moved in the last N hours",
    )
    args = parser.parse_args()
    return verdicts.report(
        args, lambda site: integrity.check_release(site, args.release, args.max_shrink, args.hash_hours)
    )


if __name__ == "__main__":
    cli.run(main)
