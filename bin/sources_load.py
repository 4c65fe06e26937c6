#!/usr/bin/env python3
"""Load streams, other sources and field fixes into the database, all or nothing.

A PATH is a file, a zip or a folder of them: GeoPackage, FileGDB, shapefile, FlatGeobuf, GeoJSON,
GeoParquet, CSV or Excel, a crew's PSCIS form among them.
Each file's rows take the place of those that it had. A load that would remove
any other rows stops, and asks for --replace.
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("paths", metavar="PATH", nargs="+")
    parser.add_argument(
        "--species", type=cli.comma_list, help="as in bt,co: the species of groups with no presence row"
    )
    parser.add_argument(
        "--replace",
        type=cli.comma_list,
        metavar="A,B|all|none",
        help="the groups in which rows that came from somewhere else may be removed",
    )
    args = parser.parse_args()
    if "" in args.paths:
        parser.error("give a file or folder, as in: make load SRC=path/to/inputs")

    from fishway import db
    from fishway.sources.ledger.load_report import changes_text
    from fishway.sources.load import load_sources

    with db.connect() as conn:
        results = load_sources(conn, args.paths, args.species, replace=args.replace, dry_run=args.dry_run)
    print(changes_text(results, dry_run=args.dry_run))
    return 0


if __name__ == "__main__":
    cli.run(main)
