"""One side of a change report: a model's three layers and its basis, in a schema or in a release's files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db, keys
from fishway.compare.sides import GROUP
from fishway.config import Config, load_config
from fishway.config.loading import BUNDLES
from fishway.errors import FishwayError, UsageError
from fishway.files.ranged_file import RangedFile
from fishway.pipeline.inputs.modelled import modelled_groups
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.state import states
from fishway.publish import documents
from fishway.publish.basis import BASIS, Basis, read_basis
from fishway.publish.documents import MANIFEST, Manifest
from fishway.store import output_schema
from fishway.table import Table
from fishway.table_io import column_types, read_table

RELATIONS = {"streams": "streams_vw", "barriers": "barriers", "crossings": "crossings_vw"}
SAVED_BASIS = "snapshot_basis"
# As a release stores them, so that both kinds of side give the same values.
_CASTS = {
    "geometry": "ST_AsBinary({})",
    "_text": "array_to_string({}, ';')",
    "numeric": "{}::float8",
    **dict.fromkeys(("ltree", "jsonb", "uuid"), "{}::text"),
}


class Edition(ABC):
    """The layers are `streams`, `barriers` and `crossings`. A bare copy of `streams_vw` has only the first."""

    name: str
    groups: list[str]
    bundle: str | None
    basis: Basis | None

    @abstractmethod
    def columns(self, layer: str) -> list[str]:
        """The layer's columns; none if this side lacks the layer."""

    @abstractmethod
    def _rows(self, layer: str, wsg: str, columns: list[str]) -> Table: ...

    def read(self, layer: str, wsg: str, wanted: Iterable[str]) -> Table:
        """One group's rows, with those of the `wanted` columns that the layer has. Geometry is WKB."""
        known = self.columns(layer)
        columns = [name for name in dict.fromkeys(wanted) if name in known]
        return self._rows(layer, wsg, columns) if columns else Table()

    @abstractmethod
    def has_barriers(self, wsg: str) -> bool:
        """Whether this side can say which barriers the group has."""


class SchemaEdition(Edition):
    """An output schema, a snapshot, or any schema with a `streams_vw`. `cfg` is the model's bundle."""

    def __init__(self, conn: db.Connection, cfg: Config, schema: str, name: str) -> None:
        if not db.table_exists(conn, schema, RELATIONS["streams"]):
            raise UsageError(f"There is no {schema}.streams_vw. To keep a run: make snapshot NAME={schema}")
        self.conn, self.schema, self.name = conn, schema, name
        self._types = {
            layer: column_types(conn, schema, relation) if db.table_exists(conn, schema, relation) else {}
            for layer, relation in RELATIONS.items()
        }
        self.bundle, self.basis = None, None
        self.stale: list[str] = []
        if db.table_exists(conn, schema, "wsg_state"):
            self._describe_output_schema(cfg)
        elif db.table_exists(conn, schema, SAVED_BASIS):
            saved = db.value(conn, db.query("compare/changes/saved_basis", schema=schema)) or ""
            self.basis = Basis.parse(saved.encode(), f"{schema}.{SAVED_BASIS}")
            self.bundle, self.groups = self.basis.bundle, list(self.basis.groups)
        else:
            self.groups = [wsg for (wsg,) in conn.execute(db.query("compare/changes/groups", schema=schema))]

    def _describe_output_schema(self, cfg: Config) -> None:
        conn, schema = self.conn, self.schema
        self.groups = modelled_groups(conn, schema)
        self.bundle = db.value(conn, db.query("compare/changes/bundle", schema=schema))
        if output_schema.version(conn, schema) < output_schema.VERSION:
            self.stale = self.groups
            return
        is_another_shipped = self.bundle and self.bundle != cfg.name and (BUNDLES / self.bundle).is_dir()
        cfg = load_config(self.bundle) if is_another_shipped else cfg
        cfg = cfg.model_copy(update={"output_schema": schema})
        # If the streams were reloaded, the check surveys them again. That is undone.
        with conn.transaction(force_rollback=True):
            run = read_run(conn, cfg, replace=True)
            run_groups = [wsg for wsg in run.chosen(["all"]) if wsg in self.groups]
            current = [
                wsg
                for wsg, state in states(conn, run, run_groups).items()
                if state.is_current or not state.needs_model
            ]
        self.stale = [wsg for wsg in self.groups if wsg not in current]
        # Another bundle's schema may lack columns that this one's rules name.
        with suppress(FishwayError), conn.transaction():
            self.basis = read_basis(conn, cfg, self.groups, self.stale)

    def columns(self, layer: str) -> list[str]:
        return list(self._types[layer])

    def has_barriers(self, wsg: str) -> bool:
        # The barriers of the groups below a modelled one are stored too.
        below = self.basis and any(wsg in group.below for group in self.basis.groups.values())
        return bool(self._types["barriers"] and (wsg in self.groups or below))

    def _rows(self, layer: str, wsg: str, columns: list[str]) -> Table:
        selected = [
            sql.SQL(_CASTS.get(self._types[layer][name], "{}") + " AS {}").format(*[sql.Identifier(name)] * 2)
            for name in columns
        ]
        statement = sql.SQL("SELECT {} FROM {} WHERE watershed_group_code = %s").format(
            sql.SQL(", ").join(selected), sql.Identifier(self.schema, RELATIONS[layer])
        )
        return read_table(self.conn, statement, [wsg])


