"""One side of a comparison: a group's segments, as positions and codes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from psycopg import sql

from fishway import db
from fishway.errors import UsageError

POSITION = ("blue_line_key", "downstream_route_measure", "upstream_route_measure")
GROUP = "watershed_group_code"
VIEW = "streams_vw"
# What bcfishpass joins on segmented_stream_id to make the view.
VIEW_TABLES = ("streams", "streams_access", "streams_habitat_linear", "streams_mapping_code")

_CODE_COLUMN = re.compile(r"(access|spawning|rearing|mapping_code)_([a-z0-9_]+)")
_SEPARATOR = "\x1f"

Codes = tuple[int | str | None, ...]
Segment = tuple[int, float, float, Codes]


@dataclass(frozen=True)
class Segments:
    """Each row is the POSITION columns, then a tuple of the values of `columns`. Any order will do."""

    columns: list[str]
    rows: list[Segment]
    version: str


def code_columns(names: Iterable[str]) -> list[str]:
    """Those of a streams_vw's columns that are compared."""
    return sorted(name for name in names if _CODE_COLUMN.fullmatch(name))


@cache
def split_column(name: str) -> tuple[str, str]:
    """`spawning_bt` is ("spawning", "bt")."""
    prefix, species = _CODE_COLUMN.findall(name)[0]
    return prefix, species


@cache
def is_mapping_code(column: str) -> bool:
    return column.startswith("mapping_code_")


def check_columns(names: list[str], origin: str) -> None:
    missing = [name for name in (GROUP, *POSITION) if name not in names]
    if not any(map(is_mapping_code, code_columns(names))):
        missing.append("mapping_code_<species>")
    if missing:
        raise UsageError(f"{origin} is not a complete {VIEW}: it has no column {', '.join(missing)}.")


@dataclass(frozen=True)
class StreamsView:
    """A schema's streams_vw, or else the bcfishpass tables that would make it."""

    relation: sql.Composable
    columns: list[str]

    @classmethod
    def find(cls, conn: db.Connection, schema: str) -> "StreamsView":
        if db.table_exists(conn, schema, VIEW):
            tables: tuple[str, ...] = (VIEW,)
        elif all(db.table_exists(conn, schema, table) for table in VIEW_TABLES):
            tables = VIEW_TABLES
        else:
            raise UsageError(f"The database {conn.info.dbname} has no {schema}.{VIEW} to compare with.")
        first, *others = (sql.Identifier(schema, table) for table in tables)
        joins = [sql.SQL("LEFT JOIN {} USING (segmented_stream_id)").format(table) for table in others]
        relation = sql.SQL(" ").join([first, *joins])
        described = conn.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(relation)).description or []
        names = [column.name for column in described]
        check_columns(names, f"{schema}.{VIEW}")
        return cls(relation, code_columns(names))

    def version(self, conn: db.Connection, wsg: str) -> str:
        """A digest of the group's content, worked out by the server. Row order does not change it."""
        statement = sql.SQL("SELECT coalesce(sum(row_hash), 0) FROM ({}) AS segments").format(self._query())
        return self._digest(int(db.value(conn, statement, [wsg])))

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        rows = conn.execute(self._query(), [wsg], binary=True).fetchall()
        places = {row[:3] for row in rows}
        if any(None in place for place in places):
            raise UsageError(f"{VIEW} has segments in {wsg} that lack one of {', '.join(POSITION)}.")
        if len(places) < len(rows):
            raise UsageError(f"{VIEW} has the same segment twice in {wsg}.")
        # A group has tens of thousands of segments, but only some hundreds of combinations of codes.
        decode = cache(self._decode)
        return Segments(
            self.columns,
            [(line, start, end, decode(codes)) for line, start, end, codes, _ in rows],
            self._digest(sum(row[-1] for row in rows)),
        )

    def _query(self) -> sql.Composed:
        codes = [
            sql.SQL("coalesce({}, '')" if is_mapping_code(name) else "coalesce({}::int, 0)").format(
                sql.Identifier(name)
            )
            for name in self.columns
        ]
        return db.query(
            "compare/segments",
            relation=self.relation,
            codes=sql.SQL(", ").join(codes),
            separator=sql.Literal(_SEPARATOR),
        )

    def _decode(self, text: str) -> Codes:
        values = zip(self.columns, text.split(_SEPARATOR), strict=True)
        return tuple(value if is_mapping_code(name) else int(value) for name, value in values)

    def _digest(self, hash_total: int) -> str:
        return hashlib.sha256(f"{self.columns} {hash_total}".encode()).hexdigest()
