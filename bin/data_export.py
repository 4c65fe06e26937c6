#!/usr/bin/env python3
"""Write streams, barriers and crossings from one snapshot of the model into a folder.

GeoParquet, FlatGeobuf, PMTiles, a GeoPackage styled for QGIS, a summary CSV and a manifest.
An earlier export in the folder is replaced; other files there are left alone.
"""

import _fishway_venv  # noqa: F401

from os.path import expanduser
from pathlib import Path

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument(
        "--out", type=expanduser, metavar="DIR", required=True, help="the folder to write (make: OUT=DIR)"
    )
    parser.add_argument("--wsgs", type=cli.comma_list, metavar="A,B", help="default: every run group")
    parser.add_argument(
        "--allow-stale", action="store_true", help="write stale groups as stored, and leave out missing ones"
    )
    args = parser.parse_args()
    if not args.out:
        parser.error("--out needs a folder")

    from tabulate import tabulate

    from fishway import db
    from fishway.config import load_config
    from fishway.publish.export import export

    cfg = load_config(args.config, args.schema)
    with db.connect() as conn:
        manifest = export(conn, cfg, Path(args.out), args.wsgs, allow_stale=args.allow_stale)
    files = [(name, file["rows"], file["size_bytes"]) for name, file in manifest["artifacts"].items()]
    print(tabulate(files, headers=["file", "rows", "bytes"], intfmt=","))
    return 0


if __name__ == "__main__":
    cli.run(main)
