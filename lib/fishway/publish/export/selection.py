"""Which groups to export, and one snapshot of the database to read them from."""

import logging
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.errors import FishwayError, UsageError
from fishway.frame import Frame, read_frame
from fishway.pipeline.inputs.modelled import groups_draining_through
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.state import states
from fishway.plan.area import doubts
from fishway.publish.export.arrow_rows import record_batches
from fishway.publish.export.degrees import Degrees, around
from fishway.publish.season import Season
from fishway.synthetic import ROOT_CODE
from fishway.table_io import column_types

log = logging.getLogger(__name__)

_OUTSIDE = "Not chosen, but behind their totals and ranks, and stale or not modelled"


@dataclass(frozen=True)
class Snapshot:
    """The chosen groups of one output schema, as they stood at one moment."""

    conn: db.Connection
    cfg: Config
    groups: list[str]
    stale: list[str]
    missing: list[str]
    stale_outside: list[str]  # not among the groups, but behind their totals or ranks
    season: Season

    def query(self, name: str, **parts: str | sql.Composable) -> sql.Composed:
        """sql/publish/export/<name>.sql, with `{schema}` and `{groups}` filled in."""
        groups = sql.SQL("{}::text[]").format(sql.Literal(self.groups))
        return db.query(f"publish/export/{name}", schema=self.cfg.schema, groups=groups, **parts)

    def batches(self, statement: sql.Composed, size: int) -> Iterator[list[tuple[Any, ...]]]:
        """The rows of a query, `size` at a time; the rest wait on the server."""
        with self.conn.cursor("fishway_export", binary=True) as cursor:
            cursor.execute(statement)
            while rows := cursor.fetchmany(size):
                yield rows

    @contextmanager
    def arrow(
        self, statement: sql.Composed, schema: pa.Schema, size: int
    ) -> Iterator[Iterator[pa.RecordBatch]]:
        """The rows of a query as Arrow, `size` at a time. No other query can run within the block."""
        with self.conn.cursor().copy(
            sql.SQL("COPY ({}) TO STDOUT (FORMAT binary)").format(statement)
        ) as copy:
            yield record_batches(copy, schema, size)

    def read(self, statement: sql.Composed, schema: pa.Schema) -> pa.RecordBatch:
        """All the rows of a query, as Arrow."""
        with self.arrow(statement, schema, sys.maxsize) as batches:
            [rows] = list(batches) or [pa.RecordBatch.from_pylist([], schema)]
        return rows

    def column_types(self, relation: str) -> dict[str, str]:
        """The columns of one of the schema's tables or views, in order, with the names of their types."""
        return column_types(self.conn, self.cfg.schema, relation)

    @cached_property
    def frame(self) -> Frame:
        return read_frame(self.conn)

    @cached_property
    def degrees(self) -> Degrees:
        return Degrees(self.frame)

    @cached_property
    def reaching_nothing(self) -> list[str]:
        """Each x whose `mapping_code_<x>` is empty on every stream of the groups."""
        return [
            x
            for x in self.cfg.mapping_subjects
            if not db.value(self.conn, self.query("has_mapping_code", column=f"mapping_code_{x}"))
        ]

    @cached_property
    def mapped_species(self) -> list[str]:
        """Every x that has a `mapping_code_<x>`. Those that can reach a stream in these groups come first."""
        return sorted(self.cfg.mapping_subjects, key=lambda x: x in self.reaching_nothing)

    @cached_property
    def synthetic(self) -> tuple[bool, bool]:
        """Whether any of the groups, and whether all of them, are invented."""
        [(some, every)] = self.conn.execute(self.query("root_codes"), [ROOT_CODE])
        return bool(some), bool(every)

    @cached_property
    def segments(self) -> int:
        """The count of stream segments in the groups."""
        return db.value(self.conn, self.query("segment_count"))

    @cached_property
    def extents(self) -> dict[str, list[float]]:
        """For each group, the least x and y and the greatest x and y of its streams, in metres."""
        return dict(self.conn.execute(self.query("extents")).fetchall())

    @cached_property
    def bounds(self) -> list[float]:
        """West, south, east and north of the streams, in degrees."""
        return around(self.degrees.boxes(list(self.extents.values())))


@contextmanager
def snapshot(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] | None,
    *,
    allow_stale: bool,
    among: Collection[str] | None = None,
    season: Season | None = None,
) -> Iterator[Snapshot]:
    """The groups `wsgs` (default: every run group), or those of them that are `among` these.

    Unless `allow_stale`, a stale or missing group is refused, and so is one that their figures rest on.
    A dispatch that commits meanwhile is neither seen nor held up, and nothing in the database changes.
    `season` is what the map is to show besides the model.
    """
    if not cfg.mapping_subjects:
        raise UsageError(
            f"The bundle {cfg.name} has no habitat rules, so there are no mapping codes to draw."
        )
    with conn.transaction(force_rollback=True):
        conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # Every cursor is read to its end, and the transaction idles while GDAL writes.
        conn.execute("SET LOCAL cursor_tuple_fraction = 1; SET LOCAL idle_in_transaction_session_timeout = 0")
        # If the streams were reloaded the check surveys them again. Undoing that frees its locks.
        with conn.transaction(force_rollback=True):
            run = read_run(conn, cfg)
            asked = run.chosen(list(wsgs or ["all"]))
            chosen = states(conn, run, [wsg for wsg in asked if among is None or wsg in among])
            groups = sorted(wsg for wsg in chosen if chosen[wsg].state != "missing")
            stale_above = sorted(_behind_the_figures(conn, run, groups) - set(chosen))
        stale, missing = (
            sorted(wsg for wsg in chosen if chosen[wsg].state == state) for state in ("stale", "missing")
        )
        faults = "\n".join(
            f"{label}: {', '.join(codes)}."
            for label, codes in (("Stale", stale), ("Missing", missing), (_OUTSIDE, stale_above))
            if codes
        )
        if not groups:
            raise FishwayError(
                f"{faults}\nNone of these groups is modelled in {cfg.schema}. Run `make dispatch`.".strip()
            )
        if faults and not allow_stale:
            needed = ",".join(sorted([*stale, *missing, *stale_above]))
            raise FishwayError(
                f"{faults}\n`make status` says why. Run `make dispatch WSGS={needed}`, "
                "choose other groups with WSGS=, or take what is stored "
                "with ALLOW_STALE=1 (--allow-stale). Nothing was written."
            )
        if stale:
            log.warning("Stale, and written as they were last modelled: %s.", ", ".join(stale))
        if missing:
            log.warning("Not modelled, and left out: %s.", ", ".join(missing))
        if stale_above:
            log.warning("%s: %s.", _OUTSIDE, ", ".join(stale_above))
        yield Snapshot(conn, cfg, groups, stale, missing, stale_above, season or Season())


def _behind_the_figures(conn: db.Connection, run: Run, wsgs: list[str]) -> set[str]:
    """Groups that would make a rank or a gain in `wsgs` wrong, and stale ones that their stored totals add up."""
    if not wsgs:
        return set()
    above = groups_draining_through(conn, run.cfg.schema, wsgs)
    others = sorted(above.intersection(run.chosen(["all"])) - set(wsgs))
    stale = {wsg for wsg, state in states(conn, run, others).items() if state.state == "stale"}
    return stale.union(doubts(conn, run.cfg, wsgs))
