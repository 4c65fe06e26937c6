"""The streams that a question is about: some watershed groups, or the basin above a place."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.model.access import TOLERANCE_M
from fishway.network.codes import positions
from fishway.network.relations import upstream
from fishway.pipeline import schema
from fishway.pipeline.groups import resolve_wsgs
from fishway.pipeline.state import wsg_states
from fishway.plan.places import locate
from fishway.table import Mask, Table, is_in

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Area:
    wsgs: list[str]
    outlet: Table | None = None

    def holds(self, rows: Table) -> Mask:
        """Rows need their positions only if the area has an outlet."""
        inside = is_in(rows.watershed_group_code, self.wsgs)
        if self.outlet is None or not len(rows):
            return inside
        at_outlet, at_rows = positions(self.outlet, rows)
        return inside & upstream(at_outlet, at_rows, TOLERANCE_M, inclusive=True).reversed().any()


def require_model(conn: db.Connection, cfg: Config) -> None:
    if not schema.version(conn, cfg.schema):
        raise UsageError(
            f"Nothing is modelled in the schema {cfg.schema}. Run `make dispatch WSGS=...` first."
        )


def choose_area(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] = (),
    above: str | None = None,
    current: Sequence[str] = (),
) -> Area:
    """With neither, every modelled group. With both, the part of those groups that is above the place."""
    require_model(conn, cfg)
    named = resolve_wsgs(conn, wsgs or ["all"])
    outlet = locate(conn, cfg, above) if above else None
    if outlet is not None:
        basin = with_groups_above(conn, cfg, outlet)
        if not (named := [wsg for wsg in named if wsg in basin]):
            raise UsageError(f"None of those watershed groups lies above {above}.")
    return Area(modelled(conn, cfg, named, [word.upper() for word in wsgs], current), outlet)


def with_groups_above(conn: db.Connection, cfg: Config, places: Table) -> list[str]:
    """The groups of these places, and those that drain through them."""
    columns = places.select("watershed_group_code", "blue_line_key", "downstream_route_measure").columns
    rows = conn.execute(
        db.query("plan/groups_above", schema=cfg.schema), [c.tolist() for c in columns.values()]
    )
    return sorted({*np.unique(places.watershed_group_code), *(wsg for (wsg,) in rows)})


def modelled(
    conn: db.Connection, cfg: Config, wsgs: list[str], needed: Sequence[str] = (), current: Sequence[str] = ()
) -> list[str]:
    """Those that have a model. Others, and stale ones, are a warning unless `needed` or wanted `current`."""
    states = wsg_states(conn, cfg, wsgs) if wsgs else {}
    missing = [wsg for wsg, state in states.items() if state.state == "missing"]
    for wsg, state in states.items():
        message = f"{wsg} is {state.state}: {state.reason}. Run `make dispatch WSGS={wsg}`"
        if (wsg in missing and wsg in needed) or (wsg in current and state.needs_model):
            raise UsageError(f"{message} first.")
        if state.state == "stale" and state.needs_model:
            log.warning("%s; until then its stored model is used.", message)
    if len(missing) == len(wsgs):
        raise UsageError("None of these watershed groups is modelled. Run `make dispatch WSGS=...` first.")
    if missing:
        log.warning("Habitat is left out for groups that are not modelled: %s.", ", ".join(missing))
    return [wsg for wsg in wsgs if wsg not in missing]
