#!/usr/bin/env python3
"""List what is loaded into each source table, from where and when. A later line covers an earlier one."""

import _fishway_venv  # noqa: F401

import json
from dataclasses import asdict

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    args = parser.parse_args()

    from fishway import db
    from fishway.sources.ledger.load_report import list_sources, sources_text
    from fishway.sources.ledger.origins import changed_files

    with db.connect() as conn:
        listed, changed = list_sources(conn), changed_files(conn)
    if args.json:
        print(
            json.dumps([asdict(row) | {"loaded_at": row.loaded_at.isoformat()} for row in listed], indent=2)
        )
    else:
        print(sources_text(listed, changed))
    return 0


if __name__ == "__main__":
    cli.run(main)
