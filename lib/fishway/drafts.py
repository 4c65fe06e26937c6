"""Writing a file whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fishway.errors import UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` when it is whole. A GeoPackage's starts with the old layers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder) / f"draft{path.suffix.lower()}"
        if draft.suffix == ".gpkg" and path.exists():
            refuse_if_open(path)
            shutil.copyfile(path, draft)
        yield draft
        draft.replace(path)


def refuse_if_open(geopackage: Path) -> None:
    """SQLite would replay the old file's journal into the new one."""
    journal = geopackage.with_name(f"{geopackage.name}-wal")
    if journal.exists():
        raise UsageError(
            f"{geopackage} is open in another program. Close it, or delete {journal.name} "
            "if that program has gone. Nothing was written."
        )
