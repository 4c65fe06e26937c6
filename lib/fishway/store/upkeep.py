"""Keeping the tables quick and compact as slices are written: vacuuming, and the spatial indexes."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress

import psycopg
from psycopg import sql

from fishway import cli, db, waits
from fishway.errors import FishwayError
from fishway.store import locks
from fishway.store.layout import STAGE_TABLES

log = logging.getLogger(__name__)

# Cleaning an index reads all of it, so that waits until this share of the groups has been replaced.
_SHARE_BEFORE_INDEX_CLEANUP = 0.05
# The tables grow by about as many rows as are replaced between two vacuums.
_FEATURES_BETWEEN_VACUUMS = 80_000
_GROUPS_WORTH_ANALYSING = 8


_WITH_GEOMETRY = ("barriers", "crossings", "streams")
# Building a spatial index at once is several times cheaper than keeping it up, once the rows are many.
_FEATURES_WORTH_A_REBUILD = 200_000


def defer_spatial_indexes(conn: db.Connection, schema: str, stage: str, features: int) -> None:
    """Before a large first fill. A table with rows may have readers, so it keeps its index."""
    if features < _FEATURES_WORTH_A_REBUILD:
        return
    for table in set(_WITH_GEOMETRY) & set(STAGE_TABLES[stage]):
        if db.value(conn, sql.SQL("SELECT EXISTS (SELECT FROM {})").format(sql.Identifier(schema, table))):
            continue
        with conn.transaction():
            if waits.try_to_lock_out_readers(conn, schema, [table]):
                index = sql.Identifier(schema, f"{table}_geom_idx")
                conn.execute(sql.SQL("DROP INDEX IF EXISTS {}").format(index))


def has_spatial_indexes(conn: db.Connection, schema: str) -> bool:
    """False from `defer_spatial_indexes` until they are restored."""
    return db.tables_exist(conn, schema, [f"{table}_geom_idx" for table in _WITH_GEOMETRY])


def restore_spatial_indexes(conn: db.Connection, schema: str) -> None:
    """Every dispatch ends with this, so an index that an interrupted one left out is not lost."""
    for table in _WITH_GEOMETRY:
        if not db.table_exists(conn, schema, index := f"{table}_geom_idx"):
            log.info("Building the spatial index of %s.%s", schema, table)
            with locks.holding(conn, schema, index):
                statement = sql.SQL("CREATE INDEX IF NOT EXISTS {} ON {} USING gist (geom)")
                conn.execute(statement.format(sql.Identifier(index), sql.Identifier(schema, table)))


class Vacuum(AbstractContextManager["Vacuum"]):
    """Lets repeated runs reuse their space without waiting for autovacuum. It works beside them, in turn."""

    def __init__(self, url: str, schema: str) -> None:
        self._url, self._schema = url, schema
        self._thread, self._latest = ThreadPoolExecutor(1), dict[str, Future[None]]()
        self._conn: db.Connection | None = None
        self._stages: set[str] = set()
        self._features = 0

    def after_slices(self, stages: list[str], features: int) -> None:
        """Note that a group of this many features had its slices of these stages replaced."""
        self._stages.update(stages)
        self._features += features
        if self._features >= _FEATURES_BETWEEN_VACUUMS:
            self._start(is_last=False)

    def after_stage(self) -> None:
        """Vacuum what has been replaced, now that no more of it will be."""
        self._start(is_last=True)
        self._stages.clear()

    def _start(self, *, is_last: bool) -> None:
        self._features = 0
        for stage in sorted(self._stages):
            if waiting := self._latest.get(stage):
                waiting.cancel()
            self._latest[stage] = self._thread.submit(self._run, stage, is_last)

    def _run(self, stage: str, is_last: bool) -> None:
        try:
            self._conn = self._conn or db.connect(self._url)
            vacuum(self._conn, self._schema, stage, is_last=is_last)
        except (FishwayError, psycopg.Error) as error:
            log.debug("Left to autovacuum: %s", cli.describe(error))

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._thread.shutdown(wait=not kind, cancel_futures=bool(kind))
        if self._conn:
            with suppress(psycopg.Error):
                self._conn.cancel_safe()
            self._thread.shutdown()
            self._conn.close()


def vacuum(conn: db.Connection, schema: str, stage: str, *, is_last: bool) -> None:
    """Vacuum the tables of one stage. `is_last` says that no worker is writing them."""
    state = sql.Identifier(schema, "wsg_state")
    summary = sql.SQL("SELECT sum(replacements), count(*) FROM {} WHERE stage = %s").format(state)
    replaced, stored = conn.execute(summary, [stage]).fetchall()[0]
    if not stored:
        return
    cleans_indexes = replaced >= stored * _SHARE_BEFORE_INDEX_CLEANUP
    analysed = db.value(
        conn,
        "SELECT EXISTS (SELECT FROM pg_stats WHERE schemaname = %s AND tablename = %s)",
        [schema, STAGE_TABLES[stage][0]],
    )
    options = {
        "SKIP_LOCKED": True,
        "INDEX_CLEANUP": cleans_indexes,
        # Giving pages back waits, in silence, for a lock that a worker or a reader would be holding.
        "TRUNCATE": is_last and not waits.is_in_use(conn, schema, STAGE_TABLES[stage]),
        "ANALYZE": stored >= _GROUPS_WORTH_ANALYSING and not analysed,
    }
    conn.execute(
        sql.SQL("VACUUM ({}) {}").format(
            sql.SQL(", ".join(f"{name} {is_on}" for name, is_on in options.items())),
            sql.SQL(", ").join(sql.Identifier(schema, table) for table in STAGE_TABLES[stage]),
        )
    )
    if cleans_indexes:
        reset = (
            "UPDATE {0} SET replacements = 0"
            " WHERE ctid IN (SELECT ctid FROM {0} WHERE stage = %s FOR UPDATE SKIP LOCKED)"
        )
        conn.execute(sql.SQL(reset).format(state), [stage])
