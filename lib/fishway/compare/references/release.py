"""`release:ID`: a published release, read in place through the S3 API or else the public URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from fishway import db, keys, settings
from fishway.compare import ComparisonError
from fishway.compare.sides import GROUP, POSITION, Segments, code_columns, is_mapping_code
from fishway.errors import FishwayError, UsageError
from fishway.files.ranged_file import RangedFile

USAGE = "release:ID"
STREAMS = "streams.parquet"


@dataclass(frozen=True)
class ReleaseReference:
    name: str
    release: str

    def check(self, conn: db.Connection) -> None:
        with self._streams():
            pass

    def version(self, conn: db.Connection, wsg: str) -> str:
        return self.release  # an id names exact bytes

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        from pyarrow import parquet

        with self._streams() as file:
            columns = code_columns(parquet.read_schema(file).names)
            table = parquet.read_table(
                file, columns=[*POSITION, *columns], filters=[(GROUP, "=", wsg)], use_threads=False
            )
        codes = [table[name].fill_null("" if is_mapping_code(name) else 0).to_pylist() for name in columns]
        positions = [table[name].to_pylist() for name in POSITION]
        return Segments(columns, list(zip(*positions, zip(*codes, strict=True), strict=True)), self.release)

    @contextmanager
    def _streams(self) -> Iterator[Any]:
        from fishway.publish import documents
        from fishway.publish.bucket import public, s3

        try:
            reader = s3.Bucket() if settings.get("S3_BUCKET") else public.Site(releases_url=_public_folder())
            size = documents.read_manifest(reader, self.release).artifacts[STREAMS].size_bytes
            yield RangedFile(partial(reader.read_range, keys.in_release(self.release, STREAMS)), size)
        except FishwayError as error:
            raise ComparisonError(f"Cannot read release {self.release}. {error}") from None


def _public_folder() -> str:
    return f"{(settings.get('DATA_BASE_URL') or '').rstrip('/')}/{keys.RELEASES}"


def open_reference(conn: db.Connection, argument: str) -> ReleaseReference:
    if not keys.RELEASE_ID.fullmatch(argument):
        raise UsageError(f'"{argument}" is not the id of a release. See: make releases')
    if not settings.get("S3_BUCKET") and not settings.get("DATA_BASE_URL"):
        raise UsageError("To compare with a release, set S3_BUCKET or DATA_BASE_URL.")
    return ReleaseReference(f"release:{argument}", argument)
