#!/usr/bin/env python3
"""Make any river's lines the database's network, all or nothing.

PATH is a file, a zip or a folder: NHDPlus, HydroRIVERS, Canada's NHN or CHyF, or plain lines in any
projection. docs/any-river.md shows the way from here to a map and a plan.
"""

import _fishway_venv  # noqa: F401

import argparse
import re
from dataclasses import fields

from fishway import cli


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, writes=True)
    # So that `--outlet -79.1,35.7` is a value and not a flag.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    add = parser.add_argument
    add("path", metavar="PATH")
    add("--barriers", metavar="FILE", help="points, with perhaps id, name, kind, passability and cost")
    add("--passability", metavar="COLUMN", help="the barriers' column of passability, if it has another name")
    add(
        "--snap", dest="snap_m", type=float, metavar="M", help="how far a barrier may be moved (default: 150)"
    )
    add("--id", metavar="COLUMN", help="what identifies a line (default: the publisher's id, or the row)")
    add("--layer", help="the layer of rivers, if there are several of lines")
    add("--name", help="what to call the network (default: the file's name)")
    add(
        "--outlet",
        dest="outlets",
        action="append",
        default=[],
        metavar="LON,LAT",
        help="a mouth; may be repeated",
    )
    add("--gap", dest="gap_m", type=float, metavar="M", help="the widest gap that is mended (default: 5)")
    add("--dem", metavar="FILE", help="a raster of elevations in metres, for gradients")
    add("--elevations", metavar="A,B", help="the columns with the elevations of a line's ends, in metres")
    add("--area", metavar="COLUMN", help="the km2 that drain straight to each line")
    add("--upstream-area", metavar="COLUMN", help="the km2 above each line's lower end")
    add("--width", metavar="COLUMN", help="channel width in metres")
    add("--discharge", metavar="COLUMN", help="mean discharge in m3/s")
    add(
        "--width-formula",
        metavar="NAME",
        help="width from area or discharge: thorley, beechie, bieger or moody",
    )
    add("--precipitation", metavar="MM|COLUMN", help="mm a year, for the formulas that need it")
    add(
        "--repairs",
        metavar="FILE",
        help="a GeoPackage for the repairs (default: import_repairs.gpkg in LOG_DIR)",
    )
    cli.add_replace(parser, "another network, and the rows that do not fit this one")
    args = parser.parse_args()
    if not args.path:
        parser.error("give a file or folder of lines, as in: make import SRC=rivers.shp")
    if args.repairs and not args.repairs.lower().endswith(".gpkg"):
        parser.error("--repairs names a GeoPackage, as in repairs.gpkg")
    return args


def main() -> int:
    args = parse_args()

    from fishway import db
    from fishway.sources.rivers import ImportOptions, default_repairs_file, import_network
    from fishway.sources.rivers.import_options import parse_outlets
    from fishway.sources.rivers.import_report import import_text

    args.outlets = parse_outlets(args.outlets)
    args.elevations = tuple(name.strip() for name in args.elevations.split(",")) if args.elevations else ()
    args.barriers, args.dem = (cli.path(text) if text else None for text in (args.barriers, args.dem))
    given = {field.name: getattr(args, field.name) for field in fields(ImportOptions)}
    options = ImportOptions(**{name: value for name, value in given.items() if value is not None})
    repairs = cli.path(args.repairs) if args.repairs else default_repairs_file()
    with db.connect() as conn:
        result = import_network(
            conn, args.path, options, repairs_file=repairs, replace=args.replace, dry_run=args.dry_run
        )
    print(import_text(result, repairs, dry_run=args.dry_run))
    return 0


if __name__ == "__main__":
    cli.run(main)
