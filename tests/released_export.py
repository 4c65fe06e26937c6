"""An export that release 8db07bb wrote, with `data_export.py`, from the database of `released.py`.

It is a record: never edit it or make it again with later code.
"""

import tarfile
from pathlib import Path

ARCHIVE = Path(__file__).with_name("released_data") / "8db07bb_export.tar.xz"


def unpack_released_export(folder):
    """Put the export's files, and its manifest, in `folder`, and return that."""
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            if member.isfile():
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder
