"""Comparing groups: on their own, or together with their models."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fishway import cli, db
from fishway.compare.disagreements import Reach, disagreeing_reaches, write_geopackage
from fishway.compare.references import find_reference
from fishway.compare.rollup import write_rollup
from fishway.compare.step import EXPECTED_ERRORS, ComparisonStep, comparison_step, reading
from fishway.compare.table import Row
from fishway.compare.taxonomy import load_taxonomy
from fishway.config import Config
from fishway.errors import FishwayError, UsageError
from fishway.pipeline.groups import resolve_wsgs
from fishway.pipeline.modelled import modelled_groups
from fishway.pipeline.run import read_run
from fishway.pipeline.state import states

if TYPE_CHECKING:
    from fishway.pipeline.dispatch import GroupResult

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Compared:
    rows: list[Row]
    errors: dict[str, FishwayError]
    rollup: Path


def compare_groups(
    conn: db.Connection,
    cfg: Config,
    wsgs: list[str] | None = None,
    reference: str | None = None,
    *,
    taxonomy: Path | None = None,
    gpkg: Path | None = None,
) -> Compared | None:
    """Compare `wsgs`, or every modelled group, and save the files. None if no reference is set up."""
    if gpkg and (gpkg.suffix.lower() != ".gpkg" or gpkg.is_dir()):
        raise UsageError(f"{gpkg} is not a name for a GeoPackage: give a file that ends in .gpkg.")
    wsgs = resolve_wsgs(conn, wsgs) if wsgs else None
    found = find_reference(conn, reference)
    if found is None:
        return None
    step = ComparisonStep(cfg.schema, cfg.name, found, load_taxonomy(taxonomy))
    wsgs = wsgs or modelled_groups(conn, cfg.schema)
    if not wsgs:
        raise FishwayError(f"No group is modelled in {cfg.schema}. Run: make dispatch WSGS=all")
    with reading(found):
        found.check(conn)
    _warn_of_stale(conn, cfg, wsgs)

    errors: dict[str, FishwayError] = {}
    reaches: list[Reach] = []
    for wsg in wsgs:
        log.info("Comparing %s with %s", wsg, found.name)
        try:
            sides = step.read_sides(conn, wsg)
            step.save(wsg, step.compare(wsg, *sides))
        except FishwayError as error:
            errors[wsg] = error
            step.save_failure(wsg, cli.describe(error))
        else:
            reaches += disagreeing_reaches(wsg, *sides) if gpkg else []
    if gpkg and step.rows:
        write_geopackage(conn, reaches, gpkg)
        log.info("Wrote %d disagreeing reaches to %s", len(reaches), gpkg)
    return Compared(step.rows, errors, write_rollup(step, wsgs))


def _warn_of_stale(conn: db.Connection, cfg: Config, wsgs: list[str]) -> None:
    """A stale model is compared all the same, and so is one whose sources can no longer be checked."""
    with suppress(*EXPECTED_ERRORS), db.snapshot(conn):
        run = read_run(conn, cfg)
        run_groups = run.chosen(["all"])
        for wsg in sorted(set(wsgs) - set(run_groups)):
            log.warning("%s is compared as it was last modelled, but is no longer a run group.", wsg)
        for wsg, state in states(conn, run, [wsg for wsg in wsgs if wsg in run_groups]).items():
            if state.built_at and state.needs_model:
                log.warning("%s is compared as it was last modelled, but %s.", wsg, state.reason)


def model_and_compare(
    url: str, cfg: Config, wsgs: list[str], reference: str | None = None, **options: Any
) -> tuple[list["GroupResult"], list[Row]]:
    """Bring the groups' models and comparisons up to date; `options` are those of `dispatch`.

    Returns what was done for each group, and the comparison table (empty if no reference is set up).
    """
    from fishway.pipeline.dispatch import dispatch

    with db.connect(url) as conn:
        wsgs = resolve_wsgs(conn, wsgs)
        step = comparison_step(conn, cfg, reference)
    results = dispatch(url, cfg, wsgs, comparison=step, **options)
    if step is None:
        return results, []
    write_rollup(step, wsgs)
    return results, step.rows
