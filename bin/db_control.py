#!/usr/bin/env python3
"""Start the embedded database and print its URL, stop it, or delete it with all its data."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.embedded import postgres


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("action", choices=["url", "stop", "destroy"])
    args = parser.parse_args()
    if args.dry_run:
        verb = {"url": "start", "stop": "stop", "destroy": "delete"}[args.action]
        print(f"Would {verb} the embedded server in {postgres.Server.of_this_checkout().folder}")
    elif args.action == "url":
        print(postgres.url())
    elif args.action == "stop":
        postgres.stop()
    else:
        postgres.destroy()
    return 0


if __name__ == "__main__":
    cli.run(main)
