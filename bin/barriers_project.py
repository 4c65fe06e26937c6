#!/usr/bin/env python3
"""Write bcfishpass-shaped barriers_<model> and barriers_<source> tables from the one barriers table."""

import _fishway_venv  # noqa: F401

from fishway import cli, db
from fishway.store.bundle_choice import chosen_config


def grouping(text: str) -> tuple[str, list[str]]:
    name, _, codes = text.lower().rpartition("=")
    species = cli.comma_list(codes)
    return name or "_".join(species), species


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument(
        "--into", metavar="SCHEMA", help="where to write the tables (default: the output schema)"
    )
    parser.add_argument(
        "--grouping",
        type=grouping,
        action="append",
        metavar="[NAME=]SP,SP",
        help="species to make one table for; may be repeated (default: the bundle's access models)",
    )
    args = parser.parse_args()
    from fishway.pipeline.adapter import project_barriers

    cfg = chosen_config(args.config, args.schema)
    with db.connect() as conn:
        counts = project_barriers(conn, cfg, args.into, dict(args.grouping or []), dry_run=args.dry_run)
    print(cli.table([{"table": table, "rows": count} for table, count in counts.items()]))
    if args.dry_run:
        print("A dry run: nothing was written.")
    return 0


if __name__ == "__main__":
    cli.run(main)
