"""What one run knows of the whole database. It is read once, and is small enough to send to every worker."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.config.rules import Thresholds
from fishway.errors import UsageError, did_you_mean
from fishway.frame import ATLAS, Frame, read_frame
from fishway.model.group import Group
from fishway.pipeline.inputs import run_groups
from fishway.pipeline.inputs.catalogue import Catalogue, read_catalogue
from fishway.source_tables import PRESENCE_SPECIES, STREAMS
from fishway.store import output_schema

log = logging.getLogger(__name__)


class GapLine(NamedTuple):
    """A hole in the streams: below the whole group, or, with a line, above that line up to a measure."""

    name: str
    description: str
    blue_line_key: int | None
    measure_max: float | None


class Outlet(NamedTuple):
    """Where a group that is not loaded drains out."""

    wsg: str
    blue_line_key: int | None
    measure: float | None
    wscode: str | None
    localcode: str | None


class Stamps(NamedTuple):
    """Marks that move when a source table changes: one for every group, and two for each group by itself."""

    signal: str  # the table's, when these were last brought up to date
    everywhere: str
    own: dict[str, str]  # at a change in the group
    near: dict[str, str]  # at a change in it, or within reach of its searches


@dataclass(frozen=True)
class Run:
    cfg: Config
    catalogue: Catalogue
    loaded: list[str]
    observed_only: list[str]  # groups with observations but no streams
    methods: dict[str, str]
    presence: dict[str, frozenset[str]]
    assumed_species: list[str]
    thresholds: dict[str, Thresholds]
    sizes: dict[str, int]
    below: dict[str, list[str]]
    above: dict[str, list[str]]
    neighbours_only: list[str] = field(default_factory=list)  # fetched for other groups' sake
    gap_lines: dict[str, list[GapLine]] = field(default_factory=dict)
    unloaded_outlets: dict[str, list[Outlet]] = field(default_factory=dict)  # by the loaded group below
    frame: Frame = ATLAS
    stamps: dict[str, Stamps] = field(default_factory=dict)  # by source table
    survey_digests: dict[str, dict[str, str]] = field(default_factory=dict)  # by group, then by derived table

    @cached_property
    def gaps(self) -> dict[str, list[str]]:
        """For each loaded group, in words, the holes in the streams on its way down."""
        return {
            wsg: [gap.description for gap in self.gap_lines.get(wsg, ()) if gap.blue_line_key is None]
            for wsg in self.loaded
        }

    @cached_property
    def unloaded_above(self) -> dict[str, list[str]]:
        """For each loaded group, the groups that a fetch knows to drain through it and that are not loaded."""
        return {wsg: sorted({each.wsg for each in self.unloaded_outlets.get(wsg, ())}) for wsg in self.loaded}

    @cached_property
    def presence_text(self) -> str:
        return json.dumps({wsg: sorted(species) for wsg, species in self.presence.items()}, sort_keys=True)

    @cached_property
    def thresholds_text(self) -> str:
        return json.dumps(
            {code: limits.model_dump() for code, limits in self.thresholds.items()}, sort_keys=True
        )

    def group(self, wsg: str) -> Group:
        """What the rules need to know of one group."""
        return Group(
            wsg,
            self.cfg,
            self.methods,
            self.presence,
            self.thresholds,
            has_gradients=self.frame.has_gradients,
        )

    def chosen(self, words: list[str]) -> list[str]:
        """The groups that an operator's words name. Raises UsageError for any that cannot be run."""
        return run_groups.chosen(words, self.loaded, self.methods, self.neighbours_only)

    @property
    def lifting_limits(self) -> tuple[list[str], int]:
        """The dates that the bundle tells observations apart by, and the most that it ever counts."""
        rules = [model.observations for model in self.cfg.access_models.values() if model.observations]
        dates = sorted({rule.after.isoformat() for rule in rules if rule.after})
        return dates, max((rule.count for rule in rules), default=1)

    def only(self, word: str) -> str:
        """The one group that `word` names."""
        wsg, *others = self.chosen([word])
        if others:
            raise UsageError(f'Name one watershed group, not "{word}".')
        return wsg

    def with_groups_below(self, wsgs: list[str]) -> list[str]:
        """These groups and all that they drain through, sorted."""
        return sorted({*wsgs, *(lower for wsg in wsgs for lower in self.below[wsg])})


