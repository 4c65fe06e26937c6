"""The floor: binary COPY of the source streams out, and of finished `streams_vw` rows in. Nothing else."""

import time
from dataclasses import dataclass
from statistics import median

from psycopg import sql

from fishway import db
from fishway.source_tables import STREAMS

_CHUNK_BYTES = 1 << 17


@dataclass(frozen=True)
class Floor:
    seconds: float
    bytes: float  # copied, out and in


def measure_floor(conn: db.Connection, schema: str, wsgs: list[str], runs: int) -> Floor:
    source, view = sql.Identifier(STREAMS.schema, STREAMS.name), sql.Identifier(schema, "streams_vw")
    seconds, size = 0.0, 0
    for wsg in wsgs:
        finished, times = _copy_out(conn, view, wsg), []
        for _ in range(runs):
            conn.execute("DROP TABLE IF EXISTS public.floor")
            conn.execute(sql.SQL("CREATE TABLE public.floor (LIKE {})").format(view))
            started = time.perf_counter()
            streams = _copy_out(conn, source, wsg)
            with conn.cursor().copy("COPY public.floor FROM STDIN (FORMAT binary)") as copy:
                for start in range(0, len(finished), _CHUNK_BYTES):
                    copy.write(finished[start : start + _CHUNK_BYTES])
            times.append(time.perf_counter() - started)
        conn.execute("DROP TABLE public.floor")
        seconds += median(times)
        size += len(streams) + len(finished)
    return Floor(seconds, size)


def _copy_out(conn: db.Connection, table: sql.Identifier, wsg: str) -> bytes:
    statement = sql.SQL("COPY (SELECT * FROM {} WHERE watershed_group_code = {}) TO STDOUT (FORMAT binary)")
    with conn.cursor().copy(statement.format(table, wsg)) as copy:
        return b"".join(copy)
