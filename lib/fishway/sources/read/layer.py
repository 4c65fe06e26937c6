"""A table in a file of any format, read a batch at a time."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fishway.errors import UsageError
from fishway.files import limits
from fishway.sources.read.unpacking import SourceFile

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Layer:
    file: SourceFile
    name: str
    fields: list[str]
    geometry: str | None  # the field that holds WKB
    crs: Any
    rows: int | None  # as the file declares
    read: Callable[[list[str]], Iterator["pa.RecordBatch"]]

    @property
    def label(self) -> str:
        file = self.file.path.name
        return file if self.name in file else f"{file} [{self.name}]"

    def batches(self, fields: list[str]) -> Iterator["pa.RecordBatch"]:
        count = 0
        with reading(self.label):
            for batch in self.read(fields):
                count += batch.num_rows
                limits.ROWS.check(count, self.label)
                yield batch
        for expected in (self.rows, self.file.rows):
            if expected not in (None, count):
                raise UsageError(
                    f"{self.label} should hold {expected:,} rows, but {count:,} were read. "
                    "Was its download cut short?"
                )


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Turn the errors of the libraries that read layers into a UsageError about `label`."""
    from pyarrow import ArrowException

    try:
        # pyogrio warns that it cannot name geometry types with M, but passes the values on.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ArrowException, OSError, RuntimeError, ValueError) as error:
        cause = str(error).splitlines()[0].partition("; It might help")[0]
        raise UsageError(f"{label} cannot be read; is it damaged or cut short? {cause}") from None
