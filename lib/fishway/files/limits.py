"""Limits on what a load accepts, each well above the province's needs."""

from dataclasses import dataclass
from pathlib import Path

from fishway.errors import UsageError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, amount: int, subject: object) -> None:
        if amount > self.most:
            raise UsageError(f"{subject} is past the limit of {self.most:,} {self.unit}.")


FILE_BYTES = Limit(30 * 10**9, "bytes in a file")
UNZIPPED_BYTES = Limit(50 * 10**9, "bytes unzipped")
COMPRESSION = Limit(200, "bytes unzipped for each byte zipped")
FILES = Limit(20_000, "files")
ROWS = Limit(50_000_000, "rows in a layer")
FOLDER_DEPTH = Limit(10, "levels of folders")
ZIP_DEPTH = Limit(2, "levels of zip files")
SHEET_BYTES = Limit(50 * 10**6, "bytes in a spreadsheet")
SHEET_UNZIPPED_BYTES = Limit(200 * 10**6, "bytes in an unzipped workbook")
SHEET_ROWS = Limit(500_000, "rows in a spreadsheet")
SHEET_LINES = Limit(2_000_000, "lines in a spreadsheet, empty ones included")
SHEET_CELLS = Limit(10_000_000, "cells in a spreadsheet")
SHEET_COLUMNS = Limit(500, "columns in a spreadsheet")


def check_unzipped(size: int, path: Path) -> None:
    """Raises UsageError if `size` bytes are too many to have come out of the file at `path`."""
    UNZIPPED_BYTES.check(size, path.name)
    if size > SHEET_BYTES.most:  # a small shapefile of mostly blank text can shrink further
        COMPRESSION.check(size // path.stat().st_size, path.name)