class FilesEdition(Edition):
    """A release or an export. `opened` gives a file of it, by name, that can be read in parts."""

    def __init__(self, name: str, manifest: Manifest, opened: Callable[[str], Any]) -> None:
        from pyarrow import parquet

        self.name, self.groups = name, manifest.groups
        self.bundle = manifest.bundle.name if manifest.bundle else None
        self.basis = None
        if BASIS in manifest.artifacts:
            with opened(BASIS) as file:
                self.basis = Basis.parse(file.read(manifest.artifacts[BASIS].size_bytes), f"{name}'s {BASIS}")
        if "streams.parquet" not in manifest.artifacts:
            raise FishwayError(f"{name} has no streams.parquet.")
        self._file = cache(lambda layer: parquet.ParquetFile(opened(f"{layer}.parquet"), pre_buffer=True))
        self._row_groups = cache(self._row_groups_by_group)

    def columns(self, layer: str) -> list[str]:
        return self._file(layer).schema_arrow.names

    def has_barriers(self, wsg: str) -> bool:
        return wsg in self.groups

    def _row_groups_by_group(self, layer: str) -> dict[str, list[int]]:
        """An export never puts two watershed groups in one row group."""
        metadata, column = self._file(layer).metadata, self.columns(layer).index(GROUP)
        found: dict[str, list[int]] = {}
        for number in range(metadata.num_row_groups):
            if metadata.row_group(number).num_rows:
                found.setdefault(metadata.row_group(number).column(column).statistics.min, []).append(number)
        return found

    def _rows(self, layer: str, wsg: str, columns: list[str]) -> Table:
        numbers = self._row_groups(layer).get(wsg, [])
        rows = self._file(layer).read_row_groups(numbers, columns=columns, use_threads=False)
        arrays = {name: rows[name].to_numpy() for name in columns}
        return Table(
            **{
                name: each.astype(np.int64) if each.dtype.kind == "i" else each
                for name, each in arrays.items()
            }
        )


def release_edition(reader: documents.Reader, release: str, name: str | None = None) -> FilesEdition:
    """The release with this id, read in place. `name` is what a report calls it."""
    manifest = documents.read_manifest(reader, release)

    def opened(file: str) -> RangedFile:
        key = keys.in_release(release, file)
        size = manifest.artifacts[file].size_bytes
        return RangedFile(lambda start, length: reader.read_range(key, start, length), size)

    return FilesEdition(name or f"release {release}", manifest, opened)


def folder_edition(folder: Path, name: str) -> FilesEdition:
    """The export in `folder`."""
    manifest = Manifest.parse((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
    import pyarrow as pa

    return FilesEdition(name, manifest, lambda file: pa.OSFile(str(folder / file)))
