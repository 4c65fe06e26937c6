#!/usr/bin/env python3
"""Write streams, barriers and crossings from one snapshot of the model into a folder.

GeoParquet, FlatGeobuf, PMTiles, a GeoPackage styled for QGIS, a summary CSV and a manifest.
An earlier export in the folder is replaced, unless it was edited. Other files and added layers are kept.
"""

import _fishway_venv  # noqa: F401

from os.path import expanduser
from pathlib import Path

from fishway import cli
from fishway.plan import arguments
from fishway.publish import season


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument(
        "--out", type=expanduser, metavar="DIR", required=True, help="the folder to write (make: OUT=DIR)"
    )
    parser.add_argument("--wsgs", type=cli.comma_list, metavar="A,B", help="default: every run group")
    parser.add_argument(
        "--allow-stale", action="store_true", help="write stale groups as stored, and leave out missing ones"
    )
    cli.add_replace(parser, "files there that are your own, or that you edited")
    season.add_options(parser)
    args = arguments.parse(parser)
    if not args.out:
        parser.error("--out needs a folder")

    from tabulate import tabulate

    from fishway import db
    from fishway.publish.export import check_export, export
    from fishway.store.bundle_choice import chosen_config

    with db.connect() as conn:
        cfg = chosen_config(args.config, args.schema, conn)
        chosen = season.from_options(args, cfg)
        out, options = Path(args.out), {"allow_stale": args.allow_stale, "replace": args.replace}
        if args.dry_run:
            groups = check_export(conn, cfg, out, args.wsgs, **options)
            print(f"Would export {', '.join(groups)} into {out}. Nothing was written.")
            return 0
        manifest = export(conn, cfg, out, args.wsgs, season=chosen, **options)
    sizes = [(name, file["rows"], file["size_bytes"]) for name, file in manifest["artifacts"].items()]
    of_map = [size for name, _, size in sizes if name.startswith("map")]
    files = [each for each in sizes if not each[0].startswith("map")]
    files.append((f"map*.json ({len(of_map)} files)", None, sum(of_map)))
    print(tabulate(files, headers=["file", "rows", "bytes"], intfmt=","))
    return 0


if __name__ == "__main__":
    cli.run(main)
