"""The files, downloads and edits that source rows come from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fishway import db
from fishway.sources.kinds import Kind
from fishway.sources.read.unpacking import SourceFile

FILE = "file"
FORMER = "former"  # rows kept from a file whose path now holds another
EARLIER = "earlier"  # rows loaded before origins were recorded
SQL = "sql"
PUBLISHED = "published"
IMPLIED = "implied"
DERIVED = "derived"

# The user's own loads and edits come above these, the latest on top.
_FIXED_ORDER = {IMPLIED: -1, DERIVED: -1, PUBLISHED: 0}


@dataclass(frozen=True)
class Origin:
    """What supplied some of one table's rows."""

    id: int
    table: str  # with its schema
    kind: str
    name: str  # a path, a URL or a few words

    @property
    def is_users(self) -> bool:
        """Whether its rows lie over the published ones."""
        return self.kind not in _FIXED_ORDER


def recorded(conn: db.Connection, kind: Kind | None = None) -> list[Origin]:
    """The origins of one table, or of all, from the lowest to the highest."""
    statement = (
        "SELECT origin_id, table_name, kind, origin FROM fishway.origins"
        " WHERE table_name = coalesce(%s, table_name) AND to_regclass(table_name) IS NOT NULL"
        " ORDER BY load_order, origin_id"
    )
    return [Origin(*row) for row in conn.execute(statement, [kind and kind.qualified])]


def add(conn: db.Connection, kind: Kind, origin_kind: str, name: str) -> Origin:
    """Record a new origin for the table, with no rows yet."""
    given = {
        "table": kind.qualified,
        "kind": origin_kind,
        "name": name,
        "order": _FIXED_ORDER.get(origin_kind),
    }
    return Origin(
        db.value(conn, db.query("sources/load/origins/add"), given), kind.qualified, origin_kind, name
    )


def find_or_add(conn: db.Connection, kind: Kind, origin_kind: str, name: str) -> Origin:
    """The table's origin of that kind and name. All that is published for a table has one, whatever its URL."""
    found = db.value(
        conn,
        "UPDATE fishway.origins SET origin = %(name)s"
        " WHERE table_name = %(table)s AND kind = %(kind)s AND (origin = %(name)s OR kind = 'published')"
        " RETURNING origin_id",
        {"table": kind.qualified, "kind": origin_kind, "name": name},
    )
    return Origin(found, kind.qualified, origin_kind, name) if found else add(conn, kind, origin_kind, name)


def put_on_top(conn: db.Connection, origin: Origin) -> None:
    """Have a user's origin cover every other. Published and implied ones keep their places."""
    conn.execute(db.query("sources/load/origins/put_on_top"), [origin.id])


def note_loaded(
    conn: db.Connection, origin: Origin, file: SourceFile | None = None, checksum: str = ""
) -> None:
    """Record the time, and for a user's `file` with its `checksum` how it looks on disk."""
    on_disk = _on_disk(origin.name) if file and origin.kind == FILE else None
    stamp = on_disk and _stamp(on_disk)
    if on_disk and file and str(on_disk) != origin.name:
        checksum = _checksum(on_disk, stamp)
    conn.execute(
        "UPDATE fishway.origins SET loaded_at = now(), checksum = %s, stamp = %s WHERE origin_id = %s",
        [checksum or None, stamp, origin.id],
    )


def is_within(name: str, path: str) -> bool:
    """Whether an origin's name is the path, or that of a file in the folder or zip at the path."""
    return name == path or name.startswith(path.rstrip("/") + "/")


def changed_files(conn: db.Connection) -> list[str]:
    """The paths of loaded files whose content on disk is not what was loaded. One that is gone is not listed."""
    if not _may_read(conn, "origins"):
        return []
    loaded = "SELECT DISTINCT origin, checksum, stamp FROM fishway.origins WHERE kind = 'file' AND checksum IS NOT NULL"
    return sorted({path for row in conn.execute(loaded) if (path := _if_changed(*row))})


def note_converted(
    conn: db.Connection, origin: str, target: str, variable: str, paths: Sequence[Path]
) -> None:
    """Record the files that `make target` was given as `variable`, and turned into the rows of `origin`."""
    conn.execute(db.query("sources/load/origins/converted_files"))
    conn.execute(
        "DELETE FROM fishway.converted_files WHERE target = %s AND variable = %s", [target, variable]
    )
    for path in (path.resolve() for path in paths if path.is_file() or path.suffix.lower() == ".gdb"):
        stamp = _stamp(path)
        conn.execute(
            "INSERT INTO fishway.converted_files VALUES (%s, %s, %s, %s, %s, %s)",
            [origin, target, variable, str(path), _checksum(path, stamp), stamp],
        )


def changed_conversions(conn: db.Connection) -> list[tuple[str, str]]:
    """As `changed_files`, for those of `note_converted` whose rows still stand: each path with its Make target."""
    if not (_may_read(conn, "converted_files") and _may_read(conn, "origins")):
        return []
    standing = (
        "SELECT target, path, checksum, stamp FROM fishway.converted_files c"
        " WHERE EXISTS (SELECT FROM fishway.origins o WHERE starts_with(o.origin, c.origin))"
    )
    return sorted({(path, target) for target, *row in conn.execute(standing) if (path := _if_changed(*row))})


def _may_read(conn: db.Connection, table: str) -> bool:
    statement = (
        "SELECT has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')"
        " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
        " WHERE nspname = 'fishway' AND relname = %s"
    )
    return bool(db.value(conn, statement, [table]))


def _if_changed(name: str, checksum: str, stamp: str) -> str | None:
    with suppress(OSError):  # a file that cannot be read is as good as gone
        path = _on_disk(name)
        if path and (now := _stamp(path)) != stamp and _checksum(path, now) != checksum:
            return str(path)
    return None


def _on_disk(name: str) -> Path | None:
    """The file itself, or the zip that holds it."""
    path = Path(name)
    return path if path.exists() else next((zipped for zipped in path.parents if zipped.is_file()), None)


def _stamp(path: Path) -> str:
    """Moves when the file does, or one that is read with it: a shapefile's parts, a GeoPackage's journal."""
    if path.is_dir():
        parts = sorted(path.iterdir())
    else:
        parts = [path, Path(f"{path}-wal")]
        if path.suffix.lower() == ".shp":
            parts += sorted(part for part in path.parent.iterdir() if part.stem == path.stem)
    found = [part.stat() for part in parts if part.exists()]
    return f"{sum(stat.st_size for stat in found)} {max((stat.st_mtime_ns for stat in found), default=0)}"


@lru_cache(maxsize=16)
def _checksum(path: Path, _stamp: str) -> str:
    """A zip is read once, however many tables it holds."""
    return SourceFile(path).checksum()
