#!/usr/bin/env python3
"""Load streams, other sources and field fixes into the database, all or nothing.

A PATH is a file, a zip or a folder of them: GeoPackage, FileGDB, shapefile, FlatGeobuf, GeoJSON,
GeoParquet, CSV or xlsx. Groups that the files do not hold are left as they are.
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("paths", metavar="PATH", nargs="+")
    parser.add_argument(
        "--species", type=cli.comma_list, help="as in bt,co: the species of groups with no presence row"
    )
    args = parser.parse_args()
    if "" in args.paths:
        parser.error("give a file or folder, as in: make load SRC=path/to/inputs")

    from tabulate import tabulate

    from fishway import db
    from fishway.sources.load import load_sources

    with db.connect() as conn:
        results = load_sources(conn, args.paths, args.species)
    rows = [(result.table, result.rows, result.added, result.removed) for result in results]
    print(tabulate(rows, ["table", "rows", "added", "removed"], intfmt=","))
    return 0


if __name__ == "__main__":
    cli.run(main)
