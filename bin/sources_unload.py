#!/usr/bin/env python3
"""Withdraw the rows of a loaded file, zip or folder. The rows that they covered or replaced come back.

The PATH need not be on disk any more. SQL in its place withdraws every edit that was made in SQL.
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("paths", metavar="PATH", nargs="+")
    args = parser.parse_args()
    if "" in args.paths:
        parser.error("give a file or folder, as in: make unload SRC=path/to/fixes.csv")

    from fishway import db
    from fishway.sources.ledger.load_report import changes_text
    from fishway.sources.load.unload import unload_sources

    with db.connect() as conn:
        results = unload_sources(conn, args.paths, dry_run=args.dry_run)
    print(changes_text(results, dry_run=args.dry_run))
    return 0


if __name__ == "__main__":
    cli.run(main)
