"""`release:NAME`: a published release, read in place through the S3 API or else the public URL.

NAME is a release's id, an environment that serves it, or `previous`, as `make promote` takes them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from fishway import data_env, db, keys, settings
from fishway.compare import ComparisonError
from fishway.compare.sides import GROUP, POSITION, Segments, code_columns, is_mapping_code
from fishway.errors import FishwayError, UsageError
from fishway.files.ranged_file import RangedFile

if TYPE_CHECKING:
    from fishway.publish.documents import Reader

USAGE = "release:NAME"
STREAMS = "streams.parquet"


@dataclass
class ReleaseReference:
    """`release` becomes an id when it is first read, and stays that one even if a pointer moves."""

    name: str
    release: str

    def check(self, conn: db.Connection) -> None:
        with self._streams():
            pass

    def version(self, conn: db.Connection, wsg: str) -> str:
        if not keys.RELEASE_ID.fullmatch(self.release):
            self.check(conn)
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
    def reader(self) -> Iterator["Reader"]:
        """The bucket, with `release` set to an id. A failure to read it becomes a ComparisonError."""
        from fishway.publish.bucket import public, releases, s3

        is_id, environment = (
            keys.RELEASE_ID.fullmatch(self.release),
            data_env.current() or data_env.PRODUCTION,
        )
        try:
            if settings.get("S3_BUCKET"):
                bucket = s3.Bucket(environment)
                self.release = self.release if is_id else releases.resolve(bucket, self.release)
                yield bucket
            else:
                self.release = public.Site(environment=environment).resolve(self.release)
                yield public.Site(releases_url=f"{public.Site().base_url}{keys.RELEASES}")
        except FishwayError as error:
            raise ComparisonError(f"Cannot read release {self.release}. {error}") from None

    @contextmanager
    def _streams(self) -> Iterator[Any]:
        from fishway.publish import documents

        with self.reader() as reader:
            size = documents.read_manifest(reader, self.release).artifacts[STREAMS].size_bytes
            yield RangedFile(partial(reader.read_range, keys.in_release(self.release, STREAMS)), size)


def open_reference(conn: db.Connection, argument: str) -> ReleaseReference:
    name = keys.checked_release_name(argument)
    if not settings.get("S3_BUCKET") and not settings.get("DATA_BASE_URL"):
        raise UsageError("To compare with a release, set S3_BUCKET or DATA_BASE_URL.")
    return ReleaseReference(f"release:{name}", name)