def read_run(conn: db.Connection, cfg: Config, species: Iterable[str] = (), *, replace: bool = False) -> Run:
    """Check the sources and read the run's settings. This writes nothing, and leaves the drainage empty.

    Args:
        species: Those present in groups with no presence row; by default, those that the schema remembers.
        replace: Accept a schema that belongs to another bundle, which is to be handed over.
    """
    if not replace:
        output_schema.check_owner(conn, cfg)
    catalogue = read_catalogue(conn)
    loaded = run_groups.groups_in(conn, catalogue, STREAMS.name)
    observed_only = sorted(set(run_groups.groups_in(conn, catalogue, "observations")) - set(loaded))
    assumed = _assumed_species(conn, cfg, species)
    nothing: dict[str, list[str]] = {wsg: [] for wsg in loaded}
    return Run(
        cfg,
        catalogue,
        loaded,
        observed_only,
        run_groups.read_methods(conn, catalogue, loaded),
        run_groups.read_presence(conn, catalogue, cfg, loaded + observed_only, assumed),
        assumed,
        run_groups.read_thresholds(conn, catalogue, cfg),
        sizes={},
        below=nothing,
        above=nothing,
        neighbours_only=run_groups.neighbours_only(conn),
        frame=read_frame(conn),
    )


def check_sources_suffice(conn: db.Connection, run: Run) -> None:
    """Raises UsageError if the bundle asks for something that the database cannot tell."""
    cfg, frame = run.cfg, run.frame
    methods = set(run.methods.values()) if cfg.needs_sizes else set()
    lacks = [
        (cfg.needs_gradients and not frame.has_gradients, "gradients", "with elevations (--dem FILE)"),
        (
            "cw" in methods and not frame.has_widths,
            "channel widths",
            "with --width COLUMN or --width-formula",
        ),
        ("mad" in methods and not frame.has_discharge, "discharge", "with a column of discharge"),
    ]
    faults = [
        f"Bundle {cfg.name} needs {what}, and {frame.name} has none. Import it again {how}, or use CONFIG=generic."
        for is_lacking, what, how in lacks
        if is_lacking
    ]
    if faults:
        raise UsageError("\n".join(faults))
    any_presence = sql.SQL("SELECT EXISTS {}").format(run.catalogue.relation("wsg_species_presence"))
    if cfg.needs_presence and not run.assumed_species and not db.value(conn, any_presence):
        raise UsageError("No species presence is loaded. Name the species, as in SPECIES=bt,co.")


def warn_of_unapplied_species(run: Run, wsgs: list[str]) -> None:
    """Name those of the groups where a presence row overrules SPECIES."""
    given = set(run.assumed_species)
    if listed := [wsg for wsg in wsgs if not given <= run.presence[wsg]]:
        log.warning(
            "SPECIES is not applied to %s, where wsg_species_presence gives the species.", ", ".join(listed)
        )


def warn_of_gaps(run: Run, wsgs: list[str]) -> None:
    """Name each gap in the streams that one of the groups drains through."""
    above = defaultdict(list)
    for wsg in wsgs:
        for description in run.gaps[wsg]:
            above[description].append(wsg)
    for description, codes in above.items():
        log.warning(
            "The streams have a gap: %s. The results of %s lack any barriers in it. Load or fetch those streams.",
            description,
            ", ".join(codes),
        )


def _assumed_species(conn: db.Connection, cfg: Config, species: Iterable[str]) -> list[str]:
    """Those given, or else those last given, so that a later check agrees with that run."""
    given = sorted({code.lower() for code in species})
    known = sorted({*PRESENCE_SPECIES, *cfg.species})
    if unknown := [code for code in given if code not in known]:
        code = unknown[0]
        raise UsageError(f'SPECIES: "{code}" is not one of {", ".join(known)}.{did_you_mean(code, known)}')
    return given or output_schema.recorded(conn, cfg.schema, "assumed_species") or []
