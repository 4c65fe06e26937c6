"""A file elsewhere that is read in parts, as Parquet's columns are."""

import io
from collections.abc import Callable
from typing import Any


class RangedFile(io.RawIOBase):
    def __init__(self, read_range: Callable[[int, int], bytes], size: int) -> None:
        """`read_range` takes a start and a length."""
        self._read_range, self._size, self._position = read_range, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self._size - self._position)
        part = self._read_range(self._position, length) if length > 0 else b""
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
