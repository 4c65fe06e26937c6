"""Comparing groups: on their own, or together with their models."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fishway import cli, db
from fishway.compare.agreement import Row
from fishway.compare.disagreements import LAYER, Reach, disagreeing_reaches, write_geopackage
from fishway.compare.references import find_reference
from fishway.compare.rollup import write_rollup
from fishway.compare.step import EXPECTED_ERRORS, ComparisonStep, comparison_step, defects_to_label, reading
from fishway.compare.taxonomy import load_taxonomy
from fishway.config import Config
from fishway.errors import FishwayError, UsageError
from fishway.files.drafts import check_replaceable
from fishway.pipeline.inputs.modelled import modelled_groups
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.inputs.run_groups import resolve_wsgs
from fishway.pipeline.state import states
from fishway.store.output_schema import check_owner

if TYPE_CHECKING:
    from fishway.pipeline.dispatch import GroupResult

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Compared:
    rows: list[Row]
    errors: dict[str, FishwayError]
    rollup: Path | None  # None after a dry run


def compare_groups(
    conn: db.Connection,
    cfg: Config,
    wsgs: list[str] | None = None,
    reference: str | None = None,
    *,
    taxonomy: Path | None = None,
    gpkg: Path | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> Compared | None:
    """Compare `wsgs`, or every modelled group, and save the files. None if no reference is set up.

    Args:
        reference: A reference's name; `bcfishpass` unless given.
        taxonomy: A file of known differences, in place of data-raw/divergences.yaml.
        gpkg: A GeoPackage for the disagreeing reaches.
        replace: Write over that layer even if it is not as Fishway wrote it.
        dry_run: Compare, but write no file.
    """
    if gpkg and (gpkg.suffix.lower() != ".gpkg" or gpkg.is_dir()):
        raise UsageError(f"{gpkg} is not a name for a GeoPackage: give a file that ends in .gpkg.")
    if gpkg:
        check_replaceable(gpkg, LAYER, replace=replace)
    check_owner(conn, cfg)
    wsgs = resolve_wsgs(conn, wsgs) if wsgs else None
    found = find_reference(conn, reference)
    if found is None:
        return None
    step = ComparisonStep(cfg, found, load_taxonomy(taxonomy))
    wsgs = wsgs or modelled_groups(conn, cfg.schema)
    if not wsgs:
        raise FishwayError(f"No group is modelled in {cfg.schema}. Run: make dispatch WSGS=all")
    with reading(found):
        found.check(conn)
    step.defects = defects_to_label(conn, cfg, found)
    _warn_of_stale(conn, cfg, wsgs)

    errors: dict[str, FishwayError] = {}
    reaches: list[Reach] = []
    step.writes_files = not dry_run
    for wsg in wsgs:
        log.info("Comparing %s with %s", wsg, found.name)
        try:
            comparison, differences = step.compare(conn, wsg)
            step.save(wsg, comparison)
        except FishwayError as error:
            errors[wsg] = error
            step.save_failure(wsg, cli.describe(error))
        else:
            reaches += disagreeing_reaches(wsg, differences) if gpkg else []
    if dry_run:
        log.info("Would save the tables in %s, with a rollup.", step.path(wsgs[0]).parent)
        if gpkg and step.rows:
            log.info("Would write %d disagreeing reaches to %s.", len(reaches), gpkg)
        return Compared(step.rows, errors, None)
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
    """Bring the groups' models and comparisons up to date.

    Args:
        url: The database's.
        wsgs: Group codes, or `["all"]` for every run group.
        reference: A reference's name; `bcfishpass` unless given.
        options: Those of `dispatch`.

    Returns:
        What was done for each group, and the comparison table (empty if no reference is set up).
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
