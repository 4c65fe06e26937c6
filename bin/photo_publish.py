#!/usr/bin/env python3
"""Publish crossing photos in DATA_ENV, resized and without metadata, or withdraw them.

A photo's name, or its folder's, begins with its crossing's id: 197378_inlet.jpg, or 197378/IMG_0042.JPG.
Any id that the crossing has had will do, and so will the crew's reference.
"""

import _fishway_venv  # noqa: F401

from os.path import expanduser
from pathlib import Path

from fishway import cli, db
from fishway.publish.bucket import commands, originals, photos
from fishway.publish.bucket.photo_ids import photo_ids
from fishway.publish.bucket.s3 import Writer
from fishway.store.bundle_choice import chosen_config


def main() -> int:
    parser = commands.parser(__doc__, bundle=True)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument(
        "folder",
        nargs="?",
        type=expanduser,
        help="a folder of JPEG or PNG photos, or the workbook beside them",
    )
    action.add_argument(
        "--withdraw",
        action="append",
        type=expanduser,
        metavar="PHOTO",
        help="a photo's digest, key or URL, or its original file",
    )
    action.add_argument(
        "--strip-originals", action="store_true", help="take the location out of the stored originals"
    )
    parser.add_argument("--restore", action="store_true", help="publish withdrawn photos in the folder again")
    args = parser.parse_args()
    writer = Writer(dry_run=args.dry_run)
    if args.withdraw:
        photos.withdraw(writer, args.withdraw)
    elif args.strip_originals:
        originals.strip_stored(writer)
    else:
        with db.connect() as conn:
            crossings = photo_ids(conn, chosen_config(args.config, args.schema, conn).schema)
        photos.publish_photos(writer, Path(args.folder), crossings, restore=args.restore)
    return commands.report(writer)


if __name__ == "__main__":
    cli.run(main)
