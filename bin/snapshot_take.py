#!/usr/bin/env python3
"""Keep the stored model in a schema of its own, to set later models beside."""

import _fishway_venv  # noqa: F401

from fishway import cli, db


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    cli.add_replace(parser, "an earlier snapshot of that name")
    parser.add_argument("--name", required=True, help="the snapshot's name, such as before_survey")
    parser.add_argument("--wsgs", type=cli.comma_list, help="groups, as A,B (default: every modelled group)")
    args = parser.parse_args()

    from fishway.compare.changes.kept_run import take_snapshot
    from fishway.files.terminal import some_of
    from fishway.store.bundle_choice import chosen_config

    name = args.name.strip().lower()
    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        groups = take_snapshot(conn, cfg, name, args.wsgs, replace=args.replace, dry_run=args.dry_run)
    print(f"{'Would keep' if args.dry_run else 'Kept'} {some_of(groups, 8)} in the schema {name}.")
    print(f"To see what has changed since: make changes REFERENCE=schema:{name}")
    return 0


if __name__ == "__main__":
    cli.run(main)
