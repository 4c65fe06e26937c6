"""Writing a file whole or not at all, and never over what could not be made again."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fishway.errors import FishwayError, UsageError
from fishway.files import authorship

Layers = str | Iterable[str] | None

_WRITING_LIBRARIES = ("pyogrio", "pyarrow", "sqlite3")
_CURE = "Choose another name, or give REPLACE=all (--replace=all) to write over it. Nothing was written."


def check_replaceable(
    path: Path, layer: Layers = None, inputs: Iterable[Path | None] = (), replace: bool = False
) -> None:
    """Raise UsageError unless a path that the user named may be written. Call this before the work.

    Args:
        layer: The tabs or layers that will be written, if the path is a workbook or a GeoPackage.
        inputs: The files that the command reads. These are never written over.
        replace: The user allows the loss of whatever else is there.
    """
    if not path.exists():
        return
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file. Nothing was written.")
    if any(source and source.exists() and path.samefile(source) for source in inputs):
        raise UsageError(
            f"{path} is also an input of this command. Choose another name. Nothing was written."
        )
    if path.suffix.lower() == ".gpkg":
        refuse_if_open(path)
    if not replace and (loss := authorship.what_would_be_lost(path, _names(layer))):
        raise UsageError(f"{path} {loss}. {_CURE}")


@contextmanager
def replacing(path: Path, layer: Layers = None) -> Iterator[Path]:
    """A draft that takes the place of `path` when it is whole, and is then recorded as Fishway's.

    The draft of a GeoPackage or a workbook starts as a copy of the old one, so that its other layers or tabs
    can be kept. `layer` names those that the caller writes.
    """
    target = path.resolve()  # a link stays a link
    with write_errors_in_words(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
            draft = Path(folder) / f"draft{path.suffix.lower()}"
            if draft.suffix == ".gpkg":
                refuse_if_open(target)
            if target.exists() and authorship.has_layers(target):
                shutil.copyfile(target, draft)
            yield draft
            authorship.record(draft, _names(layer))
            if target.exists():
                shutil.copymode(target, draft)  # a file that was kept private stays so
            draft.replace(target)


@contextmanager
def write_errors_in_words(path: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a FishwayError that names `path`."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError) and not type(error).__module__.startswith(_WRITING_LIBRARIES):
            raise
        cause = (
            getattr(error, "strerror", None) or f"{str(error).strip().rstrip('.')[-200:]}. Is the disk full?"
        )
        raise FishwayError(f"Cannot write {path}, which is left as it was: {cause}") from None


def refuse_if_open(geopackage: Path) -> None:
    """SQLite would replay the old file's journal into the new one."""
    journal = geopackage.with_name(f"{geopackage.name}-wal")
    if journal.exists():
        raise UsageError(
            f"{geopackage} is open in another program. Close it, or delete {journal.name} "
            "if that program has gone. Nothing was written."
        )


def _names(layer: Layers) -> list[str]:
    return [layer] if isinstance(layer, str) else list(layer or ())
