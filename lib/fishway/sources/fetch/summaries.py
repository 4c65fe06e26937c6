"""Small facts made from a few columns of a Parquet file upstream, and kept while the file is unchanged."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fishway.errors import FishwayError
from fishway.sources.fetch import downloads, remote


def summary(url: str, summarise: Callable[[pq.ParquetFile], Any], note: Path) -> Any:
    """What `summarise` makes of the file, which is read by HTTP range. `note` keeps it, as JSON."""
    found = remote.stamp(url)
    kept = downloads.read_note(note, url, found.version)
    if kept is None:
        try:
            kept = summarise(pq.ParquetFile(remote.open_in_parts(url, found), pre_buffer=False))
        except (pa.ArrowException, OSError, KeyError) as error:
            raise FishwayError(f"Cannot read the columns that are needed of {url}: {error}") from None
        downloads.write_note(note, url, found.version, kept)
    return kept


def read_columns(file: pq.ParquetFile, names: list[str]) -> pa.Table:
    """The named columns, in whatever case the file spells them."""
    spelled = {name.lower(): name for name in file.schema_arrow.names}
    columns = [spelled[name.lower()] for name in names]
    return file.read(columns, use_threads=False).select(columns).rename_columns(names)
