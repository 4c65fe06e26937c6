#!/usr/bin/env python3
"""Find where roads and railways cross the loaded streams, and store those points as the modelled crossings.

They take the place of the last build's. A crossing within 10 m of an earlier one keeps that one's id, so that
assessments and fixes keep their place.
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    add = parser.add_argument
    add(
        "--roads",
        type=cli.path,
        action="append",
        default=[],
        metavar="FILE",
        help="a file, zip or folder of lines",
    )
    add(
        "--layer",
        action="append",
        default=[],
        metavar="NAME",
        help="a layer of it that holds roads or railways",
    )
    add("--bridges", type=cli.path, action="append", default=[], metavar="FILE", help="records of bridges")
    add(
        "--replace",
        type=cli.comma_list,
        metavar="A,B|all|none",
        help="the groups in which crossings that came from somewhere else may be removed",
    )
    args = parser.parse_args()
    if not args.roads:
        parser.error("give the roads, as in: make crossings ROADS=roads.gpkg")

    from fishway import db
    from fishway.sources.roads.building import build_crossings

    with db.connect() as conn:
        built = build_crossings(
            conn,
            args.roads,
            layers=args.layer,
            bridges=args.bridges,
            replace=args.replace,
            dry_run=args.dry_run,
        )
    print(
        f"{built.crossings:,} crossings: {built.crossings - built.open_bottomed:,} taken for culverts, and "
        f"{built.open_bottomed:,} open-bottomed. New: {built.new:,}. Earlier ones removed: {built.gone:,}."
    )
    print("This was a dry run: nothing was changed." if args.dry_run else "Next: make dispatch WSGS=all")
    return 0


if __name__ == "__main__":
    cli.run(main)
