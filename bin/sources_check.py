#!/usr/bin/env python3
"""Say which of the fetched sources have moved upstream. Nothing is changed.

Exits 0 when there is nothing to fetch, and 1 when a source has moved or could not be asked.
"""

import _fishway_venv  # noqa: F401

import json
from collections import Counter
from dataclasses import asdict
from textwrap import shorten

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("--json", action="store_true", help="print one list, with an object for each file")
    args = parser.parse_args()

    from fishway import db
    from fishway.sources.fetch.versions import check_versions, recorded_versions

    with db.connect() as conn:
        recorded = recorded_versions(conn)
    versions = check_versions(recorded)
    states = Counter(version.state for version in versions)
    if args.json:
        print(json.dumps([asdict(version) for version in versions], indent=2))
    elif not versions:
        print("Nothing in this database came from `make fetch`, so there are no versions to check.")
    else:
        for version in versions:
            if version.state != "current":
                groups = shorten(" ".join(version.groups), 60, placeholder=" …")
                print(f"{version.state:<12} {version.name} {groups}".rstrip())
                if version.detail:
                    print(f"{'':<12} {version.detail}")
        print("Files:", ", ".join(f"{count} {state}" for state, count in sorted(states.items())) + ".")
        if states["moved"]:
            print("Run `make fetch` again, with the same WSGS, to load what has moved.")
    return 1 if states["moved"] or states["unreachable"] else 0


if __name__ == "__main__":
    cli.run(main)
