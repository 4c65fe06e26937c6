"""From the paths that a user gives to the files to read: folders are walked and zips unpacked."""

import hashlib
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fishway.errors import UsageError
from fishway.files import limits
from fishway.files.spreadsheet import WORKBOOK_SUFFIXES

GDAL_SUFFIXES = (".gpkg", ".gdb", ".shp", ".fgb", ".geojson", ".json")
PARQUET_SUFFIXES = (".parquet", ".geoparquet")
SHEET_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
_READABLE = (*GDAL_SUFFIXES, *PARQUET_SUFFIXES, *SHEET_SUFFIXES, ".csv.gz")
_OTHER_SPREADSHEETS = (".ods", ".numbers")
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_SIDECAR = re.compile(r"\.(shx|dbf|prj|cpg|sbn|sbx|qix|qmd|qpj|shp\.xml|aux\.xml)$|-(wal|shm|journal)$")
FORMATS = "GeoPackage, FileGDB, shapefile, FlatGeobuf, GeoJSON, GeoParquet, CSV or Excel, zipped or not"


@dataclass(frozen=True)
class SourceFile:
    """A path to load, with what its provider knows of it."""

    path: Path
    table: str | None = None  # otherwise it is known by its name or its columns
    origin: str | None = None  # a URL, to record instead of the path
    version: str | None = None  # an ETag or checksum, to record instead of hashing the file
    groups: tuple[str, ...] | None = None  # load only these groups' rows
    rows: int | None = None  # how many rows it must hold
    whole: bool = False  # it holds the whole table, so stored rows that it lacks are removed
    is_published: bool = False  # fetched, so its reader cannot correct it: unknown words count as unknown

    @property
    def suffix(self) -> str:
        return ".csv.gz" if self.path.name.lower().endswith(".csv.gz") else self.path.suffix.lower()

    def checksum(self) -> str:
        if self.version:
            return self.version
        digest = hashlib.sha256()
        for part in self._parts():
            with part.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    def _parts(self) -> list[Path]:
        if self.path.is_dir():
            return sorted(part for part in self.path.iterdir() if part.is_file() and part.suffix != ".lock")
        if self.suffix == ".shp":
            siblings = (part for part in self.path.parent.iterdir() if part.stem == self.path.stem)
            return sorted(part for part in siblings if part.suffix.lower() in _SHAPEFILE_PARTS)
        # Edits to a GeoPackage that is open in QGIS are still in its write-ahead log.
        journal = self.path.with_name(f"{self.path.name}-wal")
        return [self.path, journal] if journal.exists() else [self.path]


def readable_files(source: SourceFile, workspace: Path, others: list[str] | None = None) -> list[SourceFile]:
    """The data files at a path, each with its origin.

    Zips are unpacked into `workspace`. The names of files in other formats are added to `others`.
    """
    if not source.path.exists():
        raise UsageError(f"There is no file or folder {source.path}.")
    named = replace(source, origin=source.origin or str(source.path.resolve()))
    walk = _Walk(workspace, [] if others is None else others)
    found = list(islice(walk.files(named, 0, 0), limits.FILES.most + 1))
    limits.FILES.check(len(found), source.path)
    return found


@dataclass
class _Walk:
    workspace: Path
    others: list[str]
    unzipped_bytes: int = 0

    def files(self, source: SourceFile, folders: int, zips: int) -> Iterator[SourceFile]:
        path = source.path
        if path.is_dir() and source.suffix != ".gdb":
            limits.FOLDER_DEPTH.check(folders, source.origin)
            for child in sorted(path.iterdir()):
                # Hidden files, Excel's lock files and macOS's shadow copies have data files' names.
                if not child.name.startswith((".", "~$", "__MACOSX")):
                    origin = source.origin if source.version else f"{source.origin}/{child.name}"
                    yield from self.files(replace(source, path=child, origin=origin), folders + 1, zips)
        elif source.suffix in _OTHER_SPREADSHEETS:
            raise UsageError(f"{path.name} is not a format that can be loaded. Save it as xlsx or CSV.")
        elif source.suffix in (".zip", *_READABLE):
            limits.FILE_BYTES.check(path.stat().st_size, path.name)
            if source.suffix == ".zip":
                limits.ZIP_DEPTH.check(zips + 1, source.origin)
                yield from self.files(replace(source, path=self._unzip(path)), folders, zips + 1)
            else:
                yield source
        elif not _SIDECAR.search(path.name.lower()) or _is_lone_table(path):
            self.others.append(path.name)

    def _unzip(self, path: Path) -> Path:
        """Unpacking checks every member's length and CRC; GDAL can stop half way through a zip unawares."""
        folder = Path(tempfile.mkdtemp(dir=self.workspace))
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                size = sum(member.file_size for member in members)
                self.unzipped_bytes += size
                limits.FILES.check(len(members), path.name)
                limits.UNZIPPED_BYTES.check(self.unzipped_bytes, path.name)
                limits.check_unzipped(size, path)
                for name in archive.namelist():
                    limits.FOLDER_DEPTH.check(name.count("/"), path.name)
                is_geodatabase = "gdb" in archive.namelist()
                folder /= f"{path.stem}.gdb" if is_geodatabase else path.stem.removesuffix(".gdb")
                folder.mkdir(exist_ok=True)
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise UsageError(f"{path.name} cannot be unzipped; was its download cut short? {error}") from None
        return folder


def _is_lone_table(path: Path) -> bool:
    return path.suffix == ".dbf" and not path.with_suffix(".shp").exists()
