"""The tests by which biologists pick crossings from a list."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fishway.errors import UsageError, did_you_mean
from fishway.model.statuses import STATUSES
from fishway.plan.assumptions import number_option
from fishway.plan.unvisited import is_unvisited
from fishway.table import Mask, Table, is_in, is_null

log = logging.getLogger(__name__)

_AT_LEAST = {
    "min_width": "channel_width_m",
    "min_gentle_km": "gentle_above_km",
    "min_order": "stream_order",
    "min_lake_wetland_ha": "lake_wetland_above_ha",
}
_AT_MOST = {"max_below": "barriers_below", "max_above": "barriers_above"}
_PSCIS_STATUSES = ("ASSESSED", "HABITAT CONFIRMATION", "DESIGN", "REMEDIATED")
_UNVISITED = "UNVISITED"


@dataclass(frozen=True)
class Filters:
    """A crossing must pass every test that is given."""

    fish_seen: bool = False  # any fish, upstream
    min_width: float | None = None  # of the channel, in metres
    min_gentle_km: float | None = None
    min_order: float | None = None
    min_lake_wetland_ha: float | None = None
    max_below: float | None = None  # barriers
    max_above: float | None = None
    access: str | None = None  # `observed` or `modelled`
    status: Sequence[str] = ()  # any of: a barrier status, a PSCIS status, `assessed` or `unvisited`

    def apply(self, rows: Table) -> Table:
        """The rows of facts that pass. One that lacks the figure for a test fails it, and is counted."""
        passes = self._has_status(rows)
        if self.fish_seen:
            passes &= rows.fish_seen_above.astype(bool)
        if self.access:
            passes &= rows.access == self.access
        for name, column in (_AT_LEAST | _AT_MOST).items():
            limit = getattr(self, name)
            if limit is None:
                continue
            if unknown := is_null(rows[column]).sum():
                log.warning("Crossings that are left out because they have no %s: %d.", column, unknown)
            passes &= rows[column] >= limit if name in _AT_LEAST else rows[column] <= limit
        if not passes.all():
            log.info("The filters keep %d of %d crossings.", passes.sum(), len(rows))
        return rows.take(passes)

    def in_words(self) -> str:
        """The tests that are given, for a sheet of assumptions."""
        tests = [
            f"{column} at least {limit:g}"
            for name, column in _AT_LEAST.items()
            if (limit := getattr(self, name))
        ]
        tests += [
            f"{column} at most {limit:g}"
            for name, column in _AT_MOST.items()
            if (limit := getattr(self, name)) is not None
        ]
        tests += ["fish seen above"] if self.fish_seen else []
        tests += [f"{self.access} access"] if self.access else []
        tests += [f"status {' or '.join(self.status)}"] if self.status else []
        return "; ".join(tests).replace("_", " ") or "none"

    def _has_status(self, rows: Table) -> Mask:
        words = [word.upper().replace("_", " ") for word in self.status]
        choices = (*STATUSES, *_PSCIS_STATUSES, _UNVISITED)
        for word in words:
            if word not in choices:
                hint = did_you_mean(word, choices)
                raise UsageError(f'The status "{word}" is not one of {", ".join(choices)}.{hint}')
        if not words:
            return np.ones(len(rows), dtype=bool)
        by_visit = (rows.assessed & ("ASSESSED" in words)) | (is_unvisited(rows) & (_UNVISITED in words))
        return by_visit | is_in(rows.barrier_status, words) | is_in(rows.pscis_status, words)


NO_FILTERS = Filters()


def filters_from(args: argparse.Namespace) -> Filters:
    """The filters in the options of `arguments.add_filters`."""
    limits = {name: number_option(args, name) for name in (*_AT_LEAST, *_AT_MOST)}
    return Filters(
        fish_seen=args.fish_seen, access=args.access, status=vars(args).get("status", ()), **limits
    )
