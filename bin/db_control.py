#!/usr/bin/env python3
"""Start the embedded database and print its URL, stop it, or delete it with all its data."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.embedded import postgres


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("action", choices=["url", "stop", "destroy"])
    action = parser.parse_args().action
    if action == "url":
        print(postgres.url())
    elif action == "stop":
        postgres.stop()
    else:
        postgres.destroy()
    return 0


if __name__ == "__main__":
    cli.run(main)
