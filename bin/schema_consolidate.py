#!/usr/bin/env python3
"""Merge the groups that another host modelled in its own database into this one.

Both must have the same Fishway, bundle and sources; otherwise nothing is merged, and the difference is named.
The merged groups count as current, and the totals above their crossings are brought up to date.
"""

import _fishway_venv  # noqa: F401

from dataclasses import asdict

from fishway import cli, db
from fishway.errors import UsageError
from fishway.pipeline.consolidate import consolidate
from fishway.store.bundle_choice import chosen_config


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument(
        "--from", dest="url", default="", help="the other database; keep its password in ~/.pgpass"
    )
    parser.add_argument("--wsgs", type=cli.comma_list, help="only these groups (default: all modelled there)")
    cli.add_replace(parser, "another bundle's results in the schema here")
    args = parser.parse_args()
    if not args.url.strip():
        raise UsageError(
            "Name the other database, as in FROM=postgresql://user@localhost:5433/fishway (--from)."
        )
    merged = consolidate(
        db.database_url(),
        args.url.strip(),
        chosen_config(args.config, args.schema),
        args.wsgs,
        replace=args.replace,
        dry_run=args.dry_run,
    )
    print(cli.table([asdict(group) for group in merged]))
    return 0


if __name__ == "__main__":
    cli.run(main)
