"""What the totals stage reads: stored crossings, and what groups have stored for those below them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.model.branches import upstream_lists
from fishway.model.natural import FALLS, GRADIENT, SUBSURFACE, USER_DEFINITE
from fishway.store import layout, sparse_sums
from fishway.table import Table
from fishway.table_io import read_table

ID = "aggregated_crossings_id"


@dataclass(frozen=True)
class TotalsInputs:
    conn: db.Connection
    cfg: Config

    def lines_drained_through(self, wsg: str) -> list[int]:
        """The group's lines that others drain through, and that have a structure on them."""
        natural = sorted({GRADIENT, FALLS, SUBSURFACE, USER_DEFINITE} - set(self.cfg.sources_that("labels")))
        lines = self._read("lines_drained_through", wsg, natural_sources=sql.Literal(natural))
        return lines.blue_line_key.tolist()

    def crossings(self, wsgs: list[str]) -> Table:
        """Every one of these groups'."""
        return self._read("crossings", wsgs, **self._of_crossings()).sort(ID)

    def reached(self, wsgs: list[str]) -> Table:
        """Only the crossings whose totals other groups can add to, each with its stored lists and their counts."""
        lists = sql.SQL("".join(f", t.{name}, t.{name}_count" for name in upstream_lists(self.cfg)))
        return self._read("reached", wsgs, lists=lists, **self._of_crossings()).sort(ID)

    def branches(self, wsgs: list[str]) -> Table:
        """Every one of these groups', with its place and how many barriers it has in each list."""
        counts = "".join(
            f", coalesce(octet_length({name}) - octet_length(replace({name}, ';', '')) + 1, 0) AS {name}_count"
            for name in upstream_lists(self.cfg)
        )
        return self._read(
            "branches", wsgs, place=db.query("store/views/branch_place"), counts=sql.SQL(counts)
        )

    def lone_branches(self, wsgs: list[str]) -> Table:
        """The positions of only the branches that other groups may drain through."""
        return self._read("lone_branches", wsgs)

    def parts(self, crossings: Table, wsgs: list[str]) -> Table:
        """What these groups add to these crossings."""
        parts = self._read("parts", _joined(crossings[ID].tolist()), _joined(wsgs))
        # The last bit of a sum depends on its order, which must not be that of the stored rows.
        return parts.assign(sums=sparse_sums.unpacked(parts.sums)).sort(ID)

    def inflows(self, crossings: Table, wsgs: list[str]) -> Table:
        """How far up each other group drains through the lines of these crossings, in these groups."""
        return self._read("inflows", _joined(np.unique(crossings.blue_line_key).tolist()), _joined(wsgs))

    def _of_crossings(self) -> dict[str, sql.Composable]:
        built = sql.Literal(BUILT_SOURCES)
        return {
            "places": db.query("pipeline/totals/places", schema=self.cfg.schema, built_sources=built),
            "reaches": sql.SQL("".join(f", x.{name}" for name in layout.model_lists(self.cfg))),
        }

    def _read(self, name: str, *params: Any, **parts: sql.Composable) -> Table:
        return read_table(
            self.conn, db.query(f"pipeline/totals/{name}", schema=self.cfg.schema, **parts), params
        )


def _joined(items: Iterable[Any]) -> str:
    """The driver takes far longer over a list of thousands than the server takes to split one text."""
    return ";".join(map(str, items))
