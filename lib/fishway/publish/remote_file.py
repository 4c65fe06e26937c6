"""A published file that can be read in part, as a map or a GIS reads it."""

import io

from fishway.publish.documents import Reader


class RemoteFile(io.RawIOBase):
    def __init__(self, reader: Reader, key: str, size: int) -> None:
        self._reader, self._key, self._size, self._position = reader, key, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = self._size - self._position
        size = left if size < 0 else min(size, left)
        body = self._reader.read_range(self._key, self._position, size) if size > 0 else b""
        self._position += len(body)
        return body
